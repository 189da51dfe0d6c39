"""Casting the rows of an audience's table. Nothing is made up for them but a name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.cast.audience import Audience, Respondent
from greenroom_simulation.cast.names import Names
from greenroom_simulation.cast.opinions import are_opinions, stance_in
from greenroom_simulation.cast.profile import Gender, Row
from greenroom_simulation.cast.public import draw_public
from greenroom_simulation.mind.prompts import shared_prompt
from greenroom_simulation.model import Model, Prompt, Question
from greenroom_simulation.progress import Progress, counted
from greenroom_simulation.readings import Options, level, take_reading
from greenroom_simulation.schemas import one_of, record
from greenroom_simulation.tasks import each
from greenroom_simulation.text import bullets, quoted, words
from greenroom_simulation.wordings import agreement

_STANCES = list(Stance)
_MOST_POINTS = 12
"""Of a scale of opinion."""
_AT_ONCE = 256
_NO_COLUMN = "none of these"
_AGE = re.compile(r"(?:pp|respondent |your )?age(?: in)?(?: years)?")
_GENDER = re.compile(r"\b(?:pp)?(?:sex|gender)\b")
_GENDERS: dict[str, Gender] = {
    **dict.fromkeys(("f", "female", "woman"), "women"),
    **dict.fromkeys(("m", "male", "man"), "men"),
}


def description(audience: Audience, person: Respondent) -> str:
    given = zip(audience.columns, person.answers, strict=True)
    answers = "; ".join(f"{column}: {quoted(answer)}" for column, answer in given if answer)
    return f"Your answers to an earlier survey: {answers or 'none'}."


@dataclass(frozen=True)
class RespondentCaster:
    model: Model
    brief: Brief
    audience: Audience
    progress: Progress

    async def cast(self, names: Names, first: int, seed: int) -> list[Agent]:
        audience = self.audience
        rows = [
            Row(
                name=names.name(_GENDERS.get(self._answer(person, _GENDER).casefold(), "any")),
                segment=person.segment,
                bio=description(audience, person),
                stance=stance,
                weight=person.weight,
            )
            for person, stance in zip(audience.people, await self._stances(), strict=True)
        ]
        ages = (self._answer(person, _AGE, whole=True) for person in audience.people)
        members = draw_public(rows, (), (), names, first, seed, sides=False)
        return [
            replace(member, age=int(age) if age.isdecimal() and 0 < int(age) <= 120 else None)
            for member, age in zip(members, ages, strict=True)
        ]

    def _answer(self, person: Respondent, header: re.Pattern[str], *, whole: bool = False) -> str:
        matches = header.fullmatch if whole else header.search
        given = zip(self.audience.columns, person.answers, strict=True)
        return next((answer for column, answer in given if matches(" ".join(words(column)))), "")

    async def _stances(self) -> list[Stance]:
        """From the column that asks for one, or else as the model reads a person's answers."""
        audience, issue = self.audience, self.brief.issue
        if issue is None:
            return [Stance.UNDECIDED] * len(audience.people)
        if (place := await self._column(issue)) is None:
            self.progress.say(
                "No column gives a view of this, so the model estimates each person's."
            )
            said = [description(audience, person) for person in audience.people]
            read = await self._read(said, issue)
            return [read[answers] for answers in said]
        column, values = audience.columns[place], audience.values(place)
        stances = await self._of_answers(column, values, issue)
        shown = "; ".join(f"“{value}” is {stances[value]}" for value in values)
        self.progress.say(f"Starting views come from “{column}”: {shown}.")
        return [stances.get(person.answers[place], Stance.UNDECIDED) for person in audience.people]

    async def _column(self, issue: str) -> int | None:
        audience = self.audience
        values = {name: audience.values(place) for place, name in enumerate(audience.columns)}
        scales = [name for name, own in values.items() if 0 < len(own) <= _MOST_POINTS]
        # Where some are worded as opinions, a small model is not tempted with the rest.
        scales = [name for name in scales if are_opinions(values[name])] or scales
        if not scales:
            return None
        listed = bullets(f"{name}: {', '.join(map(quoted, values[name]))}" for name in scales)
        task = (
            f"Play no character now. These are questions of a survey, with their answers:\n{listed}"
            f"\n\nWhich asks directly whether someone is for or against what this view is about? "
            f"{quoted(issue)}"
        )
        prompt = Prompt("opinion_column", "", shared_prompt(self.brief), task)
        schema = record(question=one_of(dict.fromkeys([*scales, _NO_COLUMN])))
        name = await self.model.ask(Question(prompt, schema, 400, lambda reply: reply["question"]))
        return audience.columns.index(name) if name in scales else None

    async def _of_answers(
        self, column: str, values: Sequence[str], issue: str
    ) -> dict[str, Stance]:
        said = {value: f"Asked {quoted(column)}, you answered {quoted(value)}." for value in values}
        if not are_opinions(values):
            read = await self._read(list(said.values()), issue)
            return {value: read[said[value]] for value in values}
        stances = {value: stance_in(value) or Stance.UNDECIDED for value in values}
        # The survey may have put it the other way round.
        most = max(values, key=lambda value: abs(_STANCES.index(stances[value]) - 2))
        person = Prompt("opinion_side", "", shared_prompt(self.brief), f"{said[most]}\n\n")
        asked = Options(f"So what do you say to this view? {quoted(issue)}", ("agree", "disagree"))
        shares = await take_reading(self.model, person, asked)
        if (shares["agree"] - shares["disagree"]) * stances[most].side >= 0:
            return stances
        return {value: _STANCES[-1 - _STANCES.index(stance)] for value, stance in stances.items()}

    async def _read(self, people: Sequence[str], issue: str) -> dict[str, Stance]:
        async def stance(said: str) -> Stance:
            person = Prompt("opinion", "", shared_prompt(self.brief), f"{said}\n\n")
            found = await counted(level(self.model, person, agreement(issue)), self.progress)
            return _STANCES[round(found * (len(_STANCES) - 1))]

        self.progress.more(len(distinct := list(dict.fromkeys(people))))
        return dict(zip(distinct, await each(distinct, stance, _AT_ONCE), strict=True))
