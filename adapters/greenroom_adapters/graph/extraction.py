"""Lean extraction: about two model calls a passage, where Graphiti's own takes twenty.

The first lists the names. The second relates the pairs that share a sentence, and gives each name
its type. A name that is not in the passage is dropped, and a fact is the passage's own sentence,
so the graph can be incomplete or mislabelled but holds nothing invented.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from greenroom_adapters.graph import mentions
from greenroom_adapters.graph.details import Mention, Relation, details
from greenroom_adapters.graph.ontology import Kind, Ontology
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Embedder, Model, Prompt, Question, Reply
from greenroom_simulation.schemas import array, one_of, record, string
from greenroom_simulation.text import words
from greenroom_simulation.tier import Tier

_BYTES_A_NAME = 10
_UNCAPITALISED_NAMES = 3
_ENOUGH_NAMES = 3
"""In a passage with fewer proper names, "drivers" and "the charge" are entities too."""


@dataclass(frozen=True)
class Extraction:
    entities: Mapping[str, Mention]
    relations: tuple[Relation, ...] = ()
    invented: int = 0
    """How many names the model gave that the passage does not hold."""


async def extract(
    model: Model, embedder: Embedder, ontology: Ontology, passage: Passage, *, unnamed: bool = False
) -> Extraction:
    """With `unnamed`, what the text speaks of by a common noun may be an entity."""
    names, invented = await model.ask(listed_names(passage, ontology, model.tier, unnamed=unnamed))
    if model.tier.checks_extraction and not (unnamed and _has_few_names(names, passage)):
        for name in [name for name in names if mentions.only_opens_sentences(name, passage)]:
            if not await model.ask(_is_proper_noun(name)):
                del names[name]
    if not names:
        return Extraction({}, invented=invented)
    entities, relations = await details(model, embedder, ontology, passage, names)
    return Extraction(entities, relations, invented)


def listed_names(
    passage: Passage, ontology: Ontology, tier: Tier, *, unnamed: bool
) -> Question[tuple[dict[str, Kind], int]]:
    text = passage.text
    kinds = {kind.value: kind for kind in Kind}
    # Such things as illnesses and topics have names without capitals.
    common = [sought for sought in ontology.also_sought if sought not in kinds]
    kinds |= dict.fromkeys(common, Kind.PRODUCT)

    def read(reply: Reply) -> tuple[dict[str, Kind], int]:
        names: dict[str, Kind] = {}
        nouns: dict[str, Kind] = {}
        invented = 0
        for entity in reply["entities"]:
            written = mentions.as_written(entity["name"], text)
            invented += written is None
            if written and words(written):
                name = written if entity["type"] in common else mentions.proper_part(written, text)
                (names if name else nouns).setdefault(name or written, kinds[entity["type"]])
        if unnamed and _has_few_names(names, passage):
            names |= nouns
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

    most = len(text.encode()) // _BYTES_A_NAME + _UNCAPITALISED_NAMES
    if tier.checks_extraction:  # A small model pads its list for as long as the schema lets it.
        capitals = mentions.most_names(text) or most // 3
        most = capitals + (_UNCAPITALISED_NAMES if common or unnamed else 0)
    task = "List all the people and organizations named in the text, in order of appearance, "
    task += f"each with its type ({', '.join(kinds)})."
    if ontology.also_sought:
        task += f" Also list each {', '.join(ontology.also_sought)}."
    if unnamed:
        task += (
            " If it has few names, also list the groups, bodies and things that it is about, in "
            "its own words."
        )
    system = "You extract entities. Answer in JSON."
    return Question(
        Prompt("entities", str(passage.id), system, f"Text:\n{text}\n\n{task}"),
        record(entities=array(record(name=string(80), type=one_of(kinds)), most)),
        60 + min(40 * most, 4 * len(text.encode())),
        read,
    )


def _has_few_names(names: Iterable[str], passage: Passage) -> bool:
    proper = (n for n in names if not (n.islower() or mentions.only_opens_sentences(n, passage)))
    return len(list(proper)) < _ENOUGH_NAMES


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
