"""Telling a section once for each variant."""

from collections.abc import Callable, Iterable, Iterator

from greenroom._results.record import StudyRecord
from greenroom._results.report.blocks import Block, Heading
from greenroom_simulation.analysis.history import History


def for_each_run(
    record: StudyRecord, tell: Callable[[History], Iterable[Block]]
) -> Iterator[Block]:
    """Each featured run in turn, under a heading if there are other runs."""
    for history in record.featured:
        if (blocks := list(tell(history))) and len(record.histories) > 1:
            yield Heading(3, record.name_of(history.run))
        yield from blocks
