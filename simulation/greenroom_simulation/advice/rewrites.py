"""Revisions of a draft: proposed by sentence, checked, and then tested on other readers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from greenroom_simulation.advice.conflicts import Checker, Conflict, Severity
from greenroom_simulation.advice.editor import Editor
from greenroom_simulation.advice.gaps import Gap
from greenroom_simulation.advice.markup import MarkedSentence
from greenroom_simulation.advice.panels import Panel, Shift
from greenroom_simulation.advice.sentences import Numbered
from greenroom_simulation.grounding import altered_figures, removed_facts
from greenroom_simulation.model import Rejected, Reply
from greenroom_simulation.schemas import array, integer, one_of, record, string
from greenroom_simulation.text import bullets, finished, has_words, one_line, quoted, spelling
from greenroom_simulation.tokens import leading, reply_tokens

_ATTEMPTS, _DECISIONS, _DECISION_CHARACTERS, _FACTS = 2, 3, 240, 4
_FAITHFUL, _INVENTS, _COMMITS = "faithful", "invents", "commits"


class Aim(StrEnum):
    MEND = "mend"
    ANSWER = "answer"
    PLAIN = "plain"


_AIMS = {
    Aim.MEND: "Mend what angers readers or is disbelieved, and leave alone what works.",
    Aim.ANSWER: "Answer what readers still ask, as far as the draft and the background allow. "
    "Where they allow no answer, it may be best to own the worry.",
    Aim.PLAIN: "Make it plainer, shorter and more candid.",
}
_LIMITS = (
    "Each edit gives a sentence's number and the text to stand in its place: nothing to take it "
    "out, or the sentence and more to add something. Keep the decision itself, the author's voice "
    "and the draft's language. Invent no fact, and copy each figure or date with the word that "
    "follows it. Promise nothing that the draft does not. If a new commitment would help, put it "
    "under `decisions`, as a proposal for the team, with no made-up figure."
)


class Outcome(StrEnum):
    BETTER = "better"
    NO_BETTER = "no better"
    WORSE = "worse"
    UNTESTED = "untested"
    """Too many readers gave no usable answer."""
    REFUSED = "refused"
    """No edit passed the checks, or the whole failed the check for conflicts."""


@dataclass(frozen=True)
class Edit:
    number: int
    before: str
    after: str
    """Empty if the sentence is taken out."""


@dataclass(frozen=True)
class Rewrite:
    aim: Aim
    outcome: Outcome
    text: str | None
    """None if it was refused."""
    edits: list[Edit]
    removed: list[str]
    """The figures, dates and names of the original that it no longer has."""
    dropped: int
    """The edits that were left out, for inventing something or slipping in a commitment."""
    gain: list[Shift]
    """Against the original, with support first."""


@dataclass(frozen=True)
class _Proposal:
    texts: Mapping[int, str]
    decisions: Sequence[str]


@dataclass(frozen=True)
class _Review:
    fault: str = ""
    commitment: str = ""
    removed: Sequence[str] = ()


@dataclass(frozen=True)
class Rewriter:
    """It never sees a private passage. It hears only which sentence conflicts with one."""

    editor: Editor
    checker: Checker
    testers: Panel
    sentences: Sequence[MarkedSentence]
    gaps: Sequence[Gap]
    conflicts: Sequence[Conflict]

    async def rewrites(self) -> tuple[list[Rewrite], list[str]]:
        """The best first, and the new commitments that are for the team to decide."""
        aims, decisions = list(Aim)[: self.editor.model.tier.rewrites], list[str]()
        found = [await self._rewrite(aim, len(aims), decisions) for aim in aims]
        found.sort(
            key=lambda r: (list(Outcome).index(r.outcome), -r.gain[0].difference if r.gain else 0)
        )
        return found, list(dict.fromkeys(decisions))

    async def _rewrite(self, aim: Aim, family: int, decisions: list[str]) -> Rewrite:
        draft, returned = self.editor.draft, ""
        kept: Rewrite | None = None
        dropped, proposed = 0, list[str]()
        for _ in range(_ATTEMPTS):
            if (proposal := await self._propose(aim, returned, decisions)) is None:
                break
            texts = sorted(proposal.texts.items())
            edits = [Edit(number, draft.sentences[number], text) for number, text in texts]
            found = await self.editor.work.each(edits, self._review)
            reviews = dict(zip(edits, found, strict=True))
            sound = [edit for edit in edits if not reviews[edit].fault]
            text = draft.changed({edit.number: edit.after for edit in sound})
            faults = [f"Edit {e.number} {reviews[e].fault}." for e in edits if e not in sound]
            false = await self._false_in(text, sound) if sound else []
            dropped = len(faults)
            slipped_in = (review.commitment for review in found if review.commitment)
            proposed = [*proposal.decisions, *slipped_in]
            if sound and has_words(text) and not false:
                removed = removed_facts(draft.text, text)
                for fact in (fact for edit in sound for fact in reviews[edit].removed):
                    is_listed = any(fact in other or other in fact for other in removed)
                    if not (is_listed or spelling(fact, text)):
                        removed.append(fact)
                kept = Rewrite(aim, Outcome.UNTESTED, text, sound, removed, dropped, [])
                if not faults:
                    break
            faults += (f"This cannot stand: {quoted(sentence)}" for sentence in false)
            last = bullets(f"[{edit.number}] {edit.after or '(taken out)'}" for edit in edits)
            returned = f"Your last edits were:\n{last}\nThey were sent back. {' '.join(faults)}\n\n"
        decisions += proposed
        if kept is None or kept.text is None:
            return Rewrite(aim, Outcome.REFUSED, None, [], [], dropped, [])
        gain = await self.testers.compare(draft.text, kept.text, family)
        return replace(kept, outcome=_outcome(gain), gain=gain)

    async def _propose(self, aim: Aim, returned: str, decisions: Sequence[str]) -> _Proposal | None:
        editor, tier = self.editor, self.editor.model.tier
        longest = min(2 * max(map(len, editor.draft.sentences.values())) + 200, 2 * tier.answer)

        def read(reply: Reply) -> _Proposal:
            texts = {edit["sentence"]: one_line(edit["new_text"]) for edit in reply["edits"]}
            if any(finished(text, longest) != text for text in texts.values()):
                raise Rejected("an edit was too long")
            texts = {n: text for n, text in texts.items() if text != editor.draft.sentences[n]}
            if not texts:
                raise Rejected("it changed nothing")
            said = (finished(text, _DECISION_CHARACTERS) for text in reply["decisions"])
            return _Proposal(texts, [d for d in said if has_words(d) and not editor.unfounded(d)])

        evidence = await leading(editor.model, list(self._evidence()), editor.room)
        barred = bullets(dict.fromkeys(map(_barred, _contradictions(self.conflicts))))
        sections = [
            f"What test readers made of the draft:\n{bullets(evidence)}" if evidence else "",
            f"What must change:\n{barred}" if barred else "",
            f"Decisions that are proposed already:\n{bullets(decisions)}" if decisions else "",
            f"{returned}Revise the draft, in at most {tier.edits} edits. {_AIMS[aim]} {_LIMITS}",
        ]
        edit = record(sentence=integer(1, len(editor.draft.spans)), new_text=string(longest, 0))
        schema = record(
            plan=string(tier.thought, 5),
            edits=array(edit, tier.edits, 1),
            decisions=array(string(_DECISION_CHARACTERS, 10), _DECISIONS),
        )
        user, room = "\n\n".join(filter(None, sections)), tier.least_room * 2 // 3
        return await editor.ask("rewrite", user, schema, room, read, 0.5)

    def _evidence(self) -> Iterator[str]:
        """By turns, so that a short context keeps the chief of both kinds."""
        marked = sorted((s for s in self.sentences if s.markings), key=lambda s: -s.weight)
        for place in range(max(len(marked), len(self.gaps))):
            for sentence in marked[place : place + 1]:
                shares = ", ".join(f"{m.response} {m.share:.0%}" for m in sentence.markings)
                line = f"Sentence {sentence.number}: {shares}."
                for voice in sentence.markings[0].voices[:2]:
                    line += f" {quoted(voice.text)}"
                if sentence.removal:
                    moved = round(sentence.removal[0].difference)
                    line += f" Without it, support moved by {moved:+d} points in 100."
                yield line
            for gap in self.gaps[place : place + 1]:
                yield f"{gap.share:.0%} still ask: {gap.text}"

    async def _review(self, edit: Edit) -> _Review:
        editor = self.editor
        found = editor.unfounded(edit.after) or altered_figures(edit.after, editor.public)
        if found:
            return _Review(f"has {found[0]}, which neither the draft nor the background has")

        def read(reply: Reply) -> _Review:
            if reply["verdict"] == _COMMITS:
                return _Review("makes a new commitment", commitment=edit.after)
            if reply["verdict"] == _INVENTS:
                return _Review("states a fact that neither the draft nor the background gives")
            named = (spelling(one_line(fact), edit.before) for fact in reply["removed"])
            return _Review(removed=list(filter(None, named)) if edit.after else ())

        user = (
            f"An editor would change this sentence of the draft: {quoted(edit.before)}\n"
            f"It would become: {quoted(edit.after) if edit.after else '(nothing)'}\n"
            "Copy any figures, dates and names that it loses. Then give a verdict on the new text: "
            f"`{_INVENTS}` if it states or alters a fact, figure, date or name without support in "
            "the draft or the background, or if in its place it makes the next sentence seem to be "
            f"about something else; `{_COMMITS}` if it promises any action, money or "
            f"service that the draft does not; or else `{_FAITHFUL}`. An apology or an "
            "acknowledgement is no commitment."
        )
        schema = record(
            removed=array(string(60, 1), _FACTS), verdict=one_of([_FAITHFUL, _INVENTS, _COMMITS])
        )
        review = await editor.ask("edit_check", user, schema, reply_tokens(60), read)
        return review or _Review("could not be checked")

    async def _false_in(self, text: str, edits: Sequence[Edit]) -> list[str]:
        """Its sentences that the record contradicts, or that could not be checked."""
        new, old = Numbered(text), set(self.editor.draft.sentences.values())
        standing = [c.sentence for c in _contradictions(self.conflicts) if c.sentence in text]
        changed = [number for number, sentence in new.sentences.items() if sentence not in old]
        found = await self.checker.check(new, changed)
        numbers = [*(c.number for c in _contradictions(found.conflicts)), *found.unchecked]
        return list(dict.fromkeys([*standing, *(new.sentences[number] for number in numbers)]))


def _contradictions(conflicts: Sequence[Conflict]) -> list[Conflict]:
    return [conflict for conflict in conflicts if conflict.severity is Severity.CONTRADICTS]


def _barred(conflict: Conflict) -> str:
    if conflict.source.private:
        return (
            f"Sentence {conflict.number} makes a claim that the team cannot stand behind. Take "
            "the claim out, and put no other in its place."
        )
    return (
        f"Sentence {conflict.number} is at odds with the record: {quoted(conflict.source.passage)}"
    )


def _outcome(gain: Sequence[Shift]) -> Outcome:
    if not gain:
        return Outcome.UNTESTED
    if not gain[0].clear:
        return Outcome.NO_BETTER
    return Outcome.BETTER if gain[0].difference > 0 else Outcome.WORSE
