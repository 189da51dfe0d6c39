"""The only prose in a report that the model writes.

It may hold no quotation, and no figure but those of the proposition and the world facts.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from greenroom_simulation.analysis.coalitions import coalitions
from greenroom_simulation.analysis.history import Camp, History
from greenroom_simulation.brief import Brief
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.events import Event
from greenroom_simulation.model import Model, Prompt, Question, Rejected, Reply
from greenroom_simulation.progress import Progress
from greenroom_simulation.schemas import record, string
from greenroom_simulation.text import (
    bullets,
    figures,
    finished,
    sentences,
    shorten,
    unsupported,
    within,
)

QUESTIONS = 3
_POSTS = 6
_POSTS_TOKENS = 1000
_EVENT_TOKENS = 110
_CHARACTERS = 300
_FORBIDDEN = re.compile(r"""["“”«»「‘]|(?<!\w)'\w|\bper ?cent\b|[\d%] (?:out )?of\b""")
_TASKS = {
    "objection": "What do these critics object to? Say it in one sentence that starts with They.",
    "argument": "What do these supporters argue? Say it in one sentence that starts with They.",
    "question": "What is the hardest question that a journalist who read these posts would ask "
    "those who made the decision? Write one short question.",
    "answer": "{}\nAnswer in one sentence, from these events alone.",
}


@dataclass(frozen=True)
class Commentary:
    """Each is None if that side wrote nothing, or if no reply passed the checks."""

    objection: str | None = None
    argument: str | None = None
    question: str | None = None
    answer: str | None = None
    """To an open question."""


async def comment(
    model: Model, history: History, question: str | None, progress: Progress
) -> Commentary:
    brief = history.scene.brief

    async def write(field: str, evidence: Sequence[str]) -> str | None:
        task = _TASKS[field].replace("{}", question or "")
        try:
            if not evidence:
                return None
            return await model.ask(_question(field, task, evidence, brief, history.run.variant))
        except NoUsableReply as failure:
            progress.say(f"The report will lack its {field}. {failure}")
            return None
        finally:
            progress.step()

    if brief.proposition is None:
        progress.more(1 - QUESTIONS)
        told = [f"{history.headline(e)}: {shorten(e.text, _EVENT_TOKENS)}" for e in ending(history)]
        return Commentary(answer=await write("answer", told))
    posts = {c.camp: [post.text for post in c.posts[:_POSTS]] for c in coalitions(history)}
    return Commentary(
        objection=await write("objection", posts.get(Camp.OPPONENTS, ())),
        question=await write("question", posts.get(Camp.OPPONENTS, ())),
        argument=await write("argument", posts.get(Camp.SUPPORTERS, ())),
    )


def ending(history: History) -> list[Event]:
    """What an open question is answered from: the last things that stakeholders said."""
    said = [e for e in history.events if e.post is not None or e.meeting]
    leading = [e for e in said if e.agent is None or history.agents[e.agent].stakeholder]
    return (leading or said)[-_POSTS:]


def _question(
    field: str, task: str, lines: Sequence[str], brief: Brief, variant: str
) -> Question[str]:
    evidence = bullets(within(lines, _POSTS_TOKENS))
    given = " ".join([brief.proposition or "", *brief.facts])

    def read(reply: Reply) -> str:
        text = "".join(sentences(finished(reply[field], _CHARACTERS))[:1])
        if not text:
            raise Rejected("it was too long")
        if _FORBIDDEN.search(text) or not figures(text) <= figures(given):
            raise Rejected("it had a number or a quotation; use words only")
        if unsupported(text, f"{evidence} {given} {task}"):
            raise Rejected("it had a name that is not in the posts")
        return text

    return Question(
        Prompt(
            "commentary",
            f"{variant}, {field}",
            "You brief a communications team on a public debate. Answer in JSON.",
            f"Posts:\n{evidence}\n\n{task} Use no numbers and no quotations.",
            temperature=0.3,
        ),
        record(**{field: string(_CHARACTERS, 15)}),
        160,
        read,
    )
