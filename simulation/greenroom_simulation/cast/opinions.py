"""Answers to a survey that say plainly where someone stands."""

import re
from collections.abc import Sequence

from greenroom_simulation.cast.agent import Stance
from greenroom_simulation.text import words

_STRONG = re.compile(r"\b(?:strongly|completely|totally|definitely)\b")
_DEGREE = re.compile(rf"{_STRONG.pattern}|\b(?:somewhat|slightly|mostly|tend to|\d+)\b")
_FOR = ("agree", "support", "for", "in favour", "in favor", "favour", "favor", "approve")
_AGAINST = ("disagree", "oppose", "opposed", "against", "disapprove")
_NEITHER = re.compile(
    r"neither.*|neutral|undecided|unsure|not sure|don ?t know|no opinion|prefer not to say|n ?a"
)


def stance_in(answer: str) -> Stance | None:
    """For a point of a usual English scale, such as "4 - Somewhat support"."""
    said = " ".join(words(answer))
    side, is_strong = " ".join(_DEGREE.sub("", said).split()), bool(_STRONG.search(said))
    if side in _FOR:
        return Stance.STRONGLY_FOR if is_strong else Stance.FOR
    if side in _AGAINST:
        return Stance.STRONGLY_AGAINST if is_strong else Stance.AGAINST
    return Stance.UNDECIDED if _NEITHER.fullmatch(side) else None


def are_opinions(answers: Sequence[str]) -> bool:
    stances = [stance_in(answer) for answer in answers]
    return all(stances) and any(stance and stance.side for stance in stances)
