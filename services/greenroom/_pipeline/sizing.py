"""How many read in a pretest, which depends on the model that a server turns out to have."""

from collections.abc import Callable

from greenroom._runtime.settings import Settings
from greenroom._runtime.stack import likely_tier, served_tier
from greenroom._spec.plan import StudySpec
from greenroom_adapters import loop
from greenroom_simulation.progress import Progress


def sized(
    assemble: Callable[[int], StudySpec], settings: Settings, progress: Progress
) -> StudySpec:
    """`assemble` is given the tier's number of readers, for a pretest that does not choose its own.

    Mistakes in the input are found before the server is asked.
    """
    study = assemble(likely := likely_tier(settings).people)
    if not study.plan.is_pretest or study.plan.people != likely:
        return study
    people = loop.run(served_tier(settings, progress)).people
    return study if people == likely else assemble(people)
