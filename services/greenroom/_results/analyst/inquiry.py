"""One piece of the analyst's work: it reads, uses tools, drafts, and is checked.

The evidence has a fixed budget and only grows, so a prompt's size does not depend on the run's, and
each prompt begins with the last one.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

from greenroom._results.analyst import checking
from greenroom._results.analyst.sources import WRITE, Releases, Sources
from greenroom._results.notes import Evidence, Notes, Point, Step
from greenroom_simulation.brief import Brief
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.model import Model, Prompt, Question, Rejected, Reply
from greenroom_simulation.progress import Progress
from greenroom_simulation.schemas import array, one_of, record, string
from greenroom_simulation.text import finished, one_line, overlap, sentences, tagged, words
from greenroom_simulation.tokens import FRAME, fits, size

_WORDING_TOKENS = 200
"""For what stands around the evidence, and what a draft is sent back with."""
_POINT_CHARACTERS, _POINT_TOKENS = 320, 130
_DRAFTS = 2
_ALIKE = 0.6


@dataclass(frozen=True)
class Assignment:
    title: str
    subject: str
    task: str
    start: Sequence[Evidence]
    steps: int
    points: int
    focus: str = ""


def system_prompt(question: str | None, brief: Brief, releases: Releases) -> str:
    lines = [
        "You analyse a simulated public's reaction for a communications team. Use English and JSON."
    ]
    if question:
        lines.append(f"The team asks: {one_line(question)}")
    if brief.proposition:
        verb = "disagreeing" if brief.is_reversed else "agreeing"
        lines.append(f"Support means {verb} that: {brief.proposition}")
    for text in dict.fromkeys(text for texts in releases.values() for text in texts):
        names = ", ".join(name for name, texts in releases.items() if text in texts)
        lines.append(f"Released in {names}:\n{tagged('release', text)}")
    return "\n".join(lines)


async def readable(model: Model, tools: Sources) -> list[Releases]:
    """The analyst reads each draft whole: all together if they fit, or else a variant at a time."""
    releases = tools.releases
    system = system_prompt(tools.plan.question, tools.brief, releases)
    if await fits(model, [system], model.tier.context - model.tier.least_room):
        return [releases]
    return [{name: texts} for name, texts in releases.items()]


async def investigate(
    model: Model, tools: Sources, assignment: Assignment, progress: Progress
) -> Notes:
    found = []
    for releases in await readable(model, tools):
        own = [e for e in assignment.start if e.variant is None or e.variant in releases]
        inquiry = _Inquiry(model, tools, releases, replace(assignment, start=own), progress)
        found.append(await inquiry.pursue())
    return Notes(
        assignment.title,
        [point for notes in found for point in notes.points],
        sum(notes.dropped for notes in found),
        max(notes.failed for notes in found),
        [step for notes in found for step in notes.steps],
    )


class _Inquiry:
    def __init__(
        self,
        model: Model,
        tools: Sources,
        releases: Releases,
        assignment: Assignment,
        progress: Progress,
    ) -> None:
        self._model = model
        self._tools = tools
        self._assignment = assignment
        self._progress = progress
        self._released = {text for texts in releases.values() for text in texts}
        self._system = system_prompt(tools.plan.question, tools.brief, releases)
        self._evidence: list[Evidence] = []
        self._lines: list[str] = []
        self._steps: list[Step] = []
        self._room = 0

    async def pursue(self) -> Notes:
        assignment, tier, title = self._assignment, self._model.tier, self._assignment.title
        taken = await size(self._model, [self._system, assignment.task, assignment.focus])
        taken += FRAME + _WORDING_TOKENS + _POINT_TOKENS * assignment.points
        self._room = min(tier.evidence, tier.context - taken)
        figures = _spaced([e for e in assignment.start if e.kind != "post"], tier.analyst_items)
        posts = _spaced([e for e in assignment.start if e.kind == "post"], tier.analyst_items)
        first = await self._take(figures, self._room // 3 if posts else self._room * 2 // 3)
        first += await self._take(posts, self._room * 2 // 3)
        self._steps.append(Step("read", title, first))
        try:
            await self._research()
            points, dropped = await self._write() if self._evidence else ([], 0)
        except NoUsableReply as failure:
            self._progress.say(f"The analyst leaves out: {title}. {failure}")
            return Notes(title, [], 0, 1, self._steps)
        return Notes(title, points, dropped, 0, self._steps)

    async def _research(self) -> None:
        for left in range(self._assignment.steps, 0, -1):
            used = "".join(f" You have used {s.action}." for s in self._steps[1:])
            ending = f"{self._tools.menu}{used} Choose a tool."
            schema = self._tools.schema(may_write=left < self._assignment.steps)
            prompt = self._prompt("analyst_step", left, ending)
            call = await self._model.ask(Question(prompt, schema, 120, itemgetter("call")))
            if (tool := call["tool"]) == WRITE:
                return
            detail = ", ".join(one_line(value) for key, value in call.items() if key != "tool")
            try:
                found = (await self._tools.use(call))[: self._model.tier.analyst_items]
            except NoUsableReply as failure:
                self._steps.append(Step(tool, detail, problems=[str(failure)]))
            else:
                self._steps.append(Step(tool, detail, await self._take(found, self._room // left)))

    async def _write(self) -> tuple[list[Point], int]:
        """A draft that fails is sent back. What fails again is dropped, and counted."""
        numbers = one_of(str(n) for n, _ in enumerate(self._evidence, 1))
        point = record(evidence=numbers, finding=string(_POINT_CHARACTERS, 20))
        schema, most = (
            record(points=array(point, self._assignment.points, 1)),
            self._assignment.points,
        )
        ending = (
            f"Answer the question in {'one short sentence' if most == 1 else 'a few points'}, "
            "in your own words. Give the number of the evidence first. Write in the third person, "
            "with no quotation, colon or dash. Use no figure that the item which you cite does not "
            "hold, and no name that only an interview gives."
        )
        returned = ""
        for draft in range(_DRAFTS):
            prompt = self._prompt("analyst_draft", draft, returned + ending)
            drafted = await self._model.ask(
                Question(prompt, schema, _POINT_TOKENS * most, self._read)
            )
            variants = list(self._tools.plan.variants)
            faults = [checking.faults(p, self._evidence, self._system, variants) for p in drafted]
            self._steps += (
                Step("draft", point.text, [point.evidence], found)
                for point, found in zip(drafted, faults, strict=True)
            )
            if not any(faults):
                break
            listed = ", ".join(list(dict.fromkeys(f for found in faults for f in found))[:5])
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
                    points.append(Point(sentence, cited))
        if not points:
            raise Rejected("it was too long")
        return points

    async def _take(self, found: Iterable[Evidence], room: int) -> list[Evidence]:
        """Each whole, or not at all."""
        taken = []
        for evidence in found:
            text = "(released above)" if evidence.text in self._released else evidence.text
            line = one_line(f"{evidence.source}: {text}")
            new = all(evidence.text != held.text for held in self._evidence)
            if new and (tokens := await size(self._model, [line]) + 4) <= room:
                room, self._room = room - tokens, self._room - tokens
                self._evidence.append(evidence)
                self._lines.append(f"[{len(self._evidence)}] {line}")
                taken.append(evidence)
        return taken

    def _prompt(self, purpose: str, number: int, ending: str) -> Prompt:
        question = f"Question: {self._assignment.task}"
        if self._assignment.focus:
            question += f" You also want to find out: {self._assignment.focus}"
        user = "\n".join(["Evidence:", *self._lines, "", question, ending])
        subject = f"{self._assignment.subject}, {number}"
        return Prompt(purpose, subject, self._system, user, 0.3, urgent=True)


def _as_sentence(text: str) -> str:
    if text.split()[0].islower():
        text = text[0].upper() + text[1:]
    return f"{text}." if text[-1].isalnum() else text


def _spaced(evidence: Sequence[Evidence], most: int) -> list[Evidence]:
    """Evenly, so that every variant has its share."""
    distinct = list({found.text: found for found in evidence}.values())
    count = min(most, len(distinct))
    return [distinct[place * len(distinct) // count] for place in range(count)]
