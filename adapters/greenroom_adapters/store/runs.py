"""One run's rounds, polls and tones."""

import sqlite3
from collections.abc import Mapping, Sequence

from greenroom_adapters.store.bodies import dump, load
from greenroom_simulation.analysis.history import History
from greenroom_simulation.events import Event
from greenroom_simulation.polls import Reading
from greenroom_simulation.population.totals import Totals
from greenroom_simulation.readings import Measure
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.tones import Tone

METHOD = 2
"""How polls and tones are read. Figures from two methods are never set side by side."""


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

    def is_outdated(self) -> bool:
        query = "SELECT method < ? FROM runs WHERE id = ?"
        return bool(self._db.execute(query, (METHOD, self.id)).fetchone()[0])

    def polled(self, round: int) -> set[int]:
        query = "SELECT agent FROM polls WHERE run = ? AND round = ?"
        return {agent for (agent,) in self._db.execute(query, (self.id, round))}

    def log_poll(self, readings: Sequence[Reading]) -> None:
        rows = ((self.id, r.round, r.agent, *map(r.levels.get, Measure)) for r in readings)
        with self._db:
            self._db.executemany("INSERT INTO polls VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def log_tones(self, tones: Mapping[int, Tone]) -> None:
        query = "SELECT post, round FROM events WHERE run = ? AND post IS NOT NULL"
        rounds = dict(self._db.execute(query, (self.id,)))
        rows = ((self.id, rounds[post], post, tone) for post, tone in tones.items())
        with self._db:
            self._db.executemany("INSERT INTO tones VALUES (?, ?, ?, ?)", rows)

    def tones(self) -> dict[int, Tone]:
        rows = self._db.execute("SELECT post, tone FROM tones WHERE run = ?", (self.id,))
        return {post: Tone(tone) for post, tone in rows}

    def log_totals(self, totals: Totals) -> None:
        with self._db:
            row = f"totals, run {self.id}", dump(totals)
            self._db.execute("REPLACE INTO parts VALUES (?, ?)", row)

    def totals(self) -> Totals | None:
        """Of the whole population, once a run with archetypes has ended."""
        query = "SELECT body FROM parts WHERE name = ?"
        row = self._db.execute(query, (f"totals, run {self.id}",)).fetchone()
        return load(Totals, row[0]) if row else None

    def events(self) -> list[Event]:
        query = "SELECT body FROM events WHERE run = ? ORDER BY round, position"
        return [load(Event, body) for (body,) in self._db.execute(query, (self.id,))]

    def readings(self) -> list[Reading]:
        query = f"SELECT round, agent, {', '.join(Measure)} FROM polls WHERE run = ? ORDER BY 1, 2"
        found = []
        for round, agent, *levels in self._db.execute(query, (self.id,)):
            taken = {m: x for m, x in zip(Measure, levels, strict=True) if x is not None}
            found.append(Reading(round, agent, taken))
        return found

    def history(self, scene: Scene) -> History:
        return History(self.run, scene, self.events(), self.readings(), self.tones(), self.totals())
