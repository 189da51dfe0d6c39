"""One model on an OpenAI-compatible server."""

import asyncio
import math
from collections import OrderedDict
from typing import Any, Self

from pydantic import ValidationError

from greenroom_adapters.addresses import redacted
from greenroom_adapters.endpoint import Endpoint, Refused
from greenroom_adapters.llm.wire import Completion, Request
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
_OVERFLOW = ("input_tokens", "exceed_context_size", "maximum context length")


class Chat:
    def __init__(self, endpoint: Endpoint, model: str, context: int | None) -> None:
        self._endpoint = endpoint
        self._counts: OrderedDict[str, int] = OrderedDict()
        self._counting = asyncio.Lock()
        self.can_count = True
        self.url = endpoint.url
        self.model = model
        self.origin = ""
        """The checkpoint behind it, if the server says. A served name can be anything."""
        self.context = context or ASSUMED_CONTEXT
        self.context_is_assumed = context is None

    @classmethod
    async def connect(
        cls, endpoint: Endpoint, model: str | None = None, context: int | None = None
    ) -> Self:
        """Find the model and its context length. `context` can lower it, or stand in for it."""
        card = await _model_card(endpoint, model)
        known = [length for length in (context, await _context(endpoint, card)) if length]
        chat = cls(endpoint, card["id"], min(known, default=None))
        chat.origin = str(card.get("root") or "")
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
        body = request.body(self.model) | {"max_tokens": min(request.max_tokens, room)}
        try:
            return Completion.model_validate(await self._endpoint.post("chat/completions", body))
        except ValidationError:
            # As a gateway does whose server is down. It is no fault of the agent's.
            raise Unreachable(
                f"{redacted(self.url)} answered with something other than a chat completion.\n"
                "Check its log, and that of any proxy in between."
            ) from None
        except Refused as refusal:
            if any(sign in refusal.body for sign in _OVERFLOW):
                raise GateFailed(
                    f"The model server refused a prompt that should fit {self.context} tokens. "
                    "Set GREENROOM_LLM_CONTEXT to its real context length."
                ) from refusal
            raise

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


async def model_cards(endpoint: Endpoint) -> dict[str, dict[str, Any]]:
    try:
        return {card["id"]: card for card in (await endpoint.probe("models"))["data"]}
    except (Refused, KeyError, TypeError) as error:
        raise Unreachable(
            f"{redacted(endpoint.url)} answers, but not as an OpenAI-compatible server: it has "
            "no list of models. Check GREENROOM_LLM_URL."
        ) from error


async def _model_card(endpoint: Endpoint, wanted: str | None) -> dict[str, Any]:
    cards = await model_cards(endpoint)
    if wanted is None and len(cards) == 1:
        [wanted] = cards
    if wanted not in cards:
        raise BadInput(
            "Set GREENROOM_LLM_MODEL to one of the server's models: "
            f"{', '.join(cards) or 'it lists none'}."
        )
    return dict(cards[wanted])


async def _context(endpoint: Endpoint, card: dict[str, Any]) -> int | None:
    """vLLM gives the length on the model's card, and llama.cpp in its properties."""
    if isinstance(card.get("max_model_len"), int):
        return int(card["max_model_len"])
    try:
        return int((await endpoint.probe("/props"))["default_generation_settings"]["n_ctx"])
    except (Refused, BadInput, KeyError, TypeError, ValueError):
        return None
