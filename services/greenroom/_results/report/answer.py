"""The first screen: the answer, and the assumptions that it rests on."""

from collections.abc import Iterator
from statistics import fmean

from greenroom._results.record import StudyRecord
from greenroom._results.report import game, measures, opening, verdict
from greenroom._results.report.blocks import Block, Figures, Heading, Notice, Paragraph, Table
from greenroom._results.report.quotations import quote
from greenroom._results.report.runs import for_each_run
from greenroom._results.translation import _
from greenroom._results.upheld import sequel
from greenroom._results.wording import counted, listed, measured, movement, percent, points, signed
from greenroom_simulation.analysis.comparison import LEAST_SPREAD, Comparison
from greenroom_simulation.analysis.history import Camp, History
from greenroom_simulation.analysis.intervals import for_look, interval
from greenroom_simulation.analysis.outcomes import OVERALL, Outcome, audit_gap, groups
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.polls import panel
from greenroom_simulation.readings import Measure

_SEGMENTS = 8
_LAST_SAID = 3


def answer(record: StudyRecord) -> Iterator[Block]:
    if record.plan.rules.game:
        yield from game.answer(record)
        return
    if not record.pretest:
        yield from debate(record)
        return
    yield from opening.verdict_blocks(record.pretest)
    after = sequel(record, record.pretest.verdict)
    yield Paragraph(after.text, after.lead)
    yield from opening.anger(record.pretest)


def debate(record: StudyRecord) -> Iterator[Block]:
    if not record.plan.polls:
        yield from for_each_run(record, _ending)
        return
    yield from _compared(record, record.comparison) if record.comparison else _alone(record)
    yield Paragraph(" ".join(_angry(record)), _("Who is hardest to win."))
    size = len(panel(record.scene))
    if missing := size - min(len(history.steady) for history in record.histories):
        yield Paragraph(
            _(
                "Up to {:,} of the {:,} who were polled missed a poll, and are left out of "
                "every figure of that replicate. Those who remain may not be typical.",
                missing,
                size,
            ),
            _("Take care."),
        )


def assumptions(record: StudyRecord) -> Iterator[Block]:
    history, polled = record.histories[0], bool(record.plan.polls)
    if rules := record.plan.rules.game:
        yield Heading(2, _("What it rests on"))
        yield Paragraph(rules.setting())
        yield Paragraph(f"{listed(record.provenance.distinct_models)}.", _("Model:"))
        yield Notice(_("These rules and this cast were assumed. People may act otherwise."))
        return
    yield Heading(2, _("What it rests on"))
    if polled:
        brief = record.scene.brief
        lead = (
            _("Support is disagreement with:")
            if brief.is_reversed
            else _("Support is agreement with:")
        )
        why = _(" To agree is to go against {}.", brief.author) if brief.is_reversed else ""
        yield Paragraph(f"“{brief.translation or brief.proposition}”{why}", lead)
    segments = [(name, s) for name, s in history.segments.items() if not s[0].stakeholder]
    if segments[_SEGMENTS:]:
        rest = [agent for _, agents in segments[_SEGMENTS - 1 :] for agent in agents]
        segments[_SEGMENTS - 1 :] = [(counted(len(segments) - _SEGMENTS + 1, "other"), rest)]
    if total := sum(agent.weight for agent in history.public):
        yield Table(
            [
                _("Public at the start"),
                _("Share"),
                *([_("Against"), _("Unsure"), _("For")] if polled else [_("Agents")]),
            ],
            [
                [
                    name,
                    percent(sum(a.weight for a in some) / total),
                    *(
                        f"{n:,}"
                        for n in (_sides(history, some) if polled else [sum(_sides(history, some))])
                    ),
                ]
                for name, some in segments
            ],
        )
    if named := [
        f"{a.name} ({_(a.stance)})" if polled else a.name for a in history.scene.stakeholders
    ]:
        yield Paragraph(f"{listed(named)}.", _("Stakeholders:"))
    yield Paragraph(f"{listed(record.provenance.distinct_models)}.", _("Model:"))
    if record.pretest:
        yield opening.standing(record.pretest)
    yield Notice(
        (
            _("These starting stances were assumed, not measured.")
            if polled
            else _("This cast was assumed, not measured.")
        )
        + _(" If your audience is different, so may the answer be.")
    )


def _sides(history: History, agents: list[Agent]) -> list[int]:
    if count := history.scene.headcount:
        segments = (count.public[name] for name in {agent.segment for agent in agents})
        return list(map(sum, zip(*segments, strict=True)))
    return [sum(agent.stance.side == side for agent in agents) for side in (-1, 0, 1)]


def _compared(record: StudyRecord, comparison: Comparison) -> Iterator[Block]:
    if record.pretest:  # It gives the verdict.
        yield Paragraph(verdict.explanation(comparison))
    else:
        yield Heading(3, verdict.headline(comparison))
        yield Paragraph(verdict.explanation(comparison))
    yield from verdict.sensitivity(record)
    yield measures.overall(record)
    yield from measures.warning(comparison)
    yield Notice(
        _(
            "Intervals cover run-to-run variation, not the model's bias, and allow for "
            "making several comparisons."
        )
    )


def _alone(record: StudyRecord) -> Iterator[Block]:
    whole = groups(record.histories[0])[OVERALL]
    lines = [
        line for history in record.histories if (line := list(history.support(whole).values()))
    ]
    if not lines:
        yield Paragraph(_("No member of the public answered every poll."))
        return
    first, last = (fmean(line[end] for line in lines) for end in (0, -1))
    posts = sum(len(history.posts) for history in record.histories)
    turns = sum(history.actions().total() for history in record.histories)
    moved = _("Support among the public {}.", movement(first, last))
    yield Paragraph(moved) if record.pretest else Heading(3, moved)
    yield Figures(
        [
            (percent(last), _("public support at the end")),
            (signed(points(first, last)), _("points since the start")),
            (f"{posts:,}", _("posts in {}", counted(turns, "turn"))),
        ]
    )
    if len(record.histories[0].levels) > 1:
        yield measures.overall(record)
    if len(lines) == 1:
        yield Notice(_("One replicate is an anecdote. Another seed gives another debate."))
    else:
        low, high = interval(
            [100 * line[-1] for line in lines], for_look(1, record.plan.looks), LEAST_SPREAD
        )
        shortcut = abs(fmean(audit_gap(history, Outcome.SUPPORT) for history in record.histories))
        yield Notice(
            _(
                "Over {:,} replicates, the 95% interval of support at the end is {:.0f}% to "
                "{:.0f}%. Intervals cover run-to-run variation, not the model's bias.",
                len(lines),
                max(low - shortcut, 0),
                min(high + shortcut, 100),
            )
        )


def _angry(record: StudyRecord) -> Iterator[str]:
    """Under the leading variant, over all its replicates."""
    variant = record.comparison.ranking[0] if record.comparison else record.histories[0].run.variant
    runs = record.replicates(variant)
    public = {
        name: agents for name, agents in runs[0].segments.items() if not agents[0].stakeholder
    }
    for measure, pick, end in (
        (Measure.SUPPORT, min, _("lowest")),
        (Measure.ANGER, max, _("highest")),
    ):
        means = {name: measures.mean_at(runs, agents, measure) for name, agents in public.items()}
        ends = {name: round(mean) for name, mean in means.items() if mean is not None}
        if len(set(ends.values())) > 1:
            group = pick(ends, key=ends.__getitem__)
            name = measured(measure)
            what = _("With “{}”, {}", variant, name) if record.comparison else name.capitalize()
            yield _("{} ended {} among {}, at {}.", what, end, group, ends[group])
    opposed = [
        agent.name
        for agent in runs[0].scene.stakeholders
        if 2 * sum(run.camps.get(agent.id) is Camp.OPPONENTS for run in runs) > len(runs)
    ]
    mostly = _(" in most replicates") if len(runs) > 1 else ""
    yield (
        _("{} ended opposed{}.", listed(opposed), mostly)
        if opposed
        else _("No stakeholder ended opposed{}.", mostly)
    )


def _ending(history: History) -> Iterator[Block]:
    """What an open question is answered from: the last things that stakeholders said."""
    posts = list(history.posts.values())
    leading = [p for p in posts if p.agent is None or history.agents[p.agent].stakeholder]
    turns = counted(history.actions().total(), "turn")
    yield Paragraph(
        _("{} in {}.", counted(len(posts), "post"), turns) + (_(" The last:") if posts else "")
    )
    yield from (quote(history, post) for post in (leading or posts)[-_LAST_SAID:])
