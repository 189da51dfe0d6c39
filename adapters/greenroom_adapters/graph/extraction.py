"""Lean extraction: about two model calls a passage, far fewer than Graphiti's own takes.

The first lists the names. The second relates the pairs that share a sentence, and gives each name
its type. Every name is in the passage, and a fact is the passage's own sentence,
so the graph can be incomplete or mislabelled but holds nothing invented.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from greenroom_adapters.graph import mentions
from greenroom_adapters.graph.details import Mention, Relation, details
from greenroom_adapters.graph.ontology import Kind, Ontology
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Embedder, Model, Prompt, Question, Reply
from greenroom_simulation.schemas import array, as_key, one_of, record, string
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
    dropped: tuple[str, ...] = ()
    """The names that the model gave and that the passage does not hold."""


async def extract(
    model: Model, embedder: Embedder, ontology: Ontology, passage: Passage, *, unnamed: bool = False
) -> Extraction:
    """What the text speaks of by a common noun may be an entity if it has no names or, with
    `unnamed`, few.
    """
    names, dropped = await named(model, ontology, passage, unnamed=unnamed)
    if not (names or unnamed):
        return await extract(model, embedder, ontology, passage, unnamed=True)
    if not names:
        return Extraction({}, dropped=dropped)
    entities, relations = await details(model, embedder, ontology, passage, names)
    return Extraction(entities, relations, dropped)


async def named(
    model: Model, ontology: Ontology, passage: Passage, *, unnamed: bool
) -> tuple[dict[str, Kind], tuple[str, ...]]:
    """The names in a passage, and those that the model gave but could not find there again."""
    text = passage.text
    listed = await model.ask(listed_names(passage, ontology, model.tier, unnamed=unnamed))
    written = {name: mentions.as_written(name, text) for name in listed}
    if absent := [name for name in listed if not written[name] and words(name)]:
        written |= await model.ask(_spellings(absent, passage))
    kinds = _kinds(ontology)
    names: dict[str, Kind] = {}
    nouns: dict[str, Kind] = {}
    for given, type in listed.items():
        if (found := written[given]) and words(found):
            name = mentions.proper_part(found, text) if type in list(Kind) else found
            (names if name else nouns).setdefault(name or found, kinds[type])
    if unnamed and _has_few_names(names, passage):
        names |= nouns
    # "The Council" is the Borough Council of the sentence before, not a body of its own.
    bodies = {name for name, kind in names.items() if kind is Kind.ORGANIZATION}
    short = bodies & {name.rpartition(" ")[2] for name in bodies if " " in name}
    whole = {
        name: kind
        for name, kind in names.items()
        if mentions.stands_alone(name, names, text) and name not in short
    }
    return whole, tuple(name for name in absent if not written[name])


def listed_names(
    passage: Passage, ontology: Ontology, tier: Tier, *, unnamed: bool
) -> Question[dict[str, str]]:
    """It gives each name's type."""
    text, kinds = passage.text, _kinds(ontology)
    most = len(text.encode()) // _BYTES_A_NAME + _UNCAPITALISED_NAMES
    if tier.checks_extraction:  # A small model pads its list for as long as the schema lets it.
        most = mentions.most_names(text) or most // 3
        most += _UNCAPITALISED_NAMES if unnamed or len(kinds) > len(Kind) else 0
    task = "List all the people and organizations named in the text, in order of appearance, "
    task += f"each with its type ({', '.join(kinds)})."
    if ontology.also_sought:
        task += f" Also list each {', '.join(ontology.also_sought)}."
    if unnamed:
        task += (
            " If it has few names, also list the groups, bodies and things that it is about, in "
            "its own words."
        )

    def read(reply: Reply) -> dict[str, str]:
        listed: dict[str, str] = {}
        for entity in reply["entities"]:
            listed.setdefault(entity["name"], entity["type"])
        return listed

    system = "\n".join(["You extract entities. Answer in JSON.", *ontology.instructions])
    return Question(
        Prompt("entities", str(passage.id), system, f"Text:\n{text}\n\n{task}"),
        record(entities=array(record(name=string(80), type=one_of(kinds)), most)),
        60 + min(40 * most, 4 * len(text.encode())),
        read,
    )


def _kinds(ontology: Ontology) -> dict[str, Kind]:
    """Such things as illnesses and topics are sought too, and have names without capitals."""
    kinds = {kind.value: kind for kind in Kind}
    return kinds | {sought: Kind.PRODUCT for sought in ontology.also_sought if sought not in kinds}


def _spellings(names: list[str], passage: Passage) -> Question[dict[str, str | None]]:
    """Models translate or transliterate names."""
    fields = {name: as_key(f"The text writes {name} as") for name in names}
    task = (
        f"These names were given for the text, but it does not spell them so: {', '.join(names)}. "
        "Copy each from the text, in the text's own language and script. If it is not there, give "
        "an empty string."
    )
    return Question(
        Prompt(
            "spellings",
            str(passage.id),
            "You find names in a text. Answer in JSON.",
            f"Text:\n{passage.text}\n\n{task}",
        ),
        record(**dict.fromkeys(fields.values(), string(80, 0))),
        20 + sum(40 + len(field) for field in fields.values()),
        lambda reply: {n: mentions.as_written(reply[f], passage.text) for n, f in fields.items()},
    )


def _has_few_names(names: Iterable[str], passage: Passage) -> bool:
    proper = (n for n in names if not (n.islower() or mentions.only_opens_sentences(n, passage)))
    return len(list(proper)) < _ENOUGH_NAMES
