"""Two halves of the readers: one helps to choose a change, and the other tests it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from greenroom_simulation.advice.editor import Work
from greenroom_simulation.attendance import MOST_MISSING
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.pretest.effects import Answers, Effect
from greenroom_simulation.pretest.reactions import Reaction, react, readers_among
from greenroom_simulation.pretest.verdict import obstacle_in
from greenroom_simulation.readings import Measure
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.rules import Stage
from greenroom_simulation.wordings import measures_for


@dataclass(frozen=True)
class Shift:
    """A changed text less the original, in points."""

    measure: Measure
    difference: float
    low: float | None
    high: float | None
    """Of the 95% interval."""
    clear: bool
    """Whether it is beyond chance and the model's own error, and the same way in every wording."""


@dataclass(frozen=True)
class Panel:
    readers: Sequence[Agent]
    router: ModelRouter
    brief: Brief
    work: Work
    least_lead: float | None
    """None if the model failed the reader gate, so that no shift is clear."""
    reserved: bool = False
    """Whether support is asked in the wordings that are kept for testing."""

    async def compare(
        self, original: str, changed: str, family: int, news: str = ""
    ) -> list[Shift]:
        """Support comes first. It is empty if too many readers gave no usable answer."""
        reactions = {"before": await self._read(original), "after": await self._read(changed, news)}
        steady = [r for r in self.readers if all(r.id in own for own in reactions.values())]
        if len(self.readers) - len(steady) > MOST_MISSING * len(self.readers):
            return []
        answers = Answers(steady, reactions)
        return [self._shift(answers.effect("after", "before", m, family)) for m in answers.measures]

    def _shift(self, effect: Effect) -> Shift:
        sign = 1 if effect.difference > 0 else -1
        rising = replace(
            effect,
            difference=abs(effect.difference),
            by_wording=[sign * gap for gap in effect.by_wording],
        )
        is_clear = self.least_lead is not None and not obstacle_in(rising, self.least_lead)
        return Shift(effect.measure, effect.difference, effect.low, effect.high, is_clear)

    async def _read(self, text: str, news: str = "") -> dict[int, Reaction]:
        async def read(reader: Agent) -> Reaction | None:
            model = self.router.of(Stage.POLLS, reader)
            measures = measures_for(self.brief, reader.name)
            try:
                return await react(
                    model, self.brief, reader, text, measures, reserved=self.reserved, news=news
                )
            except NoUsableReply as failure:
                self.work.failed("reaction", failure)
                return None

        found = zip(self.readers, await self.work.each(self.readers, read), strict=True)
        return {reader.id: reaction for reader, reaction in found if reaction}


def halves(readers: Sequence[Agent], most_choosing: int) -> tuple[list[Agent], list[Agent]]:
    """Those who choose, and those who test. Each is weighted to stand for the whole audience."""
    ordered = sorted(readers, key=lambda a: (a.segment, list(Stance).index(a.stance), a.id))
    # In the order A B B A, so that neither half always gets the friendlier of two neighbours.
    testing = [reader for place, reader in enumerate(ordered) if place % 4 in (0, 3)]
    choosing = [reader for place, reader in enumerate(ordered) if place % 4 in (1, 2)]
    if len(testing) < len(choosing):
        testing, choosing = choosing, testing
    return readers_among(_whole(choosing, readers), most_choosing), _whole(testing, readers)


def _whole(half: Sequence[Agent], everyone: Sequence[Agent]) -> list[Agent]:
    own, totals = _weights(half), _weights(everyone)
    return [replace(a, weight=a.weight * totals[a.segment] / own[a.segment]) for a in half]


def shares_of(some: Sequence[Agent], everyone: Sequence[Agent]) -> tuple[float, dict[str, float]]:
    """By weight, from 0 to 1: of all the readers, and of each segment."""
    own, totals = _weights(some), _weights(everyone)
    segments = {name: own[name] / total for name, total in totals.items()}
    return own.total() / totals.total(), segments


def _weights(readers: Sequence[Agent]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for reader in readers:
        totals.update({reader.segment: reader.weight})
    return totals
