"""`cast.csv` and `ties.csv`, which a study writes and can be given back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, get_origin

from greenroom._spec.study_file import MOST_AGENTS
from greenroom._spec.typed import keys, scalar, validated
from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.documents.tables import read_table, to_csv
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.cast.profile import MOST_SEGMENTS, Name, Row
from greenroom_simulation.errors import BadInput
from greenroom_simulation.mind.state import TRAITS
from greenroom_simulation.network.ties import Tie
from greenroom_simulation.sections import Section, Share, Signed

T = TypeVar("T")

_LIST = "|"
_SIMULATED = "simulated"
"""A mark for whoever reads the file, since a model writes stakeholders' reasons."""
_COLUMNS = list(dict.fromkeys(["name", "stakeholder", "segment", *keys(Row)]))


@dataclass(frozen=True, slots=True)
class Edge(Section):
    """`source` hears `target`."""

    source: Name
    target: Name
    type: Name = "follows"
    strength: Share = 0.5
    sentiment: Signed = 0


def read_cast(path: Path, reader: Reader) -> list[Row]:
    rows: list[Row] = []
    met = set()
    for place, row in _records(path, Row, reader):
        if len(rows) == MOST_AGENTS:
            raise BadInput(f"{path} has more than {MOST_AGENTS:,} agents.")
        if row.stakeholder and not row.name:
            raise BadInput(f"{place}: a stakeholder needs a name.")
        for name in filter(None, (row.name, row.handle)):
            if name.casefold() in met:
                raise BadInput(f"{place}: {name} is given twice.")
            met.add(name.casefold())
        rows.append(row)
    if len({(row.segment or "").casefold() for row in rows}) > MOST_SEGMENTS:
        raise BadInput(f"{path} has more than {MOST_SEGMENTS} segments. Merge some.")
    return rows


def read_edges(path: Path, reader: Reader) -> list[Edge]:
    edges, met = [], set()
    for place, edge in _records(path, Edge, reader):
        pair = edge.source.casefold(), edge.target.casefold()
        if pair[0] == pair[1] or pair in met:
            problem = "is given twice" if pair in met else "joins an agent to itself"
            raise BadInput(f"{place}: this tie {problem}.")
        met.add(pair)
        edges.append(edge)
    return edges


def cast_csv(agents: Iterable[Agent]) -> str:
    def cell(agent: Agent, column: str) -> object:
        value = getattr(agent.traits if column in TRAITS else agent, column)
        if isinstance(value, bool):
            return "yes" if value else "no"
        return f" {_LIST} ".join(value) if isinstance(value, tuple) else value

    rows = ([*(cell(agent, column) for column in _COLUMNS), "yes"] for agent in agents)
    return to_csv([*_COLUMNS, _SIMULATED], rows)


def ties_csv(ties: Iterable[Tie], agents: Sequence[Agent]) -> str:
    rows = (
        (agents[tie.source].name, agents[tie.target].name, tie.type, tie.strength, tie.sentiment)
        for tie in ties
    )
    return to_csv(list(keys(Edge)), rows)


def _records(path: Path, kind: type[T], reader: Reader) -> Iterator[tuple[str, T]]:
    columns, place = keys(kind), ""
    known = [*columns, _SIMULATED] if kind is Row else [*columns]

    def value(column: str, cell: str) -> object:
        if get_origin(columns[column]) is tuple:
            return [item for item in cell.split(_LIST) if item.strip()]
        try:
            return scalar(cell, columns[column])
        except LookupError as unknown:
            raise BadInput(f"{place}: {column}: {unknown}") from None

    for place, cells in read_table(path, known, reader):
        cells.pop(_SIMULATED, None)
        content = {column: value(column, cell) for column, cell in cells.items()}
        yield place, validated(kind, content, place)
    if not place:
        raise BadInput(f"{path} has no rows under its header.")
