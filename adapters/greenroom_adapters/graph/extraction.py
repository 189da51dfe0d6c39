"""Lean extraction: two model calls a passage, where Graphiti's own takes about twenty.

The first lists the names. The second gives each its type, and relates the pairs that share a
sentence. A name that is not in the passage is dropped, and a fact is the passage's own sentence,
so the graph can be incomplete or mislabelled but holds nothing invented.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, islice

from greenroom_adapters.graph.names import bare
from greenroom_adapters.graph.ontology import EntityType, Kind, Ontology
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Model, Prompt, Question, Reply
from greenroom_simulation.schemas import array, one_of, record, string
from greenroom_simulation.text import spelling

_MOST_NAMES = 12
_MOST_PAIRS = 10
_NOT_A_NAME = "not a name"
_UNRELATED = "unrelated"
_CAPITALISED_RUN = re.compile(r"\b[A-Z][\w'’&-]+(?: [A-Z][\w'’&-]+)+")


@dataclass(frozen=True)
class Relation:
    source: str
    name: str
    target: str
    sentence: str


@dataclass(frozen=True)
class Extraction:
    entities: Mapping[str, EntityType]
    relations: tuple[Relation, ...] = ()
    invented: int = 0
    """How many names the model gave that the passage does not hold."""


async def extract(model: Model, ontology: Ontology, passage: Passage) -> Extraction:
    names, invented = await model.ask(_names(passage))
    if not names:
        return Extraction({}, invented=invented)
    entities, relations = await model.ask(_details(passage, ontology, names))
    return Extraction(entities, relations, invented)


def _names(passage: Passage) -> Question[tuple[dict[str, Kind], int]]:
    text = passage.text

    def read(reply: Reply) -> tuple[dict[str, Kind], int]:
        names: dict[str, Kind] = {}
        invented = 0
        for entity in reply["entities"]:
            name = spelling(bare(entity["name"]), text)
            invented += name is None
            # Where a text has capitals, a word without one is a common noun.
            if name and not (name.islower() and not text.islower()):
                names.setdefault(name, Kind(entity["type"]))
        return names, invented

    return Question(
        Prompt(
            "entities",
            str(passage.id),
            "You extract named entities. Answer in JSON.",
            f"Text:\n{text}\n\nList all the people and organizations named in the text, in order "
            "of appearance, each with its type.",
        ),
        record(entities=array(record(name=string(80), type=one_of(Kind)), _MOST_NAMES)),
        450,
        read,
    )


def _details(
    passage: Passage, ontology: Ontology, names: Mapping[str, Kind]
) -> Question[tuple[dict[str, EntityType], tuple[Relation, ...]]]:
    types = {name: {t.name: t for t in ontology.of_kind(kind)} for name, kind in names.items()}
    overlooked = _overlooked(passage.text, names)
    types |= {name: {t.name: t for t in ontology.types} for name in overlooked}
    # Whole statements in both directions, pair by pair: asked for a free list, a small model
    # relates each name to itself.
    pairs = {
        f"{one} and {other}": {
            f"{source} {relation} {target}": Relation(source, relation, target, sentence)
            for source, target in ((one, other), (other, one))
            for relation in ontology.relations
        }
        for one, other, sentence in islice(_pairs(passage, list(types)), _MOST_PAIRS)
    }

    def read(reply: Reply) -> tuple[dict[str, EntityType], tuple[Relation, ...]]:
        typed = {n: types[n][t] for n, t in reply["types"].items() if t != _NOT_A_NAME}
        stated = (pairs[pair][s] for pair, s in reply["relationships"].items() if s != _UNRELATED)
        return typed, tuple(r for r in stated if r.source in typed and r.target in typed)

    schema = record(
        types=record(**{n: one_of([*types[n], *[_NOT_A_NAME] * (n in overlooked)]) for n in types}),
        relationships=record(**{pair: one_of([*pairs[pair], _UNRELATED]) for pair in pairs}),
    )
    return Question(
        Prompt(
            "relations",
            str(passage.id),
            "You build a knowledge graph from a text. Answer in JSON.\n"
            f"Types: {', '.join(type.name for type in ontology.types)}.\n"
            f"Relationships: {', '.join(ontology.relations)}.",
            f"Text:\n{passage.text}\n\nGive the type that best fits each name. Then say how the "
            "text relates each pair, as a short statement.",
        ),
        schema,
        40 + 25 * len(types) + 50 * len(pairs),
        read,
    )


def _overlooked(text: str, names: Mapping[str, Kind]) -> list[str]:
    """Runs of capitalised words that the model did not list, for it to accept or refuse."""
    runs = (
        bare(run)
        for line in text.splitlines()
        if not line.istitle()  # A heading.
        for run in _CAPITALISED_RUN.findall(line)
    )
    unlisted = (run for run in runs if " " in run and not any(run in n or n in run for n in names))
    return list(dict.fromkeys(unlisted))[:_MOST_NAMES]


def _pairs(passage: Passage, names: list[str]) -> Iterator[tuple[str, str, str]]:
    met = set()
    for sentence in passage.sentences:
        present = [name for name in names if spelling(name, sentence)]
        # A name that stands here only as part of a longer one is not a second party.
        present = [n for n in present if not any(n != other and n in other for other in present)]
        for one, other in combinations(sorted(present, key=sentence.find), 2):
            if frozenset((one, other)) not in met:
                met.add(frozenset((one, other)))
                yield one, other, sentence
