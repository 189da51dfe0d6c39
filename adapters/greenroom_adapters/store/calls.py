"""The log of all that was paid for: replies, failures and embeddings."""

import hashlib
import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from greenroom_adapters.llm.wire import Completion, Request, Usage
from greenroom_simulation.model import Vector


@dataclass(frozen=True)
class Spending:
    calls: int
    prompt_tokens: int
    cached_tokens: int
    reply_tokens: int
    uncounted_calls: int
    """Calls for which the server reported no usage. Their tokens are estimates."""


class Entry(NamedTuple):
    """A reply as the journal holds it."""

    request: str
    purpose: str
    subject: str
    prompt_tokens: int
    cached_tokens: int
    reply_tokens: int
    estimated: bool
    body: str

    @classmethod
    def of(cls, request: Request, completion: Completion) -> Self:
        prompt, (read, written) = request.prompt, completion.counted(request)
        usage = completion.usage or Usage()
        estimated = usage.prompt_tokens is None or usage.completion_tokens is None
        # Escaped, because a reply may hold half of a surrogate pair.
        body = json.dumps(completion.model_dump(exclude_none=True))
        tokens = read, usage.cached_tokens, written
        return cls(request.fingerprint, prompt.purpose, prompt.subject, *tokens, estimated, body)


class Failure(NamedTuple):
    """A question with no usable reply. It stands until its first request is sent again."""

    request: str
    purpose: str
    subject: str
    reason: str

    @classmethod
    def of(cls, first: Request, reason: str) -> Self:
        return cls(first.fingerprint, first.prompt.purpose, first.prompt.subject, reason)


def completion_in(body: str | None) -> Completion | None:
    return None if body is None else Completion.model_validate(json.loads(body))


class CallLog:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._tokens: int | None = None

    @property
    def tokens(self) -> int:
        """All that the study has spent, kept up as replies arrive."""
        if self._tokens is None:
            spent = self.spending()
            self._tokens = spent.prompt_tokens + spent.reply_tokens
        return self._tokens

    def logged_reply(self, request: Request) -> Completion | None:
        """The latest."""
        query = "SELECT body FROM replies WHERE subject = ? AND request = ? ORDER BY id DESC"
        row = self._db.execute(query, (request.prompt.subject, request.fingerprint)).fetchone()
        return completion_in(row and row[0])

    def replies_about(self, subject: str) -> dict[str, str]:
        """Their bodies, by request: of each, the latest."""
        query = "SELECT request, body FROM replies WHERE subject = ? ORDER BY id"
        return dict(self._db.execute(query, (subject,)))

    def log_reply(self, request: Request, completion: Completion) -> None:
        self.add([Entry.of(request, completion)], [])

    def log_failure(self, request: Request, reason: str) -> None:
        self.add([], [Failure.of(request, reason)])

    def add(self, entries: Sequence[Entry], failures: Sequence[Failure]) -> None:
        total = self.tokens + sum(entry.prompt_tokens + entry.reply_tokens for entry in entries)
        with self._db:
            self._db.executemany("INSERT INTO replies VALUES (NULL, ?,?,?,?,?,?,?,?)", entries)
            self._db.executemany("DELETE FROM failures WHERE prompt = ?", (e[:1] for e in entries))
            if failures:
                self._db.executemany("INSERT OR IGNORE INTO failures VALUES (?,?,?,?)", failures)
        self._tokens = total

    def bill_as(self, other: "CallLog") -> None:
        """Take on another log's costs and failures, with nothing of what was asked or said."""
        costs = "purpose, prompt_tokens, cached_tokens, reply_tokens, estimated"
        with self._db:
            self._db.executemany(
                "INSERT INTO replies VALUES (NULL, '', ?, '', ?, ?, ?, ?, '')",
                other._db.execute(f"SELECT {costs} FROM replies ORDER BY id"),
            )
            self._db.executemany(
                "INSERT INTO failures VALUES (?, ?, '', '')",
                other._db.execute("SELECT rowid, purpose FROM failures"),
            )
        self._tokens = None

    def logged_vector(self, text: str) -> Vector | None:
        query = "SELECT vector FROM embeddings WHERE text = ?"
        row = self._db.execute(query, (_hashed(text),)).fetchone()
        return np.frombuffer(row[0], "<f4") if row else None

    def log_vectors(self, vectors: Mapping[str, Vector]) -> Mapping[str, Vector]:
        rows = ((_hashed(text), vector.astype("<f4").tobytes()) for text, vector in vectors.items())
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", rows)
        return {text: held for text in vectors if (held := self.logged_vector(text)) is not None}

    def drop_vectors(self, unless_of_width: int) -> None:
        with self._db:
            query = "DELETE FROM embeddings WHERE length(vector) != 4 * ?"
            self._db.execute(query, (unless_of_width,))

    def count(self) -> int:
        """Replies are numbered from 1, and never deleted."""
        return int(self._db.execute("SELECT coalesce(max(id), 0) FROM replies").fetchone()[0])

    def spending(self, after: int = 0) -> Spending:
        """On the replies that came after the first so many."""
        query = """
            SELECT count(*), total(prompt_tokens), total(cached_tokens), total(reply_tokens),
                   total(estimated)
            FROM replies WHERE id > ?
        """
        return Spending(*map(int, self._db.execute(query, (after,)).fetchone()))

    def failures(self) -> dict[str, int]:
        """How many questions of each purpose got no usable reply."""
        return dict(self._db.execute("SELECT purpose, count(*) FROM failures GROUP BY purpose"))


def _hashed(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
