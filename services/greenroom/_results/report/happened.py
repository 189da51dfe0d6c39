"""The sections that follow the clock: the chronicle, and who met whom."""

from collections.abc import Iterator
from itertools import groupby

from greenroom._results.report.blocks import Block, Notice, Paragraph, Table
from greenroom._results.report.quotations import quote
from greenroom._results.wording import counted, percent
from greenroom_simulation.analysis.history import History
from greenroom_simulation.analysis.outcomes import OVERALL, groups
from greenroom_simulation.events import Action

_ENTRIES = 14
"""A longer run has several days to an entry."""
_MEETINGS = 40


def chronicle(history: History, rounds: int) -> Iterator[Block]:
    clock, support = history.scene.rules.clock, history.support(groups(history)[OVERALL])
    days = -(-clock.day(rounds) // _ENTRIES)
    for _, group in groupby(range(rounds + 1), lambda round: (clock.day(round) - 1) // days):
        span = list(group)
        events = [event for round in span for event in history.by_round.get(round, ())]
        posts = [event for event in events if event.post is not None]
        first, last = clock.day(span[0]), clock.day(span[-1])
        lead = (
            f"Day {first}, {clock.time(span[0]):%A}."
            if first == last
            else f"Days {first} to {last}."
        )
        turns = sum(event.is_turn for event in events)
        text = f"{counted(len(posts), 'post')} in {counted(turns, 'turn')}."
        for round in [round for round in span if round and round in support][-1:]:
            text += f" After round {round}, public support stood at {percent(support[round])}."
        yield Paragraph(text, lead)
        chief = [post for post in posts if post.is_notice or post.told][:3]
        chief += history.by_response(post for post in posts if post not in chief)[:1]
        yield from (quote(history, post) for post in sorted(chief, key=lambda post: post.id))


def meetings(history: History) -> Iterator[Block]:
    sides = [(e, e.meeting) for e in history.events if e.meeting and e.addressee is not None]
    told = {(e.round, e.agent) for e in history.events if e.action is Action.DISCLOSE}
    rows = [
        [
            str(event.round),
            f"{history.agents[event.actor].name} to {history.agents[event.addressee or 0].name}",
            meeting.intent + ("" if meeting.met_with else " (no answer)"),
            event.text,
            "yes" if (event.round, event.agent) in told else "no",
        ]
        for event, meeting in sides
    ]
    if not rows:
        yield Notice("None took place.")
        return
    yield Table(["Round", "Who", "Intent", "Said (simulated)", "Went public"], rows[:_MEETINGS])
    if len(rows) > _MEETINGS:
        yield Paragraph(f"The other {len(rows) - _MEETINGS:,} are in actions.jsonl.")
