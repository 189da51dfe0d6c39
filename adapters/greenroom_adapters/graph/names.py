"""Telling when two names are one entity."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Generic, TypeVar

from greenroom_adapters.graph.details import Mention
from greenroom_adapters.graph.namesakes import identified
from greenroom_adapters.graph.ontology import Kind
from greenroom_adapters.graph.records import Node
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Model
from greenroom_simulation.text import spelling, titles

K = TypeVar("K")

_SURNAME_FIRST = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_MOST_LOOKALIKES = 8


@dataclass(frozen=True)
class Name:
    text: str
    person: bool
    titles: frozenset[str] = frozenset()
    at_hand: bool = False
    """Whether the text being read has already named this entity."""
    about: str = ""

    @property
    def parts(self) -> tuple[str, ...]:
        return _words(self.text)

    @property
    def key(self) -> str:
        """What the entity is filed under."""
        if not self.person:
            return " ".join(self.parts)
        is_unspaced = len(self.parts) == 1 and _SURNAME_FIRST.match(self.parts[0])
        return self.parts[0][0] if is_unspaced else self.parts[-1]

    @property
    def keys(self) -> list[str]:
        """Where its matches are filed, even if the model once mistook what it is."""
        surname = _SURNAME_FIRST.findall(self.parts[0][0])
        return list(dict.fromkeys([" ".join(self.parts), self.parts[-1], *surname]))


@lru_cache(maxsize=10_000)
def _words(name: str) -> tuple[str, ...]:
    """Marks count, or many Indian names would be one, and so would C# and C++."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    spaced = (c if c in "+#" or unicodedata.category(c)[0] in "LMN" else " " for c in plain)
    return tuple("".join(spaced).split()) or (name,)


def name_of(node: Node) -> Name:
    return Name(node.name, node.person, frozenset(node.titles), about=node.summary)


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
        model: Model,
        stored: Callable[[Sequence[str]], Mapping[K, Name]] | None = None,
    ) -> None:
        """`stored` gives the entities that are filed under some of `Name.keys`."""
        self._new_key = new_key
        self._model = model
        self._stored = stored
        self._filed: defaultdict[str, list[K]] = defaultdict(list)
        self._at_hand: dict[K, None] = {}
        self.names: dict[K, Name] = {}
        """The fullest, with every title that each was given."""

    def turn_page(self) -> None:
        """What was named so far is no longer at hand."""
        self._at_hand.clear()

    async def meet(self, text: str, mention: Mention, passage: Passage) -> K:
        held = frozenset(titles(text, passage.text))
        about = next((said for said in passage.sentences if spelling(text, said)), "")
        name = Name(text, mention.type.kind is Kind.PERSON or bool(held), held, about=about)
        met = (*self._at_hand, *(key for word in name.keys for key in self._filed[word]))
        known = {key: replace(self.names[key], at_hand=key in self._at_hand) for key in met}
        if self._stored:
            known |= {key: n for key, n in self._stored(name.keys).items() if key not in known}
        found, chosen = same_entity(name, list(known.values())), None
        key = None if found is None else list(known)[found]
        if doubts := self._in_doubt(name, key, known):
            people = [(known[other].text, known[other].about) for other in doubts]
            found, chosen = await identified(self._model, text, passage, people)
            key = None if found is None else doubts[found]
        key = self._new_key() if key is None else key
        before = known.get(key, name)
        self.names[key] = Name(
            chosen or max(before.text, text, key=len),
            before.person or name.person,
            before.titles | name.titles,
            about=before.about or about,
        )
        if key not in self._filed[self.names[key].key]:
            self._filed[self.names[key].key].append(key)
        self._at_hand[key] = None
        return key

    def _in_doubt(self, name: Name, found: K | None, known: Mapping[K, Name]) -> list[K]:
        """The people among whom the model must choose, where the rules above cannot."""
        people = {k: other for k, other in known.items() if other.person and name.person}
        if found is not None:
            # A namesake may be someone else. A study is of one affair, so it is not asked there.
            if self._model.tier.checks_extraction or not self._stored or known[found].at_hand:
                return []
            return [key for key, other in people.items() if other.parts == name.parts]
        alike = [k for k, o in people.items() if o.key in name.keys and not _spouses(name, o)]
        alike.sort(key=lambda k: (people[k].at_hand, len({*people[k].text} & {*name.text})))
        return alike[-_MOST_LOOKALIKES:]
