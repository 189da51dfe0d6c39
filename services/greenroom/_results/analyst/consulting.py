"""A conversation with the analyst."""

from dataclasses import dataclass, field

from greenroom._results.analyst.inquiry import Assignment, investigate
from greenroom._results.analyst.sources import Sources
from greenroom._results.notes import Notes
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.model import Model, Prompt, Question
from greenroom_simulation.progress import Progress
from greenroom_simulation.queries.snapshot import checked_question
from greenroom_simulation.schemas import integer, record
from greenroom_simulation.text import quoted
from greenroom_simulation.tokens import leading

_STEPS, _USUAL_POINTS, _MOST_POINTS = 3, 3, 12


@dataclass
class Consultation:
    model: Model
    tools: Sources
    progress: Progress
    answers: list[Notes] = field(default_factory=list)

    async def ask(self, question: str) -> Notes:
        """It starts from the verdict, the posts that match, and what it last cited."""
        question, tools = checked_question(question), self.tools
        lines = [
            f"\n(Asked: {notes.title} You said: {' '.join(p.text for p in notes.points)})"
            for notes in reversed(self.answers)
        ]
        earlier = "".join(await leading(self.model, lines, self.model.tier.evidence // 3))
        cited = [point.evidence for notes in self.answers[-1:] for point in notes.points]
        start = [*tools.start(question), *cited[:1]]
        subject = f"question {len(self.answers)}"
        size = await self.model.ask(_length(question)), self.model.tier.point
        assignment = Assignment(question, subject, question + earlier, start, _STEPS, *size)
        if (notes := await investigate(self.model, tools, assignment, self.progress)).failed:
            raise NoUsableReply("The analyst gave no usable reply. Ask again, in other words.")
        self.answers.append(notes)
        return notes


def _length(question: str) -> Question[int]:
    user = (
        f"An analyst is asked: {quoted(question)}\nHow many points, each a short paragraph, does "
        f"that ask for? A page is about six. If it does not say, give {_USUAL_POINTS}."
    )
    prompt = Prompt("analyst_length", "", "Answer in JSON.", user, urgent=True)
    return Question(prompt, record(points=integer(1, _MOST_POINTS)), 20, lambda r: int(r["points"]))
