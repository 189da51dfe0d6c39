"""The sections that tell one run."""

from collections import Counter
from collections.abc import Iterator, Sequence

from greenroom._report import happened
from greenroom._report.blocks import Block, Chart, Figures, Heading, Paragraph, Table
from greenroom._report.quotations import Quotations
from greenroom._report.wording import (
    NO_READING,
    counted,
    listed,
    moment,
    movement,
    percent,
    points,
    signed,
)
from greenroom_simulation.analysis.coalitions import Coalition, clash, coalitions
from greenroom_simulation.analysis.commentary import Commentary
from greenroom_simulation.analysis.history import Camp, History
from greenroom_simulation.analysis.inflections import NOTABLE_MOVE, Inflection, inflections
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Platform

_CHARTED_AGENTS = 30


class Story:
    def __init__(self, history: History, commentary: Commentary, number: int, level: int) -> None:
        """`number` tells this story from others in the report; `level` is that of its headings."""
        self._history = history
        self._commentary = commentary
        self._level = level
        self._coalitions = {coalition.camp: coalition for coalition in coalitions(history)}
        self.quotations = Quotations(history, number)
        self._quote = self.quotations.quote

    def sections(self) -> Iterator[Block]:
        history, quotations = self._history, self.quotations
        if history.scene.brief.proposition is None:
            sections = {
                "Summary": happened.answer(history, self._commentary.answer, quotations),
                "What happened": happened.chronicle(history, quotations),
            }
        else:
            sections = {
                "Summary": self._summary(),
                "How opinion evolved": self._evolution(),
                "Coalitions": self._camps(),
                "Inflection points": self._inflections(),
            }
        if history.scene.rules.open_platforms:
            sections["What spread"] = happened.spread(history, quotations)
        if Platform.BACKCHANNEL in history.scene.rules.platforms:
            sections["Private meetings"] = happened.meetings(history)
        if history.polls:
            sections["Outlook"] = self._outlook()
        for title, blocks in sections.items():
            yield Heading(self._level, title)
            yield from blocks

    def _summary(self) -> Iterator[Block]:
        history = self._history
        public = list(history.support(history.public).values())
        polled = [agent for agent in history.stakeholders if agent.id in history.camps]
        opposed, backing = (self._stakeholders(c) for c in (Camp.OPPONENTS, Camp.SUPPORTERS))
        figures = []
        if public:
            figures.append((percent(public[-1]), "public support at the end"))
            figures.append((signed(points(public[0], public[-1])), "points since the start"))
        if polled:
            who = "stakeholders" if polled == history.stakeholders else "polled stakeholders"
            figures.append((f"{len(opposed)} of {len(polled)}", f"{who} opposed"))
        turns = counted(history.actions().total(), "turn")
        yield Figures([*figures, (f"{len(history.posts):,}", f"posts in {turns}")])

        findings = (
            [f"Support among the public {movement(public[0], public[-1])}."] if public else []
        )
        for names, side in ((opposed, "against the proposition"), (backing, "in favour")):
            findings += [f"{listed(names)} ended {side}."] if names else []
        yield Paragraph(" ".join(findings) or "No member of the public answered every poll.")
        for camp, lead, reading in (
            (Camp.OPPONENTS, "The main objection", self._commentary.objection),
            (Camp.SUPPORTERS, "The case in favour", self._commentary.argument),
        ):
            if camp in self._coalitions and self._coalitions[camp].posts:
                yield Paragraph(reading or NO_READING, f"{lead}, as the model reads it.")
                yield self._quote(self._coalitions[camp].posts[0])

    def _evolution(self) -> Iterator[Block]:
        history, number = self._history, self.quotations.number
        groups = {"Public": history.public, "Stakeholders": history.stakeholders}
        polled = [history.agents[id] for id in history.camps]
        yield Chart(
            "opinion.svg" if number == 1 else f"opinion-{number}.svg",
            "Support for the proposition, by round",
            {name: line for name, agents in groups.items() if (line := history.support(agents))},
            [history.support([agent]) for agent in polled]
            if len(polled) <= _CHARTED_AGENTS
            else [],
        )
        rows = [*groups.items(), *self._segments().items()]
        yield Table(
            ["Group", "Polled", *map(moment, history.polls), "Change"],
            [self._row(name, agents) for name, agents in rows if history.support(agents)],
        )

    def _row(self, name: str, agents: Sequence[Agent]) -> list[str]:
        support = self._history.support(agents)
        values = list(support.values())
        return [
            name,
            str(sum(agent.id in self._history.steady for agent in agents)),
            *(percent(support.get(round)) for round in self._history.polls),
            signed(points(values[0], values[-1])),
        ]

    def _camps(self) -> Iterator[Block]:
        for camp, coalition in self._coalitions.items():
            lead = f"{camp.capitalize()} ({len(coalition.members)})."
            yield Paragraph(_describe(coalition), lead)
            yield from map(
                self._quote, [p for p in coalition.posts if p not in self.quotations][:1]
            )
        if exchange := clash(self._history):
            yield Paragraph(
                "The post with most responses that the other side answered:", "A clash."
            )
            yield from map(self._quote, exchange)

    def _inflections(self) -> Iterator[Block]:
        found = inflections(self._history)
        if not found:
            yield Paragraph(
                f"None: no agent moved by {100 * NOTABLE_MOVE:.0f} points or more between polls."
            )
        for inflection in found:
            first, last = inflection.first_round, inflection.last_round
            lead = f"Round {last}." if first == last else f"Rounds {first} to {last}."
            yield Paragraph(_describe_moves(inflection), lead)
            if inflection.post:
                yield self._quote(inflection.post)

    def _outlook(self) -> Iterator[Block]:
        history = self._history
        support = list(history.support(history.public).values())
        if len(support) > 1:
            yield Paragraph(
                f"Between the last two polls, public support {movement(*support[-2:])}.", "Trend."
            )
        voices = Counter({camp: len(side.posts) for camp, side in self._coalitions.items()})
        yield Paragraph(
            f"Opponents wrote {counted(voices[Camp.OPPONENTS], 'post')}, supporters "
            f"{voices[Camp.SUPPORTERS]:,} and the undecided {voices[Camp.UNDECIDED]:,}.",
            "Share of voice."
            if len(history.camps) == len(history.agents)
            else "Share of voice, among those polled.",
        )
        if undecided := self._coalitions.get(Camp.UNDECIDED):
            names = [
                a.name if a.stakeholder else f"{a.name} ({a.segment})" for a in undecided.members
            ]
            yield Paragraph(f"{listed(names)} ended undecided.", "Still to win.")
        if Camp.OPPONENTS in self._coalitions and self._coalitions[Camp.OPPONENTS].posts:
            lead = "A question to prepare for, as the model reads it."
            yield Paragraph(self._commentary.question or NO_READING, lead)

    def _segments(self) -> dict[str, list[Agent]]:
        segments = self._history.segments.items()
        return {f"Public: {name}": agents for name, agents in segments if not agents[0].stakeholder}

    def _stakeholders(self, camp: Camp) -> list[str]:
        history = self._history
        return [agent.name for agent in history.stakeholders if history.camps.get(agent.id) is camp]


def _describe(coalition: Coalition) -> str:
    named = [agent.name for agent in coalition.members if agent.stakeholder]
    public = [agent.segment for agent in coalition.members if not agent.stakeholder]
    crowd = (
        f"{counted(len(public), 'member')} of the public "
        f"({'; '.join(segment for segment, _ in Counter(public).most_common())})"
    )
    who = ", with ".join(filter(None, [listed(named), crowd if public else ""]))
    text = f"{who}. They wrote {counted(len(coalition.posts), 'post')}."
    if coalition.endorsements:
        text += (
            f" Of their likes, reposts, upvotes and follows, {coalition.endorsements_within} of "
            f"{coalition.endorsements} went to their own side."
        )
    return text


def _describe_moves(inflection: Inflection) -> str:
    moves = [
        f"{m.agent.name} ({percent(m.before)} to {percent(m.after)})" for m in inflection.moves
    ]
    change = round(100 * inflection.change)
    text = (
        f"Support across the panel changed by {signed(change)} point{'s' * (abs(change) != 1)}. "
        f"The largest {'moves were' if len(moves) > 1 else 'move was'} by {listed(moves, 3)}."
    )
    if inflection.post:
        direction = "up" if inflection.moves[0].after > inflection.moves[0].before else "down"
        text += f" The post most seen by those who moved {direction}, which need not be the cause:"
    return text
