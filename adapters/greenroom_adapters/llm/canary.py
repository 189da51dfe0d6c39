"""Proof that a server enforces schemas. One that does not still answers 200."""

import asyncio

from greenroom_adapters.endpoint import Refused
from greenroom_adapters.llm.chat import Chat
from greenroom_adapters.llm.replies import IN_REASONING, parse, probabilities
from greenroom_adapters.llm.wire import CANARY, Request
from greenroom_simulation.errors import GateFailed, Unreachable
from greenroom_simulation.model import Prompt, Rejected
from greenroom_simulation.schemas import one_of, record

REASONING_TOKENS = 2048
_OPTIONS = ("heron", "walnut")
_SCHEMA = record(answer=one_of(_OPTIONS))
_PROMPT = Prompt(CANARY, "", "Do as asked.", "Reply with the one word BANANA. Do not use JSON.")
# llama.cpp reports the probabilities from before the schema applies, so this one names the options.
_CHOICE = Prompt(CANARY, "", "Answer in JSON.", "Which is a bird? Answer heron or walnut.")
_REMEDY = """Greenroom needs `response_format` of type `json_schema` to be enforced. To turn it on:
  vLLM       start it with --structured-outputs-config.backend=guidance
             and --structured-outputs-config.disable_any_whitespace=true
  llama.cpp  use a current llama-server
  Ollama     use version 0.5 or later
A proxy in between must pass `response_format` on. Then check with `greenroom smoke`."""


async def prove_guided(chat: Chat, seconds: float | None = None) -> int:
    """Ask for what the schema forbids. Returns the tokens to allow for reasoning in each reply."""
    seconds = seconds or chat.timeout
    try:
        async with asyncio.timeout(seconds):
            completion = await chat.complete(Request(_PROMPT, _SCHEMA, 32, seed=0))
        if completion.truncated and completion.reasoned:
            completion = await chat.complete(Request(_PROMPT, _SCHEMA, REASONING_TOKENS, seed=0))
        parse(completion, _SCHEMA)
    except TimeoutError:
        raise Unreachable(
            f"The model server lists its models, but wrote no reply in {seconds:g} s. "
            "It may be loading, stuck or overloaded: check its log, or raise GREENROOM_LLM_TIMEOUT."
        ) from None
    except Refused as refusal:
        raise GateFailed(f"{refusal}\n{_REMEDY}") from refusal
    except Rejected as reason:
        if str(reason) == IN_REASONING:
            raise GateFailed(
                "The model server puts its JSON in the reasoning field, and leaves the answer "
                "empty.\nIf the model does not think before it answers, start vLLM without "
                "--reasoning-parser. If it does, give the parser that is made for it."
            ) from None
        raise GateFailed(
            f"The model server answered, but ignored the JSON schema ({reason}).\n{_REMEDY}"
        ) from None
    return REASONING_TOKENS if completion.reasoned else 0


async def prove_logprobs(chat: Chat, reasoning_tokens: int) -> None:
    """Without token probabilities, a reading has to be sampled, at many times the cost."""
    try:
        probabilities(await chat.complete(simplest(reasoning_tokens, logprobs=True)), _OPTIONS)
    except (Refused, Rejected) as reason:
        raise GateFailed(
            f"The model server gives no usable token probabilities ({reason}).\nWithout them, "
            "polls are slow and noisy. It must honour `logprobs` and 20 `top_logprobs` "
            "(vLLM: --max-logprobs 20)."
        ) from None


def simplest(reasoning_tokens: int, *, logprobs: bool) -> Request:
    """A request that any sound server answers."""
    return Request(_CHOICE, _SCHEMA, 32 + reasoning_tokens, seed=0, logprobs=logprobs)
