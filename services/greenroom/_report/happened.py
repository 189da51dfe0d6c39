"""The sections that need no poll: what happened, what spread, and who met whom."""

from collections.abc import Iterator
from itertools import groupby

from greenroom._report.blocks import Block, Figures, Paragraph, Table
from greenroom._report.quotations import Quotations
from greenroom._report.wording import NO_READING, counted, listed
from greenroom_simulation.analysis.cascades import Cascade, cascades
from greenroom_simulation.analysis.commentary import ending
from greenroom_simulation.analysis.history import History
from greenroom_simulation.events import Action, Origin

_CHRONICLE_STRETCHES = 6
_CASCADES = 5
_MEETINGS = 40


def answer(history: History, reading: str | None, quotations: Quotations) -> Iterator[Block]:
    turns = counted(history.actions().total(), "turn")
    yield Figures([(f"{len(history.posts):,}", f"posts in {turns}")])
    yield Paragraph(reading or NO_READING, "The answer, as the model reads it.")
    if last := [event for event in ending(history) if event.post is not None][-3:]:
        yield Paragraph("It was read from the last things said, which include:")
        yield from map(quotations.quote, last)


def chronicle(history: History, quotations: Quotations) -> Iterator[Block]:
    rounds = max(history.by_round, default=1)
    length = -(-rounds // _CHRONICLE_STRETCHES) or 1
    for _, group in groupby(history.posts.values(), lambda p: max(p.round - 1, 0) // length):
        posts = list(group)
        time = history.scene.rules.clock.time(posts[0].round)
        yield Paragraph(f"{counted(len(posts), 'post')}. The chief:", f"From {time:%A %H:%M}.")
        chief = [post for post in posts if post.is_notice][:2] + history.by_response(posts)[:1]
        yield from map(quotations.quote, sorted(set(chief), key=lambda post: post.id))


def spread(history: History, quotations: Quotations) -> Iterator[Block]:
    found = cascades(history)
    rumours = [cascade for cascade in found if cascade.root.origin is Origin.RUMOUR]
    widest = [c for c in found if c.spreaders and c.root.origin is not Origin.RUMOUR][:1]
    if not (rumours or widest):
        yield Paragraph("No post was reposted or answered.")
    for cascade in [*rumours[:_CASCADES], *widest]:
        root = cascade.root
        seeds = listed([history.agents[id].name for id in root.told], 4)
        lead = f"A rumour told to {seeds}." if root.told else "The post that went furthest."
        yield Paragraph(_journey(history, cascade), lead)
        yield quotations.quote(root)
    if withheld := sum(event.withheld for event in history.events):
        yield Paragraph(f"The block list stopped {counted(withheld, 'post')}.", "Withheld.")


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
        yield Paragraph("None took place.")
        return
    yield Table(["Round", "Who", "Intent", "Said (simulated)", "Went public"], rows[:_MEETINGS])
    if len(rows) > _MEETINGS:
        yield Paragraph(f"The other {len(rows) - _MEETINGS:,} are in actions.jsonl.")


def _journey(history: History, cascade: Cascade) -> str:
    hours = history.scene.rules.clock.hours(cascade.rounds)
    spread = (
        f"{len(cascade.spreaders):,} reposted or answered, in chains of up to "
        f"{counted(cascade.depth, 'step')}."
    )
    return (
        f"It, or the talk under it, reached {len(cascade.reached):,} of {len(history.agents):,} "
        f"agents in {hours:.3g} {'hour' if hours == 1 else 'hours'}. "
        f"{spread if cascade.spreaders else 'Nobody reposted or answered.'}"
    )
