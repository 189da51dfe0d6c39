"""The confidential annex: conflicts, and all that rests on a private document."""

from collections.abc import Iterator

from greenroom._results.confidential import Parted
from greenroom._results.report.advice import press, shift
from greenroom._results.report.blocks import Block, Bullets, Heading, Notice, Paragraph, Table
from greenroom._results.report.quotations import quote
from greenroom._results.report.what_ifs import what_ifs
from greenroom._results.translation import _, later
from greenroom._results.wording import counted
from greenroom_simulation.advice.advising import Annex, Findings
from greenroom_simulation.advice.conflicts import Conflict, Severity

_POSTS = 30
_SEVERITIES = {
    Severity.CONTRADICTS: later("Contradicted."),
    Severity.UNDERMINES: later("Could mislead."),
}


def has_annex(advice: Findings | None, parted: Parted | None) -> bool:
    found = advice.annex if advice else Annex({}, {}, {}, [])
    is_withheld = parted and (parted.what_ifs or next(parted.posts(), None))
    return bool(
        any(found.conflicts.values()) or found.unchecked or found.press_questions or is_withheld
    )


def annex_notice(advice: Findings | None, parted: Parted | None) -> Iterator[Block]:
    if has_annex(advice, parted):
        yield Notice(_("There is a confidential annex, for the study's owner to read."))


def annex(advice: Findings | None, parted: Parted | None) -> Iterator[Block]:
    yield Heading(1, _("Confidential annex"))
    yield Paragraph(
        _("It quotes private documents."), _("For the study's owner alone. Do not send it on.")
    )
    if advice:
        yield from conflicts(advice.annex)
        if advice.annex.press_questions:
            yield Heading(2, _("If the private documents get out, the press would ask"))
            yield from press(advice.annex.press_questions, 1000)
    if parted:
        yield from what_ifs(parted.whole, parted.what_ifs)
        yield from _posts(parted)


def conflicts(found: Annex) -> Iterator[Block]:
    for name, own in found.conflicts.items():
        yield Heading(2, _("Conflicts in “{}”", name))
        if own:
            head = [_("The draft says"), _("The record says"), _("Judgement")]
            yield Table(head, list(map(_row, own)), widths=(28, 40, 32))
        else:
            yield Notice(_("The model found none. That is no proof that there are none."))
        if name in found.unchecked:
            yield Paragraph("", _("These sentences could not be checked. Check them yourself."))
            yield Bullets(found.unchecked[name])
        if (leak := found.leaks.get(name)) and leak.effect:
            lead = _("What if those private passages leak? Against the draft alone, measured:")
            yield Paragraph("", lead)
            yield Bullets([shift(each) for each in leak.effect])


def _row(conflict: Conflict) -> list[str]:
    source = conflict.source
    where = _("{} (private)", source.document) if source.private else source.document
    judgement = f"{_(_SEVERITIES[conflict.severity])} {conflict.reason}".strip()
    return [f"“{conflict.sentence}”", f"“{source.passage}”\n{where}", judgement]


def _posts(parted: Parted) -> Iterator[Block]:
    if posts := list(parted.posts()):
        yield Heading(2, _("Posts that the report withholds"))
    for history, post in posts[:_POSTS]:
        shown = quote(history, post)
        yield Paragraph(f"“{shown.text}”", f"{shown.byline}{parted.whole.within(history.run)}:")
    if posts[_POSTS:]:
        yield Notice(_("And {}, in actions.jsonl.", counted(len(posts) - _POSTS, "other")))
