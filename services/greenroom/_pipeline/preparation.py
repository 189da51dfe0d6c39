"""What comes before the rounds: the brief, the graph, the gate, the cast and its ties."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from greenroom._pipeline.framing import Framer
from greenroom._pipeline.ingest import ontology_for
from greenroom._pipeline.polling_again import poll_again
from greenroom._pipeline.pretest import stage_alone
from greenroom._runtime.stored import Aliases, stored_fit, stored_roster, stored_scene
from greenroom._spec.checks import check_stakeholders
from greenroom._spec.events import Roster
from greenroom._spec.plan import Injection, StudySpec
from greenroom_adapters.documents.passages import split
from greenroom_adapters.graph.database import Database
from greenroom_adapters.graph.documents import DocumentGraph
from greenroom_adapters.graph.gate import Counts, count
from greenroom_adapters.graph.ingest import Ingest, try_out
from greenroom_adapters.graph.ontology import Kind, Ontology
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.cast.casting import Cast
from greenroom_simulation.errors import BadInput, GraphLost
from greenroom_simulation.knowledge import Entity, Fact, Knowledge, Passage
from greenroom_simulation.model import Embedder
from greenroom_simulation.network.building import public_ties, stakeholder_ties
from greenroom_simulation.network.ties import Tie
from greenroom_simulation.population.archetypes import sample
from greenroom_simulation.progress import Progress
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.rules import Stage
from greenroom_simulation.scene import Scene


@dataclass(frozen=True)
class Preparation:
    study: StudySpec
    store: StudyStore
    router: ModelRouter
    embedder: Embedder
    database: Database
    graph: str
    progress: Progress

    async def stage(self) -> tuple[Scene, Roster]:
        """From the journal, if it has got that far. If not, no reply is paid for twice."""
        store = self.store
        if not self.study.plan.has_graph:
            await stage_alone(self._framer)
        elif store.find("cast", Aliases) is None:
            await self._build()
        else:
            await self._restore_graph()
        await poll_again(store, self.router.of(Stage.READING), self.progress)
        scene = stored_scene(store)
        if not any(journal.is_outdated() for journal in store.runs().values()):
            await self._framer.check(stored_fit(store, scene.agents))
        return scene, stored_roster(store, scene.agents)

    async def check_fit(self, injection: Injection) -> None:
        await self._framer.check(stored_fit(self.store, self.store.all(Agent), injection))

    @cached_property
    def _framer(self) -> Framer:
        return Framer(self.study, self.store, self.router, self.progress)

    async def _restore_graph(self) -> None:
        """From what was extracted, so that no later prompt can change what the cast rests on."""
        counts = self.store.get("counts", Counts)
        if await count(self.database, self.graph) != counts:
            self.progress.say("The documents' graph is rebuilt from the journal.")
            await self.database.delete(self.graph)
            graph = DocumentGraph(self.database, self.graph, self.embedder)
            await graph.restore(self.store.knowledge())
            if await count(self.database, self.graph) != counts:
                raise GraphLost(f"FalkorDB did not keep all of {self.graph}. Check its log.")

    async def _build(self) -> None:
        study, store = self.study, self.store
        passages = split(study.documents, self.router.of(Stage.GRAPH).tier.passage_bytes)
        store.put_all(Passage, passages)
        self.progress.stage("Reading", 2)
        await try_out(self.router.of(Stage.GRAPH), passages)
        brief = await self._framer.brief(passages)
        model = self.router.of(Stage.READING)
        ontology = await ontology_for(study, passages, model, self.progress)
        store.put("ontology", ontology)
        knowledge = await self._knowledge(passages, ontology)
        bodies = {type.name for type in ontology.types if type.kind is not Kind.PERSON}
        cast = await self._framer.cast(brief, knowledge, bodies)
        self._keep(cast, knowledge, Roster(cast.agents, cast.named))
        check_stakeholders(study.plan.rules, sum(agent.stakeholder for agent in cast.agents))
        store.put("cast", Aliases(cast.named))

    def _keep(self, cast: Cast, knowledge: Knowledge, roster: Roster) -> None:
        plan, store, ties = self.study.plan, self.store, self._ties(cast, knowledge, roster)
        sampled = None
        if plan.archetypes:
            named = {roster.id(n) for own in plan.variants.values() for e in own for n in e.names}
            sampled = sample(cast.agents, ties, plan.archetypes, named, plan.seed)
        store.put_all(Agent, sampled.agents if sampled else cast.agents)
        store.put_ties(sampled.ties if sampled else ties)
        store.put_population(sampled.population if sampled else None)
        store.drop("headcount")
        if sampled:
            store.put("headcount", sampled.headcount)
        elif plan.archetypes:
            self.progress.say("The archetypes and their audit leave no followers: all are played.")

    async def _knowledge(self, passages: Sequence[Passage], ontology: Ontology) -> Knowledge:
        await self.database.delete(self.graph)
        graph = DocumentGraph(self.database, self.graph, self.embedder)
        model = self.router.of(Stage.GRAPH)
        counts = await Ingest(model, ontology, self.database, graph, self.progress).run(passages)
        self.progress.say(f"Gate passed: {counts}")
        knowledge = await graph.read(passages)
        self.store.put("counts", counts)
        self.store.put_all(Entity, knowledge.entities)
        self.store.put_all(Fact, knowledge.facts)
        return knowledge

    def _ties(self, cast: Cast, knowledge: Knowledge, roster: Roster) -> list[Tie]:
        """A file with any tie between two stakeholders is taken to have them all."""
        plan, known = self.study.plan, sum(agent.stakeholder for agent in cast.agents)
        if self.study.given.edges is None:
            ties = list(public_ties(cast.agents, plan.rules.network, plan.seed))
        else:
            ties = list(self._given_ties(roster))
        if not any(tie.source < known and tie.target < known for tie in ties):
            ties[:0] = stakeholder_ties(knowledge.public_facts(), cast.played_by)
        return list({(tie.source, tie.target): tie for tie in ties}.values())

    def _given_ties(self, roster: Roster) -> Iterator[Tie]:
        rules = self.study.plan.rules.network
        try:
            ties = [
                Tie(roster.id(e.source), roster.id(e.target), e.type, e.strength, e.sentiment)
                for e in self.study.given.edges or ()
            ]
        except BadInput as unknown:
            raise BadInput(f"{rules.edges}: {unknown}") from None
        if rules.mutual:
            yield from (replace(tie, source=tie.target, target=tie.source) for tie in ties)
        yield from ties
