"""What is worked out from a finished study for its pages. It can always be made again."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from greenroom_adapters.store.bodies import dump, load

T = TypeVar("T")


def write_digest(path: Path, parts: Iterable[tuple[str, object]]) -> None:
    partial = path.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    with closing(sqlite3.connect(partial)) as db, db:
        db.execute("PRAGMA journal_mode = OFF")
        db.execute("CREATE TABLE parts (name TEXT PRIMARY KEY, body TEXT NOT NULL)")
        db.executemany("INSERT INTO parts VALUES (?, ?)", ((n, dump(part)) for n, part in parts))
    partial.replace(path)


def digested(path: Path, name: str, kind: type[T]) -> T | None:
    if not path.exists():
        return None
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as db:
        row = db.execute("SELECT body FROM parts WHERE name = ?", (name,)).fetchone()
    return load(kind, row[0]) if row else None
