"""Which names a passage may relate, and the words that stand between them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

from greenroom_adapters.graph.mentions import stands_alone
from greenroom_adapters.graph.ontology import Kind
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.text import words

_PRONOUN = re.compile(r"(?:(?P<person>He|She|His|Her)|It|Its)\b")
_ASIDE = re.compile(r"^, [^,]+,(?= \w)")
_AFTER_AN_ASIDE = re.compile(r", (?!(?:who|whose|which|where|an?|the|and|or|but)\b)[a-z]")
_TURNED = re.compile(r"\b(?:by|whose \w+|(?:subsidiary|part|unit) of)\W*(?: the)?$")


@dataclass(frozen=True)
class Pair:
    one: str
    other: str
    sentence: str
    cue: str
    """The words that join the two."""
    direct: bool
    """False if a third name stands between them."""

    @property
    def ends(self) -> tuple[str, str]:
        """The likelier source and target: the order of the text, unless it is passive."""
        return (self.other, self.one) if _TURNED.search(self.cue) else (self.one, self.other)


def pairs(passage: Passage, kinds: Mapping[str, Kind | None]) -> Iterator[Pair]:
    """Names that share a sentence. An opening pronoun stands for a name in the one before."""
    before: list[str] = []
    last = ""
    for sentence in passage.sentences:
        present = sorted((n for n in kinds if stands_alone(n, kinds, sentence)), key=sentence.find)
        found = [
            _pair(one, other, sentence, sentence.partition(one)[2], present)
            for one, other in combinations(present, 2)
            if not _only_in_an_aside(one, other, sentence, present)
        ]
        if (pronoun := _PRONOUN.match(sentence)) and f"{last} {sentence}" in passage.text:
            meant = [n for n in before if (kinds[n] is Kind.PERSON) == bool(pronoun["person"])]
            found += [
                _pair(one, other, f"{last} {sentence}", sentence[pronoun.end() :], present)
                for one in meant[:1]
                for other in present
                if other != one
            ]
        yield from found
        before, last = present, sentence


def _pair(one: str, other: str, sentence: str, rest: str, present: list[str]) -> Pair:
    """`rest` is what follows the first name."""
    between, _, after = rest.partition(other)
    cue = _ASIDE.sub("", between).strip(" ,")
    direct = not any(name in cue for name in present)
    return Pair(
        one, other, sentence, after.strip(" ,") if words(cue) in ([], ["and"]) else cue, direct
    )


def _only_in_an_aside(one: str, other: str, sentence: str, present: list[str]) -> bool:
    """In "A, who leads B, sued C", it is not B that sued."""
    lead, _, rest = sentence.partition(one)
    opened = any(f"{name}, " in lead for name in present)
    return opened and bool(_AFTER_AN_ASIDE.match(rest)) and other in rest
