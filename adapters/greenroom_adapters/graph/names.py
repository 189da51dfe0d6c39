"""Telling when two names are one entity."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from greenroom_adapters.graph.details import Mention
from greenroom_adapters.graph.ontology import Kind
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.text import titles

K = TypeVar("K")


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


class EntityResolver(Generic[K]):
    """Tells which entity each name stands for, among those that it has met and those `stored`."""

    def __init__(
        self,
        new_key: Callable[[], K],
        stored: Callable[[Sequence[str]], Mapping[K, Name]] | None = None,
    ) -> None:
        """`stored` gives the entities that are filed under some of `Name.keys`."""
        self._new_key = new_key
        self._stored = stored
        self._filed: defaultdict[str, list[K]] = defaultdict(list)
        self._at_hand: dict[K, None] = {}
        self.names: dict[K, Name] = {}
        """The fullest, with every title that each was given."""

    def turn_page(self) -> None:
        """What was named so far is no longer at hand."""
        self._at_hand.clear()

    def meet(self, text: str, mention: Mention, passage: Passage) -> K:
        held = frozenset(titles(text, passage.text))
        name = Name(text, mention.type.kind is Kind.PERSON or bool(held), held)
        met = (*self._at_hand, *(key for word in name.keys for key in self._filed[word]))
        known = {key: replace(self.names[key], at_hand=key in self._at_hand) for key in met}
        if self._stored:
            known |= {key: n for key, n in self._stored(name.keys).items() if key not in known}
        found = same_entity(name, list(known.values()))
        key = self._new_key() if found is None else list(known)[found]
        before = known.get(key, name)
        fullest = max(before.text, text, key=len)
        self.names[key] = Name(fullest, before.person or name.person, before.titles | name.titles)
        if key not in self._filed[self.names[key].key]:
            self._filed[self.names[key].key].append(key)
        self._at_hand[key] = None
        return key
