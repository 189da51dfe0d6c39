"""How long work tells its user where it is."""

from collections.abc import Awaitable
from dataclasses import dataclass
from logging import Logger
from time import monotonic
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


@dataclass(frozen=True)
class Labelled:
    """The progress of one of several pieces of work that go on side by side."""

    whole: Progress
    label: str

    def stage(self, name: str, steps: int) -> None:
        self.whole.stage(name, steps)

    def more(self, steps: int) -> None:
        self.whole.more(steps)

    def step(self) -> None:
        self.whole.step()

    def say(self, message: str) -> None:
        self.whole.say(f"[{self.label}] {message}")

    def action(self, headline: str, text: str) -> None:
        self.whole.action(f"[{self.label}] {headline}", text)


@dataclass(frozen=True)
class Logged:
    """For a library's caller, who hears only what it might have to act on."""

    log: Logger

    def stage(self, name: str, steps: int) -> None:
        self.log.info("%s: %d steps", name, steps)

    def more(self, steps: int) -> None:
        pass

    def step(self) -> None:
        pass

    def say(self, message: str) -> None:
        self.log.warning(message)

    def action(self, headline: str, text: str) -> None:
        pass


def seconds_left(began: float, stepped: float, done: int, steps: int) -> int | None:
    if done < 2:  # The first step pays for warming up, and would mislead.
        return None
    return max(round(began + (stepped - began) * steps / done - monotonic()), 1)


def span(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
