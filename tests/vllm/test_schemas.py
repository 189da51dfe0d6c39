"""Each schema is validated and compiled by vLLM's backends, and then made to judge replies."""

import json
import re

import pytest
from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest
from vllm.exceptions import VLLMValidationError
from vllm.tokenizers import cached_tokenizer_from_config
from vllm.v1.structured_output.backend_guidance import GuidanceBackend
from vllm.v1.structured_output.backend_outlines import OutlinesBackend
from vllm.v1.structured_output.backend_xgrammar import XgrammarBackend
from vllm.v1.structured_output.request import get_structured_output_key

from tests.vllm.recording import LAUNCHES, by_purpose

BACKENDS = {"xgrammar": XgrammarBackend, "guidance": GuidanceBackend, "outlines": OutlinesBackend}
PURPOSES = by_purpose()


class Engine:
    def __init__(self, configure, backend):
        self.config = configure(LAUNCHES[f"awq-1x80 {backend}"])
        self.tokenizer = cached_tokenizer_from_config(self.config.model_config)
        if backend in BACKENDS:
            self.backend = BACKENDS[backend](self.config, self.tokenizer, len(self.tokenizer))

    def admit(self, body):
        config = self.config
        sampling = ChatCompletionRequest(**body).to_sampling_params(body["max_tokens"], {})
        sampling.verify(config.model_config, None, config.structured_outputs_config, self.tokenizer)
        return sampling.structured_outputs

    def allows(self, body, reply):
        """Whether the model could write this reply, and then stop."""
        grammar = self.backend.compile_grammar(*get_structured_output_key(self.admit(body)))
        compact = json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
        text = reply if isinstance(reply, str) else compact
        # vLLM gives outlines the wrong bytes for a token that is a space and part of a character.
        # The model can still write the two apart.
        pieces = re.split(r"(?<= )(?=[^\x00-\x7f])", text)
        tokens = [n for p in pieces for n in self.tokenizer.encode(p, add_special_tokens=False)]
        return grammar.accept_tokens("", [*tokens, self.tokenizer.eos_token_id])


@pytest.fixture(scope="module", params=BACKENDS)
def engine(configure, request):
    return Engine(configure, request.param)


def asking(schema):
    wanted = {"type": "json_schema", "json_schema": {"name": "control", "schema": schema}}
    return PURPOSES["canary"][0]["body"] | {"response_format": wanted}


def holding(name, field):
    return asking({"type": "object", "properties": {name: field}, "required": [name]})


def writable(reply, purpose):
    """xgrammar allows no escape in a bounded string, so a name is listed without its quotes."""
    return json.loads(reply.replace('\\"', "") if purpose == "entities" else reply)


def unbounded(body):
    """Outlines takes minutes and gigabytes to count a long reply's characters."""
    bounds = ("maxLength", "maxItems")
    return json.loads(
        json.dumps(body),
        object_hook=lambda part: {k: v for k, v in part.items() if k not in bounds},
    )


@pytest.mark.parametrize("purpose", PURPOSES)
def test_a_schema_allows_a_right_reply_and_no_wrong_one(engine, purpose):
    for exchange in PURPOSES[purpose]:
        body, reply = exchange["body"], writable(exchange["reply"], purpose)
        if isinstance(engine.backend, OutlinesBackend):
            body = unbounded(body)
        assert engine.allows(body, reply), reply
        assert not engine.allows(body, "BANANA")
        for field in reply:
            assert not engine.allows(body, reply | {field: [["BANANA"]]}), field
        if isinstance(engine.backend, OutlinesBackend):
            engine.backend.cache.clear()  # Its automata take hundreds of megabytes each.


def test_auto_takes_xgrammar_for_every_schema(configure):
    """An engine keeps to the backend of its first request, and refuses one that needs another."""
    auto = Engine(configure, "auto")
    sent = [exchange["body"] for exchanges in PURPOSES.values() for exchange in exchanges]
    assert {auto.admit(body)._backend for body in sent} == {"xgrammar"}
    assert auto.admit(holding("n", {"type": "integer", "multipleOf": 2}))._backend != "xgrammar"


def test_bounds_and_choices_are_enforced(engine):
    bounded = holding("word", {"type": "string", "minLength": 2, "maxLength": 5})
    judged = [engine.allows(bounded, {"word": word}) for word in ("a", "heron", "walnut")]
    assert judged == [False, True, False]
    assert not engine.allows(PURPOSES["canary"][0]["body"], {"answer": "banana"})


def test_a_schema_or_a_request_beyond_the_engine_is_refused(configure):
    xgrammar = Engine(configure, "xgrammar")
    with pytest.raises(VLLMValidationError, match="not supported by xgrammar"):
        xgrammar.admit(holding("names", {"type": "array", "uniqueItems": True}))
    with pytest.raises(VLLMValidationError, match="logprobs"):
        xgrammar.admit(holding("n", {"type": "integer"}) | {"logprobs": True, "top_logprobs": 21})


def test_outlines_forces_broken_json_from_a_key_with_a_quote(configure):
    """The reason for `as_key`."""
    outlines, body = Engine(configure, "outlines"), holding('a "b"', {"type": "integer"})
    assert not outlines.allows(body, {'a "b"': 1})
    assert outlines.allows(body, '{"a "b"": 1}')
