"""What the simulation asks of a language model and of an embedder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from greenroom_simulation.schemas import Schema
from greenroom_simulation.tier import Tier

T = TypeVar("T")
Vector = NDArray[np.float32]
Reply = Mapping[str, Any]


class Rejected(Exception):
    """A reply cannot be used. The reason goes back to the model, so it quotes no document."""


@dataclass(frozen=True)
class Prompt:
    """`system` holds what repeats between calls, so that a prefix cache can serve it."""

    purpose: str
    subject: str
    """Tells this question from others of its purpose; the request's seed derives from the two."""
    system: str
    user: str
    temperature: float = 0.0
    agent: int | None = None
    """Whose prompt it is. One agent's go to one server, which has its persona cached."""
    urgent: bool = False
    """A person is waiting, as in an interview, so it goes ahead of batch work."""


@dataclass(frozen=True)
class Question(Generic[T]):
    prompt: Prompt
    schema: Schema
    reply_tokens: int
    read: Callable[[Reply], T]
    """Turns a reply that fits the schema into an answer, or raises `Rejected`."""


class Tokenizer(Protocol):
    @property
    def tier(self) -> Tier: ...

    async def count(self, text: str) -> int:
        """Its tokens. A text is counted once, so ask about pieces that recur."""


class Model(Tokenizer, Protocol):
    async def ask(self, question: Question[T]) -> T:
        """Return a checked answer, or raise `NoUsableReply`."""

    async def ask_verbatim(self, question: Question[T]) -> tuple[T, str]:
        """The same, with the reply as the model wrote it."""

    async def weigh(self, prompt: Prompt, options: Sequence[str]) -> dict[str, float]:
        """Return the probability that the model gives each option, or raise `NoUsableReply`."""


class Embedder(Protocol):
    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        """Return one vector of unit length for each text."""
