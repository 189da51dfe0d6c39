"""Taking a reading: how the answer to a closed question is measured."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from string import ascii_uppercase

from greenroom_simulation.errors import BadInput
from greenroom_simulation.model import Model, Prompt
from greenroom_simulation.text import one_line

_POINTS = tuple("1234567")
_MOST_OPTIONS, _OPTIONS_BYTES = 10, 900
_PLAIN = re.compile(r"[A-Za-z][A-Za-z ]{0,24}")
_GRADED = {
    ("no", "yes"): ("certainly not", "certainly yes"),
    ("disagree", "agree"): ("strongly disagree", "strongly agree"),
}

Asking = tuple[str, Mapping[str, Mapping[str, float]]]
"""A question as it is sent, and what each reply to it counts for."""


class Measure(StrEnum):
    SUPPORT = "support"
    TRUST = "trust"
    BELIEF = "belief"
    ANGER = "anger"
    ACTION = "action"
    """The will to act against it."""

    @property
    def sign(self) -> int:
        """1 if more is better for the author, and else -1."""
        return -1 if self in (Measure.ANGER, Measure.ACTION) else 1


@dataclass(frozen=True)
class Scale:
    """A large model's yes or no is nearly always certain, and would hide any shift.

    The low end always comes first, since a small model ignores a scale's direction.
    """

    question: str
    points: Sequence[str]
    """The replies that it allows, evenly spaced. No two may begin with the same token."""
    answers: tuple[str, str] = ("low", "high")
    """What the two ends are reported as."""

    def askings(self) -> Iterator[Asking]:
        low, high = self.answers
        levels = {point: n / (len(self.points) - 1) for n, point in enumerate(self.points)}
        yield self.question, {p: {low: 1 - level, high: level} for p, level in levels.items()}


def numbered(question: str, low: str, high: str) -> Scale:
    ending = f"Answer with a number from {_POINTS[0]} ({low}) to {_POINTS[-1]} ({high})."
    return Scale(f"{question}\n{ending}", _POINTS)


@dataclass(frozen=True)
class Options:
    """Each takes every place once, so that their order cannot decide the answer."""

    question: str
    answers: Sequence[str]

    def askings(self) -> Iterator[Asking]:
        # Probabilities are read at a reply's first token, so options that begin alike get letters.
        distinct = len({option[0].casefold() for option in self.answers}) == len(self.answers)
        for turn in range(len(self.answers)):
            order = [*self.answers[turn:], *self.answers[:turn]]
            if distinct and all(map(_PLAIN.fullmatch, order)):
                replies = dict(zip(order, order, strict=True))
                ending = f"Answer {', '.join(order[:-1])} or {order[-1]}."
            else:
                replies = dict(zip(ascii_uppercase, order, strict=False))
                listed = "".join(f"{letter}. {option}\n" for letter, option in replies.items())
                ending = f"{listed}Answer with the letter."
            yield f"{self.question}\n{ending}", {r: {option: 1} for r, option in replies.items()}


async def take_reading(model: Model, person: Prompt, item: Scale | Options) -> dict[str, float]:
    """The expected share of each answer. `person` holds who is asked, and all that they have read.

    The question comes last, so each further one costs a server only its own tokens.
    """
    shares: Counter[str] = Counter()
    askings = list(item.askings())
    for question, replies in askings:
        weighed = await model.weigh(replace(person, user=person.user + question), list(replies))
        for reply, probability in weighed.items():
            shares.update({a: probability * s / len(askings) for a, s in replies[reply].items()})
    return {answer: shares[answer] for answer in item.answers}


async def level(model: Model, person: Prompt, scale: Scale) -> float:
    """From 0 to 1."""
    return min((await take_reading(model, person, scale))[scale.answers[1]], 1)


def closed_question(question: str, options: Sequence[str]) -> Scale | Options:
    """Yes and no, or agree and disagree, are the ends of a scale."""
    typed = {option.casefold(): option for option in options}
    for (low, high), ends in _GRADED.items():
        if typed.keys() == {low, high}:
            return replace(numbered(question, *ends), answers=(typed[low], typed[high]))
    return Options(question, options)


def checked_options(typed: Sequence[str]) -> list[str]:
    options = list(map(one_line, typed))
    distinct = {option.casefold() for option in options if option}
    if not 2 <= len(distinct) == len(options) <= _MOST_OPTIONS:
        raise BadInput(f"A closed question needs 2 to {_MOST_OPTIONS} different options.")
    if len(" ".join(options).encode()) > _OPTIONS_BYTES:
        raise BadInput("The options are too long. Put them in about 120 words in all.")
    return options
