"""What `study.db` holds beside runs and calls."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from dataclasses import astuple
from pathlib import Path
from typing import TypeVar

from greenroom_adapters.store.bodies import dump, load
from greenroom_adapters.store.browsing import Browser
from greenroom_adapters.store.calls import CallLog
from greenroom_adapters.store.population import put_population, stored_population
from greenroom_adapters.store.runs import METHOD, RunJournal
from greenroom_adapters.store.versioned import Format
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.cast.leaning import Lean
from greenroom_simulation.errors import BadInput, Missing
from greenroom_simulation.events import Event
from greenroom_simulation.knowledge import Document, Entity, Fact, Knowledge, Passage, Role
from greenroom_simulation.network.ties import Tie
from greenroom_simulation.population.people import Population
from greenroom_simulation.pretest.reactions import Reaction
from greenroom_simulation.readings import Measure
from greenroom_simulation.scene import Run

T = TypeVar("T")

_TABLES: dict[type, str] = {
    Document: "documents",
    Passage: "passages",
    Entity: "entities",
    Fact: "facts",
    Agent: "agents",
}
_PLAYED = {"rounds": "round", "events": "round, position, body"}
_READ = {"polls": f"round, agent, {', '.join(Measure)}", "tones": "round, post, tone"}
_OF_A_ROUND = _PLAYED | _READ


class StudyStore:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self.calls = CallLog(connection)
        self.browser = Browser(connection)

    def put(self, name: str, part: object) -> None:
        self._write("REPLACE INTO parts VALUES (?, ?)", name, dump(part))

    def find(self, name: str, kind: type[T]) -> T | None:
        row = self._db.execute("SELECT body FROM parts WHERE name = ?", (name,)).fetchone()
        return load(kind, row[0]) if row else None

    def get(self, name: str, kind: type[T]) -> T:
        if (part := self.find(name, kind)) is None:
            raise BadInput(f"This study stopped before it had its {name}. Resume it first.")
        return part

    def drop(self, name: str) -> None:
        self._write("DELETE FROM parts WHERE name = ?", name)

    def put_one(self, id: int, value: object) -> None:
        self._write(f"REPLACE INTO {_TABLES[type(value)]} VALUES (?, ?)", id, dump(value))

    def one(self, kind: type[T], id: int) -> T:
        row = self._db.execute(f"SELECT body FROM {_TABLES[kind]} WHERE id = ?", (id,)).fetchone()
        if row is None:
            raise Missing(f"The study has no {kind.__name__.lower()} {id}.")
        return load(kind, row[0])

    def put_all(self, kind: type[T], values: Iterable[T]) -> None:
        rows = ((id, dump(value)) for id, value in enumerate(values))
        with self._db:
            self._db.execute(f"DELETE FROM {_TABLES[kind]}")
            self._db.executemany(f"INSERT INTO {_TABLES[kind]} VALUES (?, ?)", rows)

    def all(self, kind: type[T]) -> list[T]:
        rows = self._db.execute(f"SELECT body FROM {_TABLES[kind]} ORDER BY id")
        return [load(kind, body) for (body,) in rows]

    def knowledge(self) -> Knowledge:
        return Knowledge(self.all(Passage), self.all(Entity), self.all(Fact))

    def put_ties(self, ties: Iterable[Tie]) -> None:
        rows = ((tie.source, tie.target, tie.type, tie.strength, tie.sentiment) for tie in ties)
        with self._db:
            self._db.execute("DELETE FROM ties")
            self._db.executemany("INSERT INTO ties VALUES (?, ?, ?, ?, ?)", rows)

    def ties(self) -> list[Tie]:
        return [Tie(*row) for row in self._db.execute("SELECT * FROM ties ORDER BY rowid")]

    def put_population(self, population: Population | None) -> None:
        put_population(self._db, population)

    def population(self) -> Population | None:
        return stored_population(self._db)

    def put_reaction(self, draft: str, agent: int, reaction: Reaction) -> None:
        self._write("REPLACE INTO first_reactions VALUES (?, ?, ?)", draft, agent, dump(reaction))

    def reactions_to(self, draft: str) -> dict[int, Reaction]:
        query = "SELECT agent, body FROM first_reactions WHERE draft = ? ORDER BY agent"
        return {agent: load(Reaction, body) for agent, body in self._db.execute(query, (draft,))}

    def drop_reactions(self, draft: str | None = None) -> None:
        """By default, those to every draft."""
        self._write("DELETE FROM first_reactions WHERE draft = coalesce(?, draft)", draft)

    def inject(self, *injections: object) -> None:
        rows = ((dump(injection),) for injection in injections)
        with self._db:
            self._db.executemany("INSERT INTO injections VALUES (NULL, ?)", rows)

    def withdraw(self, injection: object) -> None:
        self._write("DELETE FROM injections WHERE body = ?", dump(injection))

    def injections(self, kind: type[T], after: int = 0) -> list[T]:
        rows = self._db.execute("SELECT body FROM injections WHERE id > ? ORDER BY id", (after,))
        return [load(kind, body) for (body,) in rows]

    def begin_run(self, run: Run, parent: RunJournal | None = None, at: int = 0) -> RunJournal:
        """With a parent, the run starts with that run's rounds before round `at`, and with their
        readings unless those were taken in an older way.
        """
        fork = (parent.id, at) if parent else (None, None)
        query = "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL, ?)"
        with self._db:
            id = self._db.execute(query, (*astuple(run), *fork, METHOD)).lastrowid
            copied = _PLAYED if parent and parent.is_outdated() else _OF_A_ROUND
            for table, columns in copied.items() if parent else ():
                self._db.execute(
                    f"INSERT INTO {table} SELECT ?, {columns} FROM {table} "
                    "WHERE run = ? AND round < ? ORDER BY rowid",
                    (id, *fork),
                )
        assert id is not None
        return RunJournal(self._db, id, run)

    def copy_run(self, theirs: RunJournal, events: Iterable[Event]) -> None:
        """One that has ended in another journal, as told by other events."""
        method = METHOD - theirs.is_outdated()
        query = "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, NULL, NULL, ?, ?)"
        id = self._write(query, *astuple(theirs.run), theirs.facts(), method).lastrowid
        assert id is not None
        ours, rounds = RunJournal(self._db, id, theirs.run), defaultdict[int, list[Event]](list)
        for event in events:
            rounds[event.round].append(event)
        for round in range(theirs.last_round() + 1):
            ours.commit(round, rounds[round])
        ours.log_poll(theirs.readings())
        ours.log_tones(theirs.tones())
        if totals := theirs.totals():
            ours.log_totals(totals)

    def holds_private(self) -> bool:
        """Whether it has a private document, or anyone with a secret that is not just the story."""
        query = """
            SELECT 1 FROM documents WHERE json_extract(body, '$.role') = ?1 UNION ALL
            SELECT 1 FROM (
                SELECT body FROM parts WHERE name IN ('plan', 'given')
                UNION ALL SELECT body FROM agents
            ) WHERE instr(body, ?2) AND NOT (
                SELECT json_extract(body, '$.open_question') FROM parts WHERE name = 'plan'
            ) LIMIT 1
        """
        return bool(self._db.execute(query, (Role.PRIVATE, '"secrets":["')).fetchone())

    def runs(self) -> dict[Run, RunJournal]:
        """Less those that a fork has replaced."""
        rows = self._db.execute("SELECT id, variant, replicate, seed, lean FROM runs ORDER BY id")
        ids = {Run(variant, n, seed, Lean(lean)): id for id, variant, n, seed, lean in rows}
        return {run: RunJournal(self._db, id, run) for run, id in ids.items()}

    def rounds_played(self) -> int:
        return sum(max(run.last_round(), 0) for run in self.runs().values())

    def last_ids(self) -> tuple[int, int]:
        """Of a run, and of an injection."""
        last = "(SELECT ifnull(max(id), 0) FROM {})"
        query = f"SELECT {last.format('runs')}, {last.format('injections')}"
        run, injection = self._db.execute(query).fetchone()
        return run, injection

    def rewind(self, run: int, injection: int) -> None:
        """Drop every later one, and the parts that are named for those runs. Replies stay."""
        named = "SELECT 1 FROM runs WHERE id > ? AND name LIKE '%, run ' || id"
        with self._db:
            self._db.execute(f"DELETE FROM parts WHERE EXISTS ({named})", (run,))
            for table in reversed(_OF_A_ROUND):
                self._db.execute(f"DELETE FROM {table} WHERE run > ?", (run,))
            self._db.execute("DELETE FROM runs WHERE id > ?", (run,))
            self._db.execute("DELETE FROM injections WHERE id > ?", (injection,))

    def migrate(self, format: Format) -> None:
        format.migrate(self._db)

    def copy_to(self, path: Path) -> None:
        """A plain copy of a journal that is open would lack its latest commits, or be torn."""
        with closing(sqlite3.connect(path)) as copy:
            self._db.backup(copy)

    def copy_into(self, other: "StudyStore") -> None:
        self._db.backup(other._db)

    def fill_from(self, path: Path) -> None:
        """From a journal that cannot be trusted. Only its rows are taken, and none of its SQL."""
        self._db.execute("ATTACH ? AS theirs", (str(path),))
        plain = "SELECT name FROM {}.sqlite_master WHERE sql LIKE 'CREATE TABLE %' ORDER BY rowid"
        theirs = set(self._db.execute(plain.format("theirs")))
        with self._db:
            for (table,) in self._db.execute(plain.format("main")).fetchall():
                stored = "SELECT group_concat(name) FROM pragma_table_info(?, ?)"
                ours, found = (
                    self._db.execute(stored, (table, db)).fetchone()[0] for db in ("main", "theirs")
                )
                if (table,) not in theirs or found != ours:
                    raise BadInput(f"The study is damaged: its {table} are missing.")
                rows = f"SELECT {ours} FROM theirs.{table} ORDER BY rowid"
                self._db.execute(f"INSERT INTO main.{table} {rows}")
        self._db.execute("DETACH theirs")

    def _write(self, query: str, *values: object) -> sqlite3.Cursor:
        """One statement, as a transaction of its own."""
        with self._db:
            return self._db.execute(query, values)
