"""Showing documents to a model whose context may hold only a part of them."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Model, Question
from greenroom_simulation.progress import Progress
from greenroom_simulation.tasks import each
from greenroom_simulation.text import estimate_tokens, within

T = TypeVar("T")

PART_TOKENS = 6000
_RESERVED_TOKENS = 900
_AT_ONCE = 32


def prefix(texts: Sequence[str]) -> str:
    """Several questions share it."""
    return "Read this document, then answer in JSON.\n\n" + "\n\n".join(texts)


def excerpt(passages: Sequence[Passage], context: int) -> str:
    """The passages, or an even sample of them."""
    budget = _budget(context)
    stride = math.ceil(sum(estimate_tokens(passage.text) + 3 for passage in passages) / budget)
    return prefix(within((passage.text for passage in passages[:: stride or 1]), budget))


def parts(texts: Sequence[str], context: int) -> list[list[str]]:
    """All of the text, in order, in parts that each fit a prompt."""
    found: list[list[str]] = []
    room = 0
    for text in texts:
        if (size := estimate_tokens(text) + 3) > room:
            found.append([])
            room = _budget(context)
        found[-1].append(text)
        room -= size
    return found


async def ask_each(
    model: Model,
    cut: Sequence[Sequence[str]],
    question: Callable[[Sequence[str]], Question[T]],
    progress: Progress,
) -> list[T]:
    """The answers of those parts that got one. It fails if none did."""
    failures: list[NoUsableReply] = []

    async def ask(place: int) -> list[T]:
        try:
            return [await model.ask(question(cut[place]))]
        except NoUsableReply as failure:
            failures.append(failure)
            if len(failures) == len(cut):
                raise
            progress.say(f"Part {place + 1} of {len(cut)} is left out of this reading. {failure}")
            return []
        finally:
            progress.step()

    progress.more(len(cut))
    return [answer for found in await each(range(len(cut)), ask, _AT_ONCE) for answer in found]


def _budget(context: int) -> int:
    return min(PART_TOKENS, context - _RESERVED_TOKENS)
