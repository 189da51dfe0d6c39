"""One run's rounds and polls."""

import sqlite3
from collections.abc import Sequence

from greenroom_adapters.store.bodies import dump, load
from greenroom_simulation.events import Event
from greenroom_simulation.polls import Reading
from greenroom_simulation.scene import Run


class RunJournal:
    def __init__(self, connection: sqlite3.Connection, id: int, run: Run) -> None:
        self._db = connection
        self.id = id
        self.run = run

    def commit(self, round: int, events: Sequence[Event]) -> None:
        rows = ((self.id, round, position, dump(event)) for position, event in enumerate(events))
        with self._db:
            self._db.execute("INSERT INTO rounds VALUES (?, ?)", (self.id, round))
            self._db.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", rows)

    def committed(self, round: int) -> list[Event] | None:
        key = (self.id, round)
        if not self._db.execute("SELECT 1 FROM rounds WHERE run = ? AND round = ?", key).fetchone():
            return None
        query = "SELECT body FROM events WHERE run = ? AND round = ? ORDER BY position"
        return [load(Event, body) for (body,) in self._db.execute(query, key)]

    def last_round(self) -> int:
        """-1 if none is committed."""
        query = "SELECT coalesce(max(round), -1) FROM rounds WHERE run = ?"
        return int(self._db.execute(query, (self.id,)).fetchone()[0])

    def end(self, facts: int) -> None:
        with self._db:
            self._db.execute("UPDATE runs SET facts = ? WHERE id = ?", (facts, self.id))

    def facts(self) -> int | None:
        """How many its graph should hold. None until the run has ended."""
        [facts] = self._db.execute("SELECT facts FROM runs WHERE id = ?", (self.id,)).fetchone()
        return None if facts is None else int(facts)

    def has_poll(self, round: int) -> bool:
        query = "SELECT 1 FROM polls WHERE run = ? AND round = ?"
        return self._db.execute(query, (self.id, round)).fetchone() is not None

    def log_poll(self, readings: Sequence[Reading]) -> None:
        rows = ((self.id, reading.round, reading.agent, reading.support) for reading in readings)
        with self._db:
            self._db.executemany("INSERT INTO polls VALUES (?, ?, ?, ?)", rows)

    def events(self) -> list[Event]:
        query = "SELECT body FROM events WHERE run = ? ORDER BY round, position"
        return [load(Event, body) for (body,) in self._db.execute(query, (self.id,))]

    def readings(self) -> list[Reading]:
        query = "SELECT round, agent, support FROM polls WHERE run = ? ORDER BY round, agent"
        return [Reading(*row) for row in self._db.execute(query, (self.id,))]
