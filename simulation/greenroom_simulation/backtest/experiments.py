"""Real message experiments, read by the pretest's own code and prompts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, product

from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.cast.names import Names
from greenroom_simulation.cast.profile import Row
from greenroom_simulation.cast.public import draw_public
from greenroom_simulation.chance import chance
from greenroom_simulation.errors import BadInput, NoUsableReply
from greenroom_simulation.mind.prompts import character
from greenroom_simulation.model import Model
from greenroom_simulation.pretest.reactions import Reaction, react, reader_system
from greenroom_simulation.progress import Progress
from greenroom_simulation.tasks import each

_QUESTION_TOKENS = 400
_STANCES = (
    Stance.UNDECIDED,
    Stance.AGAINST,
    Stance.FOR,
    Stance.STRONGLY_AGAINST,
    Stance.STRONGLY_FOR,
)


@dataclass(frozen=True)
class Arm:
    experiment: str
    proposition: str
    name: str
    text: str
    """Empty for those who read no message."""
    support: float
    """Real people's mean, from 0 to 100."""
    error: float
    """Its standard error."""
    context: str = ""

    @property
    def study(self) -> str:
        """Experiments that share it share their respondents."""
        return self.experiment.partition(":")[0].strip()

    @property
    def brief(self) -> Brief:
        return Brief((self.context,) if self.context else (), self.proposition, whole=True)


def by_experiment(arms: Sequence[Arm]) -> dict[str, list[Arm]]:
    found: defaultdict[str, list[Arm]] = defaultdict(list)
    for arm in arms:
        found[arm.experiment].append(arm)
    return dict(found)


def draw_arms(arms: Sequence[Arm], most: int, seed: int) -> list[Arm]:
    """Up to so many of each experiment's."""
    drawn = {
        arm
        for name, own in by_experiment(arms).items()
        for arm in chance(seed, "arms", name).sample(own, min(most, len(own)))
    }
    return [arm for arm in arms if arm in drawn]


def general_public(size: int, seed: int) -> list[Agent]:
    """A file says nothing of its respondents, so their starting views are dealt evenly."""
    rows = [Row(stance=stance) for stance, _ in zip(cycle(_STANCES), range(size))]
    return list(draw_public(rows, (), (), Names((), seed, "en"), 0, seed, sides=True))


async def read_arms(
    model: Model, arms: Sequence[Arm], people: Sequence[Agent], at_once: int, progress: Progress
) -> dict[Arm, dict[int, Reaction]]:
    """Less the readers who gave no usable reply."""
    reactions: dict[Arm, dict[int, Reaction]] = {arm: {} for arm in arms}
    for arm in arms:
        texts = reader_system(arm.brief, arm.text), character(people[0], arm.brief)
        size = sum([await model.count(text) for text in texts]) + _QUESTION_TOKENS
        if size > model.tier.context:
            raise BadInput(
                f"The arm {arm.name} of {arm.experiment} needs {size:,} tokens, and the model's "
                f"context is {model.tier.context:,}. Raise it, or leave that arm out."
            )

    async def read(pair: tuple[Arm, Agent]) -> None:
        arm, person = pair
        try:
            reactions[arm][person.id] = await react(model, arm.brief, person, arm.text)
        except NoUsableReply as failure:
            progress.say(f"One reader is left out of {arm.experiment}. {failure}")
        progress.step()

    # Those that begin alike go together, for the prefix cache.
    pairs = list(product(sorted(arms, key=lambda arm: (arm.context, arm.text)), people))
    progress.stage("Reading", len(pairs))
    await each(pairs, read, at_once)
    return reactions
