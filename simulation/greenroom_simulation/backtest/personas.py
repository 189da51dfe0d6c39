"""Playing real people from some of their answers, and polling them on the rest."""

from collections.abc import Sequence
from itertools import product

from greenroom_simulation.backtest.survey import Person, Sample, Survey
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.model import Model, Prompt
from greenroom_simulation.polls import agreement
from greenroom_simulation.progress import Progress
from greenroom_simulation.tasks import each
from greenroom_simulation.text import bullets, quoted

Answers = dict[int, float]
"""By statement, the probability of agreeing. One with no usable reply is missing."""

NOBODY = Person({})
_KNOWN_TOKENS, _POLLED_TOKENS, _TOPIC_TOKENS, _ABOUT_TOKENS = 110, 400, 80, 30
_MOST_ABOUT = 8
_RULES = "You are an ordinary member of the public, answering a survey. Answer in JSON."
_ENDING = "\nDo you agree with this statement? Answer {}."
_ANSWERS = ("yes", "no")


def persona(survey: Survey, person: Person, known: Sequence[int]) -> str:
    parts = [
        _RULES + f" The topic: {quoted(survey.topic or '', _TOPIC_TOKENS)}" * bool(survey.topic)
    ]
    if person.about:
        about = (quoted(line, _ABOUT_TOKENS) for line in person.about[:_MOST_ABOUT])
        parts.append(f"About you:\n{bullets(about)}")
    earlier = [
        f"Statement: {quoted(survey.statements[id], _KNOWN_TOKENS)}\n"
        f"Do you agree? {_ANSWERS[not person.agrees[id]]}"
        for id in known
        if id in person.agrees
    ]
    parts += ["\n".join(["Your earlier answers:", *earlier])] * bool(earlier)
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
        statement = f"Statement: {quoted(survey.statements[id], _POLLED_TOKENS)}"
        prompt = Prompt("backtest", f"{place}, {id}", systems[place], statement, agent=place)
        try:
            answers[place][id] = await agreement(model, prompt, _ENDING, _ANSWERS)
        except NoUsableReply as failure:
            progress.say(f"One answer is left out. {failure}")
        progress.step()

    pairs = list(product(range(len(people)), sample.held_out))
    progress.stage("Polling", len(pairs))
    await each(pairs, poll, at_once)
    return answers[:-1], answers[-1]
