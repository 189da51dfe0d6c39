"""Real message experiments, with a row for each arm."""

from pathlib import Path

from greenroom._spec.audience_table import figure_in
from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.documents.tables import read_grid
from greenroom_simulation.backtest.experiments import Arm, by_experiment
from greenroom_simulation.errors import BadInput
from greenroom_simulation.text import one_line, shorten, words

_NEEDED = ("experiment", "proposition", "arm", "text", "mean_support", "se")
_MOST_ARMS, _MOST_IN_AN_EXPERIMENT = 5000, 100


def read_experiments(path: Path, reader: Reader) -> list[Arm] | None:
    """None if it is some other table, such as a survey."""
    if path.is_dir():
        return None
    header, rows = read_grid(path, reader)
    names = ["_".join(words(cell)) for cell in header]
    if len(missing := [name for name in _NEEDED if name not in names]) > 2:
        return None
    if missing:
        raise BadInput(f"{path} looks like experiments, but has no column `{missing[0]}`.")
    if twice := [name for name in (*_NEEDED, "context") if names.count(name) > 1]:
        raise BadInput(f"{path}: the column `{twice[0]}` is given twice.")
    if len(rows) > _MOST_ARMS:
        raise BadInput(f"{path} has more than {_MOST_ARMS:,} arms.")
    arms = [_arm(place, dict(zip(names, row, strict=True))) for place, row in rows]
    for name, own in by_experiment(arms).items():
        if not 2 <= len(own) <= _MOST_IN_AN_EXPERIMENT:
            raise BadInput(f"{path}: {name} needs 2 to {_MOST_IN_AN_EXPERIMENT} arms to compare.")
        if len({arm.name for arm in own}) < len(own):
            raise BadInput(f"{path}: two arms of {name} have the same name.")
        if len({arm.proposition for arm in own}) > 1:
            raise BadInput(f"{path}: the arms of {name} must have one proposition.")
    if max(arm.support for arm in arms) <= 10:
        raise BadInput(f"{path}: give `mean_support` and `se` on a scale from 0 to 100.")
    return arms


def _arm(place: str, cells: dict[str, str]) -> Arm:
    def text(column: str) -> str:
        return "\n".join(cells.get(column, "").splitlines())

    def number(column: str) -> float:
        value = figure_in(cells[column].rstrip("% "))
        if not 0 <= value <= 100:
            typed = shorten(cells[column], 30)
            raise BadInput(f"{place}: {column}: `{typed}` is not a number from 0 to 100.")
        return value

    experiment, proposition, name = labels = [one_line(cells[column]) for column in _NEEDED[:3]]
    if not all(labels):
        raise BadInput(f"{place}: `{_NEEDED[labels.index('')]}` is empty.")
    support, error = number("mean_support"), number("se")
    return Arm(experiment, proposition, name, text("text"), support, error, text("context"))
