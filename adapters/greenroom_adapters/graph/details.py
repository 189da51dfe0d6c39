"""The second call of lean extraction: each name's type, and how each pair of names is related.

The model chooses among whole statements, pair by pair: asked for a free list, a small model relates
each name to itself. It also picks one type for nearly every pair, so it is handed a guess
to confirm or correct: the type whose description is nearest to the words between the two names.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from greenroom_adapters.graph import mentions
from greenroom_adapters.graph.attributes import Options, choice, chosen
from greenroom_adapters.graph.ontology import EntityType, Kind, Ontology, RelationType, phrase
from greenroom_adapters.graph.pairs import Pair, pairs
from greenroom_adapters.graph.tenses import marks_change, marks_ending
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Embedder, Model, Prompt, Question, Reply, Vector
from greenroom_simulation.schemas import as_key, record
from greenroom_simulation.text import estimate_tokens, one_line, shorten

UNTYPED = "RELATES_TO"
"""The name of a relation that no type fits."""
_MOST_OVERLOOKED = 20
_MOST_PAIRS = 10
_GLOSSARY_TOKENS = 1700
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
        vectors: Mapping[str, Vector],
        alone: bool,
    ) -> None:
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
        # Two names alone in a sentence are related somehow, though a small model likes to deny it.
        self._denial = None if alone else f"{pair.one} and {pair.other} are not related"
        self.guess = self._likeliest(vectors)
        attributes = {said: type.attributes for said, (type, _) in self._typed.items()}
        others = filter(None, [*self._typed, self._otherwise, self._denial])
        self._answers = {"yes": self.guess} | {
            f"no, {said}": said for said in others if said != self.guess
        }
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

    def read(self, answer: Any, found: Mapping[str, Mention]) -> Relation | None:
        pair = self.pair
        verdict, values = chosen("answer", self.options, answer, pair.sentence)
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
    overlooked = mentions.overlooked(names, passage.text)[:_MOST_OVERLOOKED]
    types = {name: _options(name, ontology.of_kind(kind)) for name, kind in names.items()}
    types |= {name: _options(name, ontology.types) for name in overlooked}
    typings: dict[str, Options] = {
        name: {label: type.attributes for label, type in options.items()}
        | ({_NOT_A_NAME: ()} if name in overlooked else {})
        for name, options in types.items()
    }
    together = list(islice(pairs(passage, {name: names.get(name) for name in types}), _MOST_PAIRS))
    sharing = Counter(pair.sentence for pair in together)
    texts = list(
        dict.fromkeys([*map(_cue, together), *(s for r in ontology.relations for s in _senses(r))])
    )
    vectors = dict(zip(texts, await embedder.embed(texts), strict=True)) if together else {}
    asked = (
        _Link(pair, ontology, types, vectors, alone=sharing[pair.sentence] == 1)
        for pair in together
    )
    links = {as_key(f"{link.guess}?"): link for link in asked}

    def read(reply: Reply) -> tuple[dict[str, Mention], tuple[Relation, ...]]:
        found = {}
        for name in types:
            answer = reply["types"][as_key(name)]
            label, values = chosen("type", typings[name], answer, passage.text)
            if label != _NOT_A_NAME:
                found[name] = Mention(types[name][label], values)
        return found, tuple(
            filter(None, (link.read(reply["links"][key], found) for key, link in links.items()))
        )

    fields = max(len(type.attributes) for type in ontology.every_type)
    return await model.ask(
        Question(
            Prompt(
                "relations",
                str(passage.id),
                "You build a knowledge graph from a text. Answer in JSON.\n"
                + _glossary(ontology, min(_GLOSSARY_TOKENS, model.context * 2 // 5)),
                f"Text:\n{passage.text}\n\nEach link is a guess: say yes if the text supports it, "
                "or "
                "else correct it. Then give the most specific type that fits each name."
                + " Copy details from the text, or use null."
                * bool(fields),
            ),
            record(
                links=record(
                    **{key: choice("answer", link.options) for key, link in links.items()}
                ),
                types=record(**{as_key(name): choice("type", typings[name]) for name in types}),
            ),
            40 + 25 * len(types) + 50 * len(links) + 25 * fields * (len(types) + len(links)),
            read,
        )
    )


def _cue(pair: Pair) -> str:
    return pair.cue or pair.sentence


def _senses(type: RelationType) -> tuple[str, str]:
    return type.phrase, shorten(type.description, 100) or type.phrase


def _glossary(ontology: Ontology, tokens: int) -> str:
    """The longest entries give way first."""

    def entry(name: str, type: EntityType | RelationType) -> str:
        fields = "; ".join(f"{a.name}: {a.description}" for a in type.attributes)
        return one_line(f"{name}: {type.description}{f' ({fields})' * bool(fields)}").rstrip(":")

    lines = [
        "Types:",
        *(entry(type.name, type) for type in ontology.types),
        "Relationships:",
        *(entry(type.phrase, type) for type in ontology.relations),
    ]
    sizes = list(map(estimate_tokens, lines))
    share = max(sizes)
    while sum(min(size, share) + 1 for size in sizes) > tokens and share > 4:
        share -= 1 + share // 20
    return "\n".join(shorten(line, share) for line in lines)


def _options(name: str, types: Sequence[EntityType]) -> dict[str, EntityType]:
    """A name that ends in a type, as "... Union" does, has that type."""
    evident = [type for type in types if name.casefold().endswith(f" {phrase(type.name)}")]
    return {type.name: type for type in evident or types}
