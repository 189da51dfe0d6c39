"""What comes before the rounds: the brief, the graph, the gate, the cast and its ties."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from greenroom._pipeline.ingest import before_the_graph, ontology_for
from greenroom._runtime.stored import Aliases, stored_roster, stored_scene
from greenroom._spec.events import Roster
from greenroom._spec.plan import StudySpec
from greenroom_adapters.documents import language
from greenroom_adapters.documents.passages import split
from greenroom_adapters.graph.database import Database
from greenroom_adapters.graph.documents import DocumentGraph
from greenroom_adapters.graph.gate import Counts, count
from greenroom_adapters.graph.ingest import Ingest, try_out
from greenroom_adapters.graph.ontology import Kind, Ontology
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.brief import Brief, write_brief, write_open_brief
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.cast.casting import Cast, Caster, Casting
from greenroom_simulation.errors import BadInput, GraphLost
from greenroom_simulation.events import Origin, Platform
from greenroom_simulation.knowledge import Entity, Fact, Knowledge, Passage, Role
from greenroom_simulation.mind.prompts import require_room
from greenroom_simulation.model import Embedder
from greenroom_simulation.network.building import public_ties, stakeholder_ties
from greenroom_simulation.network.ties import Tie
from greenroom_simulation.progress import Progress
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.rules import Stage
from greenroom_simulation.scene import Scene

_ENGLISH = language.Language("en", "English")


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
        if self.store.find("cast", Aliases) is None:
            scene = await self._build()
        else:
            scene = stored_scene(self.store)
            await self._restore_graph()
        return scene, stored_roster(self.store, scene.agents)

    async def _restore_graph(self) -> None:
        """From what was extracted, so that no later prompt can change what the cast rests on."""
        counts = self.store.get("counts", Counts)
        if await count(self.database, self.graph) != counts:
            self.progress.say("The documents' graph is lost. It is rebuilt from the journal.")
            await self.database.delete(self.graph)
            graph = DocumentGraph(self.database, self.graph, self.embedder)
            await graph.restore(self.store.knowledge())
            if await count(self.database, self.graph) != counts:
                raise GraphLost(f"FalkorDB did not keep all of {self.graph}. Check its log.")

    async def _build(self) -> Scene:
        study, store = self.study, self.store
        passages = split(study.documents)
        store.put_all(Passage, passages)
        self.progress.stage("Reading", 2)
        spoken, needs_saying = self._language()
        await try_out(self.router.of(Stage.GRAPH), passages)
        brief = await self._brief(passages, spoken.name if needs_saying else None)
        model = self.router.of(Stage.READING)
        ontology = await ontology_for(study, passages, model, self.progress)
        store.put("ontology", ontology)
        knowledge = await self._knowledge(passages, ontology)
        cast = await self._cast(brief, knowledge, ontology, spoken.code)
        roster = Roster(cast.agents, cast.named)
        self._query_authors(cast, roster)
        scene = Scene(brief, cast.agents, self._ties(cast, knowledge, roster), study.plan.rules)
        store.put_ties(scene.ties)
        if Platform.BACKCHANNEL in scene.rules.platforms and len(scene.stakeholders) < 2:
            raise BadInput("The backchannel needs two stakeholders. Name them under `cast`.")
        require_room(scene)
        store.put("cast", Aliases(cast.named))
        return scene

    def _language(self) -> tuple[language.Language, bool]:
        """And whether agents need telling."""
        if self.study.plan.language:
            return language.named(self.study.plan.language), True
        documents = self.study.documents
        read = [document for document in documents if document.role is Role.PUBLIC] or documents
        found = language.detect("\n".join(document.text for document in read))
        if found is None:
            self.progress.say("The text's language is unclear. To choose one, set `language`.")
            return language.Language("", "the language of the news"), True
        return found, found != _ENGLISH

    async def _brief(self, passages: Sequence[Passage], language: str | None) -> Brief:
        plan, model = self.study.plan, self.router.of(Stage.READING)
        if plan.open_question:
            writing = write_open_brief(model, passages, self.progress)
        else:
            writing = write_brief(model, passages, plan.question, plan.proposition, self.progress)
        brief = replace(await before_the_graph(writing, self.progress), language=language)
        self.store.put("brief", brief)
        if brief.proposition:
            self.progress.say(f"Polls will ask: {brief.proposition}")
        if language:
            self.progress.say(f"Agents will write in {language}.")
        return brief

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

    async def _cast(
        self, brief: Brief, knowledge: Knowledge, ontology: Ontology, language: str
    ) -> Cast:
        plan, given = self.study.plan, self.study.given
        casting = Casting(
            size=plan.agents,
            places=plan.places,
            seed=plan.seed,
            required=given.stakeholders,
            public=given.public,
            rules=plan.cast,
            documents=self.study.documents,
            institutions={type.name for type in ontology.types if type.kind is not Kind.PERSON},
            language=language,
        )
        model = self.router.of(Stage.CAST)
        cast = await Caster(model, knowledge, brief, casting, self.progress).cast()
        self.store.put_all(Agent, cast.agents)
        named = [
            agent.name + f" ({agent.stance})" * bool(brief.proposition)
            for agent in cast.agents
            if agent.stakeholder
        ]
        self.progress.say(f"Stakeholders: {', '.join(named) or 'none that can speak'}")
        return cast

    def _query_authors(self, cast: Cast, roster: Roster) -> None:
        """An author who is misread argues against its own statement, and sways the result."""
        events = (event for own in self.study.plan.variants.values() for event in own)
        authors = (name for e in events if e.origin is Origin.STATEMENT for name in e.names)
        given = self.study.given.stakeholders
        chosen = {roster.id(name) for name, profile in given.items() if profile.stance}
        for id in sorted(set(map(roster.id, authors)) - chosen):
            if (author := cast.agents[id]).stance.side < 0:
                self.progress.say(
                    f"Take care: {author.name} issues a statement, but the model read it as "
                    f"{author.stance}. If that is wrong, give its `stance` under `cast` and begin "
                    "again."
                )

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
