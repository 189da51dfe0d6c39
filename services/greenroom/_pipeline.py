"""The main job: documents, graph, gate, cast, rounds, report."""

from importlib.metadata import version
from pathlib import Path

from greenroom._director import Director
from greenroom._ingest import new_graph_id
from greenroom._plan import Study
from greenroom._report.outputs import write_cast, write_outputs
from greenroom._report.record import Provenance, commentary_part
from greenroom._settings import Settings
from greenroom._stack import open_stack
from greenroom._staging import Staging
from greenroom_adapters.graph.runs import FalkorRunGraph
from greenroom_adapters.store.runs import RunJournal
from greenroom_adapters.store.study import create_study
from greenroom_simulation.analysis.commentary import QUESTIONS, comment
from greenroom_simulation.analysis.history import History
from greenroom_simulation.engine import Engine, Schedule
from greenroom_simulation.ensemble import Ensemble
from greenroom_simulation.knowledge import Document, Passage
from greenroom_simulation.mind.memory import Memory
from greenroom_simulation.mind.recall import Recall
from greenroom_simulation.progress import Progress, counted
from greenroom_simulation.rules import Stage
from greenroom_simulation.scene import Scene
from greenroom_simulation.swarm import LocalSwarm
from greenroom_simulation.world import World


async def run_study(
    study: Study, out: Path, settings: Settings, progress: Progress, *, cast_only: bool = False
) -> None:
    plan = study.plan
    progress.stage("Starting", 1)
    async with open_stack(settings, progress) as stack:
        # The folder is made only after this, so a wrong setting can be fixed and the run retried.
        models = await counted(stack.models(polls=bool(plan.polls), named=study.models), progress)
        with create_study(out) as store:
            graph = new_graph_id("study")
            names = [chat.model for chat, _ in models.chats.values()]
            store.put(
                "provenance", Provenance(version("greenroom"), names, stack.embedding_model, graph)
            )
            store.put("plan", plan)
            store.put("given", study.given)
            store.add(Document, study.documents)
            guided, embedder = models.logging_to(store.calls, plan.seed)
            ensemble, database = Ensemble(guided, plan.rules.models), await stack.database(out)
            staging = Staging(study, store, ensemble, embedder, database, graph, progress)
            scene, roster = await staging.stage()
            write_cast(store, out)
            director = Director(plan, roster, store, progress)
            if not cast_only:
                await _perform(staging, scene, director, out)
                write_outputs(store, out)


async def _perform(staging: Staging, scene: Scene, director: Director, folder: Path) -> None:
    store, progress, plan = staging.store, staging.progress, staging.study.plan
    concerns = await staging.embedder.embed([agent.reason for agent in scene.agents])
    passages = store.all(Passage)

    async def play(journal: RunJournal, schedule: Schedule) -> None:
        name = f"{staging.graph}_run{journal.id}"
        graph = await FalkorRunGraph.create(staging.database, name, scene)
        world = World(journal.run, scene)
        swarm = LocalSwarm(world, staging.ensemble, Recall(graph, scene.rules), concerns, progress)
        memory = Memory(world, passages, graph, staging.embedder)
        await Engine(world, swarm, memory, journal, progress).play(schedule)

    await director.direct(folder, play)
    progress.stage("Report", QUESTIONS * len(plan.variants))
    for run, journal in store.runs().items():
        if run.replicate == 1:
            history = History(run, scene, journal.events(), journal.readings())
            model = staging.ensemble.of(Stage.REPORT)
            store.put(commentary_part(run), await comment(model, history, plan.question, progress))
