"""Looking at a little of a large study. No query here reads a whole run."""

import json
import sqlite3
from collections.abc import Sequence

from greenroom_adapters.store.bodies import load
from greenroom_simulation.actions import ARRIVE
from greenroom_simulation.arenas.registry import ARENAS
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.errors import Missing
from greenroom_simulation.events import Event
from greenroom_simulation.network.ties import Tie
from greenroom_simulation.text import matches
from greenroom_simulation.tones import Tone

_ANYWHERE = f"platform IN ({', '.join(map(repr, ARENAS))})"
_LAST = 2**62
_LATEST = (
    "SELECT * FROM (SELECT rowid AS id FROM events WHERE run = :run AND {} AND rowid < :before "
    "ORDER BY rowid DESC LIMIT :limit)"
)
_TOLD = ":agent IN (SELECT value FROM json_each(body, '$.told'))"
_MATCHING = """
    FROM agents WHERE (:segment IS NULL OR json_extract(body, '$.segment') = :segment)
    AND (:search = '' OR matches(
        json_extract(body, '$.name', '$.handle', '$.occupation', '$.segment'), :search))
"""
# The LIMIT keeps SQLite from merging the two queries, and then sorting whole agents.
_SEGMENTS = """
    SELECT json_extract(few, '$[0]'), json_extract(few, '$[1]'),
           total(ifnull(json_extract(few, '$[3]'), 1))
    FROM (
        SELECT id, json_extract(body, '$.segment', '$.stance', '$.stakeholder', '$.weight') AS few
        FROM agents LIMIT -1
    ) WHERE NOT json_extract(few, '$[2]') GROUP BY 1, 2 ORDER BY min(id)
"""
_SUPPORT = """
    SELECT round, sum(support * value) / sum(value)
    FROM json_each(?) JOIN polls ON run = ? AND agent = CAST(key AS INTEGER) GROUP BY round
"""


class Browser:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        connection.create_function("matches", 2, matches, deterministic=True)

    def posts(self, run: int, platform: str, before: int | None, limit: int) -> list[Event]:
        """The latest first."""
        where = "run = ? AND platform = ? AND post < ? ORDER BY post DESC LIMIT ?"
        return self._events(where, run, platform, before or _LAST, limit)

    def post(self, run: int, id: int) -> Event:
        if not (found := self._events(f"run = ? AND {_ANYWHERE} AND post = ?", run, id)):
            raise Missing(f"That run has no post {id}.")
        return found[0]

    def answers(self, run: int, post: int, after: int, limit: int) -> list[Event]:
        where = "run = ? AND target = ? AND +post > ? ORDER BY +post LIMIT ?"
        return self._events(where, run, post, after, limit)

    def responses(self, run: int, post: int) -> dict[str, int]:
        query = "SELECT action, count(*) FROM events WHERE run = ? AND target = ? GROUP BY action"
        return dict(self._db.execute(query, (run, post)))

    def tone(self, run: int, post: int) -> Tone | None:
        query = "SELECT tone FROM tones WHERE run = ? AND post = ?"
        row = self._db.execute(query, (run, post)).fetchone()
        return Tone(row[0]) if row else None

    def actions(self, run: int, before: int | None, limit: int) -> list[tuple[int, Event]]:
        """The latest first. It sorts the run's events, which only a game has few enough for."""
        query = "SELECT rowid, body FROM events WHERE run = ? AND rowid < ? ORDER BY 1 DESC LIMIT ?"
        rows = self._db.execute(query, (run, before or _LAST, limit))
        return [(place, load(Event, body)) for place, body in rows]

    def arrivals(self, run: int) -> list[Event]:
        return self._events("run = ? AND action = ? ORDER BY agent", run, ARRIVE.name)

    def concerning(
        self, run: int, agent: int, before: int | None, limit: int, *, in_a_game: bool
    ) -> list[tuple[int, Event]]:
        """What an agent did, what was aimed at it, and what came from outside; the latest first."""
        ways = ["agent = :agent", "addressee = :agent", _TOLD if in_a_game else "agent IS NULL"]
        ids = " UNION ".join(map(_LATEST.format, ways))
        query = f"SELECT rowid, body FROM events WHERE rowid IN ({ids}) ORDER BY 1 DESC"
        given = {"run": run, "agent": agent, "before": before or _LAST, "limit": limit}
        rows = self._db.execute(query, given).fetchmany(limit)
        return [(place, load(Event, body)) for place, body in rows]

    def agents(
        self, search: str, segment: str | None, offset: int, limit: int
    ) -> tuple[list[Agent], int]:
        """And how many match in all."""
        given = {"search": search, "segment": segment}
        ids = [id for (id,) in self._db.execute(f"SELECT id {_MATCHING} ORDER BY id", given)]
        query = "SELECT body FROM agents WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
        rows = self._db.execute(query, (json.dumps(ids[offset : offset + limit]),))
        return [load(Agent, body) for (body,) in rows], len(ids)

    def public(self) -> list[tuple[str, Stance, float]]:
        """The weight of each segment and stance."""
        return [(name, Stance(side), n) for name, side, n in self._db.execute(_SEGMENTS)]

    def ties(self, source: int) -> list[Tie]:
        return [Tie(*r) for r in self._db.execute("SELECT * FROM ties WHERE source = ?", (source,))]

    def polled(self, run: int) -> list[int]:
        query = "SELECT agent FROM polls WHERE run = ? AND round = 0"
        return [agent for (agent,) in self._db.execute(query, (run,))]

    def support(self, run: int, agents: Sequence[Agent]) -> dict[int, float]:
        """Their mean, by round."""
        weights = json.dumps({agent.id: agent.weight for agent in agents})
        return dict(self._db.execute(_SUPPORT, (weights, run)))

    def _events(self, where: str, *given: object) -> list[Event]:
        rows = self._db.execute(f"SELECT body FROM events WHERE {where}", given)
        return [load(Event, body) for (body,) in rows]
