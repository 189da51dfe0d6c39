"""One model on an OpenAI-compatible server."""

import asyncio
import math
from collections import OrderedDict
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Any, Self

from pydantic import ValidationError

from greenroom_adapters.addresses import redacted
from greenroom_adapters.endpoint import OVERFLOW, Endpoint, Refused
from greenroom_adapters.llm.wire import CANARY, Completion, Request
from greenroom_simulation.errors import BadInput, GateFailed, Unreachable
from greenroom_simulation.model import Rejected
from greenroom_simulation.text import estimate_tokens

SMALLEST_CONTEXT = 2048
ASSUMED_CONTEXT = 4096
_TEMPLATE_TOKENS = 48
_SHORTEST_REPLY = 16
_COUNTS_KEPT = 20_000
_MARGIN = 1.25
"""On an estimate, since some tokenizers are that much less thrifty than Qwen's."""
_PADDING = " and" * 12


@dataclass
class _ReadWhole:
    """The bounds of the prompts that a server is known to have read whole."""

    size: int = SMALLEST_CONTEXT
    """In bytes. No server cuts a prompt as short as this first one."""
    tokens: int = 0
    density: float = math.inf
    """The fewest tokens for a byte."""

    def covers(self, size: int, tokens: int) -> bool:
        is_within = size <= self.size and tokens <= self.tokens and tokens / size >= self.density
        return size <= SMALLEST_CONTEXT or is_within

    def add(self, size: int, tokens: int) -> None:
        self.size, self.tokens = max(self.size, size), max(self.tokens, tokens)
        self.density = min(self.density, tokens / size)


class Chat:
    def __init__(
        self, endpoint: Endpoint, model: str, context: int | None, origin: str = ""
    ) -> None:
        self._endpoint = endpoint
        self._counts: OrderedDict[str, int] = OrderedDict()
        self._counting = asyncio.Lock()
        self._whole, self._proving = _ReadWhole(), asyncio.Lock()
        self._recognised: tuple[int, object] | None = None
        self._extras: dict[str, Any] = {}
        self.can_count = True
        self.timeout = endpoint.patience.timeout
        self.url = endpoint.url
        self.model = model
        self.origin = origin
        """The checkpoint behind it, if the server says. A served name can be anything."""
        self.context = context or ASSUMED_CONTEXT
        self.context_is_assumed = context is None

    @classmethod
    async def connect(
        cls, endpoint: Endpoint, model: str | None = None, context: int | None = None
    ) -> Self:
        """Find the model and its context length. `context` can lower it, or stand in for it."""
        cards = await model_cards(endpoint)
        if model is None and len(cards) == 1:
            [model] = cards
        if model not in cards:
            raise BadInput(
                "Set GREENROOM_LLM_MODEL to one of the server's models: "
                f"{', '.join(cards) or 'it lists none'}."
            )
        card = cards[model]
        known = [length for length in (context, await _context(endpoint, card)) if length]
        chat = cls(endpoint, card["id"], min(known, default=None), _origin(card))
        if card.get("owned_by") in ("vllm", "llamacpp"):  # Other servers may refuse the field.
            # Or Qwen3 would think before every answer, even one of a single digit.
            chat._extras = {"chat_template_kwargs": {"enable_thinking": False}}
        if chat.context < SMALLEST_CONTEXT:
            raise GateFailed(
                f"The model's context is {chat.context} tokens, and Greenroom needs "
                f"{SMALLEST_CONTEXT}. Raise it on the server (vLLM: --max-model-len)."
            )
        return chat

    async def complete(self, request: Request) -> Completion:
        """Send a request that fits the context. One that cannot is `Rejected`, unsent."""
        room = await self._room(request)
        if room < _SHORTEST_REPLY:
            raise Rejected(f"the prompt did not fit the context of {self.context} tokens")
        completion = await self._send(request, min(request.max_tokens, room))
        if tokens := completion.usage and completion.usage.prompt_tokens:
            await self._require_whole(request, tokens)
        return completion

    async def _send(self, request: Request, max_tokens: int) -> Completion:
        body = request.body(self.model) | {"max_tokens": max_tokens} | self._extras
        is_secret = request.prompt.purpose != CANARY or max_tokens == 1
        try:
            answer = await self._endpoint.post("chat/completions", body, secret=is_secret)
            completion = Completion.model_validate(answer)
        except ValidationError:
            # As a gateway does whose server is down. It is no fault of the agent's.
            raise Unreachable(
                f"{redacted(self.url)} answered with something other than a chat completion.\n"
                "Check its log, and that of any proxy in between."
            ) from None
        except Refused as refusal:
            if any(sign in refusal.body for sign in OVERFLOW):
                raise GateFailed(
                    f"The model server refused a prompt that should fit {self.context} tokens. "
                    "Set GREENROOM_LLM_CONTEXT to its real context length."
                ) from refusal
            raise
        await self._recognise(answer.get("model"))
        return completion

    async def _recognise(self, named: object) -> None:
        """A server that has been away may be back with another model, and take any name for it."""
        if (sign := (self._endpoint.troubles, named)) == self._recognised:
            return
        cards = await model_cards(self._endpoint)
        origin = _origin(cards.get(self.model, {}))
        if self.model not in cards or not same_checkpoint(origin, self.origin):
            raise Unreachable(
                f"{redacted(self.url)} now serves {origin or ', '.join(cards) or 'no model'}, and "
                f"this work was begun with {self.origin or self.model}.\nServe that again."
            )
        self._recognised, self._whole = sign, _ReadWhole()

    async def _require_whole(self, request: Request, tokens: int) -> None:
        """Some servers, such as Ollama, cut a long prompt without a word. `tokens` were read."""
        prompt = request.prompt
        size = len(f"{prompt.system}{prompt.user}".encode())
        if self._whole.covers(size, tokens):
            return
        async with self._proving:
            if not self._whole.covers(size, tokens) and await self._was_cut(request, tokens):
                raise GateFailed(
                    f"The model server read only {tokens:,} tokens of a longer prompt, and did not "
                    f"say so. Raise its context to {self.context:,} (Ollama: "
                    "OLLAMA_CONTEXT_LENGTH), or set GREENROOM_LLM_CONTEXT to what it really is."
                )
            self._whole.add(size, tokens)

    async def _was_cut(self, request: Request, tokens: int) -> bool:
        """With no tokenizer to ask, a cut shows in that a longer prompt has no more tokens."""
        prompt = request.prompt
        sent = await self.count(prompt.system) + await self.count(prompt.user)
        if self.can_count:
            return tokens < sent - _SHORTEST_REPLY
        longer = replace(prompt, purpose=CANARY, user=prompt.user + _PADDING)
        return (await self._send(replace(request, prompt=longer), 1)).counted(request)[0] <= tokens

    async def count(self, text: str) -> int:
        """By the model's own tokenizer, which is asked once about each text."""
        if text not in self._counts:
            async with self._counting:
                if text not in self._counts:
                    self._counts[text] = await self._tokenize(text)
                    if len(self._counts) > _COUNTS_KEPT:
                        self._counts.popitem(last=False)
        self._counts.move_to_end(text)
        return self._counts[text]

    async def _tokenize(self, text: str) -> int:
        if self.can_count:
            try:
                # vLLM reads `prompt`, and llama.cpp `content`.
                body = {"model": self.model, "prompt": text, "content": text}
                return len((await self._endpoint.post("/tokenize", body))["tokens"])
            except (Refused, BadInput, KeyError, TypeError):  # A proxy may pass only /v1.
                self.can_count = False
        return min(math.ceil(_MARGIN * estimate_tokens(text)), len(text.encode()))

    async def _room(self, request: Request) -> int:
        """The tokens left for the reply. No token is shorter than a byte, so a message is counted
        only if the call is close: first the system's, which many prompts share.
        """
        messages = request.prompt.system, request.prompt.user
        room = self.context - _TEMPLATE_TOKENS - sum(len(text.encode()) for text in messages)
        for text in messages:
            if room < request.max_tokens:
                room += len(text.encode()) - await self.count(text)
        return room


def same_checkpoint(one: str, other: str) -> bool:
    """As far as is known. A checkpoint may move to another folder or mirror."""
    return not (one and other) or PureWindowsPath(one).name == PureWindowsPath(other).name


def _origin(card: dict[str, Any]) -> str:
    return str(card.get("root") or "")


async def model_cards(endpoint: Endpoint) -> dict[str, dict[str, Any]]:
    try:
        return {card["id"]: card for card in (await endpoint.probe("models"))["data"]}
    except (Refused, KeyError, TypeError) as error:
        raise Unreachable(
            f"{redacted(endpoint.url)} answers, but not as an OpenAI-compatible server: it has "
            "no list of models. Check GREENROOM_LLM_URL."
        ) from error


async def _context(endpoint: Endpoint, card: dict[str, Any]) -> int | None:
    """vLLM gives the length on the model's card, and llama.cpp in its properties."""
    if isinstance(card.get("max_model_len"), int):
        return int(card["max_model_len"])
    try:
        return int((await endpoint.probe("/props"))["default_generation_settings"]["n_ctx"])
    except (Refused, BadInput, KeyError, TypeError, ValueError):
        return None
