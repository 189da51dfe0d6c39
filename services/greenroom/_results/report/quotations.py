"""A run's posts as a report shows them. A quotation is always the post's own text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from greenroom._results.record import StudyRecord
from greenroom._results.report.blocks import (
    Block,
    Heading,
    Interpretation,
    Paragraph,
    Post,
    flattened,
)
from greenroom._results.translation import _
from greenroom._results.wording import counted
from greenroom_simulation.analysis.history import Camp, History
from greenroom_simulation.events import Event

_TRANSCRIPT_POSTS = 300


def quote(history: History, post: Event, phrase: str = "") -> Post:
    scene = history.scene
    name, shown = scene.name(post, unmasked=True), scene.name(post)
    origin = _("your {}", _(post.origin)) if post.scheduled else _("simulated")
    member = post.agent is not None and not history.agents[post.agent].stakeholder
    notes = [origin, history.agents[post.actor].segment if member else ""]
    if shown != name:
        notes.append(_("anonymously as {}", shown))
    author = f"{name} ({'; '.join(filter(None, notes))})"
    target = "" if post.target is None else scene.name(history.posts[post.target], unmasked=True)
    responses = len(history.responses[post.id])
    did = _(post.kind.wording).format(other=target, **post.details)
    byline = _("{} {}, round {}", author, did, post.round)
    byline += f", {counted(responses, 'response')}" if responses else ""
    camp = history.camp(post) or Camp.UNDECIDED
    text = post.text or _("(Withheld: it is in the confidential annex.)")
    if text in scene.drafts:
        text = _("(The draft of “{}”, which is printed above.)", history.run.variant)
    return Post(history.run, post.id, byline, text, camp, phrase)


def transcripts(record: StudyRecord, report: Iterable[Block]) -> Iterator[Block]:
    """The start of each run that the report tells, and every post that it quotes or cites."""
    posts = (
        block.post if isinstance(block, Interpretation) else block for block in flattened(report)
    )
    quoted = {(post.run, post.number) for post in posts if isinstance(post, Post)}
    if record.plan.rules.game and not any(history.posts for history in record.histories):
        return
    yield Heading(2, _("Transcript"))
    yield Paragraph(
        _(
            "The posts quoted above and, on screen, up to {} from the start of each "
            "variant's first replicate. All are in actions.jsonl.",
            _TRANSCRIPT_POSTS,
        )
    )
    for history in record.histories:
        most = _TRANSCRIPT_POSTS if history in record.featured else 0
        listed = [
            replace(quote(history, post), listed=True, quoted=(history.run, id) in quoted)
            for id, post in history.posts.items()
            if id <= most or (history.run, id) in quoted
        ]
        if listed and len(record.histories) > 1:
            yield Heading(3, record.name_of(history.run))
        yield from listed
