"""The second call of lean extraction: each name's type, and how each pair of names is related.

The model chooses among whole statements, pair by pair. A small one picks one type for nearly every
pair, so it is handed a guess to confirm or correct: the type whose description is nearest to the
words between the two names.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from greenroom_adapters.graph import mentions
from greenroom_adapters.graph.attributes import Options, choice, chosen
from greenroom_adapters.graph.ontology import EntityType, Kind, Ontology, RelationType, phrase
from greenroom_adapters.graph.pairs import Pair, pairs
from greenroom_adapters.graph.tenses import marks_change, marks_ending
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Embedder, Model, Prompt, Question, Reply, Tokenizer, Vector
from greenroom_simulation.schemas import as_key, record
from greenroom_simulation.tasks import together
from greenroom_simulation.text import one_line, shorten
from greenroom_simulation.tier import Tier
from greenroom_simulation.tokens import fits

UNTYPED = "RELATES_TO"
"""The name of a relation that no type fits."""
_NAMED_END_BONUS = 0.3
_NOT_A_NAME = "not a name"

_Types = Mapping[str, Mapping[str, EntityType]]
"""For each name, the types that it may have."""


@dataclass(frozen=True)
class Mention:
    type: EntityType
    attributes: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Relation:
    source: str
    name: str
    target: str
    sentence: str
    attributes: Mapping[str, Any] = field(default_factory=dict)
    ended: bool = False
    """Whether the sentence says that it no longer holds."""


class _Link:
    """What may be said of one pair."""

    def __init__(
        self,
        pair: Pair,
        ontology: Ontology,
        types: _Types,
        vectors: Mapping[str, Vector] | None,
        alone: bool,
    ) -> None:
        """With `vectors`, it is put as a guess."""
        self.pair = pair
        self._types = types
        tenses = {"": False} | ({"no longer ": True} if marks_change(pair.sentence) else {})
        self._typed = {
            f"{source} {tense}{type.phrase} {target}": (
                type,
                Relation(source, type.name, target, pair.sentence, ended=ended),
            )
            for source, target in ((pair.one, pair.other), (pair.other, pair.one))
            for type in ontology.relations
            if type.permits(types[source], types[target])
            for tense, ended in tenses.items()
        }
        self._otherwise = f"{pair.one} and {pair.other} are related in another way"
        self._denial: str | None = f"{pair.one} and {pair.other} are not related"
        if vectors is not None and alone:  # They are related, though a small model denies it.
            self._denial = None
        attributes = {said: type.attributes for said, (type, _) in self._typed.items()}
        statements = list(filter(None, [*self._typed, self._otherwise, self._denial]))
        if vectors is None:
            self.question = f"{pair.one} and {pair.other}"
            self._answers = {said: said for said in statements}
        else:
            guess = self._likeliest(vectors)
            self.question = f"{guess}?"
            self._answers = {"yes": guess} | {f"no, {s}": s for s in statements if s != guess}
        self.options: Options = {
            answer: attributes.get(said, ()) for answer, said in self._answers.items()
        }

    def _likeliest(self, vectors: Mapping[str, Vector]) -> str:
        pair = self.pair
        if self._denial and not pair.direct:
            return self._denial

        def likelihood(said: str) -> tuple[bool, float, bool]:
            type, relation = self._typed[said]
            likeness = sum(float(vectors[_cue(pair)] @ vectors[text]) for text in _senses(type)) / 2
            # What is said of a place or a thing is most likely a type that was made for it.
            targets = self._types[relation.target]
            mute = not any(option.speaks for option in targets.values())
            made_for = mute and any(target in targets for _, target in type.ends)
            return (
                relation.ended == marks_ending(pair.cue),
                likeness + _NAMED_END_BONUS * made_for,
                (relation.source, relation.target) == pair.ends,
            )

        return max(self._typed, key=likelihood, default=self._otherwise)

    def read(self, answer: Any, found: Mapping[str, Mention], tier: Tier) -> Relation | None:
        pair = self.pair
        verdict, values = chosen("answer", self.options, answer, pair.sentence, tier)
        said = self._answers[verdict]
        if said == self._denial or pair.one not in found or pair.other not in found:
            return None
        if said == self._otherwise:
            return Relation(pair.ends[0], UNTYPED, pair.ends[1], pair.sentence)
        type, relation = self._typed[said]
        if type.permits([found[relation.source].type.name], [found[relation.target].type.name]):
            return replace(relation, attributes=values)
        return replace(relation, name=UNTYPED)


async def details(
    model: Model,
    embedder: Embedder,
    ontology: Ontology,
    passage: Passage,
    names: Mapping[str, Kind],
) -> tuple[dict[str, Mention], tuple[Relation, ...]]:
    tier = model.tier
    overlooked = mentions.overlooked(names, passage.text)
    types = {name: _options(name, ontology.of_kind(kind)) for name, kind in names.items()}
    types |= {name: _options(name, ontology.types) for name in overlooked}
    typings: dict[str, Options] = {
        name: {label: type.attributes for label, type in options.items()}
        | ({_NOT_A_NAME: ()} if name in overlooked else {})
        for name, options in types.items()
    }
    paired = list(dict.fromkeys(pairs(passage, {name: names.get(name) for name in types})))
    sharing, vectors = Counter(pair.sentence for pair in paired), None
    if tier.checks_extraction and paired:
        senses = (sense for type in ontology.relations for sense in _senses(type))
        texts = list(dict.fromkeys([*map(_cue, paired), *senses]))
        vectors = dict(zip(texts, await embedder.embed(texts), strict=True))
    links: dict[str, _Link] = {}
    meetings = Counter(frozenset((pair.one, pair.other)) for pair in paired)
    for pair in paired:
        link = _Link(pair, ontology, types, vectors, alone=sharing[pair.sentence] == 1)
        recurs = meetings[frozenset((pair.one, pair.other))] > 1
        links[as_key(f"{link.question} {pair.sentence}" if recurs else link.question)] = link
    prompt, keys = await relations_prompt(model, ontology, passage), list(links)
    fields = max(len(type.attributes) for type in ontology.every_type)

    def question_from(start: int) -> Question[Reply]:
        """The first gives the types too."""
        asked, typed = keys[start : start + tier.pairs_a_call], {} if start else typings
        schema = record(
            links=record(**{key: choice("answer", links[key].options) for key in asked}),
            types=record(**{as_key(name): choice("type", typed[name]) for name in typed}),
        )
        room = 40 + 25 * len(typed) + 50 * len(asked) + 25 * fields * (len(typed) + len(asked))
        return Question(prompt, schema, room, lambda reply: reply)

    starts = range(0, len(keys) or 1, tier.pairs_a_call)
    replies = await together(model.ask(question_from(start)) for start in starts)
    found = {}
    for name in types:
        answer = replies[0]["types"][as_key(name)]
        naming = " ".join(sentence for sentence in passage.sentences if name in sentence)
        text = naming if tier.checks_extraction else passage.text
        label, values = chosen("type", typings[name], answer, text, tier)
        if label != _NOT_A_NAME:
            found[name] = Mention(types[name][label], values)
    answers = (
        links[key].read(said, found, tier) for r in replies for key, said in r["links"].items()
    )
    return found, tuple(filter(None, answers))


async def relations_prompt(model: Tokenizer, ontology: Ontology, passage: Passage) -> Prompt:
    if model.tier.checks_extraction:
        task = "Each link is a guess: say yes if the text supports it, or else correct it."
    else:
        task = (
            "Under `links`, say how the text relates each pair: as one name, a relationship and "
            "the other name, in whichever order is true, with 'no longer' before one that has "
            "ended. Or name the two and say that they 'are related in another way' or 'are not "
            "related'."
        )
    task += " Then give the most specific type that fits each name."
    if any(type.attributes for type in ontology.every_type):
        task += " Copy details from the text, or use null."
    system = "You build a knowledge graph from a text. Answer in JSON.\n"
    system += "\n".join([(await glossary(model, ontology))[0], *ontology.instructions])
    return Prompt("relations", str(passage.id), system, f"Text:\n{passage.text}\n\n{task}")


def _cue(pair: Pair) -> str:
    return pair.cue or pair.sentence


def _senses(type: RelationType) -> tuple[str, str]:
    return type.phrase, type.description or type.phrase


async def glossary(model: Tokenizer, ontology: Ontology) -> tuple[str, bool]:
    """And whether it is whole. If it is too long for the context, the longest entries give way."""

    def entry(name: str, type: EntityType | RelationType) -> str:
        fields = "; ".join(f"{a.name}: {a.description}" for a in type.attributes)
        described = f"{type.description} ({fields})" if fields else type.description
        return one_line(f"{name}: {described}").rstrip(":")

    lines = [
        "Types:",
        *(entry(type.name, type) for type in ontology.types),
        "Relationships:",
        *(entry(type.phrase, type) for type in ontology.relations),
    ]
    whole, longest = lines, max(map(len, lines))
    while longest > 12 and not await fits(model, ["\n".join(lines)], model.tier.context * 2 // 5):
        longest = longest * 4 // 5
        lines = [shorten(line, longest) for line in lines]
    return "\n".join(lines), lines == whole


def _options(name: str, types: Sequence[EntityType]) -> dict[str, EntityType]:
    """A name that ends in a type, as "... Union" does, has that type."""
    evident = [type for type in types if name.casefold().endswith(f" {phrase(type.name)}")]
    return {type.name: type for type in evident or types}
