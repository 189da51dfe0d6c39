"""Named keys, and the sessions that they open."""

import hashlib
import re
import secrets
import time
from dataclasses import dataclass
from enum import StrEnum

from greenroom_adapters.server_db.shared import Shared, now
from greenroom_simulation.errors import BadInput, Missing, Untimely

FIRST_ADMIN, LOCAL = "admin", "local"
"""Whoever has `GREENROOM_API_KEY`, and whoever uses a server that has no key."""
NAME = r"^[A-Za-z0-9][A-Za-z0-9._@-]{0,63}$"


class Access(StrEnum):
    VIEWER = "viewer"
    ANALYST = "analyst"
    ADMIN = "admin"

    def covers(self, other: "Access") -> bool:
        return list(Access).index(self) >= list(Access).index(other)


@dataclass(frozen=True)
class Key:
    name: str
    role: Access
    created: str
    revoked: str | None = None


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Keys:
    def __init__(self, db: Shared) -> None:
        self._db = db

    def add(self, name: str, role: Access) -> str:
        """Returns the key, which is not kept."""
        if not re.fullmatch(NAME, name):
            raise BadInput("A key's name has up to 64 letters, digits and . _ @ -")
        name, secret = name.lower(), f"gr_{secrets.token_urlsafe(32)}"
        with self._db.transaction():
            if name in (FIRST_ADMIN, LOCAL) or self.named(name):
                raise Untimely(f"The name {name} is taken. Give another, or revoke its key first.")
            row = hashed(secret), name, role, now()
            self._db.run("INSERT INTO keys VALUES (?, ?, ?, ?, NULL)", *row)
        return secret

    def revoke(self, name: str) -> None:
        query = "UPDATE keys SET revoked = ? WHERE name = ? AND revoked IS NULL RETURNING 1"
        if not self._db.run(query, now(), name.lower()):
            raise Missing(f"No key named {name} is in use.")

    def all(self) -> list[Key]:
        query = "SELECT name, role, created, revoked FROM keys ORDER BY revoked NOT NULL, name"
        return [Key(name, Access(role), *rest) for name, role, *rest in self._db.run(query)]

    def ever(self) -> bool:
        """Revoking the last key must not throw a server open."""
        return bool(self._db.run("SELECT 1 FROM keys LIMIT 1"))

    def holder(self, secret: str) -> str | None:
        query = "SELECT name FROM keys WHERE hash = ? AND revoked IS NULL"
        return next((name for (name,) in self._db.run(query, hashed(secret))), None)

    def named(self, name: str) -> tuple[Access, str] | None:
        """The role and the hash of the key that is in use."""
        query = "SELECT role, hash FROM keys WHERE name = ? AND revoked IS NULL"
        return next(((Access(role), hash) for role, hash in self._db.run(query, name)), None)


class Sessions:
    def __init__(self, db: Shared) -> None:
        self._db = db

    def open(self, token: str, name: str, proof: str, seconds: float) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM sessions WHERE expires < ?", time.time())
            row = hashed(token), name, proof, time.time() + seconds
            self._db.run("INSERT INTO sessions VALUES (?, ?, ?, ?)", *row)

    def find(self, token: str) -> tuple[str, str] | None:
        """Its name and proof."""
        query = "SELECT name, proof FROM sessions WHERE hash = ? AND expires > ?"
        return next(iter(self._db.run(query, hashed(token), time.time())), None)

    def close(self, token: str) -> None:
        self._db.run("DELETE FROM sessions WHERE hash = ?", hashed(token))
