"""One model on an OpenAI-compatible server."""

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
_OVERFLOW = ("input_tokens", "exceed_context_size", "maximum context length")


class Chat:
    def __init__(self, endpoint: Endpoint, model: str, context: int | None) -> None:
        self._endpoint = endpoint
        self._can_count = True
        self.url = endpoint.url
        self.model = model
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

    async def _room(self, request: Request) -> int:
        """The tokens left for the reply. The server counts only when the call is close."""
        text = f"{request.prompt.system}\n{request.prompt.user}"
        available = self.context - _TEMPLATE_TOKENS
        surely = available - len(text.encode())  # No token is shorter than a byte.
        if surely >= request.max_tokens:
            return surely
        if self._can_count:
            try:
                # vLLM reads `prompt`, and llama.cpp `content`.
                body = {"model": self.model, "prompt": text, "content": text}
                return available - len((await self._endpoint.post("/tokenize", body))["tokens"])
            except (Refused, BadInput, KeyError, TypeError):  # A proxy may pass only /v1.
                self._can_count = False
        return available - estimate_tokens(text)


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
