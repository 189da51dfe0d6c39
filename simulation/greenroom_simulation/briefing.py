"""The public documents as agents get them: whole, or as a briefing of their own sentences."""

from collections.abc import Sequence
from functools import partial

from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.model import Model, Prompt, Question, Reply
from greenroom_simulation.parts import ask_each, parts, prefix
from greenroom_simulation.progress import Progress
from greenroom_simulation.schemas import array, integer, record, string
from greenroom_simulation.text import one_line, spelling
from greenroom_simulation.tokens import fits, leading

_SENTENCE_TOKENS = 30
_SHRINKING = 6
"""Each reading keeps a part's share of the room, or else one token in so many."""


async def write_briefing(
    model: Model, sentences: Sequence[str], room: int, progress: Progress
) -> tuple[str, ...]:
    """Every part gives way to its chief sentences, again and again, until those fit."""
    lines = list(dict.fromkeys(sentences))
    while not await fits(model, lines, room):
        cut = await parts(model, _paragraphs(lines))
        share = room if len(cut) == 1 else max(room // len(cut), model.tier.part // _SHRINKING)
        share = min(share, room)
        asking = partial(chief_sentences, most=max(share // _SENTENCE_TOKENS, 1))
        kept = []
        for ranked in await ask_each(model, cut, asking, progress):
            fitting = await leading(model, list(ranked.values()), share)
            kept += [line for _, line in sorted(zip(ranked, fitting, strict=False))]
        if not kept or kept == lines:
            raise NoUsableReply("The model could not shorten the documents. Use a larger one.")
        lines = kept
    return tuple(lines)


def chief_sentences(part: Sequence[str], most: int) -> Question[dict[int, str]]:
    """By number, the weightiest first. A paraphrase could swap two figures, so none is taken."""
    lines = [line for paragraph in part for line in paragraph.splitlines()]
    reading = prefix(["\n".join(f"[{number}] {line}" for number, line in enumerate(lines, 1))])

    def read(reply: Reply) -> dict[int, str]:
        chosen = {}
        for pick in reply["sentences"]:
            line, speaker = lines[pick["number"] - 1], spelling(one_line(pick["who"]), reading)
            unnamed = speaker and not spelling(speaker, line)
            chosen[pick["number"]] = f"({speaker}) {line}" if unnamed else line
        return chosen

    task = (
        f"Choose up to {most} sentences for a briefing, the most important first: what is "
        "happening and why, who gains and who loses, what each side says, and what any poll or "
        "consultation found. Give each one's `number`. Where it is someone's claim or opinion, or "
        "speaks of someone without naming them, give that name as the document writes it (`who`). "
        "Otherwise leave `who` empty."
    )
    pick = record(number=integer(1, len(lines)), who=string(80, 0))
    schema = record(sentences=array(pick, min(most, len(lines)), 1))
    return Question(Prompt("briefing", "", reading, task), schema, 40 + 30 * most, read)


def _paragraphs(lines: Sequence[str]) -> list[str]:
    """A few to a piece, so that a book's sentences are not each sent to be counted."""
    return ["\n".join(lines[start : start + 4]) for start in range(0, len(lines), 4)]
