"""How long work tells its user where it is."""

from collections.abc import Awaitable
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    def stage(self, name: str, steps: int) -> None: ...

    def more(self, steps: int) -> None:
        """The stage has turned out longer, or shorter."""

    def step(self) -> None: ...

    def say(self, message: str) -> None: ...

    def action(self, headline: str, text: str) -> None:
        """An agent has just acted."""


async def counted(job: Awaitable[T], progress: Progress) -> T:
    result = await job
    progress.step()
    return result
