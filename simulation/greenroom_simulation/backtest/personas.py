"""Playing real people from some of their answers, and polling them on the rest."""

from collections.abc import Sequence
from itertools import product

from greenroom_simulation.backtest.survey import Person, Sample, Survey
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.model import Model, Prompt
from greenroom_simulation.progress import Progress
from greenroom_simulation.readings import level
from greenroom_simulation.tasks import each
from greenroom_simulation.text import bullets, quoted
from greenroom_simulation.wordings import agreement

Answers = dict[int, float]
"""By statement, agreement from 0 to 1. One with no usable reply is missing."""

NOBODY = Person({})
_RULES = "You are an ordinary member of the public, answering a survey. Answer in JSON."


def persona(survey: Survey, person: Person, known: Sequence[int]) -> str:
    parts = [f"{_RULES} The topic: {quoted(survey.topic)}" if survey.topic else _RULES]
    if person.about:
        parts.append(f"About you:\n{bullets(map(quoted, person.about))}")
    earlier = [
        f"You {'agreed' if person.agrees[id] else 'disagreed'}: {quoted(survey.statements[id])}"
        for id in known
        if id in person.agrees
    ]
    if earlier:
        parts.append(f"Your earlier answers:\n{bullets(earlier)}")
    return "\n\n".join(parts)


async def poll_sample(
    model: Model, survey: Survey, sample: Sample, at_once: int, progress: Progress
) -> tuple[list[Answers], Answers]:
    """The answers of each person in the sample, and those of the model with no persona."""
    people = [*(person for person, _ in sample.people), NOBODY]
    systems = [persona(survey, person, sample.known) for person in people]
    answers: list[Answers] = [{} for _ in people]

    async def poll(pair: tuple[int, int]) -> None:
        place, id = pair
        prompt = Prompt("backtest", f"{place}, {id}", systems[place], "", agent=place)
        try:
            answers[place][id] = await level(model, prompt, agreement(survey.statements[id]))
        except NoUsableReply as failure:
            progress.say(f"One answer is left out. {failure}")
        progress.step()

    pairs = list(product(range(len(people)), sample.held_out))
    progress.stage("Polling", len(pairs))
    await each(pairs, poll, at_once)
    return answers[:-1], answers[-1]
