"""A conversation with the analyst."""

from dataclasses import dataclass, field

from greenroom._results.analyst.inquiry import Effort, Inquiry
from greenroom._results.analyst.tools import Tools
from greenroom._results.notes import Notes
from greenroom._results.report.topics import ANSWER
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.model import Model
from greenroom_simulation.progress import Progress
from greenroom_simulation.queries.snapshot import checked_question
from greenroom_simulation.text import shorten, within

_EFFORT = Effort(posts=4, figures=3, steps=3, points=3)
_EARLIER_TOKENS, _LINE_TOKENS = 240, 110


@dataclass
class Consultation:
    model: Model
    tools: Tools
    progress: Progress
    answers: list[Notes] = field(default_factory=list)

    async def ask(self, question: str) -> Notes:
        """It starts from the verdict, the posts that match, and what it last cited."""
        question, tools = checked_question(question), self.tools
        lines = (
            shorten(
                f"Asked: {notes.title} You said: {' '.join(p.text for p in notes.points)}",
                _LINE_TOKENS,
            )
            for notes in reversed(self.answers)
        )
        earlier = "".join(f"\n({line})" for line in within(lines, _EARLIER_TOKENS))
        cited = [point.evidence for notes in self.answers[-1:] for point in notes.points]
        start = [
            *tools.shown(tools.topics[ANSWER])[:2],
            *tools.search_posts(question)[:3],
            *cited[:1],
        ]
        subject = f"question {len(self.answers)}"
        inquiry = Inquiry(self.model, tools, subject, question + earlier, _EFFORT, self.progress)
        if (notes := await inquiry.pursue(question, start)).failed:
            raise NoUsableReply("The analyst gave no usable reply. Ask again, in other words.")
        self.answers.append(notes)
        return notes
