"""Reading a text of which one prompt may hold only a part."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.model import Model, Question, Tokenizer
from greenroom_simulation.progress import Progress
from greenroom_simulation.tasks import each
from greenroom_simulation.tokens import packed

T = TypeVar("T")

_AT_ONCE = 32


def prefix(texts: Sequence[str]) -> str:
    """Several questions share it."""
    return "Read this document, then answer in JSON.\n\n" + "\n\n".join(texts)


async def parts(model: Tokenizer, texts: Sequence[str]) -> list[Sequence[str]]:
    return await packed(model, texts, model.tier.part)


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
