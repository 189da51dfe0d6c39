"""Telling when two names are one entity."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from greenroom_adapters.graph.details import Mention
from greenroom_adapters.graph.ontology import Kind
from greenroom_simulation.knowledge import Entity, Passage
from greenroom_simulation.text import titles


@dataclass(frozen=True)
class Name:
    text: str
    person: bool
    titles: frozenset[str] = frozenset()
    at_hand: bool = False
    """Whether the text being read has already named this entity."""

    @property
    def parts(self) -> tuple[str, ...]:
        """Its words. Marks count, or many Indian names would be one, and so would C# and C++."""
        plain = unicodedata.normalize("NFKC", self.text).casefold()
        spaced = (c if c in "+#" or unicodedata.category(c)[0] in "LMN" else " " for c in plain)
        return tuple("".join(spaced).split()) or (self.text,)

    @property
    def key(self) -> str:
        """What the entity is filed under."""
        return self.parts[-1] if self.person else " ".join(self.parts)

    @property
    def keys(self) -> list[str]:
        """Where its matches are filed, even if the model once mistook what it is."""
        return list(dict.fromkeys([" ".join(self.parts), self.parts[-1]]))


def as_met(name: str, mention: Mention, text: str) -> Name:
    held = frozenset(titles(name, text))
    return Name(name, mention.type.kind is Kind.PERSON or bool(held), held)


def fullest_first(names: Collection[str]) -> list[str]:
    """So that a surname finds its owner, wherever in the passage each stands."""
    return sorted(names, key=lambda name: " " not in name)


def same_entity(name: Name, known: Sequence[Name]) -> int | None:
    """Which of the known it is. A short form joins a full name only if nobody else fits as well."""
    exact = [
        i
        for i, other in enumerate(known)
        if other.parts == name.parts and not _spouses(name, other)
    ]
    if exact and (len(name.parts) > 1 or not (name.person or known[exact[0]].person)):
        return exact[0]
    fitting = [i for i, other in enumerate(known) if i in exact or _may_be(name, other)]
    if len(name.parts) > 1:
        # A lone surname beside full names was left apart because it was unclear whose it is.
        others = sum(other.person and other.parts[-1] == name.parts[-1] for other in known)
        fitting = [i for i in fitting if len(known[i].parts) > 1 or others == 1]
    for likeliest in (
        fitting,
        [i for i in fitting if known[i].titles & name.titles],
        [i for i in fitting if known[i].at_hand],
        exact[:1],
    ):
        if len(likeliest) == 1:
            return likeliest[0]
    return None


def _may_be(name: Name, other: Name) -> bool:
    if not (name.person and other.person) or _spouses(name, other):
        return False
    if len(name.parts) == 1 and other.at_hand:
        return name.parts[0] in (other.parts[0], other.parts[-1])
    shorter, longer = sorted((name.parts, other.parts), key=len)
    return longer[-len(shorter) :] == shorter


def _spouses(one: Name, other: Name) -> bool:
    differing = one.titles ^ other.titles
    return "mr" in differing and bool({"mrs", "ms"} & differing)


class EntityResolver:
    """The entities met so far in a study's documents. Which passages name each, the graph knows."""

    def __init__(self) -> None:
        self.entities: list[Entity] = []
        self._names: list[Name] = []
        self._last_met: dict[int, int] = {}
        self._filed: defaultdict[str, list[int]] = defaultdict(list)

    def meet(self, text: str, mention: Mention, passage: Passage) -> Entity:
        name, type = as_met(text, mention, passage.text), mention.type
        ids = [id for key in name.keys for id in self._filed[key]]
        known = [replace(self._names[id], at_hand=self._last_met[id] == passage.id) for id in ids]
        found = same_entity(name, known)
        id = len(self.entities) if found is None else ids[found]
        if found is None:
            self.entities.append(Entity(id, text, type.name, type.speaks, passage.public, (), ()))
            self._names.append(name)
            self._filed[name.key].append(id)
        entity = self.entities[id]
        # A fuller name from a confidential passage would put that passage's words in public.
        fuller = len(text) > len(entity.name) and (passage.public or not entity.public)
        self.entities[id] = entity = replace(
            entity,
            name=text if fuller else entity.name,
            aliases=tuple(dict.fromkeys((*entity.aliases, text))),
        )
        self._last_met[id] = passage.id
        met = self._names[id]
        self._names[id] = replace(
            met, text=max(met.text, text, key=len), titles=met.titles | name.titles
        )
        return entity
