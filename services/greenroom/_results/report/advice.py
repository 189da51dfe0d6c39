"""The drafts, and the advice on them that may be sent on."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from greenroom._results.pretest.record import PretestRecord
from greenroom._results.pretest.wording import interval
from greenroom._results.report.blocks import (
    Block,
    Bullets,
    Change,
    Heading,
    Notice,
    Paragraph,
    Redline,
    Table,
)
from greenroom._results.translation import _, later
from greenroom._results.wording import counted, gap, listed, measured, percent
from greenroom_simulation.advice.advising import Findings, Markup
from greenroom_simulation.advice.editor import Answered
from greenroom_simulation.advice.gaps import Gap
from greenroom_simulation.advice.markup import Feeling, MarkedSentence, Marking, Voice
from greenroom_simulation.advice.panels import Shift
from greenroom_simulation.advice.press import QUESTIONS, PressQuestion
from greenroom_simulation.advice.rewrites import Aim, Outcome, Rewrite
from greenroom_simulation.advice.sentences import Numbered
from greenroom_simulation.text import shorten

_Run = tuple[Change, str]

_SEGMENTS, _QUOTED_CHARACTERS = 2, 170
_WORD = re.compile(r"[\u2e80-\uffef]|[^\s\u2e80-\uffef]+\s*|\s+")
_MOSTLY_ALIKE = 0.45
_RESPONSES = {
    Feeling.REASSURED: later("{} reassured"),
    Feeling.ANGERED: later("{} angered"),
    Feeling.CONFUSED: later("{} confused"),
    Feeling.DISBELIEVED: later("{} disbelieved it"),
}
_AIMS = {
    Aim.MEND: later("Mending what angers"),
    Aim.ANSWER: later("Answering what is missing"),
    Aim.PLAIN: later("Plainer and shorter"),
}
_OUTCOMES = {
    Outcome.BETTER: later("It won more support than the original."),
    Outcome.NO_BETTER: later("It won no more support than the original."),
    Outcome.WORSE: later("It won less support than the original."),
    Outcome.UNTESTED: later("It could not be tested, because too many answers are missing."),
    Outcome.REFUSED: later("It did not pass the checks, and is not shown."),
}
_ANSWERS = {Answered.YES: later("Yes"), Answered.PARTLY: later("In part"), Answered.NO: later("No")}


def sections(record: PretestRecord, advice: Findings) -> Iterator[Block]:
    """Each draft is printed once, as its mark-up."""
    for name in record.verdict.ranking:
        markup = advice.markup[name]
        yield Heading(2, _("“{}”, sentence by sentence", name))
        yield markup_table(markup.sentences)
        yield markup_notice(markup)
        yield Heading(3, _("What is missing"))
        yield from missing(markup.missing)
    yield Heading(2, _("Rewrites of “{}”, tested", advice.draft))
    for rewrite in advice.rewrites:
        yield Heading(3, _(_AIMS[rewrite.aim]))
        yield from tested(rewrite, record.drafts[advice.draft], whole=False)
    yield testing_notice(advice)
    yield from decisions(advice)
    yield Heading(2, _("The hardest press questions"))
    yield from press(advice.press_questions)
    yield from limits(advice)


def markup_table(sentences: Sequence[MarkedSentence], *, briefly: bool = False) -> Table:
    def row(sentence: MarkedSentence) -> list[str]:
        markings = sentence.markings[: 2 if briefly else None]
        found = [response_share(marking) + _where(marking.segments) for marking in markings]
        if sentence.removal:
            found.append(_("Without it: {}.", shift(sentence.removal[0])))
        voices = [voiced(marking.voices[0]) for marking in markings if marking.voices]
        text = shorten(sentence.text, 2 * _QUOTED_CHARACTERS) if briefly else sentence.text
        return [text, "\n".join(found), "\n".join(voices[: 1 if briefly else 2])]

    head = [_("Sentence"), _("Readers (measured)"), _("In their words")]
    return Table(head, list(map(row, sentences)), widths=(32, 34, 34))


def markup_notice(markup: Markup) -> Notice:
    return Notice(
        _(
            "Shares are of {}, who marked what struck them and raised their own questions. A "
            "segment's share rests on few readers.",
            counted(markup.readers, "reader"),
        )
    )


def missing(gaps: Sequence[Gap]) -> Iterator[Block]:
    if not gaps:
        yield Notice(_("Readers raised nothing that the draft leaves unanswered."))
        return
    yield Table(
        [_("Readers still ask"), _("Raised by (measured)"), _("Answered? (judgement)")],
        [[g.text, percent(g.share) + _where(g.segments), _(_ANSWERS[g.answered])] for g in gaps],
        widths=(50, 36, 14),
    )


def tested(rewrite: Rewrite, original: str, *, whole: bool) -> Iterator[Block]:
    """With only the sentences that change, unless the `whole` is wanted."""
    shifts = [shift(each) for each in rewrite.gain[:1]]
    shifts += (shift(each) for each in rewrite.gain[1:] if each.clear)
    result = _("Measured: {}.", _("; ").join(shifts)) if shifts else ""
    yield Paragraph(result, _(_OUTCOMES[rewrite.outcome]))
    if rewrite.text is None:
        return
    new = {edit.number: edit.after for edit in rewrite.edits}
    if whole:
        paragraphs: list[list[_Run]] = [[]]
        for before, after in Numbered(original).pieces(new):
            if "\n" in before:
                for place, line in enumerate(before.split("\n")):
                    paragraphs += [[]] if place else []
                    paragraphs[-1] += [("kept", line)] if line else []
            else:
                paragraphs[-1] += _runs(before, after)
        yield Redline(list(filter(None, paragraphs)))
    else:
        yield Redline([_runs(edit.before, edit.after) for edit in rewrite.edits])
    if rewrite.removed:
        yield Paragraph(
            _("; ").join(rewrite.removed), _("Figures, dates and names that it removes:")
        )
    if rewrite.dropped:
        left_out = counted(rewrite.dropped, "edit")
        yield Notice(_("Left out, for inventing or promising something: {}.", left_out))


def testing_notice(advice: Findings) -> Notice:
    return Notice(
        _(
            "Each rewrite was set against the original by {}, in wordings of the question that, "
            "like those readers, played no part in writing it.",
            counted(advice.testers, "reader"),
        )
    )


def decisions(advice: Findings, most: int | None = None) -> Iterator[Block]:
    if advice.decisions:
        yield Heading(3, _("Decisions for the team"))
        yield Bullets(advice.decisions[:most])
        yield Notice(
            _(
                "These new commitments are the model's judgement. They are untested, and in no "
                "rewrite."
            )
        )


def press(questions: Sequence[PressQuestion], quoted: int = _QUOTED_CHARACTERS) -> Iterator[Block]:
    if not questions:
        return
    yield Table(
        [_("Question, and who would ask it"), _("It rests on"), _("Answered?")],
        [
            [
                f"{number}. {question.text}\n{_('{} (simulated)', question.asker)}",
                f"“{shorten(question.rests_on, quoted)}”",
                _(_ANSWERS[question.answered]),
            ]
            for number, question in enumerate(questions, 1)
        ],
        widths=(53, 35, 12),
    )
    yield Notice(_("The questions, their order and the last column are the model's judgement."))


def limits(advice: Findings) -> Iterator[Block]:
    yield from map(Notice, advice.limits)
    if not advice.press_questions:
        yield Notice(_("No press question passed its checks."))
    elif (count := len(advice.press_questions)) < QUESTIONS:
        yield Notice(_("Only {} press questions of {} passed their checks.", count, QUESTIONS))
    if advice.failures:
        failed = counted(advice.failures, "question")
        yield Notice(_("The advice is incomplete: {} got no usable reply.", failed))


def shift(found: Shift) -> str:
    text = _("{} {} points", measured(found.measure), gap(found.difference)) + interval(found)
    return text if found.clear else _("{}, which is no clear change", text)


def response_share(marking: Marking) -> str:
    return _(_RESPONSES[marking.response], percent(marking.share))


def voiced(voice: Voice) -> str:
    return _("“{}” {} ({}; simulated)", voice.text, voice.agent, voice.segment)


def _where(segments: dict[str, float]) -> str:
    most = sorted(filter(segments.__getitem__, segments), key=lambda name: -segments[name])
    if len(set(segments.values())) < 2:
        return ""
    shares = [f"{name} {percent(segments[name])}" for name in most[:_SEGMENTS]]
    return _(" (most: {})", listed(shares))


def _runs(before: str, after: str) -> list[_Run]:
    """Word by word, unless so much changes that the sentences read better whole."""
    old, new = _WORD.findall(before), _WORD.findall(after)
    matcher, runs = SequenceMatcher(None, old, new, autojunk=False), list[_Run]()
    if before and before in after:
        ahead, _kept, behind = after.partition(before)
        runs = [("inserted", ahead), ("kept", before), ("inserted", behind)]
    elif matcher.ratio() < _MOSTLY_ALIKE:
        runs = [("deleted", before), ("inserted", after)]
    else:
        for change, start, end, first, last in matcher.get_opcodes():
            was, now = "".join(old[start:end]), "".join(new[first:last])
            runs += [("kept", was)] if change == "equal" else [("deleted", was), ("inserted", now)]
    return [run for run in runs if run[1]]
