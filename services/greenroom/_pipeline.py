"""The main job: documents, graph, gate, cast, rounds, report."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from greenroom._ingest import before_the_graph, new_graph_id
from greenroom._plan import Study
from greenroom._report.outputs import write_outputs
from greenroom._report.record import Provenance, commentary_part
from greenroom._settings import Settings
from greenroom._stack import open_stack
from greenroom_adapters.documents.passages import split
from greenroom_adapters.graph.database import Database
from greenroom_adapters.graph.documents import DocumentGraph
from greenroom_adapters.graph.ingest import Ingest
from greenroom_adapters.graph.ontology import design_ontology
from greenroom_adapters.graph.runs import FalkorRunGraph
from greenroom_adapters.store.study import StudyStore, create_study
from greenroom_simulation.analysis.commentary import QUESTIONS, comment
from greenroom_simulation.analysis.history import History
from greenroom_simulation.brief import Brief, write_brief
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.cast.casting import Cast, Casting, build_cast
from greenroom_simulation.engine import Engine, Schedule
from greenroom_simulation.events import Statement
from greenroom_simulation.knowledge import Document, Entity, Fact, Knowledge, Passage
from greenroom_simulation.memory import Memory
from greenroom_simulation.microblog.arena import Microblog
from greenroom_simulation.model import Embedder, Model
from greenroom_simulation.progress import Progress, counted
from greenroom_simulation.recall import Recall
from greenroom_simulation.swarm import LocalSwarm
from greenroom_simulation.world import Run, World


async def run_study(study: Study, out: Path, settings: Settings, progress: Progress) -> None:
    progress.stage("Starting", 1)
    async with open_stack(settings, progress) as stack:
        # The folder is made only after this, so a wrong setting can be fixed and the run retried.
        models = await counted(stack.models(polls=True), progress)
        with create_study(out) as store:
            graph = new_graph_id("study")
            made_by = Provenance(
                version("greenroom"), models.chat.model, stack.embedding_model, graph
            )
            store.put("provenance", made_by)
            model, embedder = models.logging_to(store.calls, study.plan.seed)
            database = await stack.database(out)
            await _Pipeline(study, store, model, embedder, database, graph, progress).run()
            write_outputs(store, out)


@dataclass(frozen=True)
class _Pipeline:
    study: Study
    store: StudyStore
    model: Model
    embedder: Embedder
    database: Database
    graph: str
    progress: Progress

    async def run(self) -> None:
        self.store.put("plan", self.study.plan)
        self.store.add(Document, self.study.documents)
        brief, knowledge = await self._read()
        cast = await self._cast(brief, knowledge)
        histories = [await self._play(run, brief, knowledge, cast) for run in self.study.plan.runs]
        featured = [history for history in histories if history.run.replicate == 1]
        self.progress.stage("Report", QUESTIONS * len(featured))
        for history in featured:
            commentary = await comment(self.model, history, brief, self.progress)
            self.store.put(commentary_part(history.run), commentary)

    async def _read(self) -> tuple[Brief, Knowledge]:
        plan, progress = self.study.plan, self.progress
        passages = split(self.study.documents)
        self.store.add(Passage, passages)

        progress.stage("Reading", 2)
        writing = write_brief(self.model, passages, plan.question, plan.proposition)
        brief = await before_the_graph(writing, progress)
        self.store.put("brief", brief)
        progress.say(f"Polls will ask: {brief.proposition}")
        ontology = await before_the_graph(design_ontology(self.model, passages), progress)
        self.store.put("ontology", ontology)

        graph = DocumentGraph(self.database, self.graph, self.embedder)
        counts = await Ingest(self.model, ontology, self.database, graph, progress).run(passages)
        progress.say(f"Gate passed: {counts}")
        knowledge = await graph.read(passages)
        self.store.put("counts", counts)
        self.store.add(Entity, knowledge.entities)
        self.store.add(Fact, knowledge.facts)
        return brief, knowledge

    async def _cast(self, brief: Brief, knowledge: Knowledge) -> Cast:
        study = self.study
        casting = Casting(study.plan.agents, study.plan.seed, study.documents, study.named)
        cast = await build_cast(self.model, knowledge, brief, casting, self.progress)
        self.store.add(Agent, cast.agents)
        named = [f"{a.name} ({a.stance})" for a in cast.agents if a.stakeholder]
        self.progress.say(f"Stakeholders: {', '.join(named) or 'none that can speak'}")
        return cast

    async def _play(self, run: Run, brief: Brief, knowledge: Knowledge, cast: Cast) -> History:
        plan, progress = self.study.plan, self.progress
        if len(plan.runs) > 1:
            progress.say(f"Variant {run.variant}, replicate {run.replicate}")
        journal = self.store.begin_run(run)
        graph = await FalkorRunGraph.create(
            self.database, f"{self.graph}_run{journal.id}", cast.agents, brief.proposition
        )
        world = World(run, brief, cast.agents, Microblog(cast.agents))
        concerns = await self.embedder.embed([agent.reason for agent in cast.agents])
        swarm = LocalSwarm(world, self.model, Recall(graph), concerns, progress)
        memory = Memory(world, knowledge.passages, graph, self.embedder)
        statements = [
            Statement(event.round, cast.named[event.author], event.text, event.document)
            for event in plan.variants[run.variant]
        ]
        engine = Engine(world, swarm, memory, journal, progress)
        await engine.play(Schedule(plan.rounds, plan.polls, statements))
        return History(run, cast.agents, journal.events(), journal.readings())
