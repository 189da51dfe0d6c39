"""What only the server knows of a study, which travels with it from one server to another."""

from dataclasses import dataclass, field

from greenroom._server.workbench.questions import Answer, Asking
from greenroom_adapters.server_db.connection import ServerDatabase
from greenroom_adapters.server_db.jobs import QUESTIONS, QuestionKind
from greenroom_adapters.server_db.studies import Entry, Notice
from greenroom_adapters.store.bodies import dump, load

_ALL = 1_000_000


@dataclass(frozen=True)
class Asked:
    kind: QuestionKind
    asked: Asking
    answer: Answer | None
    error: str | None


@dataclass(frozen=True)
class History:
    is_cancelled: bool = False
    log: list[Notice] = field(default_factory=list)
    questions: list[Asked] = field(default_factory=list)
    """Those of whoever downloaded it, since nobody else is shown them."""
    title: str = ""


def history_of(server_db: ServerDatabase, entry: Entry, person: str) -> History:
    tasks = (t for k in QUESTIONS for t in server_db.jobs.latest(k, entry.id, person, limit=_ALL))
    questions = [
        Asked(
            task.kind,  # type: ignore[arg-type]
            load(Asking, task.request),
            load(Answer, task.result) if task.result else None,
            task.error if task.ended else "The study was moved before this was answered.",
        )
        for task in sorted(tasks, key=lambda task: task.id)
    ]
    log = server_db.studies.notices(entry.id, 0, _ALL)
    return History(entry.state == "cancelled", log, questions, entry.title)


def restore(server_db: ServerDatabase, entry: Entry, history: History) -> None:
    for notice in history.log:
        server_db.studies.note(entry.id, [notice.text], notice.time)
    for each in history.questions:
        task = server_db.jobs.add(each.kind, entry.id, entry.owner, dump(each.asked))
        server_db.jobs.end(task.id, dump(each.answer) if each.answer else None, each.error)
