"""People's keys, and the sessions that they open."""

import hashlib
import re
import secrets
import time
import unicodedata
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from enum import StrEnum

from greenroom_adapters.server_db.shared import Shared, now
from greenroom_simulation.errors import BadInput, Missing, Untimely

FIRST_ADMIN, LOCAL = "admin", "local"
"""Whoever has `GREENROOM_API_KEY`, and whoever uses a server that has no key."""
DEFAULT_PROJECT = "default"
"""Theirs, and that of every key and graph of format 1."""
PROJECT = r"^[A-Za-z0-9][A-Za-z0-9._@-]{0,99}$"
NAME = r"^[^\x00-/:-@\[-`{-\xbf][^\x00-\x1f!-&(-,/:-?\[-^`{-\xbf]{0,63}$"
"""Letters of any script, digits, spaces and . _ @ ' -"""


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
    revoked: str | None
    project: str
    """The Zep API shows it only this project's graphs and users."""


@dataclass(frozen=True)
class Held:
    """A key as it is stored."""

    hash: str
    name: str
    role: Access
    created: str
    revoked: str | None
    person: str
    """An id, which stays with them from key to key, and goes to nobody else of their name."""
    project: str = DEFAULT_PROJECT


def as_stored(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).lower().split())


def name_of(person: str) -> str:
    return person.partition("#")[0]


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Keys:
    def __init__(self, db: Shared) -> None:
        self._db = db

    def add(self, name: str, role: Access, project: str | None = None) -> str:
        """For a new person, by default in a new project. Returns the key, which is not kept."""
        if not (re.fullmatch(NAME, name) and name.isprintable()):
            raise BadInput("A name has up to 64 letters, digits, spaces and . _ @ ' -")
        with self._db.transaction():
            if (name := as_stored(name)) in (FIRST_ADMIN, LOCAL) or self.in_use(name):
                raise Untimely(f"The name {name} is taken. Give another, or replace its key.")
            mark = secrets.token_hex(8)
            plain = re.sub(r"[^a-z0-9._@-]+", "-", name).lstrip("._@-") or "project"
            return self._issue(f"{name}#{mark}", role, project or f"{plain}-{mark[:8]}")

    def replace(self, name: str, project: str | None = None) -> str:
        """A new key for whoever last had that name, with their role, studies and questions."""
        with self._db.transaction():
            if (old := self.latest(as_stored(name))) is None:
                raise Missing(f"Nobody has had a key named {name}.")
            if not old.revoked:
                self.revoke(name)
            return self._issue(old.person, old.role, project or old.project)

    def revoke(self, name: str) -> None:
        query = "UPDATE keys SET revoked = ? WHERE name = ? AND revoked IS NULL RETURNING 1"
        if not self._db.run(query, now(), as_stored(name)):
            raise Missing(f"No key named {name} is in use.")

    def all(self) -> list[Key]:
        held = self._where("1 ORDER BY revoked NOT NULL, name, created DESC, rowid DESC")
        return [Key(key.name, key.role, key.created, key.revoked, key.project) for key in held]

    def ever(self) -> bool:
        """Revoking the last key must not throw a server open."""
        return bool(self._db.run("SELECT 1 FROM keys LIMIT 1"))

    def holder(self, secret: str) -> str | None:
        query = "SELECT name FROM keys WHERE hash = ? AND revoked IS NULL"
        return next((name for (name,) in self._db.run(query, hashed(secret))), None)

    def latest(self, name: str) -> Held | None:
        order = "revoked NOT NULL, created DESC, rowid DESC"
        return next(iter(self._where(f"name = ? ORDER BY {order}", name)), None)

    def in_use(self, name: str) -> Held | None:
        return next(iter(self._where("name = ? AND revoked IS NULL", name)), None)

    def stored(self) -> list[Held]:
        return self._where("1 ORDER BY rowid")

    def keep_revoked(self, keys: Iterable[Held]) -> None:
        """From another copy of the database. One that is unknown here is noted too."""
        query = (
            "INSERT INTO keys VALUES (?, ?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (hash) DO UPDATE SET revoked = excluded.revoked"
        )
        with self._db.transaction():
            for key in (key for key in keys if key.revoked):
                self._db.run(query, *astuple(key))

    def _issue(self, person: str, role: Access, project: str) -> str:
        if not re.fullmatch(PROJECT, project):
            raise BadInput("A project's name has up to 100 letters, digits and . _ @ -")
        secret = f"gr_{secrets.token_urlsafe(32)}"
        row = hashed(secret), name_of(person), role, now(), person, project.lower()
        self._db.run("INSERT INTO keys VALUES (?, ?, ?, ?, NULL, ?, ?)", *row)
        return secret

    def _where(self, where: str, *given: object) -> list[Held]:
        rows = self._db.run(f"SELECT * FROM keys WHERE {where}", *given)
        return [Held(hash, name, Access(role), *rest) for hash, name, role, *rest in rows]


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

    def close_all(self) -> None:
        self._db.run("DELETE FROM sessions")
