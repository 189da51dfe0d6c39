"""The sections on the polls: opinion over time, segments, inflection points and changed minds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean, quantiles

from greenroom._results.population import played_briefly
from greenroom._results.record import StudyRecord
from greenroom._results.report import measures, verdict
from greenroom._results.report.blocks import Block, Chart, Line, Notice, Paragraph, Table
from greenroom._results.report.quotations import quote
from greenroom._results.report.runs import for_each_run
from greenroom._results.translation import _, later
from greenroom._results.wording import gap, listed, moment, percent, points, signed
from greenroom_simulation.analysis.history import Camp, History
from greenroom_simulation.analysis.inflections import (
    NOTABLE_MOVE,
    Inflection,
    change_of_view,
    converts,
    inflections,
)
from greenroom_simulation.analysis.outcomes import OVERALL, Outcome, groups
from greenroom_simulation.cast.agent import Agent

_CONVERTS = 6
_COLUMNS = 9
_BY_SEGMENT = (Outcome.SUPPORT, Outcome.CHANGE, Outcome.POLARISATION, Outcome.CRITICISM)
_SIDES = {
    Camp.OPPONENTS: later("against"),
    Camp.UNDECIDED: later("undecided"),
    Camp.SUPPORTERS: later("for"),
}


def over_time(record: StudyRecord) -> Iterator[Block]:
    whole = groups(record.histories[0])[OVERALL]
    found = (_line(variant, record.replicates(variant), whole) for variant in record.plan.variants)
    lines = [line for line in found if line.support]
    yield Chart(
        "opinion.svg",
        _("Public support, by round"),
        lines,
        _markers(record),
        played_briefly(record.scene.headcount),
    )
    yield Notice(
        _(
            "Each line is the mean over replicates, and its band runs from the lowest to "
            "the highest."
        )
        if record.plan.replicates > 1
        else _(
            "Each line is the public's mean, and its band holds the middle half of those polled."
        )
    )
    yield _table(record, _("Public support"), lines)


def _markers(record: StudyRecord) -> dict[int, str]:
    """Each names the variants that it happened in, if there are several."""
    happened: dict[int, dict[str, dict[str, None]]] = {}
    for history in record.featured:
        for post in (post for post in history.posts.values() if post.scheduled and post.round):
            kinds = happened.setdefault(post.round, {})
            kinds.setdefault(_(post.origin), {})[history.run.variant] = None
    return {
        round: "; ".join(
            f"{kind}: {listed(list(variants), 3)}" if record.featured[1:] else kind
            for kind, variants in kinds.items()
        )
        for round, kinds in happened.items()
    }


def segments(record: StudyRecord) -> Iterator[Block]:
    parts = {
        name: agents for name, agents in groups(record.histories[0]).items() if name != OVERALL
    }
    if parts and len(record.histories[0].levels) > 1:
        yield measures.by_segment(record)
    if (comparison := record.comparison) is None:
        lines = [_line(name, record.histories, agents) for name, agents in parts.items()]
        if polled := [line for line in lines if line.support]:
            yield _table(record, _("Support"), polled)
        return
    yield from verdict.tables(d for d in comparison.differences if d.group == OVERALL)
    for group in parts:
        own = (d for d in comparison.differences if d.group == group)
        yield from verdict.tables(d for d in own if d.outcome in _BY_SEGMENT)


def turning_points(history: History) -> Iterator[Block]:
    if not (found := inflections(history)):
        yield Notice(
            _("No agent moved by {:.0f} points or more between polls.", 100 * NOTABLE_MOVE)
        )
    for inflection in found:
        first, last = inflection.first_round, inflection.last_round
        lead = _("Round {}.", last) if first == last else _("Rounds {} to {}.", first, last)
        yield Paragraph(_describe_moves(inflection), lead)
        if inflection.post:
            yield quote(history, inflection.post)


def changed_minds(record: StudyRecord) -> Iterator[Block]:
    def tell(history: History) -> Iterator[Block]:
        if not (moves := converts(history)):
            yield Notice(_("Nobody who was polled changed sides."))
            return
        runs = record.replicates(history.run.variant)
        again = Counter((m.agent.id, m.after > m.before) for run in runs for m in converts(run))
        head = [_("Agent (simulated)"), _("Segment"), _("At the start"), _("At the end")]
        rows = [
            [move.agent.name, move.agent.segment, _camp(move.before), _camp(move.after)]
            for move in moves[:_CONVERTS]
        ]
        if len(runs) > 1:
            head.append(_("Replicates with that move"))
            for row, move in zip(rows, moves, strict=False):
                row.append(_("{} of {}", again[move.agent.id, move.after > move.before], len(runs)))
        yield Table(head, rows)
        for move in moves[:_CONVERTS]:
            # A report is passed around, and an insider's thoughts may hold its secrets.
            is_discreet = move.agent.secrets or move.agent.documents
            if not is_discreet and (turn := change_of_view(history, move)) and turn.reason:
                lead = _("{} (simulated), thinking in round {}:", move.agent.name, turn.round)
                yield Paragraph(turn.reason, lead)
        if moves[_CONVERTS:]:
            yield Paragraph(
                _("In all, {:,} of {:,} changed sides.", len(moves), len(history.steady))
            )
        last = {post.agent: post for post in history.written}
        for post in [last[move.agent.id] for move in moves if move.agent.id in last][:1]:
            yield Notice(_("The last post by {}:", history.agents[post.actor].name))
            yield quote(history, post)

    return for_each_run(record, tell)


def _camp(support: float) -> str:
    return f"{_(_SIDES[Camp.of(support)])} ({percent(support)})"


def _line(name: str, runs: Sequence[History], agents: Sequence[Agent]) -> Line:
    lines = [line for run in runs if (line := run.support(agents))]
    by_round = {round: [line[round] for line in lines] for round in (lines[0] if lines else ())}
    band = {round: (min(values), max(values)) for round, values in by_round.items()}
    ids = [agent.id for agent in agents if agent.id in runs[0].steady]
    if len(runs) == 1 and len(ids) > 1:
        for round, poll in runs[0].polls.items():
            low, _, high = quantiles((poll[id] for id in ids), method="inclusive")
            band[round] = low, high
    return Line(name, {round: fmean(values) for round, values in by_round.items()}, band)


def _table(record: StudyRecord, title: str, lines: Sequence[Line]) -> Table:
    *earlier, last = record.plan.polls
    rounds = [*earlier[:: -(-len(earlier) // (_COLUMNS - 1))], last]

    def figures(support: Sequence[float]) -> list[str]:
        if record.comparison:  # To agree with its table, which has tenths.
            return [*(f"{share:.1%}" for share in support), gap(100 * (support[-1] - support[0]))]
        return [*map(percent, support), signed(points(support[0], support[-1]))]

    return Table(
        [title, *map(moment, rounds), _("Change")],
        [[line.name, *figures([line.support[round] for round in rounds])] for line in lines],
    )


def _describe_moves(inflection: Inflection) -> str:
    moves = [
        _("{} ({} to {})", m.agent.name, percent(m.before), percent(m.after))
        for m in inflection.moves
    ]
    change = round(100 * inflection.change)
    unit = _("point") if abs(change) == 1 else _("points")
    text = _(
        "Support across the panel changed by {} {}. Most moved: {}.",
        signed(change),
        unit,
        listed(moves, 3),
    )
    if inflection.post:
        direction = _("up") if inflection.moves[0].after > inflection.moves[0].before else _("down")
        text += _(
            " The post most seen by those who moved {}, which need not be the cause:", direction
        )
    return text
