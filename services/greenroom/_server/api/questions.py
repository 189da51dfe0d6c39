"""Interviews, polls and the analyst. Each question is queued, and only its asker sees it."""

from dataclasses import dataclass, replace
from typing import Literal

from werkzeug.exceptions import TooManyRequests

from greenroom._runtime.stored import require_played
from greenroom._server.api.routing import Page, Paging, route
from greenroom._server.api.runs import OneRun, run_id
from greenroom._server.auth import Caller
from greenroom._server.workbench.questions import Answer, Asking, Count
from greenroom._server.workbench.workbench import Workbench
from greenroom._spec.plan import Plan
from greenroom_adapters.server_db.jobs import QUESTIONS, QuestionKind, Task
from greenroom_adapters.server_db.keys import Access
from greenroom_adapters.server_db.studies import Entry, Standing
from greenroom_adapters.store.bodies import dump, load
from greenroom_simulation.cast.profile import Name
from greenroom_simulation.errors import BadInput, Missing, Untimely
from greenroom_simulation.queries.snapshot import checked_question
from greenroom_simulation.readings import checked_options

_MOST_WAITING = 20
_TAKES = {
    "interview": ("agent", "variant", "replicate", "round"),
    "poll": ("options", "segment", "sample", "variant", "replicate", "round"),
    "analyst": (),
}


@dataclass(frozen=True)
class Question:
    id: int
    asked: Asking
    state: Literal["queued", "running", "answered", "failed"]
    progress: Standing | None
    answer: Answer | None
    error: str | None


@dataclass(frozen=True, kw_only=True)
class QuestionQuery(Paging):
    agent: Name | None = None


@route("POST /studies/{study}/questions/{kind}", Access.ANALYST, "asked", status=202)
def ask(
    workbench: Workbench, study: Entry, kind: QuestionKind, body: Asking, token: str | None
) -> Question:
    """Put a question to an `agent`, to many, or to the analyst.

    An agent remembers what you asked it before, at the same round of the same run.
    """
    asked, server_db, person = _checked(kind, body), workbench.server_db, workbench.caller.person
    with workbench.journal(study) as store:
        if store.get("plan", Plan).is_pretest:
            if study.state != "finished":
                raise Untimely("This pretest has not finished.")
        elif kind == "analyst":
            require_played(store)
        elif run_id(store, OneRun(variant=asked.variant, replicate=asked.replicate)) is None:
            raise Untimely("That run has yet to begin.")
    with server_db.transaction():
        if (task := server_db.jobs.made_with(person, study.id, token)) is None:
            askers = [t.owner for t in server_db.jobs.waiting() if t.kind in QUESTIONS]
            if askers.count(person) >= _MOST_WAITING:
                raise TooManyRequests(f"You have {_MOST_WAITING} questions waiting already.")
            task = server_db.jobs.add(kind, study.id, person, dump(asked), token)
        elif (task.kind, task.request) != (kind, dump(asked)):
            raise Untimely("That Idempotency-Key was used for another question.")
    workbench.queue.wake()
    return _shown(workbench, task)


@route("GET /studies/{study}/questions/{kind}")
def questions(
    workbench: Workbench, caller: Caller, study: Entry, kind: QuestionKind, query: QuestionQuery
) -> Page[Question]:
    """Your questions of one kind, the latest first."""
    whose = kind, study.id, caller.person, query.agent
    tasks = workbench.server_db.jobs.latest(*whose, query.cursor, query.limit + 1)
    kept = [_shown(workbench, task) for task in tasks[: query.limit]]
    return Page(kept, kept[-1].id if len(tasks) > len(kept) else None)


@route("GET /studies/{study}/questions/{kind}/{question}")
def one_question(
    workbench: Workbench, caller: Caller, study: Entry, kind: QuestionKind, question: Count
) -> Question:
    """One of your questions, with its answer once there is one."""
    task = workbench.server_db.jobs.find(question)
    if task is None or (task.kind, task.study, task.owner) != (kind, study.id, caller.person):
        raise Missing("You have asked no such question.")
    return _shown(workbench, task)


def _checked(kind: QuestionKind, asked: Asking) -> Asking:
    taken = replace(Asking(asked.text), **{name: getattr(asked, name) for name in _TAKES[kind]})
    if taken != asked:
        raise BadInput(f"This kind of question takes only: {', '.join(['text', *_TAKES[kind]])}.")
    if kind == "interview" and not asked.agent:
        raise BadInput("An interview needs an `agent`.")
    if asked.options is not None:
        checked_options(asked.options)
    return replace(asked, text=checked_question(asked.text))


def _shown(workbench: Workbench, task: Task) -> Question:
    asked, progress = load(Asking, task.request), workbench.queue.standing(task.id)
    if task.result:
        return Question(task.id, asked, "answered", None, load(Answer, task.result), None)
    if task.ended:
        return Question(task.id, asked, "failed", None, None, task.error)
    return Question(task.id, asked, "running" if progress else "queued", progress, None, None)
