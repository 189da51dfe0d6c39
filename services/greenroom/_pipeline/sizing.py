"""The tier of the model that a server turns out to have, and so how many read in a pretest."""

from collections.abc import Callable

from greenroom._runtime.settings import Settings
from greenroom._runtime.stack import likely_tier, open_stack
from greenroom._spec.plan import StudySpec
from greenroom_adapters import loop
from greenroom_simulation.progress import Progress
from greenroom_simulation.tier import Tier


def sized(
    assemble: Callable[[int], StudySpec], settings: Settings, progress: Progress
) -> tuple[StudySpec, Tier]:
    """`assemble` is given the tier's number of readers, for a pretest that does not choose its own.

    Mistakes in the input are found before the server is asked.
    """
    study = assemble(likely := likely_tier(settings).people)
    tier = loop.run(_served_tier(settings, progress))
    if study.plan.is_pretest and study.plan.people == likely != tier.people:
        study = assemble(tier.people)
    return study, tier


async def _served_tier(settings: Settings, progress: Progress) -> Tier:
    async with open_stack(settings, progress) as stack:
        return await stack.served_tier()
