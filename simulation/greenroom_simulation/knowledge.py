"""Documents, who may know them, and what was extracted from them."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from greenroom_simulation.text import bare_name, sentences, spelling, words


class Role(StrEnum):
    PUBLIC = "public"
    PRIVATE = "private"
    ANNOUNCEMENT = "announcement"


@dataclass(frozen=True)
class Document:
    name: str
    text: str
    """One line a paragraph, with a blank line between paragraphs."""
    role: Role = Role.PUBLIC
    holders: tuple[str, ...] = ()
    """The stakeholders who know a private document."""
    pages: tuple[int, ...] = ()
    """Where each page begins in the text, if the file has pages."""
    skipped: tuple[int, ...] = ()
    """The pages that were only pictures."""


@dataclass(frozen=True)
class Passage:
    id: int
    document: str
    role: Role
    start: int
    """Where `text` begins in the document's text."""
    text: str
    page: int | None = None
    """The one that it begins on."""
    turns: tuple[int, ...] = ()
    """Where in `text` each further page begins."""

    def page_of(self, sentence: str) -> int | None:
        return self.page and self.page + bisect_right(self.turns, max(self.text.find(sentence), 0))

    def cite(self, sentence: str = "") -> str:
        return self.document + (f", page {self.page_of(sentence)}" if self.page else "")

    @property
    def public(self) -> bool:
        return self.role is Role.PUBLIC

    @property
    def sentences(self) -> list[str]:
        return [found for line in self.text.splitlines() for found in sentences(line)]


@dataclass(frozen=True)
class Entity:
    id: int
    name: str
    type: str
    speaks: bool
    public: bool
    """Whether a public document names it. If so, `name` comes from a public document too."""
    aliases: tuple[str, ...]
    passages: tuple[int, ...]


@dataclass(frozen=True)
class Fact:
    source: int
    relation: str
    target: int
    sentence: str
    """The sentence that states it, word for word."""
    passage: int


@dataclass(frozen=True)
class Knowledge:
    passages: Sequence[Passage]
    """A passage's id is its place here."""
    entities: Sequence[Entity]
    facts: Sequence[Fact]

    def named(self, name: str) -> Entity | None:
        wanted = words(bare_name(name))
        return next((e for e in self.entities if wanted in map(words, e.aliases)), None)

    def sharing(self, drafts: Sequence[str]) -> "Knowledge":
        """For a study with no background: what every draft says counts as public."""
        text = "\n".join(shared_sentences(drafts))
        shared = Passage(len(self.passages), "the drafts", Role.PUBLIC, 0, text)
        entities = [
            replace(entity, name=names[0], public=True, passages=(*entity.passages, shared.id))
            if (names := [n for n in entity.aliases if all(spelling(n, d) for d in drafts)])
            else entity
            for entity in self.entities
        ]
        known = {entity.id for entity in entities if entity.public}
        facts = [
            replace(fact, passage=shared.id)
            for fact in self.facts
            if fact.sentence in text and {fact.source, fact.target} <= known
        ]
        return Knowledge([*self.passages, shared], entities, facts)

    def without_private(self) -> "Knowledge":
        """Less every passage, entity, name and fact that only a private document has."""
        kept = [passage for passage in self.passages if passage.role is not Role.PRIVATE]
        if len(kept) == len(self.passages):
            return self
        places = {passage.id: place for place, passage in enumerate(kept)}
        entities: dict[int, Entity] = {}
        for entity in self.entities:
            own = tuple(places[id] for id in entity.passages if id in places)
            text = "\n".join(kept[id].text for id in own)
            if names := tuple(name for name in entity.aliases if spelling(name, text)):
                name = entity.name if entity.public or entity.name in names else names[0]
                entities[entity.id] = replace(
                    entity, id=len(entities), name=name, aliases=names, passages=own
                )
        facts = [
            Fact(source.id, fact.relation, target.id, fact.sentence, places[fact.passage])
            for fact in self.facts
            if (source := entities.get(fact.source)) and (target := entities.get(fact.target))
            if fact.passage in places
        ]
        passages = [replace(passage, id=places[passage.id]) for passage in kept]
        return Knowledge(passages, list(entities.values()), facts)

    def public_facts(self) -> list[Fact]:
        return [fact for fact in self.facts if self.passages[fact.passage].public]

    def public_sentences(self, entity: Entity) -> list[str]:
        return _naming(entity.aliases, (self.passages[id] for id in entity.passages))

    def public_sentences_naming(self, name: str) -> list[str]:
        return _naming([name], self.passages)


def shared_sentences(drafts: Sequence[str]) -> list[str]:
    first = (found for line in drafts[0].splitlines() for found in sentences(line))
    return [sentence for sentence in first if all(sentence in draft for draft in drafts)]


def _naming(names: Sequence[str], passages: Iterable[Passage]) -> list[str]:
    return [
        sentence
        for passage in passages
        if passage.public
        for sentence in passage.sentences
        if any(spelling(name, sentence) for name in names)
    ]
