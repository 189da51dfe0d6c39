"""Taking a study from wherever it stands to its review or its end."""

from greenroom._pipeline.advising import advise
from greenroom._pipeline.job import Job
from greenroom._pipeline.sizing import sized
from greenroom._results.export.folder import write_cast, write_results
from greenroom._runtime.stored import State
from greenroom._server.workbench.digesting import digest
from greenroom._server.workbench.messages import Advising, Order
from greenroom._server.workbench.sharing import renew_copy
from greenroom_adapters import loop
from greenroom_adapters.store.bodies import load
from greenroom_adapters.store.opening import open_study
from greenroom_simulation.errors import Paused
from greenroom_simulation.progress import Progress


def play(order: Order, progress: Progress) -> None:
    assert order.entry is not None
    places, reviewing = order.places, order.entry.reviewing
    settings = order.settings.model_copy(update={"keep_graphs": True})  # Until it is deleted.
    job = Job(places.study, settings, progress, cast_only=reviewing)
    if not (was_finished := places.has_begun and _is_finished(order)):
        if order.task.kind == "digest":
            raise Paused("It has rounds still to play.")
        if places.has_begun:
            loop.run(job.resume(lambda store: None))
        else:
            study, _ = sized(places.draft.study, settings, progress)
            loop.run(job.run(study))
        if reviewing:
            return
    if order.task.request:
        draft = load(Advising, order.task.request).draft
        loop.run(advise(places.study, settings, progress, draft))
    progress.stage("Preparing the pages", 1)
    with open_study(places.study) as store:
        if was_finished:
            write_cast(store, places.study)
            write_results(store, places.study)
        places.side.mkdir(mode=0o700, exist_ok=True)
        digest(store, places.digest)
        renew_copy(store, places)


def _is_finished(order: Order) -> bool:
    with order.places.journal() as store:
        return store.get("state", State).name == "finished"
