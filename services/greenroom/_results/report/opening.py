"""The first screen, wherever there are drafts: what to do, who is angry, and what to change."""

from collections.abc import Iterator

from greenroom._results.pretest import wording
from greenroom._results.pretest.record import PretestRecord
from greenroom._results.report.advice import response_share, shift, voiced
from greenroom._results.report.blocks import Block, Bullets, Heading, Notice, Paragraph
from greenroom._results.translation import _
from greenroom._results.wording import listed, percent
from greenroom_simulation.advice.advising import Findings
from greenroom_simulation.advice.conflicts import Severity
from greenroom_simulation.advice.markup import Feeling, MarkedSentence, Voice
from greenroom_simulation.advice.rewrites import Outcome
from greenroom_simulation.pretest.verdict import Obstacle
from greenroom_simulation.readings import Measure
from greenroom_simulation.text import shorten

_CHANGES, _ANGRIEST = 3, 2
_QUOTED_CHARACTERS = 140


def verdict_blocks(record: PretestRecord) -> Iterator[Block]:
    yield Heading(3, wording.headline(record.verdict))
    yield Paragraph(recommendation(record), _("Recommendation."))
    yield Paragraph(wording.explanation(record), _("How sure (measured)."))
    yield from (Paragraph(text, lead) for lead, text in wording.warnings(record.verdict))


def standing(record: PretestRecord) -> Paragraph:
    return Paragraph(wording.standing(record.credentials), _("How far to trust it."))


def recommendation(record: PretestRecord) -> str:
    verdict, advice = record.verdict, record.advice
    leader, *rivals = verdict.ranking
    conflicts = advice.annex.conflicts[leader] if advice else []
    is_false = any(conflict.severity is Severity.CONTRADICTS for conflict in conflicts)
    if is_false:
        said = [_("Do not publish “{}” as it stands. Read the confidential annex first.", leader)]
    elif verdict.winner and conflicts:
        said = [_("Publish “{}”, but only once you have read the confidential annex.", leader)]
    elif verdict.winner:
        said = [_("Publish “{}”.", leader)]
    elif verdict.obstacle in (Obstacle.GATE, Obstacle.MISSING):
        said = [_("Do not choose on these figures.")]
    elif rivals:
        said = [_("No draft is clearly ahead, so choose on other grounds.")]
    else:
        said = [_("There is no other draft to set it against.")]
    if advice is None:
        return " ".join([*said, _("No draft has been checked for conflicts yet.")])
    if not (is_false or verdict.winner) and any(advice.annex.conflicts.values()):
        said.append(_("Read the confidential annex first."))
    if leader in advice.annex.unchecked:
        said.append(_("A part of it could not be checked for conflicts."))
    if (best := advice.rewrites[0]).outcome is Outcome.BETTER:
        said.append(
            _("Use the rewrite of “{}”, which did better: {}.", advice.draft, shift(best.gain[0]))
        )
    elif is_false and advice.draft == leader and best.outcome is Outcome.NO_BETTER:
        said.append(_("Its rewrite passed the checks, and made no clear difference to support."))
    return " ".join(said)


def anger(record: PretestRecord) -> Iterator[Block]:
    draft = record.advice.draft if record.advice else record.verdict.ranking[0]
    whole, *segments = record.verdict.groups
    if Measure.ANGER not in whole.baseline:
        return
    base, now = whole.baseline[Measure.ANGER], whole.drafts[draft][Measure.ANGER]
    said = [
        _("With “{}”, anger is {:.0f} out of 100, against {:.0f} with no draft.", draft, now, base)
    ]
    ranked, levels = sorted(segments, key=lambda group: -group.drafts[draft][Measure.ANGER]), []
    for group in ranked[: min(_ANGRIEST, len(ranked) - 1)]:
        note = _(", a small group") if group.small else ""
        levels.append(_("{} ({:.0f}{})", group.segment, group.drafts[draft][Measure.ANGER], note))
    if levels:
        said.append(_("It is highest among {}.", listed(levels)))
    said += _reason(record, draft, (ranked or [whole])[0].segment)
    yield Paragraph(" ".join(said), _("Who is angry, and why."))


def changes(advice: Findings) -> Iterator[Block]:
    if found := change_lines(advice):
        yield Paragraph("", _("The changes that matter most, in “{}”.", advice.draft))
        yield Bullets(found)
    else:
        yield Notice(
            _("Readers held nothing against “{}”, and found nothing missing.", advice.draft)
        )


def change_lines(advice: Findings) -> list[str]:
    """Those with a measured gain come first, and then those that most readers call for."""
    markup, found = advice.markup[advice.draft], list[tuple[bool, float, str]]()
    for sentence in markup.sentences:
        cut = sentence.removal[0] if sentence.removal else None
        if cut and cut.clear and cut.difference > 0:
            text = _("Take out or reword {} Without it: {}.", _quoted(sentence), shift(cut))
            found.append((True, cut.difference, text))
        elif harm := sentence.harm:
            text = _("Reword {} Readers: {}.", _quoted(sentence), response_share(harm))
            found.append((False, harm.share, text))
    for gap in markup.missing:
        text = _(
            "Answer this: {} It was raised by {} of the readers.", gap.text, percent(gap.share)
        )
        found.append((False, gap.share, text))
    return [text for *_rank, text in sorted(found, key=lambda f: f[:2], reverse=True)[:_CHANGES]]


def _reason(record: PretestRecord, draft: str, segment: str | None) -> list[str]:
    """In the words of a reader from that segment, or from any if there is only one."""
    if record.advice:
        marks = [
            (marking.segments.get(segment or "", marking.share), voice, sentence)
            for sentence in record.advice.markup[draft].sentences
            for marking in sentence.markings
            for voice in marking.voices
            if marking.response is Feeling.ANGERED and segment in (None, voice.segment)
        ]
        if marks:
            _share, voice, sentence = max(marks, key=lambda mark: mark[0])
            return [_("What angered them most: {}", _quoted(sentence)), voiced(voice)]
    own = (c for c in record.comments if c.draft == draft and segment in (None, c.segment))
    return [voiced(Voice(c.agent, c.segment, c.text)) for c in own][:1]


def _quoted(sentence: MarkedSentence) -> str:
    return f"“{shorten(sentence.text, _QUOTED_CHARACTERS)}”"
