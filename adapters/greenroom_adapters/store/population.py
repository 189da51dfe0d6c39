"""A `Population` as rows of the journal: one for each array, or for a column's values."""

import json
import sqlite3
from typing import Any

import numpy as np

from greenroom_simulation.errors import BadInput
from greenroom_simulation.population.people import Column, Population

_ARRAYS = ("played", "archetypes", "first_ties", "targets", "strengths")
_CODES, _VALUES, _JSON = "codes of ", "values of ", "json"


def put_population(db: sqlite3.Connection, population: Population | None) -> None:
    with db:
        db.execute("DELETE FROM population")
        if population is None:
            return
        arrays = {name: getattr(population, name) for name in _ARRAYS}
        arrays |= {_CODES + name: column.codes for name, column in population.columns.items()}
        rows = [(name, array.dtype.str, array.tobytes()) for name, array in arrays.items()]
        for name, column in population.columns.items():
            rows.append((_VALUES + name, _JSON, json.dumps(column.values).encode()))
        db.executemany("INSERT INTO population VALUES (?, ?, ?)", rows)


def stored_population(db: sqlite3.Connection) -> Population | None:
    try:
        found: dict[str, Any] = {
            name: json.loads(body) if kind == _JSON else np.frombuffer(body, kind)
            for name, kind, body in db.execute("SELECT name, type, body FROM population")
        }
        names = [name.removeprefix(_CODES) for name in found if name.startswith(_CODES)]
        columns = {name: Column(found[_VALUES + name], found[_CODES + name]) for name in names}
        return Population(columns, *(found[name] for name in _ARRAYS)) if found else None
    except (KeyError, TypeError, ValueError):
        raise BadInput("The study is damaged: its followers cannot be read.") from None
