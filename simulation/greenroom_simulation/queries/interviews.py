"""Interviews: a person questions an agent, or one agent another."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.model import Model, Question, Rejected, Reply
from greenroom_simulation.progress import Progress
from greenroom_simulation.queries.snapshot import Viewpoint
from greenroom_simulation.schemas import record, string
from greenroom_simulation.text import finished, quoted, words
from greenroom_simulation.tokens import leading, reply_tokens

INTERVIEWER = "Interviewer"
_QUESTION_CHARACTERS = 300
_EARLIER_SHARE = 0.4
_TEMPERATURE = 0.5


@dataclass(frozen=True)
class Exchange:
    asker: str
    question: str
    agent: str
    answer: str
    simulated: bool = True
    """Always: no real person or body said this."""


@dataclass
class Interviewee:
    """An agent in an interview. It remembers the interview, and the run never learns of it."""

    model: Model
    viewpoint: Viewpoint
    agent: Agent
    progress: Progress
    exchanges: list[Exchange] = field(default_factory=list)

    async def answer(self, question: str, asker: str = INTERVIEWER) -> Exchange:
        longest = self.model.tier.answer
        task = (
            f"{asker} asks you: {quoted(question)}\nAnswer as yourself, in "
            f"at most {longest} characters, from what you know. If you do not know, say so."
        )
        said = await self._say("interview", "my_answer", longest, question, task)
        self.exchanges.append(Exchange(asker, question, self.agent.name, said))
        return self.exchanges[-1]

    async def question(
        self, other: "Interviewee", topic: str, follow_ups: int
    ) -> AsyncIterator[Exchange]:
        """Each knows only its own memories, and what the other says here."""
        name, about = other.agent.name, quoted(topic)
        task = f"You are questioning {name} about this: {about}\nAsk {name} one short question."
        for _ in range(1 + follow_ups):
            asked = await self._say("questioning", "my_question", _QUESTION_CHARACTERS, topic, task)
            self.exchanges.append(await other.answer(asked, self.agent.name))
            yield self.exchanges[-1]
            task = (
                f"You are questioning {name} about this: {about}\nPick one thing from {name}'s "
                "last answer, and press on it with one short question."
            )

    async def _say(self, purpose: str, field: str, longest: int, about: str, task: str) -> str:
        before = [text for e in self.exchanges for text in (e.question, e.answer)]

        def read(reply: Reply) -> str:
            if not words(text := finished(reply[field], longest)):
                raise Rejected("it must be short, whole sentences")
            if purpose == "questioning" and text in before:
                raise Rejected("it was asked already; ask something new")
            return text

        reserved = min(reply_tokens(longest), self.model.tier.least_room // 4)
        room = await self.viewpoint.room(self.model, reserved)
        lines = [
            f"{who}: {quoted(text)}"
            for e in self.exchanges
            for who, text in ((e.asker, e.question), (e.agent, e.answer))
        ]
        if kept := await leading(self.model, lines[::-1], int(_EARLIER_SHARE * room)):
            heading = "The interview so far:" if len(kept) == len(lines) else "The last exchanges:"
            task = "\n".join([heading, *reversed(kept), "", task])
        if len(kept) < len(lines):
            self.progress.say(
                f"The interview has outgrown the model's context: {self.agent.name} has the last "
                f"{len(kept)} of its {len(lines)} questions and answers in view."
            )
        prompt = await self.viewpoint.prompt(self.model, purpose, self.agent, about, task, reserved)
        subject = f"{prompt.subject}, exchange {len(self.exchanges)}"
        prompt = replace(prompt, subject=subject, temperature=_TEMPERATURE, urgent=True)
        schema = record(**{field: string(longest, 10)})
        return await self.model.ask(Question(prompt, schema, reply_tokens(longest), read))
