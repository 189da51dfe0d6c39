"""A pretest from its request to its end, for the command and for Python alike."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from greenroom._pipeline.job import Job
from greenroom._pipeline.sizing import sized
from greenroom._runtime.stored import add_drafts, set_budget, stored_study
from greenroom._spec.plan import StudySpec
from greenroom._spec.pretest import PretestRequest, with_drafts
from greenroom_adapters import loop
from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.store.opening import FILE, open_study, require_unused
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.tier import Tier


def run_pretest(
    job: Job, request: PretestRequest, reader: Reader, announce: Callable[[StudySpec, Tier], None]
) -> None:
    """Where the folder holds a pretest already, the drafts are added to it. If not, `announce`
    hears of the new one before it begins.
    """
    if not holds_a_study(job.folder):
        require_unused(job.folder)
        study, tier = sized(partial(request.study, reader), job.settings, job.progress)
        announce(study, tier)
        loop.run(job.run(study))
        return
    with open_study(job.folder, reading=True) as store:
        stored = stored_study(store)
    with_drafts(stored, drafts := request.additions(stored, reader))  # Before the model starts.

    def add(store: StudyStore) -> None:
        add_drafts(store, drafts)
        if isinstance(budget := request.options.get("token_budget"), int):
            set_budget(store, budget)

    loop.run(job.resume(add))


def holds_a_study(folder: Path) -> bool:
    return (folder / FILE).is_file()
