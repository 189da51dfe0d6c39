"""The five measures, side by side."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from greenroom._results.pretest.wording import disagreement
from greenroom._results.record import StudyRecord
from greenroom._results.report.blocks import Block, Paragraph, Table
from greenroom._results.translation import _
from greenroom._results.wording import measured
from greenroom_simulation.analysis.comparison import Comparison
from greenroom_simulation.analysis.history import History
from greenroom_simulation.analysis.outcomes import OVERALL, groups
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.readings import Measure


def mean_at(
    runs: Sequence[History], agents: Sequence[Agent], measure: Measure, poll: int = -1
) -> float | None:
    """Over replicates, from 0 to 100. None if nobody of the group answered every poll."""
    lines = [list(line.values()) for run in runs if (line := run.means(agents, measure))]
    return 100 * fmean(line[poll] for line in lines) if lines else None


def overall(record: StudyRecord) -> Table:
    """The public before anything has happened, and at the end of each variant."""
    whole, first = groups(record.histories[0])[OVERALL], record.histories[0].run.variant
    rows = {_("At the start"): _levels(record.replicates(first), whole, 0)}
    for variant in _ranked(record):
        name = _("With “{}”", variant) if record.comparison else _("At the end")
        rows[name] = _levels(record.replicates(variant), whole)
    return _table(record, _("The public, 0 to 100"), rows)


def by_segment(record: StudyRecord) -> Table:
    rows = {}
    for name, agents in groups(record.histories[0]).items():
        for variant in _ranked(record) if name != OVERALL else ():
            label = _("{}, with “{}”", name, variant) if record.comparison else name
            rows[label] = _levels(record.replicates(variant), agents)
    return _table(record, _("At the end, 0 to 100"), rows)


def warning(comparison: Comparison) -> Iterator[Block]:
    if comparison.disagreements:
        text = disagreement(comparison.ranking[0], comparison.disagreements)
        yield Paragraph(text, _("The measures disagree."))


def _ranked(record: StudyRecord) -> Sequence[str]:
    return record.comparison.ranking if record.comparison else list(record.plan.variants)


def _levels(runs: Sequence[History], agents: Sequence[Agent], poll: int = -1) -> list[str]:
    means = (mean_at(runs, agents, measure, poll) for measure in runs[0].levels)
    return ["–" if mean is None else f"{mean:.1f}" for mean in means]


def _table(record: StudyRecord, title: str, rows: Mapping[str, Sequence[str]]) -> Table:
    head = [measured(measure).capitalize() for measure in record.histories[0].levels]
    return Table([title, *head], [[name, *levels] for name, levels in rows.items()])
