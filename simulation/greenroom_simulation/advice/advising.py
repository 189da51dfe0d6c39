"""All of the advice, in order. What may be sent on is made without any private document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from greenroom_simulation.advice.conflicts import Checker, Conflict, Source, leaked
from greenroom_simulation.advice.editor import Editor, Work
from greenroom_simulation.advice.gaps import Gap, gaps_in
from greenroom_simulation.advice.markup import MarkedSentence, marked, read_closely, with_removals
from greenroom_simulation.advice.panels import Panel, Shift, halves
from greenroom_simulation.advice.press import PressQuestion, private_questions, public_questions
from greenroom_simulation.advice.rewrites import Rewrite, Rewriter
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.pretest.verdict import least_lead
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.rules import Stage


@dataclass(frozen=True)
class Markup:
    sentences: list[MarkedSentence]
    missing: list[Gap]
    """What the draft leaves unanswered, the commonest first."""
    readers: int


@dataclass(frozen=True)
class Leak:
    """A what-if: the draft is published, and the private passages against it get out."""

    news: str
    effect: list[Shift]


@dataclass(frozen=True)
class Annex:
    """For the owner alone."""

    conflicts: dict[str, list[Conflict]]
    """By draft."""
    unchecked: dict[str, list[str]]
    """By draft, the sentences for which the model gave no usable reply."""
    leaks: dict[str, Leak]
    press_questions: list[PressQuestion]
    """Those that rest on a private document."""


@dataclass(frozen=True)
class Findings:
    draft: str
    """The one that the rewrites and the press questions are for."""
    markup: dict[str, Markup]
    rewrites: list[Rewrite]
    """The best first."""
    testers: int
    decisions: list[str]
    """New commitments, which are in no rewrite."""
    press_questions: list[PressQuestion]
    annex: Annex
    limits: list[str]
    failures: int
    """The questions that got no usable reply."""


@dataclass(frozen=True)
class Adviser:
    router: ModelRouter
    work: Work
    brief: Brief
    drafts: Mapping[str, str]
    readers: Sequence[Agent]
    sources: Sequence[Source]
    criticism: Mapping[str, Sequence[str]]
    """By draft, a debate's critical posts."""
    error: float | None
    """The model's own, in points. None if it failed the reader gate."""

    async def advise(self, chosen: str) -> Findings:
        model, work = self.router.of(Stage.REPORT), self.work
        choosing, testing = halves(self.readers, model.tier.markers)
        choosers = self._panel(choosing, model.tier.removals)
        testers = replace(self._panel(testing, model.tier.rewrites), reserved=True)
        editors = {
            name: await Editor.of(model, work, self.brief, name, text)
            for name, text in self.drafts.items()
        }
        checker = Checker(model, work, self.brief, self.sources)
        annex = await self._conflicts(editors, checker, choosers)
        markup = {name: await self._markup(editor, choosers) for name, editor in editors.items()}
        editor, own, conflicts = editors[chosen], markup[chosen], annex.conflicts[chosen]

        work.progress.stage("Press questions", 0)
        doubts = [*(gap.text for gap in own.missing), *self.criticism.get(chosen, ())]
        questions = await public_questions(editor, doubts)
        private = await private_questions(editor, [*(c.source for c in conflicts), *self.sources])

        work.progress.stage("Rewrites", 0)
        rewriter = Rewriter(editor, checker, testers, own.sentences, own.missing, conflicts)
        rewrites, decisions = await rewriter.rewrites()
        return Findings(
            draft=chosen,
            markup=markup,
            rewrites=rewrites,
            testers=len(testing),
            decisions=decisions,
            press_questions=questions,
            annex=replace(annex, press_questions=private),
            limits=work.limits,
            failures=len(work.failures),
        )

    def _panel(self, readers: Sequence[Agent], changes: int) -> Panel:
        least = None if self.error is None else least_lead(self.error, changes + 1)
        return Panel(readers, self.router, self.brief, self.work, least)

    async def _conflicts(
        self, editors: Mapping[str, Editor], checker: Checker, panel: Panel
    ) -> Annex:
        annex = Annex({}, {}, {}, [])
        for name, editor in editors.items():
            self.work.progress.stage(f"Conflicts in {name}", 0)
            draft = editor.draft
            found = await checker.check(draft, list(draft.spans))
            annex.conflicts[name] = found.conflicts
            if found.unchecked:
                annex.unchecked[name] = [draft.sentences[number] for number in found.unchecked]
            if news := leaked(self.brief.author, found.conflicts):
                annex.leaks[name] = Leak(news, await panel.compare(draft.text, draft.text, 1, news))
        return annex

    async def _markup(self, editor: Editor, panel: Panel) -> Markup:
        self.work.progress.stage(f"Mark-up of {editor.name}", 0)
        if not (readings := await read_closely(editor, panel)):
            raise NoUsableReply(
                f"No reader could mark up {editor.name}. Check the model with `greenroom smoke`."
            )
        sentences = await with_removals(editor, panel, marked(editor, readings))
        missing = await gaps_in(editor, readings, self.criticism.get(editor.name, ()))
        return Markup(sentences, missing, len(readings))
