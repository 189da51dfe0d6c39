"""What comes before the rounds: the brief, the graph, the gate, the cast and its ties."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from greenroom._pipeline.ingest import before_the_graph, ontology_for
from greenroom._pipeline.polling_again import poll_again
from greenroom._runtime.stored import Aliases, stored_fit, stored_roster, stored_scene
from greenroom._spec.checks import check_stakeholders
from greenroom._spec.events import Roster
from greenroom._spec.fit import Fit
from greenroom._spec.plan import Injection, StudySpec
from greenroom_adapters.documents import language
from greenroom_adapters.documents.passages import split
from greenroom_adapters.graph.database import Database
from greenroom_adapters.graph.documents import DocumentGraph
from greenroom_adapters.graph.gate import Counts, count
from greenroom_adapters.graph.ingest import Ingest, try_out
from greenroom_adapters.graph.ontology import Kind, Ontology
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.brief import Brief
from greenroom_simulation.briefing import write_briefing
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.cast.casting import AUTHOR, Cast, Caster, Casting
from greenroom_simulation.cast.profile import CastRules, Profile
from greenroom_simulation.errors import BadInput, GraphLost
from greenroom_simulation.knowledge import Entity, Fact, Knowledge, Passage, Role, shared_sentences
from greenroom_simulation.model import Embedder, Model
from greenroom_simulation.network.building import public_ties, stakeholder_ties
from greenroom_simulation.network.ties import Tie
from greenroom_simulation.progress import Progress
from greenroom_simulation.proposition import Framing, framed
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.rules import Stage
from greenroom_simulation.scene import Scene
from greenroom_simulation.tokens import size

_ENGLISH = language.Language("en", "English")
_AROUND = 60
"""The tokens of the wording around the background."""


def _readers(study: StudySpec, router: ModelRouter) -> list[Model]:
    """The models whose prompts hold the drafts."""
    staged = (router.of(stage) for stage in Stage if stage is not Stage.GRAPH)
    return list(dict.fromkeys([*staged, *(router.models[name] for name in study.agents_models)]))


async def background_room(study: StudySpec, router: ModelRouter) -> int:
    """In tokens, once the drafts have theirs. A draft that cannot fit is refused."""
    fit = Fit.of(study)
    spares = [min(await fit.check(m) - _AROUND, m.tier.background) for m in _readers(study, router)]
    return min(spares)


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
        if store.find("cast", Aliases) is None:
            await self._build()
        else:
            await self._restore_graph()
        await poll_again(store, self.router.of(Stage.READING), self.progress)
        scene = stored_scene(store)
        if not any(journal.is_outdated() for journal in store.runs().values()):
            await self._check(stored_fit(store, scene.agents))
        return scene, stored_roster(store, scene.agents)

    async def check_fit(self, injection: Injection) -> None:
        await self._check(stored_fit(self.store, self.store.all(Agent), injection))

    async def _check(self, fit: Fit) -> None:
        for model in _readers(self.study, self.router):
            await fit.check(model)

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

    async def _build(self) -> None:
        study, store = self.study, self.store
        passages = split(study.documents, self.router.of(Stage.GRAPH).tier.passage_bytes)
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
        store.put_ties(self._ties(cast, knowledge, Roster(cast.agents, cast.named)))
        check_stakeholders(study.plan.rules, sum(agent.stakeholder for agent in cast.agents))
        store.put("cast", Aliases(cast.named))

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
        plan, say = self.study.plan, self.progress.say
        brief = await before_the_graph(self._background(passages), self.progress)
        brief = replace(brief, language=language)
        if not plan.open_question:
            brief = await framed(self.router.of(Stage.READING), brief, self._framing())
            brief = replace(brief, is_embargoed=plan.is_embargoed)
            say(f"Polls will ask: {brief.proposition}")
        if brief.is_reversed:
            say(f"To agree is to go against {brief.author}, so support counts disagreement.")
        if language:
            say(f"Agents will write in {language}.")
        self.store.put("brief", brief)
        return brief

    async def _background(self, passages: Sequence[Passage]) -> Brief:
        model, room = self.router.of(Stage.READING), await background_room(self.study, self.router)
        texts = [d.text for d in self.study.documents if d.role is Role.PUBLIC]
        public = [passage for passage in passages if passage.public]
        if (tokens := await size(model, (passage.text for passage in public))) <= max(room, 0):
            return Brief(tuple(texts), None, whole=True)
        sentences = [sentence for passage in public for sentence in passage.sentences]
        facts = await write_briefing(model, sentences, room, self.progress)
        self.progress.say(
            f"The public documents have {tokens:,} tokens, and there is room for {room:,}. Agents "
            f"get a briefing of {len(facts):,} of their {len(sentences):,} sentences, and can "
            "recall the rest."
        )
        return Brief(facts, None)

    def _framing(self) -> Framing:
        plan, drafts = self.study.plan, self.study.plan.first_drafts
        if not drafts:
            return Framing(proposition=plan.proposition)
        author = drafts[0].names[0]
        stance = self.study.given.stakeholders.get(author, Profile()).stance
        return Framing(
            drafts=list(dict.fromkeys(draft.text for draft in drafts)),
            author=None if author == AUTHOR else author,
            author_side=stance.side if stance else 0,
            proposition=plan.proposition,
        )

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
        drafts = [draft.text for draft in plan.first_drafts]
        if drafts and not (brief.facts or plan.is_embargoed):
            knowledge = knowledge.sharing(drafts)
            brief = replace(brief, facts=tuple(shared_sentences(drafts)))
        model = self.router.of(Stage.CAST)
        cast = await Caster(model, knowledge, brief, casting, self.progress).cast()
        self.store.put_all(Agent, cast.agents)
        self.store.put("segments", CastRules(segments=tuple(cast.segments)))
        named = [
            f"{agent.name} ({agent.stance})" if brief.proposition else agent.name
            for agent in cast.agents
            if agent.stakeholder
        ]
        self.progress.say(f"Stakeholders: {', '.join(named) or 'none that can speak'}")
        return cast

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
