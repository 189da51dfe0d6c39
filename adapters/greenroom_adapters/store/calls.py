"""The log of all that was paid for: replies, failures and embeddings."""

import hashlib
import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from greenroom_adapters.llm.wire import Completion, Request
from greenroom_simulation.model import Prompt, Vector


@dataclass(frozen=True)
class Spending:
    calls: int
    prompt_tokens: int
    cached_tokens: int
    reply_tokens: int
    uncounted_calls: int
    """Calls for which the server reported no usage."""


class CallLog:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def logged_reply(self, request: Request) -> Completion | None:
        query = "SELECT body FROM replies WHERE request = ? ORDER BY id"
        row = self._db.execute(query, (request.fingerprint,)).fetchone()
        return Completion.model_validate(json.loads(row[0])) if row else None

    def log_reply(self, request: Request, completion: Completion) -> None:
        used = completion.usage
        tokens = (used.prompt_tokens, used.cached_tokens, used.completion_tokens) if used else None
        with self._db:
            self._db.execute(
                "INSERT INTO replies VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                (
                    request.fingerprint,
                    request.prompt.purpose,
                    request.prompt.subject,
                    *(tokens or (None, None, None)),
                    # Escaped, because a reply may hold half of a surrogate pair.
                    json.dumps(completion.model_dump(exclude_none=True)),
                ),
            )

    def log_failure(self, prompt: Prompt, reason: str) -> None:
        with self._db:
            row = (prompt.purpose, prompt.subject, reason)
            self._db.execute("INSERT INTO failures VALUES (?, ?, ?)", row)

    def logged_vector(self, text: str) -> Vector | None:
        query = "SELECT vector FROM embeddings WHERE text = ?"
        row = self._db.execute(query, (_hashed(text),)).fetchone()
        return np.frombuffer(row[0], "<f4") if row else None

    def log_vectors(self, vectors: Mapping[str, Vector]) -> None:
        rows = ((_hashed(text), vector.astype("<f4").tobytes()) for text, vector in vectors.items())
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", rows)

    def spending(self) -> Spending:
        query = """
            SELECT count(*), total(prompt_tokens), total(cached_tokens), total(reply_tokens),
                   count(*) - count(prompt_tokens + reply_tokens)
            FROM replies
        """
        return Spending(*map(int, self._db.execute(query).fetchone()))

    def failures(self) -> dict[str, int]:
        """How many questions of each purpose got no usable reply."""
        return dict(self._db.execute("SELECT purpose, count(*) FROM failures GROUP BY purpose"))


def _hashed(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
