"""The first screen: the answer, and the assumptions that it rests on."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from greenroom._results.record import StudyRecord
from greenroom._results.report import measures, verdict
from greenroom._results.report.blocks import Block, Figures, Heading, Notice, Paragraph, Table
from greenroom._results.report.pretest import standing, verdict_blocks
from greenroom._results.report.quotations import quote
from greenroom._results.report.runs import for_each_run
from greenroom._results.upheld import sequel
from greenroom._results.wording import counted, listed, movement, percent, points, signed
from greenroom_simulation.analysis.comparison import LEAST_SPREAD, Comparison
from greenroom_simulation.analysis.history import Camp, History
from greenroom_simulation.analysis.intervals import interval
from greenroom_simulation.analysis.outcomes import OVERALL, groups
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.polls import panel
from greenroom_simulation.readings import Measure

_SEGMENTS = 8
_LAST_SAID = 3
_NOT_BIAS = "Intervals cover run-to-run variation, not the model's bias"


def answer(record: StudyRecord) -> Iterator[Block]:
    if record.pretest:
        yield from verdict_blocks(record.pretest)
        after = sequel(record, record.pretest.verdict)
        yield Paragraph(after.text, after.lead)
    if not record.plan.polls:
        yield from for_each_run(record, _ending)
    elif record.comparison:
        yield from _compared(record, record.comparison)
    else:
        yield from _alone(record)
    if record.plan.polls:
        yield Paragraph(" ".join(_angry(record)), "Who is hardest to win.")
        size = len(panel(record.scene.agents))
        if missing := size - min(len(history.steady) for history in record.histories):
            yield Paragraph(
                f"Up to {missing:,} of the {size:,} who were polled missed a poll, and are left "
                "out of every figure of that replicate. Those who remain may not be typical.",
                "Take care.",
            )


def assumptions(record: StudyRecord) -> Iterator[Block]:
    history, polled = record.histories[0], bool(record.plan.polls)
    yield Heading(2, "What it rests on")
    if polled:
        brief = record.scene.brief
        lead = f"Support is {'disagreement' if brief.is_reversed else 'agreement'} with:"
        why = f" To agree is to go against {brief.author}." if brief.is_reversed else ""
        yield Paragraph(f"“{brief.proposition}”{why}", lead)
    segments = [(name, s) for name, s in history.segments.items() if not s[0].stakeholder]
    if segments[_SEGMENTS:]:
        rest = [agent for _, agents in segments[_SEGMENTS - 1 :] for agent in agents]
        segments[_SEGMENTS - 1 :] = [(counted(len(segments) - _SEGMENTS + 1, "other"), rest)]
    if total := sum(agent.weight for agent in history.public):
        yield Table(
            [
                "Public at the start",
                "Share",
                *(["Against", "Unsure", "For"] if polled else ["Agents"]),
            ],
            [
                [
                    name,
                    percent(sum(a.weight for a in some) / total),
                    *(_sides(some) if polled else [f"{len(some):,}"]),
                ]
                for name, some in segments
            ],
        )
    if named := [
        f"{a.name} ({a.stance})" if polled else a.name for a in history.scene.stakeholders
    ]:
        yield Paragraph(f"{listed(named)}.", "Stakeholders:")
    yield Paragraph(f"{listed(record.provenance.distinct_models)}.", "Model:")
    if record.pretest:
        yield standing(record.pretest)
    yield Notice(
        f"{'These starting stances were' if polled else 'This cast was'} assumed, not measured. "
        "If your audience is different, so may the answer be."
    )


def _sides(agents: list[Agent]) -> list[str]:
    sides = Counter(agent.stance.side for agent in agents)
    return [f"{sides[side]:,}" for side in (-1, 0, 1)]


def _compared(record: StudyRecord, comparison: Comparison) -> Iterator[Block]:
    if record.pretest:  # It gives the verdict.
        yield Paragraph(verdict.explanation(comparison), "After the debate.")
    else:
        yield Heading(3, verdict.headline(comparison))
        yield Paragraph(verdict.explanation(comparison))
    yield from verdict.sensitivity(record)
    yield measures.overall(record)
    yield from measures.warning(comparison)
    yield Notice(f"{_NOT_BIAS}, and allow for making several comparisons.")


def _alone(record: StudyRecord) -> Iterator[Block]:
    whole = groups(record.histories[0])[OVERALL]
    lines = [
        line for history in record.histories if (line := list(history.support(whole).values()))
    ]
    if not lines:
        yield Paragraph("No member of the public answered every poll.")
        return
    first, last = (fmean(line[end] for line in lines) for end in (0, -1))
    posts = sum(len(history.posts) for history in record.histories)
    turns = sum(history.actions().total() for history in record.histories)
    moved = f"Support among the public {movement(first, last)}."
    yield Paragraph(moved, "In the debate.") if record.pretest else Heading(3, moved)
    yield Figures(
        [
            (percent(last), "public support at the end"),
            (signed(points(first, last)), "points since the start"),
            (f"{posts:,}", f"posts in {counted(turns, 'turn')}"),
        ]
    )
    if len(record.histories[0].levels) > 1:
        yield measures.overall(record)
    if len(lines) == 1:
        yield Notice("One replicate is an anecdote. Another seed gives another debate.")
    else:
        low, high = interval([100 * line[-1] for line in lines], 1, LEAST_SPREAD)
        yield Notice(
            f"Over {len(lines):,} replicates, the 95% interval of support at the end is "
            f"{max(low, 0):.0f}% to {min(high, 100):.0f}%. {_NOT_BIAS}."
        )


def _angry(record: StudyRecord) -> Iterator[str]:
    """Under the leading variant, over all its replicates."""
    variant = record.comparison.ranking[0] if record.comparison else record.histories[0].run.variant
    runs = record.replicates(variant)
    public = {
        name: agents for name, agents in runs[0].segments.items() if not agents[0].stakeholder
    }
    for measure, pick, end in ((Measure.SUPPORT, min, "lowest"), (Measure.ANGER, max, "highest")):
        means = {name: measures.mean_at(runs, agents, measure) for name, agents in public.items()}
        ends = {name: round(mean) for name, mean in means.items() if mean is not None}
        if len(set(ends.values())) > 1:
            group = pick(ends, key=ends.__getitem__)
            what = f"With “{variant}”, {measure}" if record.comparison else measure.capitalize()
            yield f"{what} ended {end} among {group}, at {ends[group]}."
    opposed = [
        agent.name
        for agent in runs[0].scene.stakeholders
        if 2 * sum(run.camps.get(agent.id) is Camp.OPPONENTS for run in runs) > len(runs)
    ]
    mostly = " in most replicates" if len(runs) > 1 else ""
    yield f"{listed(opposed) or 'No stakeholder'} ended opposed{mostly}."


def _ending(history: History) -> Iterator[Block]:
    """What an open question is answered from: the last things that stakeholders said."""
    posts = list(history.posts.values())
    leading = [p for p in posts if p.agent is None or history.agents[p.agent].stakeholder]
    turns = counted(history.actions().total(), "turn")
    yield Paragraph(f"{counted(len(posts), 'post')} in {turns}.{' The last:' if posts else ''}")
    yield from (quote(history, post) for post in (leading or posts)[-_LAST_SAID:])
