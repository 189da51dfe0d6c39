"""The sections that follow the clock: the chronicle, and each arena's own table."""

from collections.abc import Iterator
from itertools import groupby

from babel.dates import format_date

from greenroom._results.report.blocks import Block, Notice, Paragraph, Table
from greenroom._results.report.quotations import quote
from greenroom._results.translation import _, language_code
from greenroom._results.wording import counted, percent
from greenroom_simulation.analysis.history import History
from greenroom_simulation.analysis.outcomes import OVERALL, groups
from greenroom_simulation.arenas.arena import ReportTable

_ENTRIES = 14
"""A longer run has several days to an entry."""
_ROWS = 40


def chronicle(history: History, rounds: int) -> Iterator[Block]:
    clock, support = history.scene.rules.clock, history.support(groups(history)[OVERALL])
    days = -(-clock.day(rounds) // _ENTRIES)
    for _day, group in groupby(range(rounds + 1), lambda round: (clock.day(round) - 1) // days):
        span = list(group)
        events = [event for round in span for event in history.by_round.get(round, ())]
        posts = [event for event in events if event.post is not None]
        first, last = clock.day(span[0]), clock.day(span[-1])
        weekday = format_date(clock.time(span[0]), "EEEE", locale=language_code())
        lead = (
            _("Day {}, {}.", first, weekday) if first == last else _("Days {} to {}.", first, last)
        )
        turns = sum(event.is_turn for event in events)
        text = _("{} in {}.", counted(len(posts), "post"), counted(turns, "turn"))
        for round in [round for round in span if round and round in support][-1:]:
            text += _(
                " After round {}, public support stood at {}.", round, percent(support[round])
            )
        yield Paragraph(text, lead)
        chief = [post for post in posts if post.is_notice or post.told][:3]
        chief += history.by_response(post for post in posts if post not in chief)[:1]
        yield from (quote(history, post) for post in sorted(chief, key=lambda post: post.id))


def arena_table(history: History, table: ReportTable) -> Iterator[Block]:
    if not (rows := table.rows(history.scene, history.events)):
        yield Notice(_("None took place."))
        return
    yield Table(list(map(_, table.head)), rows[:_ROWS])
    if len(rows) > _ROWS:
        yield Paragraph(_("The other {:,} are in actions.jsonl.", len(rows) - _ROWS))
