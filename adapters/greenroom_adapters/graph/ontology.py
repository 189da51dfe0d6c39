"""The types of entity and relation for one set of documents.

Every designed type refines one of four general kinds. A small model tells the kinds apart well and
fine types badly, so the kind decides who can speak, and a wrong fine type does little harm.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from greenroom_simulation.brief import reading_prompt
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Model, Prompt, Question, Reply
from greenroom_simulation.schemas import array, record, string
from greenroom_simulation.text import words

_RESERVED = {"Entity", "Episodic", "Community", "Saga", "Node"}  # Graphiti's own labels.
_GENERAL_RELATIONS = ("works for", "leads", "supports", "opposes")
_LONGEST_NAME = 30


class Kind(StrEnum):
    PERSON = "person"
    ORGANIZATION = "organization"
    PLACE = "place"
    PRODUCT = "product"

    @property
    def speaks(self) -> bool:
        return self in (Kind.PERSON, Kind.ORGANIZATION)


@dataclass(frozen=True)
class EntityType:
    name: str
    kind: Kind
    speaks: bool

    @property
    def label(self) -> str:
        return label(self.name)


@dataclass(frozen=True)
class Ontology:
    types: tuple[EntityType, ...]
    relations: tuple[str, ...]

    def of_kind(self, kind: Kind) -> list[EntityType]:
        return [type for type in self.types if type.kind is kind]


def label(name: str) -> str:
    """A type's name as a graph label. Graphiti accepts only ASCII, so the rest is spelt in hex."""
    camel = "".join(word.capitalize() for word in words(name))
    spelt = re.sub("[^A-Za-z0-9]", lambda found: f"_{ord(found[0]):x}", camel)
    return f"Type{spelt}" if spelt in _RESERVED or not spelt[:1].isalpha() else spelt


async def design_ontology(model: Model, passages: Sequence[Passage]) -> Ontology:
    reading = reading_prompt(passages, model.context)
    fields = {"people": Kind.PERSON, "organisations": Kind.ORGANIZATION, "things": Kind.PRODUCT}

    def read(reply: Reply) -> Ontology:
        types = {label(kind): EntityType(kind.value, kind, kind.speaks) for kind in Kind}
        for field, kind in fields.items():
            examples = [entry["example"].casefold() for entry in reply[field]]
            for name in _tidy([entry["category"] for entry in reply[field]]):
                if name not in examples:
                    types.setdefault(label(name), EntityType(name, kind, kind.speaks))
        # Compared by their opening letters, so that "support" is not added beside "supports".
        relations = {r[:5]: r for r in (*_tidy(reply["relationship_verbs"]), *_GENERAL_RELATIONS)}
        return Ontology(tuple(types.values()), tuple(relations.values()))

    name = string(_LONGEST_NAME)
    # Asked for categories alone, a small model gives names. An example first gets them out of it.
    category = record(example=string(60), category=name)
    return await model.ask(
        Question(
            Prompt(
                "ontology",
                "",
                reading,
                "Design the categories for a knowledge graph. For the different people, "
                "organisations and things in the document, give an example and its general "
                "category (for a person, the job) in one or two words. Also give verbs for the "
                "relationships between the people and organisations.",
            ),
            record(
                people=array(category, 5, 2),
                organisations=array(category, 6, 4),
                things=array(category, 2, 1),
                relationship_verbs=array(name, 4, 2),
            ),
            600,
            read,
        )
    )


def _tidy(names: Sequence[str]) -> list[str]:
    """Lower case and plain, without those that the schema cut short."""
    whole = (name for name in names if len(name) < _LONGEST_NAME and words(name))
    plain = (" ".join(re.split(r"[\W_]+", name.lower())).strip() for name in whole)
    return [name.partition(" of ")[0] for name in plain]  # "Mayor of ..." is not general.
