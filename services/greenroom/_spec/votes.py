"""A survey's cells as votes for and against."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from greenroom_simulation.backtest.labels import MEANINGS
from greenroom_simulation.errors import BadInput
from greenroom_simulation.text import one_line, shorten, words

Ordering = Callable[[str, Sequence[str]], Mapping[str, str]]
"""Given a statement and its answers' labels, it gives the meaning of each."""
Ends = tuple[int, int]

SIGNED = (-1, 1)
_ANY_SCALE = (-10, 10)
_DEGREE = re.compile(
    r"\b(?:strongly|somewhat|slightly|completely|mostly|tend to|molto|abbastanza)\b"
    r"|非 常|比 较|完 全"
)
_NUMBER = re.compile(r"([+-]?\d+)(?:[.,]0+)?")
_WORDED = {
    **dict.fromkeys(("agree", "yes", "y", "true", "support", "d accordo", "sì", "同 意"), 1),
    **dict.fromkeys(("disagree", "no", "n", "false", "oppose", "in disaccordo", "不 同 意"), -1),
    **dict.fromkeys(("", "pass", "neutral", "neither", "neither agree nor disagree", "unsure"), 0),
    **dict.fromkeys(("not sure", "undecided", "don t know", "no opinion", "n a", "na"), 0),
    **dict.fromkeys(("dont know", "neither agree or disagree", "prefer not to say"), 0),
    **dict.fromkeys(("not applicable", "does not apply", "no answer", "prefer not to answer"), 0),
    **dict.fromkeys(("i don t know", "refused", "skipped", "non so", "中 立", "不 知 道"), 0),
}
_MOST_LABELS, _FEWEST_SHARING = 12, 3


@dataclass(frozen=True)
class Scale:
    ends: Ends | None = None
    """The numbers for disagreeing and agreeing most. None means that the answers are in words."""
    labels: Mapping[str, int | None] = field(default_factory=dict)
    """Those that the model has read."""

    def vote(self, cell: str) -> int | None:
        """1, -1, or 0 for a pass. None if it is none of them."""
        if (number := number_in(cell)) is None:
            said = one_line(_DEGREE.sub("", " ".join(w for w in words(cell) if not w.isdigit())))
            return _WORDED.get(said, self.labels.get(cell)) if said or not cell else None
        if self.ends is None or not min(self.ends) <= number <= max(self.ends):
            return None
        leaning = (2 * number - sum(self.ends)) * (self.ends[1] - self.ends[0])
        return (leaning > 0) - (leaning < 0)

    def holds(self, cells: Sequence[str]) -> bool:
        votes = [self.vote(cell) for cell in cells]
        return any(votes) and 2 * votes.count(None) < len(votes)

    def answers(self, where: str, cells: Sequence[tuple[str, str]]) -> dict[int, bool]:
        """`cells` are each a header and what is under it."""
        votes = [self.vote(cell) for _, cell in cells]
        if None in votes:
            column, cell = (shorten(text, 60) for text in cells[votes.index(None)])
            raise BadInput(
                f"{where}: `{cell}` is not an answer to `{column}`. Give agree, disagree or pass, "
                "a number within --scale, or nothing."
            )
        return {id: vote > 0 for id, vote in enumerate(votes) if vote}


def given_ends(scale: str) -> Ends:
    ends = re.fullmatch(r"\s*(-?\d+)\s*(?::|-|to)\s*(-?\d+)\s*", scale)
    if not ends or int(ends[1]) == int(ends[2]):
        raise BadInput("--scale takes the numbers for disagreeing and agreeing most, such as 1:5.")
    return int(ends[1]), int(ends[2])


def evident_ends(path: Path, columns: Sequence[Sequence[str]], worded: Scale) -> Ends | None:
    """Only -1 against 1 says which way it runs."""
    numbered = [c for c in columns if not worded.holds(c) and Scale(_ANY_SCALE).holds(c)]
    if len(numbered) <= sum(map(worded.holds, columns)):
        return None
    numbers = Counter(number_in(cell) for column in numbered for cell in column)
    # Where it is rare, -1 may well stand for no answer.
    if numbers.keys() <= {-1, 0, 1, None} and 4 * numbers[-1] > numbers[0]:
        return SIGNED
    raise BadInput(
        f"{path} has answers as numbers, which could run either way. Give --scale with the "
        "numbers for disagreeing and agreeing most, such as 1:5, 5:1, 0:1 or -2:2."
    )


def unfamiliar_labels(
    columns: Mapping[str, Sequence[str]], order: Ordering, say: Callable[[str], None]
) -> dict[str, int | None]:
    """The model is asked once for each set of labels that several statements share."""
    plain, sets = Scale(), list[tuple[list[str], set[str]]]()
    for statement, cells in columns.items():
        labels = {cell for cell in cells if number_in(cell) is None}
        if 0 < len(labels) <= _MOST_LABELS:
            alike = [
                each for each in sets if 2 * len(each[1] & labels) > min(len(each[1]), len(labels))
            ]
            sets = [each for each in sets if each not in alike]
            statements = [name for names, _ in alike for name in names]
            sets.append(([*statements, statement], labels.union(*(own for _, own in alike))))
    votes: dict[str, int | None] = {}
    for statements, labels in sets:
        new = [label for label in sorted(labels) if plain.vote(label) is None]
        if new and len(statements) >= _FEWEST_SHARING and len(labels) <= 2 * _MOST_LABELS:
            meant = order(statements[0], sorted(labels))
            new.sort(key=lambda label: list(MEANINGS).index(meant[label]))
            say(f"The model read these answers: {'; '.join(f'“{n}” as {meant[n]}' for n in new)}.")
            read = {label: MEANINGS[meant[label]] for label in new}
            if {-1, 1} <= set(map(Scale(labels=read).vote, labels)):
                votes |= read
    return votes


def number_in(cell: str) -> int | None:
    found = _NUMBER.fullmatch(cell.replace("−", "-"))
    return int(found[1]) if found else None
