"""Lean extraction: about two model calls a passage, where Graphiti's own takes twenty.

The first lists the names. The second relates the pairs that share a sentence, and gives each name
its type. A name that is not in the passage is dropped, and a fact is the passage's own sentence,
so the graph can be incomplete or mislabelled but holds nothing invented.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from greenroom_adapters.graph import mentions
from greenroom_adapters.graph.details import Mention, Relation, details
from greenroom_adapters.graph.ontology import Kind, Ontology
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Embedder, Model, Prompt, Question, Reply
from greenroom_simulation.schemas import array, one_of, record, string
from greenroom_simulation.text import words

_MOST_NAMES = 20
_UNCAPITALISED_NAMES = 3


@dataclass(frozen=True)
class Extraction:
    entities: Mapping[str, Mention]
    relations: tuple[Relation, ...] = ()
    invented: int = 0
    """How many names the model gave that the passage does not hold."""


async def extract(
    model: Model, embedder: Embedder, ontology: Ontology, passage: Passage
) -> Extraction:
    names, invented = await model.ask(listed_names(passage, ontology))
    for name in [name for name in names if mentions.only_opens_sentences(name, passage)]:
        if not await model.ask(_is_proper_noun(name)):
            del names[name]
    if not names:
        return Extraction({}, invented=invented)
    entities, relations = await details(model, embedder, ontology, passage, names)
    return Extraction(entities, relations, invented)


def listed_names(passage: Passage, ontology: Ontology) -> Question[tuple[dict[str, Kind], int]]:
    text = passage.text
    kinds = {kind.value: kind for kind in Kind}
    # Such things as illnesses and topics have names without capitals.
    common = [sought for sought in ontology.also_sought if sought not in kinds]
    kinds |= dict.fromkeys(common, Kind.PRODUCT)

    def read(reply: Reply) -> tuple[dict[str, Kind], int]:
        names: dict[str, Kind] = {}
        invented = 0
        for entity in reply["entities"]:
            written = mentions.as_written(entity["name"], text)
            invented += written is None
            if written and entity["type"] not in common:
                written = mentions.proper_part(written, text)
            if written and words(written):
                names.setdefault(written, kinds[entity["type"]])
        # "The Council" is the Borough Council of the sentence before, not a body of its own.
        short = {
            n.rpartition(" ")[2]
            for n, kind in names.items()
            if " " in n and kind is Kind.ORGANIZATION
        }
        whole = {
            name: kind
            for name, kind in names.items()
            if mentions.stands_alone(name, names, text)
            and not (name in short and kind is Kind.ORGANIZATION)
        }
        return whole, invented

    # A small model pads its list with repeats for as long as the schema lets it.
    most = (mentions.most_names(text) or _MOST_NAMES) + _UNCAPITALISED_NAMES * bool(common)
    most = min(most, _MOST_NAMES)
    also = f" Also list each {', '.join(ontology.also_sought)}." * bool(ontology.also_sought)
    return Question(
        Prompt(
            "entities",
            str(passage.id),
            "You extract named entities. Answer in JSON.",
            f"Text:\n{text}\n\nList all the people and organizations named in the text, in order "
            f"of appearance, each with its type.{also}",
        ),
        record(entities=array(record(name=string(80), type=one_of(kinds)), most)),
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
