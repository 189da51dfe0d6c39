"""What a pretest and a debate both begin with: the brief, and a cast that has been told it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from greenroom._pipeline.ingest import before_the_graph
from greenroom._spec.fit import Fit
from greenroom._spec.plan import StudySpec
from greenroom_adapters.documents import language
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.brief import Brief
from greenroom_simulation.briefing import write_briefing
from greenroom_simulation.cast.casting import AUTHOR, Cast, Caster, Casting
from greenroom_simulation.cast.profile import CastRules, Profile
from greenroom_simulation.knowledge import Knowledge, Passage, Role, shared_sentences
from greenroom_simulation.model import Model
from greenroom_simulation.progress import Progress, counted
from greenroom_simulation.proposition import Framing, framed
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.rules import Stage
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
class Framer:
    study: StudySpec
    store: StudyStore
    router: ModelRouter
    progress: Progress

    async def check(self, fit: Fit) -> None:
        for model in _readers(self.study, self.router):
            await fit.check(model)

    @cached_property
    def _language(self) -> tuple[language.Language, bool]:
        """And whether agents need telling."""
        if self.study.plan.language:
            return language.named(self.study.plan.language), True
        documents = self.study.documents
        read = [document for document in documents if document.role is Role.PUBLIC] or documents
        found = language.detect("\n".join([*(document.text for document in read), self._setting]))
        if found is None:
            self.progress.say("The text's language is unclear. To choose one, set `language`.")
        if found is None and read:
            return language.Language("", "the language of the news"), True
        return found or _ENGLISH, found not in (None, _ENGLISH)

    @property
    def _setting(self) -> str:
        return game.setting() if (game := self.study.plan.rules.game) else ""

    async def brief(self, passages: Sequence[Passage]) -> Brief:
        plan, say = self.study.plan, self.progress.say
        spoken, needs_saying = self._language
        language = spoken.name if needs_saying else None
        reading = self._background(passages)
        brief = await (
            counted(reading, self.progress)
            if not plan.has_graph
            else before_the_graph(reading, self.progress)
        )
        brief = replace(brief, language=language, locale=spoken.code, rules=self._setting)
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

    async def cast(self, brief: Brief, knowledge: Knowledge, institutions: Collection[str]) -> Cast:
        plan, given = self.study.plan, self.study.given
        casting = Casting(
            size=plan.agents,
            places=plan.places,
            seed=plan.seed,
            required={} if plan.is_pretest else given.stakeholders,
            public=given.public,
            rules=plan.cast,
            documents=self.study.documents,
            institutions=institutions,
            language=self._language[0].code,
            audience=given.audience,
        )
        drafts = [draft.text for draft in plan.first_drafts]
        if drafts and not (brief.facts or plan.is_embargoed):
            knowledge = knowledge.sharing(drafts)
            brief = replace(brief, facts=tuple(shared_sentences(drafts)))
        model = self.router.of(Stage.CAST)
        cast = await Caster(model, knowledge, brief, casting, self.progress).cast()
        if game := plan.rules.game:
            players = zip(given.public, cast.agents, strict=True)
            cast = replace(cast, agents=[row.over(game.starting(agent)) for row, agent in players])
        self.store.put("segments", CastRules(segments=tuple(cast.segments)))
        named = [
            f"{agent.name} ({agent.stance})" if brief.proposition else agent.name
            for agent in cast.agents
            if agent.stakeholder
        ]
        if plan.has_graph:
            self.progress.say(f"Stakeholders: {', '.join(named) or 'none that can speak'}")
        if (audience := given.audience).people:
            by = f", by {' and '.join(audience.segment_by)}" if audience.segment_by else ""
            drawn = f"{len(audience.people):,} of the table's {audience.rows:,} people"
            self.progress.say(f"The public is {drawn}{by}.")
        return cast
