"""Taking a reading: how a closed question is worded, and how its answer is measured."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from string import ascii_uppercase

from greenroom_simulation.errors import BadInput
from greenroom_simulation.model import Model, Prompt
from greenroom_simulation.text import one_line, quoted

_POINTS = 7
_MOST_OPTIONS, _OPTIONS_BYTES = 10, 900
_PLAIN = re.compile(r"[A-Za-z][A-Za-z ]{0,24}")
_GRADED = {
    ("no", "yes"): ("certainly not", "certainly yes"),
    ("disagree", "agree"): ("strongly disagree", "strongly agree"),
}

Wording = tuple[str, Mapping[str, Mapping[str, float]]]
"""A way to put a question, and what each reply to it counts for."""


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

    The low end is always 1, since a small model ignores a scale's direction.
    """

    question: str
    ends: tuple[str, str]
    answers: tuple[str, str] = ("low", "high")
    """What the two ends are reported as."""

    def wordings(self) -> Iterator[Wording]:
        low, high = self.answers
        levels = {str(point + 1): point / (_POINTS - 1) for point in range(_POINTS)}
        yield (
            f"{self.question}\nAnswer with a number from 1 ({self.ends[0]}) to {_POINTS} "
            f"({self.ends[1]}).",
            {point: {low: 1 - level, high: level} for point, level in levels.items()},
        )


@dataclass(frozen=True)
class Options:
    """Each takes every place once, so that their order cannot decide the answer."""

    question: str
    answers: Sequence[str]

    def wordings(self) -> Iterator[Wording]:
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
    wordings = list(item.wordings())
    for question, replies in wordings:
        weighed = await model.weigh(replace(person, user=person.user + question), list(replies))
        for reply, probability in weighed.items():
            shares.update({a: probability * s / len(wordings) for a, s in replies[reply].items()})
    return {answer: shares[answer] for answer in item.answers}


async def level(model: Model, person: Prompt, scale: Scale) -> float:
    """From 0 to 1."""
    return min((await take_reading(model, person, scale))[scale.answers[1]], 1)


def agreement(statement: str) -> Scale:
    question = f"How far do you agree with this statement? {quoted(statement)}"
    return Scale(question, _GRADED["disagree", "agree"])


def scales(proposition: str, author: str | None) -> dict[Measure, Scale]:
    """The same before a draft is out and after. Anger names the author and what it said, or it
    would measure anger at the event.
    """
    support = {Measure.SUPPORT: agreement(proposition)}
    if author is None:
        return support
    return support | {
        Measure.TRUST: Scale(f"How far do you trust {author}?", ("not at all", "completely")),
        Measure.BELIEF: Scale(
            f"How much of what {author} says on this matter do you believe?",
            ("none of it", "all of it"),
        ),
        Measure.ANGER: Scale(
            f"How angry are you with {author}, over what it has said and how it has said it?",
            ("not at all angry", "furious"),
        ),
        Measure.ACTION: Scale(
            f"How likely are you to act against {author} over this, such as to complain, sign a "
            "petition or protest?",
            ("certainly not", "certainly"),
        ),
    }


def closed_question(question: str, options: Sequence[str]) -> Scale | Options:
    """Yes and no, or agree and disagree, are the ends of a scale."""
    typed = {option.casefold(): option for option in options}
    for (low, high), ends in _GRADED.items():
        if typed.keys() == {low, high}:
            return Scale(question, ends, (typed[low], typed[high]))
    return Options(question, options)


def checked_options(typed: Sequence[str]) -> list[str]:
    options = list(map(one_line, typed))
    distinct = {option.casefold() for option in options if option}
    if not 2 <= len(distinct) == len(options) <= _MOST_OPTIONS:
        raise BadInput(f"A closed question needs 2 to {_MOST_OPTIONS} different options.")
    if len(" ".join(options).encode()) > _OPTIONS_BYTES:
        raise BadInput("The options are too long. Put them in about 120 words in all.")
    return options
