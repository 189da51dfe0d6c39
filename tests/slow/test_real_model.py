"""The embedded defaults, with nothing scripted."""

import signal
from contextlib import AsyncExitStack

import psutil
import pytest

from greenroom._runtime.embedded.launch import embedded_model
from greenroom_adapters import loop
from greenroom_adapters.endpoint import Endpoint, Refused
from greenroom_adapters.hub import ModelCache
from greenroom_adapters.llm.chat import Chat
from greenroom_adapters.llm.replies import parse, probabilities
from greenroom_adapters.llm.wire import Request
from greenroom_simulation.errors import BadInput
from greenroom_simulation.model import Prompt
from greenroom_simulation.schemas import one_of, record, string
from tests.support.command import EXAMPLE, Command, alive, exported

pytestmark = pytest.mark.timeout(1800)

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_the_default_model_passes_the_reader_gate_and_takes_a_pretest(tmp_path):
    """The gate has it prefer three candid notices to insults, and substance to padding."""
    draft = EXAMPLE.with_name("ferry-candid.md")
    (tmp_path / "riders.csv").write_text("takes the ferry\ndaily\nseldom")
    about = ("--author", "Harbor Transit", "--proposition", "The fare rise is right.")
    Command(tmp_path)("pretest", draft, *about, "--audience", "riders.csv", "--out", "pretest")
    found = exported(tmp_path / "pretest", "summary")
    assert (found["models"][0]["passed_gate"], found["failures"]) == (True, {})
    assert len(found["comments"]) == 2
    assert found["usage"]["cached_tokens"] > found["usage"]["prompt_tokens"] / 2


def test_ctrl_c_stops_the_model_server_and_falkordb(tmp_path):
    with Command(tmp_path, llm_model=TINY).start("run", EXAMPLE, "--out", "study") as process:
        assert "Reading\n" in process.stderr
        children = psutil.Process(process.pid).children(recursive=True)
        commands = " ".join(" ".join(child.cmdline()) for child in children)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert "redis-server" in commands
    assert "embedded.server" in commands
    assert not any(map(alive, children))


@pytest.fixture(scope="module")
def connect():
    exits = AsyncExitStack()
    server = loop.run(exits.enter_async_context(embedded_model(TINY, 2048, ModelCache(print))))

    async def endpoint(key=server.key):
        made = Endpoint(server.url, name="model server", prefix="GREENROOM_LLM", key=key)
        return await exits.enter_async_context(made)

    yield lambda **options: loop.run(endpoint(**options))
    loop.run(exits.aclose())


@pytest.fixture(scope="module")
def complete(connect):
    chat = loop.run(Chat.connect(connect()))

    def run(system, schema, max_tokens=60, seed=0, temperature=0.0):
        prompt = Prompt("test", "", system, "Is the sea wet?", temperature)
        return loop.run(chat.complete(Request(prompt, schema, max_tokens, seed, logprobs=True)))

    return run


ANSWER = record(answer=one_of(["yes", "no"]))


def test_a_cached_prefix_gives_the_same_probabilities_after_other_prompts_filled_the_cache(
    complete,
):
    persona = "You are a sailor who has crossed every ocean. " * 8
    first = complete(persona, ANSWER)
    for number in range(5):
        complete(f"{number} " + "You are a baker. " * 120, ANSWER)
    again = complete(persona, ANSWER)
    assert first.usage.cached_tokens < 10
    assert again.usage.cached_tokens == again.usage.prompt_tokens - 1
    expected = probabilities(first, ["yes", "no"])
    assert probabilities(again, ["yes", "no"]) == pytest.approx(expected, abs=0.05)


def test_sampling_follows_the_seed_and_the_schema(complete):
    def draws():
        # So hot that the seed alone decides. The logits vary a little with the cache's layout.
        return [complete("Chat.", ANSWER, seed=seed, temperature=100).text for seed in range(16)]

    first, again = draws(), draws()
    assert len(set(first)) == 2
    assert sum(a == b for a, b in zip(first, again, strict=True)) >= 15
    schema = record(text=string(40, 20))
    assert 20 <= len(parse(complete("Chat.", schema, temperature=1), schema)["text"]) <= 40
    assert complete("Chat.", schema, max_tokens=5).truncated


def test_the_server_refuses_what_it_would_otherwise_ignore(connect, complete):
    with pytest.raises(Refused, match="HTTP 400"):
        complete("Chat.", {"type": "array", "uniqueItems": True})
    body = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}
    for extra, reason in (
        ({"guided_json": ANSWER}, "guided_json"),
        ({"max_tokens": 5000}, "exceed"),
    ):
        with pytest.raises(Refused, match=reason):
            loop.run(connect().post("chat/completions", body | extra, secret=False))
    with pytest.raises(BadInput, match="refused the key"):
        loop.run(Chat.connect(connect(key="wrong")))
