"""The queue, and the results of questions and checks."""

from dataclasses import dataclass
from typing import Literal, get_args

from greenroom_adapters.server_db.shared import Shared, now

QuestionKind = Literal["interview", "poll", "analyst"]
Kind = Literal["play", "digest", "erase", QuestionKind, "smoke", "backtest"]
QUESTIONS: tuple[QuestionKind, ...] = get_args(QuestionKind)
PLAYING: tuple[Kind, ...] = ("play", "digest")
WRITING: tuple[Kind, ...] = (*PLAYING, "erase")
"""A study has one of these at a time."""
_COLUMNS = "id, kind, study, owner, request, created, ended, result, error"


@dataclass(frozen=True)
class Task:
    id: int
    kind: Kind
    study: str | None
    owner: str
    request: str
    created: str
    ended: str | None
    result: str | None
    error: str | None


class Jobs:
    def __init__(self, db: Shared) -> None:
        self._db = db

    def add(
        self, kind: Kind, study: str | None, owner: str, request: str = "", token: str | None = None
    ) -> Task:
        query = (
            "INSERT INTO jobs VALUES (NULL, ?, ?, ?, ?, ?, NULL, NULL, NULL, ?) "
            f"RETURNING {_COLUMNS}"
        )
        return Task(*self._db.run(query, kind, study, owner, request, now(), token)[0])

    def made_with(self, owner: str, study: str, token: str | None) -> Task | None:
        found = self._where("owner = ? AND study = ? AND token = ?", owner, study, token)
        return next(iter(found), None)

    def find(self, id: int) -> Task | None:
        return next(iter(self._where("id = ?", id)), None)

    def waiting(self, study: str | None = None) -> list[Task]:
        """With those that have begun. With no `study`, the whole queue."""
        return self._where("ended IS NULL AND (?1 IS NULL OR study = ?1) ORDER BY id", study)

    def latest(
        self,
        kind: Kind,
        study: str | None,
        owner: str | None,
        agent: str | None = None,
        before: int | None = None,
        limit: int = 1,
    ) -> list[Task]:
        where = """
            kind = ?1 AND study IS ?2 AND owner = ifnull(?3, owner) AND id < ?5
            AND (?4 IS NULL OR json_extract(request, '$.agent') = ?4) ORDER BY id DESC LIMIT ?6
        """
        return self._where(where, kind, study, owner, agent, before or 2**62, limit)

    def end(self, id: int, result: str | None, error: str | None) -> None:
        query = "UPDATE jobs SET ended = ?, result = ?, error = ? WHERE id = ?"
        self._db.run(query, now(), result, error, id)

    def remove(self, id: int) -> None:
        self._db.run("DELETE FROM jobs WHERE id = ?", id)

    def _where(self, where: str, *given: object) -> list[Task]:
        rows = self._db.run(f"SELECT {_COLUMNS} FROM jobs WHERE {where}", *given)
        return [Task(*row) for row in rows]
