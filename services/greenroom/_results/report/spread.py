"""The sections on what was said: what spread, what was said in hiding, and what to answer."""

from collections.abc import Iterator

from greenroom._results.record import StudyRecord
from greenroom._results.report.blocks import Block, Notice, Paragraph, Table
from greenroom._results.report.quotations import quote
from greenroom._results.report.runs import for_each_run
from greenroom._results.translation import _, later
from greenroom._results.wording import counted, listed, movement, percent
from greenroom_simulation.analysis.anonymity import anonymity
from greenroom_simulation.analysis.cascades import Cascade, cascades
from greenroom_simulation.analysis.history import Camp, History
from greenroom_simulation.analysis.outcomes import OVERALL, groups
from greenroom_simulation.analysis.repeated_phrases import RepeatedPhrase, objections, phrases
from greenroom_simulation.cast.agent import STAKEHOLDERS
from greenroom_simulation.events import Event, Origin
from greenroom_simulation.knowledge import Role

_RUMOURS, _OBJECTIONS, _PHRASES, _LATEST = 5, 2, 3, 3


def spread(record: StudyRecord) -> Iterator[Block]:
    background = [document.text for document in record.documents if document.role is Role.PUBLIC]

    def tell(history: History) -> Iterator[Block]:
        for said in objections(history, _OBJECTIONS):
            yield Paragraph(
                _course(history, said, later(", and {} made it too")), _("An objection.")
            )
            yield quote(history, said.posts[0])
        for said in phrases(history, background, _PHRASES):
            yield Paragraph(_course(history, said, later(", and {} used it too")), _("A phrase."))
            yield quote(history, said.posts[0], said.phrase)
        found = cascades(history)
        rumours = [cascade for cascade in found if cascade.root.origin is Origin.RUMOUR]
        widest = [c for c in found if c.reach.spreaders and c.root.origin is not Origin.RUMOUR][:1]
        if not (rumours or widest):
            yield Notice(_("No post was reposted or answered."))
        for cascade in [*rumours[:_RUMOURS], *widest]:
            root = cascade.root
            seeds = listed([history.agents[id].name for id in root.told], 4)
            lead = (
                _("A rumour told to {}.", seeds) if root.told else _("The post that went furthest.")
            )
            yield Paragraph(_journey(history, cascade), lead)
            yield quote(history, root)
        if withheld := sum(event.withheld for event in history.events):
            yield Paragraph(
                _("The block list stopped {}.", counted(withheld, "post")), _("Withheld.")
            )

    return for_each_run(record, tell)


def in_hiding(history: History) -> Iterator[Block]:
    if (found := anonymity(history)) is None:
        way = _("anonymously") if any(p.pseudonymous for p in history.written) else _("by name")
        yield Notice(
            _("Whatever was said was said {}, so there is nothing to set it against.", way)
        )
        return
    rows = [
        [
            name,
            f"{channel.posts:,}",
            f"{channel.authors:,}",
            percent(channel.critical if history.polls else None),
            ", ".join(channel.words) or _("none"),
        ]
        for name, channel in ((_("By name"), found.named), (_("Anonymously"), found.anonymous))
    ]
    yield Table(
        [_("Said"), _("Posts"), _("Authors"), _("Critical"), _("Words that stand out")], rows
    )
    if found.both:
        yield Notice(_("One agent, by name and then under a pseudonym:"))
        yield from (quote(history, post) for post in found.both)


def risks(record: StudyRecord) -> Iterator[Block]:
    rows = []
    for history in record.featured:
        support = list(history.support(groups(history)[OVERALL]).values())
        camps = list(history.camps.values())
        rows.append(
            [
                record.name_of(history.run),
                movement(*support[-2:]) if support else _("unknown"),
                _("{:,} of {:,}", len(history.criticism), len(history.written)),
                _("{:,} of {:,}", camps.count(Camp.UNDECIDED), len(camps)),
            ]
        )
    yield Table(
        [_("Run"), _("Support in the last stretch"), _("Critical posts"), _("Still undecided")],
        rows,
    )


def complaints(history: History) -> Iterator[Block]:
    """What the analyst reads for risks and changes. The report has shown them already."""
    yield from (quote(history, said.posts[0]) for said in objections(history, 2 * _OBJECTIONS))


def latest(history: History) -> Iterator[Block]:
    """For the analyst too."""
    yield from (quote(history, post) for post in history.written[-_LATEST:])


def voices(history: History) -> Iterator[Block]:
    """For the analyst: each segment's post with the most responses."""
    chief: dict[str, Event] = {}
    for post in history.by_response(history.written):
        chief.setdefault(history.agents[post.actor].segment, post)
    yield from (quote(history, post) for name, post in chief.items() if name != STAKEHOLDERS)


def _course(history: History, said: RepeatedPhrase, repeated: str) -> str:
    first = said.posts[0]
    others = _(repeated, counted(said.others, "other")) if said.others else ""
    return _(
        "{} started it in round {}{}. It reached the feeds of {:,} of {:,} agents.",
        history.scene.name(first, unmasked=True),
        first.round,
        others,
        said.reached,
        history.scene.everyone,
    )


def _journey(history: History, cascade: Cascade) -> str:
    hours = history.scene.rules.clock.hours(cascade.rounds)
    unit = _("hour") if hours == 1 else _("hours")
    spread = _(
        "{:,} reposted or answered, in chains of up to {}.",
        cascade.reach.spreaders,
        counted(cascade.depth, "step"),
    )
    return _(
        "It, or the talk under it, reached {:,} of {:,} agents in {:.3g} {}. {}",
        cascade.reach.total,
        history.scene.everyone,
        hours,
        unit,
        spread if cascade.reach.spreaders else _("Nobody reposted or answered."),
    )
