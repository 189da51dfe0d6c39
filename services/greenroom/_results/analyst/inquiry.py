"""One piece of the analyst's work: it reads, uses tools, drafts, and is checked.

The evidence has a fixed budget and only grows, so a prompt's size does not depend on the run's, and
each prompt begins with the last one.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter

from greenroom._results.analyst import checking
from greenroom._results.analyst.tools import MENU, WRITE, Tools
from greenroom._results.notes import Evidence, Notes, Point, Step
from greenroom._results.record import StudyRecord
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.model import Model, Prompt, Question, Rejected, Reply
from greenroom_simulation.progress import Progress
from greenroom_simulation.schemas import array, one_of, record, string
from greenroom_simulation.text import (
    estimate_tokens,
    finished,
    one_line,
    overlap,
    sentences,
    shorten,
    words,
)

_MOST_TOKENS = 6000
_FIXED_TOKENS = 420
"""For the wording around the evidence, the chat template, and what a draft is sent back with."""
_ITEM_TOKENS = 150
_POINT_CHARACTERS, _POINT_TOKENS = 260, 130
_DRAFTS = 2
_ALIKE = 0.6


@dataclass(frozen=True)
class Effort:
    posts: int
    figures: int
    """The most of each that it starts with. Where there are no posts, it has figures."""
    steps: int
    points: int


def briefing(study: StudyRecord) -> str:
    """The start of every prompt of the analyst's."""
    lines = [
        "You analyse a simulated public debate for a communications team. Use English and JSON."
    ]
    lines += [f"The team asks: {shorten(one_line(q), 100)}" for q in [study.plan.question] if q]
    lines += [f"Support means agreeing that: {p}" for p in [study.scene.brief.proposition] if p]
    return "\n".join(lines)


class Inquiry:
    def __init__(
        self,
        model: Model,
        tools: Tools,
        subject: str,
        task: str,
        effort: Effort,
        progress: Progress,
    ) -> None:
        self._model = model
        self._tools = tools
        self._subject = subject
        self._task = task
        self._effort = effort
        self._progress = progress
        self._system = briefing(tools.study)
        self._evidence: list[Evidence] = []
        self._lines: list[str] = []
        self._steps: list[Step] = []
        self._room = min(model.context - _POINT_TOKENS * effort.points, _MOST_TOKENS)
        self._room -= _FIXED_TOKENS + estimate_tokens(self._system) + estimate_tokens(task)

    async def pursue(
        self, title: str, start: Sequence[Evidence], focus: str = "", opening: str = ""
    ) -> Notes:
        self._room -= estimate_tokens(focus)
        figures, posts = ([e for e in start if (e.kind == "post") is p] for p in (False, True))
        effort = self._effort
        first = _spaced(figures, effort.figures if posts else effort.posts)
        first += _spaced(posts, effort.posts)
        share = self._room * 2 // 3 // max(len(first), 1)
        self._steps.append(Step("read", title, self._take(first, share * len(first), share)))
        try:
            await self._research(focus)
            points, dropped = await self._write(opening) if self._evidence else ([], 0)
        except NoUsableReply as failure:
            self._progress.say(f"The analyst leaves out: {title}. {failure}")
            return Notes(title, [], 0, 1, self._steps)
        return Notes(title, points, dropped, 0, self._steps)

    async def _research(self, focus: str) -> None:
        aim = f" You want to find out: {focus}" * bool(focus)
        for left in range(self._effort.steps, 0, -1):
            used = "".join(f" You have used {s.action}." for s in self._steps[1:])
            ending = f"{MENU}{aim}{used} Choose a tool."
            schema = self._tools.schema(may_write=left < self._effort.steps)
            prompt = self._prompt("analyst_step", left, ending)
            call = await self._model.ask(Question(prompt, schema, 120, itemgetter("call")))
            if (tool := call["tool"]) == WRITE:
                return
            detail = ", ".join(one_line(value) for key, value in call.items() if key != "tool")
            try:
                found = (await self._tools.use(call))[: self._effort.posts]
            except NoUsableReply as failure:
                self._steps.append(Step(tool, detail, problems=[str(failure)]))
            else:
                self._steps.append(Step(tool, detail, self._take(found, self._room // left)))

    async def _write(self, opening: str) -> tuple[list[Point], int]:
        """A draft that fails is sent back. What fails again is dropped, and counted."""
        numbers = one_of(str(n) for n, _ in enumerate(self._evidence, 1))
        point = record(evidence=numbers, finding=string(_POINT_CHARACTERS, 20))
        schema, most = record(points=array(point, self._effort.points, 1)), self._effort.points
        ending = (
            f"Answer the question in {'one short sentence' if most == 1 else 'a few points'}, "
            "in your own words. Give the number of the evidence first. Do not quote, and use no "
            "figure or name that the evidence does not hold."
        ) + f" Start with the words: {opening}" * bool(opening)
        returned = ""
        for draft in range(_DRAFTS):
            prompt = self._prompt("analyst_draft", draft, returned + ending)
            drafted = await self._model.ask(
                Question(prompt, schema, _POINT_TOKENS * most, self._read)
            )
            variants = list(self._tools.study.plan.variants)
            faults = [checking.faults(p, self._evidence, self._system, variants) for p in drafted]
            self._steps += (
                Step("draft", point.text, [point.evidence], found)
                for point, found in zip(drafted, faults, strict=True)
            )
            if not any(faults):
                break
            listed = shorten(", ".join(dict.fromkeys(f for found in faults for f in found)), 60)
            returned = f"Your draft was sent back, because it had: {listed}.\n"
        kept: list[Point] = []
        for sound in (point for point, found in zip(drafted, faults, strict=True) if not found):
            text = _as_sentence(sound.text)
            if kept and kept[-1].evidence == sound.evidence:
                text = f"{kept.pop().text} {text}"
            kept.append(Point(text, sound.evidence))
        return kept, sum(map(bool, faults))

    def _read(self, reply: Reply) -> list[Point]:
        """One for each sentence, less those that repeat another."""
        points: list[Point] = []
        for point in reply["points"]:
            for sentence in sentences(finished(point["finding"], _POINT_CHARACTERS)):
                if words(sentence) and all(overlap(sentence, p.text) < _ALIKE for p in points):
                    cited = self._evidence[int(point["evidence"]) - 1]
                    points.append(checking.attributed(sentence, cited, self._evidence))
        if not points:
            raise Rejected("it was too long")
        return points

    def _take(
        self, found: Iterable[Evidence], room: int, each: int = _ITEM_TOKENS
    ) -> list[Evidence]:
        taken = []
        for evidence in found:
            source = evidence.source
            if not self._effort.figures:  # Rounds and counts would only be garbled.
                source = "".join(source.partition(")")[:2]).replace("simulated; ", "")
            line = shorten(one_line(f"{source}: {evidence.text}"), min(each, _ITEM_TOKENS) - 8)
            new = all(evidence.text != held.text for held in self._evidence)
            if new and (size := estimate_tokens(line) + 7) <= room:
                room, self._room = room - size, self._room - size
                self._evidence.append(evidence)
                self._lines.append(f"[{len(self._evidence)}] {line}")
                taken.append(evidence)
        return taken

    def _prompt(self, purpose: str, number: int, ending: str) -> Prompt:
        user = "\n".join(["Evidence:", *self._lines, "", f"Question: {self._task}", ending])
        return Prompt(purpose, f"{self._subject}, {number}", self._system, user, 0.3, urgent=True)


def _as_sentence(text: str) -> str:
    """A small model leaves off the capital and the full stop."""
    if text.split()[0].islower():
        text = text[0].upper() + text[1:]
    return text + "." * text[-1].isalnum()


def _spaced(evidence: Sequence[Evidence], most: int) -> list[Evidence]:
    """Evenly, so that every variant has its share."""
    distinct = list({found.text: found for found in evidence}.values())
    count = min(most, len(distinct))
    return [distinct[place * len(distinct) // count] for place in range(count)]
