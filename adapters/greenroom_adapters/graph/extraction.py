"""Lean extraction: about two model calls a passage, where Graphiti's own takes twenty.

The first lists the names. The second relates the pairs that share a sentence, and gives each name
its type. A name that is not in the passage is dropped, and a fact is the passage's own sentence,
so the graph can be incomplete or mislabelled but holds nothing invented.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

from greenroom_adapters.graph import mentions
from greenroom_adapters.graph.ontology import EntityType, Kind, Ontology
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Model, Prompt, Question, Reply
from greenroom_simulation.schemas import array, one_of, record, string

_MOST_NAMES = 20
_MOST_PAIRS = 10
_NOT_A_NAME = "not a name"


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
    for name in [name for name in names if mentions.only_opens_sentences(name, passage)]:
        if not await model.ask(_is_proper_noun(name)):
            del names[name]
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
            written = mentions.as_written(entity["name"], text)
            invented += written is None
            if name := written and mentions.proper_part(written, text):
                names.setdefault(name, Kind(entity["type"]))
        whole = {n: kind for n, kind in names.items() if mentions.stands_alone(n, names, text)}
        return whole, invented

    # A small model pads its list with repeats for as long as the schema lets it.
    most = min(mentions.most_names(text) or _MOST_NAMES, _MOST_NAMES)
    return Question(
        Prompt(
            "entities",
            str(passage.id),
            "You extract named entities. Answer in JSON.",
            f"Text:\n{text}\n\nList all the people and organizations named in the text, in order "
            "of appearance, each with its type.",
        ),
        record(entities=array(record(name=string(80), type=one_of(Kind)), most)),
        60 + 40 * most,
        read,
    )


def _is_proper_noun(word: str) -> Question[bool]:
    """Asked outright, a small model guesses; made to spell the word mid-sentence, it knows."""
    proper, common = (f"They talked about {spelt}" for spelt in (word, word.lower()))
    return Question(
        Prompt(
            "proper_noun",
            word,
            "You judge words. Answer in JSON.",
            f'Write "{word}" as it would be spelled in the middle of a sentence.',
        ),
        record(sentence=one_of([proper, common])),
        40,
        lambda reply: bool(reply["sentence"] == proper),
    )


def _details(
    passage: Passage, ontology: Ontology, names: Mapping[str, Kind]
) -> Question[tuple[dict[str, EntityType], tuple[Relation, ...]]]:
    overlooked = mentions.overlooked(names, passage.text)[:_MOST_NAMES]
    types = {name: _options(name, ontology.of_kind(kind)) for name, kind in names.items()}
    types |= {name: _options(name, ontology.types) for name in overlooked}
    together = list(islice(_pairs(passage, list(types)), _MOST_PAIRS))
    # Whole statements in both directions, pair by pair: asked for a free list, a small model
    # relates each name to itself.
    pairs = {
        f"{one} and {other}": {
            f"{source} {relation} {target}": Relation(source, relation, target, sentence)
            for source, target in ((one, other), (other, one))
            for relation in ontology.relations
        }
        for one, other, sentence in together
    }

    def read(reply: Reply) -> tuple[dict[str, EntityType], tuple[Relation, ...]]:
        typed = {n: types[n][t] for n, t in reply["types"].items() if t != _NOT_A_NAME}
        stated = (pairs[p][said] for p, said in reply["links"].items() if said in pairs[p])
        return typed, tuple(r for r in stated if r.source in typed and r.target in typed)

    # Two names alone in a sentence are related somehow, though a small model likes to deny it.
    sharing = Counter(sentence for _, _, sentence in together)
    denials = {
        f"{one} and {other}": [f"{one} and {other} are not related"] * (sharing[sentence] > 1)
        for one, other, sentence in together
    }
    schema = record(
        links=record(**{pair: one_of([*pairs[pair], *denials[pair]]) for pair in pairs}),
        types=record(**{n: one_of([*types[n], *[_NOT_A_NAME] * (n in overlooked)]) for n in types}),
    )
    return Question(
        Prompt(
            "relations",
            str(passage.id),
            "You build a knowledge graph from a text. Answer in JSON.\n"
            f"Types: {', '.join(type.name for type in ontology.types)}.\n"
            f"Relationships: {', '.join(ontology.relations)}.",
            f"Text:\n{passage.text}\n\nHow does the text relate each pair? Then give the most "
            "specific type that fits each name.\n" + "\n".join(pairs),
        ),
        schema,
        40 + 25 * len(types) + 50 * len(pairs),
        read,
    )


def _options(name: str, types: Sequence[EntityType]) -> dict[str, EntityType]:
    """A name that ends in a type, as "... Union" does, has that type."""
    evident = [type for type in types if name.casefold().endswith(f" {type.name}")]
    return {type.name: type for type in evident or types}


def _pairs(passage: Passage, names: list[str]) -> Iterator[tuple[str, str, str]]:
    met = set()
    for sentence in passage.sentences:
        present = [name for name in names if mentions.stands_alone(name, names, sentence)]
        for one, other in combinations(sorted(present, key=sentence.find), 2):
            if frozenset((one, other)) not in met:
                met.add(frozenset((one, other)))
                yield one, other, sentence
