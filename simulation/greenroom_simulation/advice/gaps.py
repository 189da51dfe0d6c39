"""What a draft leaves unanswered: readers' questions and objections, gathered by meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom_simulation.advice.editor import HOW_TO_JUDGE_AN_ANSWER, Answered, Editor
from greenroom_simulation.advice.markup import Reading, Voice
from greenroom_simulation.advice.panels import shares_of
from greenroom_simulation.model import Rejected, Reply
from greenroom_simulation.schemas import array, integer, record, string
from greenroom_simulation.text import bullets, has_words, quoted, whole_sentences
from greenroom_simulation.tokens import packed, reply_tokens

_CHARACTERS, _POINTS_A_REMARK = 160, 2


@dataclass(frozen=True)
class Gap:
    text: str
    share: float
    """Of the readers, by weight, who raised it unprompted. From 0 to 1."""
    segments: dict[str, float]
    voices: list[Voice]
    answered: Answered
    """`no` or `partly`."""
    sentence: str | None
    """The one that answers it in part."""


async def gaps_in(editor: Editor, readings: Sequence[Reading], posts: Sequence[str]) -> list[Gap]:
    """The commonest first. A debate's critical `posts` help to name points, and do not count."""
    remarks = [(reading.reader, doubt) for reading in readings for doubt in reading.doubts]
    if not remarks or not (points := await _points(editor, [*(r for _, r in remarks), *posts])):
        return []
    numbered = "\n".join(f"{number}. {point}" for number, point in enumerate(points, 1))
    texts = list(dict.fromkeys(said for _, said in remarks))
    matched = await editor.work.each(texts, lambda t: _matches(editor, numbered, len(points), t))
    matches = dict(zip(texts, matched, strict=True))
    everyone = [reading.reader for reading in readings]

    async def gap(number: int) -> Gap | None:
        raised = {r.id: (r, said) for r, said in remarks if number in matches[said]}
        if not raised or not (answer := await _answer(editor, points[number - 1])):
            return None
        share, segments = shares_of([reader for reader, _ in raised.values()], everyone)
        voices = [Voice(reader.name, reader.segment, said) for reader, said in raised.values()]
        return Gap(points[number - 1], share, segments, voices, *answer)

    found = await editor.work.each(range(1, len(points) + 1), gap)
    open_ones = (gap for gap in found if gap and gap.answered is not Answered.YES)
    return sorted(open_ones, key=lambda gap: -gap.share)


async def _points(editor: Editor, remarks: Sequence[str]) -> list[str]:
    """Where the remarks do not fit one prompt, each part adds to the points of those before."""
    most, points = editor.model.tier.gaps, list[str]()

    def read(reply: Reply) -> list[str]:
        named = [whole_sentences(point.lstrip(" .,;:-"), _CHARACTERS) for point in reply["points"]]
        known = " ".join(remarks)
        if kept := [p for p in named if has_words(p) and not editor.unfounded(p, known)]:
            if len(kept) < sum(map(has_words, named)):
                editor.work.limit("A point of the readers' is left out: it had an invented detail.")
            return list(dict.fromkeys(kept))
        raise Rejected("it had a figure, a name or a quotation that you were not shown")

    for part in await packed(editor.model, list(map(quoted, remarks)), editor.room):
        earlier = f"Points found among other readers, to keep or merge:\n{bullets(points)}\n\n"
        user = (
            f"{earlier if points else ''}What readers asked or objected:\n{bullets(part)}\n\n"
            f"Gather these into at most {most} distinct points, by what they mean and not by "
            "their words. Put each as one short, concrete question to the author. Keep apart "
            "those that would need different answers. Work out no figure of your own."
        )
        schema = record(points=array(string(_CHARACTERS, 5), most, 1))
        room = reply_tokens(_CHARACTERS * most // 2)
        points = await editor.ask("gaps", user, schema, room, read) or points
    return points


async def _matches(editor: Editor, points: str, count: int, remark: str) -> list[int]:
    user = (
        f"Points:\n{points}\n\nA reader said: {quoted(remark)}\nGive the numbers of the points "
        "that this reader makes, in whatever words. Give none if none fits."
    )
    schema = record(points=array(integer(1, count), _POINTS_A_REMARK))
    return await editor.ask("gap_match", user, schema, 40, lambda r: list(r["points"])) or []


async def _answer(editor: Editor, point: str) -> tuple[Answered, str | None] | None:
    user = f"Readers ask: {quoted(point)}\n{HOW_TO_JUDGE_AN_ANSWER}"
    return await editor.ask("gap_check", user, record(**editor.answer_fields), 60, editor.answer_in)
