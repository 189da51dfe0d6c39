"""The types of entity and relation in a graph.

Every type refines one of four general kinds. A small model tells the kinds apart well and
fine types badly, so the kind decides who can speak, and a wrong fine type does little harm.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import product
from typing import Literal

from greenroom_simulation.knowledge import Knowledge, Passage
from greenroom_simulation.model import Model, Prompt, Question, Reply
from greenroom_simulation.parts import ask_each, parts, prefix
from greenroom_simulation.progress import Progress
from greenroom_simulation.schemas import array, record, string
from greenroom_simulation.text import words

_RESERVED = {"Entity", "Episodic", "Community", "Saga", "Node"}  # Graphiti's own labels.
GENERAL_RELATIONS = {
    "works for": "A person is employed by an organisation.",
    "leads": "A person heads, chairs or runs an organisation.",
    "supports": "One party backs, praises or defends another.",
    "opposes": "One party criticises, threatens or campaigns against another.",
}
_EMPLOYMENT = ("works for", "leads")
_EMPTY_VERBS = ("is", "is a", "has")  # They fit any pair, so they would always be chosen.
_LONGEST_NAME = 30


class Kind(StrEnum):
    PERSON = "person"
    ORGANIZATION = "organization"
    PLACE = "place"
    PRODUCT = "product"

    @property
    def speaks(self) -> bool:
        return self in (Kind.PERSON, Kind.ORGANIZATION)


_KINDS = {
    "job_titles": Kind.PERSON,
    "organisation_types": Kind.ORGANIZATION,
    "object_types": Kind.PRODUCT,
}
_RELATIONS = "relationship_types"
_PROPOSED = dict(zip([*_KINDS, _RELATIONS], [(2, 4), (2, 6), (1, 2), (2, 4)], strict=True))
"""The fewest and the most of each, from one part."""


@dataclass(frozen=True)
class Attribute:
    name: str
    type: Literal["Text", "Int", "Float", "Boolean"]
    description: str = ""


@dataclass(frozen=True)
class EntityType:
    name: str
    kind: Kind
    speaks: bool
    description: str = ""
    attributes: tuple[Attribute, ...] = ()
    declared: bool = True
    """False for one that only gives the model a way to say that no declared type fits."""
    fits_any_kind: bool = False
    """True if its kind is only the model's guess."""


@dataclass(frozen=True)
class RelationType:
    name: str
    description: str = ""
    attributes: tuple[Attribute, ...] = ()
    ends: tuple[tuple[str | None, str | None], ...] = ()
    """The permitted types of source and target. None is any type, and so is having no ends."""

    @property
    def phrase(self) -> str:
        return phrase(self.name)

    def permits(self, sources: Collection[str], targets: Collection[str]) -> bool:
        """Whether it may join one of these types to one of those."""
        return not self.ends or any(
            source in (None, *sources) and target in (None, *targets)
            for source, target in self.ends
        )


@dataclass(frozen=True)
class Ontology:
    types: tuple[EntityType, ...]
    relations: tuple[RelationType, ...]
    also_sought: tuple[str, ...] = ()
    """What to look for besides people and organizations, in the singular."""
    instructions: tuple[str, ...] = ()

    def used_by(self, knowledge: Knowledge) -> "Ontology":
        """A type that these passages make no use of may tell what others are about."""
        types = {label(entity.type) for entity in knowledge.entities} | general_types().keys()
        used = {phrase(fact.relation) for fact in knowledge.facts} | GENERAL_RELATIONS.keys()

        def is_kept(end: tuple[str | None, str | None]) -> bool:
            return all(name is None or label(name) in types for name in end)

        return Ontology(
            tuple(type for type in self.types if label(type.name) in types),
            tuple(
                replace(relation, ends=tuple(filter(is_kept, relation.ends)))
                for relation in self.relations
                if relation.phrase in used
            ),
        )

    @property
    def every_type(self) -> list[EntityType | RelationType]:
        return [*self.types, *self.relations]

    def of_kind(self, kind: Kind) -> list[EntityType]:
        """Those that a name of this kind may have, the likeliest first."""
        own = [type for type in self.types if type.kind is kind]
        others = (type for type in self.types if type.fits_any_kind and type.kind is not kind)
        return [*own, *(replace(type, kind=kind) for type in others)]


def phrase(name: str) -> str:
    """WORKS_FOR and WorksFor as plain words."""
    return " ".join(re.sub("(?<=[a-z])(?=[A-Z])|_", " ", name).lower().split()) or name


def label(name: str) -> str:
    """A type's name as a graph label. Graphiti accepts only ASCII, so the rest is spelt in hex."""
    camel = "".join(word.capitalize() for word in words(name))
    spelt = re.sub("[^A-Za-z0-9]", lambda found: f"_{ord(found[0]):x}", camel)
    return f"Type{spelt}" if spelt in _RESERVED or not spelt[:1].isalpha() else spelt


def general_types() -> dict[str, EntityType]:
    """By label. Every ontology has them, for whatever fits no finer type."""
    return {label(kind): EntityType(kind.value, kind, kind.speaks) for kind in Kind}


async def design_ontology(
    model: Model, passages: Sequence[Passage], progress: Progress
) -> Ontology:
    """Every part of the text proposes types. Those that most parts propose are kept."""
    cut = await parts(model, [passage.text for passage in passages])
    proposals = await ask_each(model, cut, proposed_types, progress)

    def chosen(field: str) -> list[str]:
        votes = Counter(name for proposal in proposals for name in proposal[field])
        return [name for name, _ in votes.most_common(2 * _PROPOSED[field][1])]

    types = general_types()
    for field, kind in _KINDS.items():
        for name in chosen(field):
            types.setdefault(label(name), EntityType(name, kind, kind.speaks))
    names = [*GENERAL_RELATIONS, *chosen(_RELATIONS)]
    return Ontology(tuple(types.values()), tuple(_relation(n, types.values()) for n in names))


def proposed_types(texts: Sequence[str]) -> Question[dict[str, list[str]]]:
    reading = prefix(texts)
    # Compared by their opening letters, so that "support" is not added beside "supports".
    general = {name[:4] for name in GENERAL_RELATIONS}

    def is_sound(field: str, name: str) -> bool:
        if field == _RELATIONS:
            return name not in _EMPTY_VERBS and name[:4] not in general
        return not _is_proper_name(name, reading)

    def read(reply: Reply) -> dict[str, list[str]]:
        return {f: [n for n in dict.fromkeys(_tidy(reply[f])) if is_sound(f, n)] for f in reply}

    name = string(_LONGEST_NAME)
    return Question(
        Prompt(
            "ontology",
            "",
            reading,
            "What general categories of people, organisations and things appear in the "
            "document? Give one-word category labels, not names. Also give types of "
            "relationship between the people and organisations.",
        ),
        record(**{field: array(name, most, least) for field, (least, most) in _PROPOSED.items()}),
        300,
        read,
    )


def _relation(name: str, types: Collection[EntityType]) -> RelationType:
    if name not in GENERAL_RELATIONS:
        return RelationType(name)
    if name in _EMPLOYMENT:
        people = [type.name for type in types if type.kind is Kind.PERSON]
        bodies = [type.name for type in types if type.kind is Kind.ORGANIZATION]
        return RelationType(name, GENERAL_RELATIONS[name], ends=tuple(product(people, bodies)))
    ends = tuple((None, type.name) for type in types if type.speaks)
    return RelationType(name, GENERAL_RELATIONS[name], ends=ends)


def _tidy(names: Sequence[str]) -> list[str]:
    """Lower case and plain, without those that the schema cut short."""
    whole = (name for name in names if len(name) < _LONGEST_NAME and words(name))
    return [" ".join(re.split(r"[\W_]+", name.lower())).strip() for name in whole]


def _is_proper_name(name: str, text: str) -> bool:
    return " " in name and name.title() in text and name not in text
