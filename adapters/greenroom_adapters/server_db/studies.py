"""A server's studies: whose each is, where it stands, and what it has said."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from typing import Any, Literal

from greenroom_adapters.server_db.shared import Shared, now
from greenroom_adapters.store.bodies import dump, load

Phase = Literal[
    "draft", "queued", "running", "review", "paused", "cancelled", "failed", "finished", "deleting"
]
_COLUMNS = "id, folder, title, owner, created, state, reason, reviewing, standing"
_VISIBLE = "(?1 IS NULL OR owner = ?1 OR id IN (SELECT study FROM shares WHERE person = ?1))"


@dataclass(frozen=True)
class Standing:
    stage: str = ""
    done: int = 0
    steps: int = 0
    seconds_left: int | None = None
    """In this stage."""
    rounds_played: int = 0
    rounds: int = 0
    """Over all runs."""
    tokens: int = 0
    tokens_a_second: float | None = None
    latest: str = ""
    """What an agent has just done, in a round that is not yet committed."""

    def at_rest(self) -> "Standing":
        return replace(self, stage="", done=0, steps=0, seconds_left=None, latest="")


@dataclass(frozen=True)
class Entry:
    id: str
    folder: str
    title: str
    owner: str
    """A person's id."""
    created: str = field(default_factory=now)
    state: Phase = "draft"
    reason: str = ""
    reviewing: bool = False
    """Whether it is to stop once it has its cast."""
    standing: Standing = field(default_factory=Standing)


@dataclass(frozen=True)
class Notice:
    id: int
    time: str
    text: str


class Studies:
    def __init__(self, db: Shared) -> None:
        self._db = db

    def add(self, entry: Entry, token: str | None = None) -> None:
        row = *astuple(entry)[:-1], dump(entry.standing), token
        self._db.run(f"INSERT INTO studies VALUES ({', '.join('?' * len(row))})", *row)

    def made_with(self, owner: str, token: str | None) -> Entry | None:
        return next(iter(self._where("owner = ? AND token = ?", owner, token)), None)

    def find(self, id: str, seen_by: str | None = None) -> Entry | None:
        return next(iter(self._where(f"{_VISIBLE} AND id = ?2", seen_by, id)), None)

    def page(
        self, seen_by: str | None, search: str, state: Phase | None, offset: int, limit: int
    ) -> tuple[list[Entry], int]:
        """The latest first, and how many match in all."""
        text = "title || ' ' || substr(owner, 1, instr(owner || '#', '#') - 1)"
        where = f"{_VISIBLE} AND (?2 = '' OR matches({text}, ?2)) AND state = ifnull(?3, state)"
        given = seen_by, search, state
        [(total,)] = self._db.run(f"SELECT count(*) FROM studies WHERE {where}", *given)
        order = "ORDER BY rowid DESC LIMIT ?4 OFFSET ?5"
        return self._where(f"{where} {order}", *given, limit, offset), total

    def shared(self) -> list[Entry]:
        return self._where("id IN (SELECT study FROM shares)")

    def folders(self) -> dict[str, str]:
        """Each one's study."""
        return dict(self._db.run("SELECT folder, id FROM studies"))

    def change(self, id: str, **changes: Any) -> None:
        values = (dump(v) if isinstance(v, Standing) else v for v in changes.values())
        columns = ", ".join(f"{column} = ?" for column in changes)
        self._db.run(f"UPDATE studies SET {columns} WHERE id = ?", *values, id)

    def remove(self, id: str) -> None:
        self._db.run("DELETE FROM studies WHERE id = ?", id)

    def shares(self, id: str) -> dict[str, bool]:
        """By person, whether they see its private documents too."""
        query = "SELECT person, private FROM shares WHERE study = ? ORDER BY person"
        return {person: bool(private) for person, private in self._db.run(query, id)}

    def share(self, id: str, shares: Mapping[str, bool]) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM shares WHERE study = ?", id)
            for share in shares.items():
                self._db.run("INSERT INTO shares VALUES (?, ?, ?)", id, *share)

    def note(self, id: str, texts: Sequence[str], time: str | None = None) -> None:
        """Less any that only repeats the one before."""
        with self._db.transaction():
            for text in texts if self.find(id) else ():
                if [notice.text for notice in self.notices(id, None, 1)] != [text]:
                    row = id, time or now(), text
                    self._db.run("INSERT INTO notices VALUES (NULL, ?, ?, ?)", *row)

    def notices(self, id: str, after: int | None, limit: int) -> list[Notice]:
        """In order. With no `after`, the latest."""
        order = "DESC" if after is None else "ASC"
        query = f"SELECT id, time, text FROM notices WHERE study = ? AND id > ? ORDER BY id {order}"
        rows = self._db.run(f"{query} LIMIT ?", id, after or 0, limit)
        return [Notice(*row) for row in sorted(rows)]

    def _where(self, where: str, *given: object) -> list[Entry]:
        rows = self._db.run(f"SELECT {_COLUMNS} FROM studies WHERE {where}", *given)
        return [replace(Entry(*row[:-1]), standing=load(Standing, row[-1])) for row in rows]
