"""Interviews: a person questions an agent, or one agent another."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.model import Model, Question, Rejected, Reply
from greenroom_simulation.queries.snapshot import QUESTION_TOKENS, Snapshot
from greenroom_simulation.schemas import record, string
from greenroom_simulation.text import estimate_tokens, finished, quoted, within, words

INTERVIEWER = "Interviewer"
_ANSWER_CHARACTERS, _QUESTION_CHARACTERS = 420, 220
_REPLY_TOKENS = 300
_EARLIER_SHARE, _EARLIER_TOKENS = 0.6, 150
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
    snapshot: Snapshot
    agent: Agent
    exchanges: list[Exchange] = field(default_factory=list)

    async def answer(self, question: str, asker: str = INTERVIEWER) -> Exchange:
        task = (
            f"{asker} asks you: {quoted(question, QUESTION_TOKENS + 2)}\nAnswer as yourself, in "
            "one to three sentences, from what you know. If you do not know, say so."
        )
        said = await self._say("interview", "my_answer", _ANSWER_CHARACTERS, question, task)
        self.exchanges.append(Exchange(asker, question, self.agent.name, said))
        return self.exchanges[-1]

    async def question(
        self, other: "Interviewee", topic: str, follow_ups: int
    ) -> AsyncIterator[Exchange]:
        """Each knows only its own memories, and what the other says here."""
        name, about = other.agent.name, quoted(topic, QUESTION_TOKENS + 2)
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

        room = self.snapshot.room(self.model, self.agent) - estimate_tokens(task)
        lines = [
            f"{who}: {quoted(text, _EARLIER_TOKENS)}"
            for e in self.exchanges
            for who, text in ((e.asker, e.question), (e.agent, e.answer))
            # A small model that is shown its own question asks it again.
            if not (purpose == "questioning" and who == e.asker)
        ]
        if kept := within(reversed(lines), int(_EARLIER_SHARE * room)):
            task = "\n".join(["The interview so far:", *reversed(kept), "", task])
        prompt = self.snapshot.prompt(self.model, purpose, self.agent, about, task)
        subject = f"{prompt.subject}, exchange {len(self.exchanges)}"
        prompt = replace(prompt, subject=subject, temperature=_TEMPERATURE, urgent=True)
        schema = record(**{field: string(longest, 10)})
        return await self.model.ask(Question(prompt, schema, _REPLY_TOKENS, read))
