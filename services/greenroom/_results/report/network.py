"""Coalitions: who ended on which side, and a picture of who responded to whom."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from greenroom._results.population import played_briefly
from greenroom._results.record import StudyRecord
from greenroom._results.report.blocks import Block, Dot, Paragraph, Picture
from greenroom._results.report.quotations import quote
from greenroom._results.report.runs import for_each_run
from greenroom._results.translation import _
from greenroom._results.wording import counted, listed
from greenroom_simulation.analysis.coalitions import Coalition, clash, coalitions
from greenroom_simulation.analysis.history import Camp, History
from greenroom_simulation.analysis.structure import Structure, links
from greenroom_simulation.cast.agent import Agent

_WIDTH, _MIDDLE, _WIDEST = 740, 150, 112
_DOTS, _LINKS, _LABELS, _COMMUNITIES = 30, 150, 6, 3
_CAPTION = (
    "Simulated. Squares are stakeholders; larger marks drew more responses. Solid lines are "
    "endorsements, dashed ones answers."
)
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_CAMPS = (Camp.OPPONENTS, Camp.UNDECIDED, Camp.SUPPORTERS)
"""From left to right. A group's place is also its colour."""


def camps(record: StudyRecord) -> Iterator[Block]:
    def tell(history: History) -> Iterator[Block]:
        number = record.featured.index(history) + 1
        file = "network.svg" if number == 1 else f"network-{number}.svg"
        found = {coalition.camp: coalition for coalition in coalitions(history)}
        exchange = clash(history)
        if history.polls:
            sides = {_(c).capitalize(): found[c].members if c in found else [] for c in _CAMPS}
        else:
            together = Structure(links(history.events), history.run.seed).communities
            sides = {
                _("Circle {}", n): [history.agents[id] for id in ids]
                for n, ids in enumerate(together[:_COMMUNITIES], 1)
            }
        if sides:
            yield _picture(history, file, sides)
        for name, members in () if history.polls else sides.items():
            yield Paragraph(f"{listed([agent.name for agent in members])}.", f"{name}.")
        for camp, coalition in found.items():
            yield Paragraph(
                _describe(coalition), f"{_(camp).capitalize()} ({len(coalition.members)})."
            )
            if camp is not Camp.UNDECIDED and not exchange:
                yield from (quote(history, post) for post in coalition.posts[:1])
        if exchange:
            yield Paragraph(
                _("The post with most responses that the other side answered:"), _("A clash.")
            )
            yield from (quote(history, post) for post in exchange)

    return for_each_run(record, tell)


def _picture(history: History, file: str, sides: Mapping[str, Sequence[Agent]]) -> Picture:
    """Each side is a disc, with its most answered and endorsed members at the centre."""
    every = links(history.events)
    warm = links(history.events, answers=False)
    received: Counter[int] = Counter()
    for (_source, target), weight in every.items():
        received[target] += weight
    discs, dots, most = [], {}, max(received.values(), default=1)
    for place, (name, members) in enumerate(sides.items()):
        x = _WIDTH * (place + 0.5) / len(sides)
        discs.append(Dot(x, _MIDDLE, _WIDEST, place, f"{name} ({len(members):,})", False, True))
        shown = sorted(members, key=lambda a: (not a.stakeholder, -received[a.id]))[:_DOTS]
        few = len(shown) <= _LABELS
        named = [agent for agent in shown if few or agent.stakeholder][:_LABELS]
        for rank, agent in enumerate(shown):
            if agent in named:  # One to a line, so that no name runs into another.
                dy = 30 * (rank - (len(named) - 1) / 2)
                dx = (-1) ** rank * (30 if few and len(named) > 1 else 6)
            else:
                hollow = 0.4 if named else 0
                out = 0.92 * _WIDEST * math.sqrt(hollow + (1 - hollow) * (rank + 0.5) / len(shown))
                dx, dy = out * math.cos(rank * _GOLDEN_ANGLE), out * math.sin(rank * _GOLDEN_ANGLE)
            radius = 4 + 5 * math.sqrt(received[agent.id] / most)
            dots[agent.id] = Dot(
                x + dx, _MIDDLE + dy, radius, place, agent.name, agent.stakeholder, agent in named
            )
    drawn = [(pair, n) for pair, n in every.most_common() if set(pair) <= dots.keys()][:_LINKS]
    ties = [(dots[a], dots[b], n, 2 * warm[a, b] > n) for (a, b), n in drawn if a != b]
    return Picture(
        file,
        _("Who responded to whom"),
        discs,
        list(dots.values()),
        ties,
        _CAPTION,
        played_briefly(history.scene.headcount),
    )


def _describe(coalition: Coalition) -> str:
    named = [agent.name for agent in coalition.members if agent.stakeholder]
    public = [agent.segment for agent in coalition.members if not agent.stakeholder]
    segments = listed([segment for segment, _ in Counter(public).most_common()])
    crowd = _("{} of the public ({})", counted(len(public), "member"), segments)
    who = _(", with ").join(filter(None, [listed(named), crowd if public else ""]))
    text = _("{}. They wrote {}.", who, counted(len(coalition.posts), "post"))
    if coalition.endorsements:
        text += _(
            " Of their likes, reposts, upvotes and follows, {} of {} went to their own side.",
            coalition.endorsements_within,
            coalition.endorsements,
        )
    return text
