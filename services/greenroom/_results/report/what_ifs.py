"""Each what-if against the variant that it was branched from."""

from collections.abc import Container, Iterator

from greenroom._results.record import StudyRecord
from greenroom._results.report import game, verdict
from greenroom._results.report.blocks import Block, Heading, Paragraph, Table
from greenroom._results.report.measures import mean_at
from greenroom._results.translation import _
from greenroom._results.wording import gap, measured
from greenroom_simulation.analysis.outcomes import OVERALL, groups
from greenroom_simulation.text import shorten

_EVENT_CHARACTERS = 300


def what_ifs(record: StudyRecord, only: Container[str | None] | None = None) -> Iterator[Block]:
    for branch in record.injections:
        name, parent, event = branch.variant, branch.parent, branch.event
        if not (name and parent) or (only is not None and name not in only):
            continue
        yield Heading(2, _("What if: “{}”, against “{}”", name, parent))
        lead = _("In round {}, {}:", event.round, _(event.origin))
        yield Paragraph(f"“{shorten(event.text, _EVENT_CHARACTERS)}”", lead)
        if record.plan.rules.game:
            yield from game.differences(record, name)
        if record.comparison is None or record.plan.rules.game:
            continue
        whole, rows = groups(record.histories[0])[OVERALL], []
        for measure in record.histories[0].levels:
            before, after = (mean_at(record.replicates(v), whole, measure) for v in (parent, name))
            if before is not None and after is not None:
                figures = f"{before:.1f}", f"{after:.1f}", gap(round(after, 1) - round(before, 1))
                rows.append([measured(measure).capitalize(), *figures])
        yield Table([_("At the end, 0 to 100"), parent, name, _("Difference")], rows)
        yield Paragraph(verdict.between(record.comparison, name, parent))
