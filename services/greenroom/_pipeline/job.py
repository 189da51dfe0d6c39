"""The main job: documents, graph, gate, cast, pretest, rounds, report.

It can be taken up at any point. A pretest on its own has only the cast, the pretest and a report.
"""

import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from greenroom._pipeline.debate import Debate
from greenroom._pipeline.executors import Executors
from greenroom._pipeline.framing import Framer, background_room
from greenroom._pipeline.ingest import new_graph_id
from greenroom._pipeline.pausing import outlasting, pausing, within_budget
from greenroom._pipeline.preparation import Preparation
from greenroom._pipeline.pretest import FirstReactions, stage_alone
from greenroom._pipeline.scheduler import Scheduler
from greenroom._results.analyst.narrator import narrate
from greenroom._results.analyst.reporting import write_report
from greenroom._results.analyst.tools import Tools
from greenroom._results.confidential import Parted
from greenroom._results.export.folder import write_cast, write_outputs, write_results
from greenroom._results.notes import Notebook
from greenroom._results.pretest.record import PretestRecord
from greenroom._results.pretest.wording import verdict_lines
from greenroom._results.record import StudyRecord
from greenroom._results.translation import speaking
from greenroom._runtime.cluster.joining import joined
from greenroom._runtime.credentials import reader_cases
from greenroom._runtime.identity import adopt_embedder, described, same_models
from greenroom._runtime.models import Models
from greenroom._runtime.settings import Settings
from greenroom._runtime.stack import Stack, open_stack, with_model_of
from greenroom._runtime.stored import STOPPED, Provenance, State, finish, stored_study
from greenroom._spec.plan import StudySpec
from greenroom_adapters.graph.database import Database
from greenroom_adapters.llm.guided import NoLog
from greenroom_adapters.store.opening import create_study, open_study
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.errors import GreenroomError, Paused, Unreachable
from greenroom_simulation.knowledge import Document
from greenroom_simulation.progress import Progress
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.rules import Stage


@dataclass(frozen=True)
class Job:
    folder: Path
    settings: Settings
    progress: Progress
    workers: int | None = None
    cast_only: bool = False

    async def run(self, study: StudySpec) -> None:
        async with self._started(study, self.settings) as (stack, models, workers):
            router = ModelRouter(models.guided(NoLog(), 0), study.plan.rules.models)
            await background_room(study, router)
            # The folder is made only now, so a wrong setting can be fixed and the run tried again.
            with create_study(self.folder) as store:
                made_by = version("greenroom"), models.names, _embedding_model(study, stack)
                graph = "" if study.plan.is_pretest else new_graph_id("study")
                store.put("provenance", described(Provenance(*made_by, graph), models))
                store.put("plan", study.plan)
                store.put("given", study.given)
                store.put("state", STOPPED)
                store.put_all(Document, study.documents)
            with open_study(self.folder) as store, pausing(store, self.folder, self.progress):
                await adopt_embedder(models.embedder, store)
                await self._carry_on(study, store, stack, models, workers)

    async def resume(self, prepare: Callable[[StudyStore], None]) -> None:
        """`prepare` may change the study. Until then, a wrong setting leaves it as it was."""
        with open_study(self.folder) as store:
            made_by = store.get("provenance", Provenance)
            settings = with_model_of(self.settings, made_by.models[0])
            study = stored_study(store)
            async with self._started(study, settings) as (stack, models, workers):
                models = same_models(models, made_by, _embedding_model(study, stack))
                await adopt_embedder(models.embedder, store)
                if not made_by.tiers:
                    store.put("provenance", described(made_by, models))
                prepare(store)
                with pausing(store, self.folder, self.progress):
                    await self._carry_on(stored_study(store), store, stack, models, workers)

    @asynccontextmanager
    async def _started(
        self, study: StudySpec, settings: Settings
    ) -> AsyncIterator[tuple[Stack, Models, int]]:
        self.progress.stage("Starting", 1)
        reader_cases(settings)  # A mistake in them is found before any work.
        async with open_stack(settings, self.progress, lasting=True) as stack:
            if study.plan.is_pretest:
                models = Models(await stack.chats(polls=True, named=study.models), None)
            else:
                models = await stack.models(polls=bool(study.plan.polls), named=study.models)
            async with joined(self.settings, 0 if self.cast_only else self.workers) as workers:
                self.progress.step()
                yield stack, models, workers

    async def _carry_on(
        self, study: StudySpec, store: StudyStore, stack: Stack, models: Models, workers: int
    ) -> None:
        plan, folder, progress = study.plan, self.folder, self.progress
        stack.throttle.check = lambda: within_budget(store, plan.token_budget)
        database = None if plan.is_pretest else await self._database(stack)
        for proven in models.chats.values():
            progress.say(f"{proven.name} plays in the {proven.tier.name} tier.")

        async def work() -> None:
            router = ModelRouter(models.guided(store.calls, plan.seed), plan.rules.models)
            executors = Executors(stack, models, router, store.calls, plan.seed, workers, progress)
            if database is None:
                await self._pretest(study, store, executors)
            else:
                await self._study(study, store, executors, database)

        async def check() -> None:
            if database:
                await database.graphs()
            await models.prove_again()

        await outlasting(work, check, self.settings.outage_seconds, store, folder, progress)

    async def _pretest(self, study: StudySpec, store: StudyStore, executors: Executors) -> None:
        scene = await stage_alone(Framer(study, store, executors.router, self.progress))
        if self._stops_at_the_cast(store):
            return
        reactions = FirstReactions(
            study.plan, scene, store, executors, self.settings, self.progress
        )
        await reactions.take()
        write_results(store, self.folder)
        finish(store)

    async def _study(
        self, study: StudySpec, store: StudyStore, executors: Executors, database: Database
    ) -> None:
        plan, router, progress = study.plan, executors.router, self.progress
        embedder = executors.models.embedder_for(store.calls)
        graph = store.get("provenance", Provenance).graph
        preparation = Preparation(study, store, router, embedder, database, graph, progress)
        scene, roster = await preparation.stage()
        if self._stops_at_the_cast(store):
            return
        if not store.runs():
            await FirstReactions(plan, scene, store, executors, self.settings, progress).take()
            if first := PretestRecord.find(store):
                for line in verdict_lines(first):
                    progress.say(line)
        scheduler = Scheduler(plan, roster, store, preparation.check_fit, progress)
        await Debate(preparation, scene, executors).hold(scheduler, self.folder)
        record, notebook = StudyRecord.read(store), Notebook(store)
        analyst, at_once = router.of(Stage.REPORT), executors.stack.throttle.most
        if notebook.outline() is None:
            compared = () if record.is_outdated else record.comparisons.values()
            if any(found.too_many_missing for found in compared):
                raise Paused(
                    "Too many agents have missed one poll or another for a fair comparison. "
                    "Check the model with `greenroom smoke`. Resuming asks them again."
                )
            notebook.keep_disclosures(await Parted(record).screen(analyst, at_once))
            record = replace(record, disclosures=notebook.disclosures())
        if plan.rules.game:
            await narrate(analyst, record, notebook, at_once, progress)
            record = replace(record, chronicle=notebook.chronicle())
        tools = Tools(Parted(record).shareable, router, embedder, progress)
        with speaking(scene.brief):
            await write_report(analyst, tools, notebook, at_once, progress)
        write_outputs(record, store, self.folder)
        if self.settings.graph_url and not self.settings.keep_graphs:
            await self._erase(database, graph)
        finish(store)

    async def _erase(self, database: Database, graph: str) -> None:
        try:
            await database.erase_study(graph)
        except Unreachable:
            raise
        except GreenroomError as refusal:
            self.progress.say(
                f"This study's text is still in FalkorDB's files. {refusal}\n"
                "Allow this user GRAPH.DELETE, SCAN, DEL, BGREWRITEAOF, BGSAVE and CONFIG GET, "
                "and resume."
            )

    def _stops_at_the_cast(self, store: StudyStore) -> bool:
        write_cast(store, self.folder)
        if self.cast_only:
            store.put("state", State("paused", "It has its cast."))
        return self.cast_only

    async def _database(self, stack: Stack) -> Database:
        try:
            return await stack.database(self.folder)
        except Unreachable:
            if self.settings.graph_url or not (self.folder / "graph").exists():
                raise
            self.progress.say("The embedded FalkorDB did not start. Its data will be rebuilt.")
            shutil.rmtree(self.folder / "graph")
            return await stack.database(self.folder)


def _embedding_model(study: StudySpec, stack: Stack) -> str:
    return "" if study.plan.is_pretest else stack.embedding_model
