"""What a graph holds, for studies and for the Zep API alike."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

TRIPLE = "fact_triple"
"""The source of an episode whose nodes and edges were given, not extracted."""
STATEMENT = "STATEMENT"
"""The name of an edge from a node to itself, which holds a sentence that no other edge does."""
_SUMMARY_CHARACTERS = 800


@dataclass(frozen=True)
class Node:
    uuid: str
    name: str
    created_at: datetime
    types: tuple[str, ...] = ()
    attributes: dict[str, Any] = field(default_factory=dict)
    person: bool = False
    titles: tuple[str, ...] = ()
    description: str = ""
    """A summary that was given, rather than gathered."""
    notes: tuple[str, ...] = ()
    """The latest sentences that name it."""

    @property
    def summary(self) -> str:
        return " ".join(filter(None, (self.description, *self.notes)))

    @property
    def meaning(self) -> str:
        """The text that its vector stands for."""
        return self.name


def latest_notes(*notes: str) -> tuple[str, ...]:
    kept = list(dict.fromkeys(note[:_SUMMARY_CHARACTERS] for note in notes))
    while sum(map(len, kept)) > _SUMMARY_CHARACTERS:
        del kept[1 if len(kept) > 2 else 0]  # The first usually says who it is.
    return tuple(kept)


@dataclass(frozen=True)
class Edge:
    """Bi-temporal: `valid_at` and `invalid_at` are the world's time, and the other two ours."""

    uuid: str
    source: str
    target: str
    name: str
    fact: str
    created_at: datetime
    told_at: datetime
    """The time of the episode that first stated it, which says which of two facts is the later."""
    valid_at: datetime | None = None
    invalid_at: datetime | None = None
    expired_at: datetime | None = None
    episodes: tuple[str, ...] = ()
    attributes: dict[str, Any] = field(default_factory=dict)
    superseded_by: tuple[str, ...] = ()
    stated_end: datetime | None = None
    """The `invalid_at` that it had before it was superseded."""

    @property
    def meaning(self) -> str:
        return self.fact


@dataclass(frozen=True)
class Told:
    """What one episode gave to a node, so that the node can be made again without another."""

    name: str
    notes: tuple[str, ...] = ()
    attributes: dict[str, Any] = field(default_factory=dict)
    description: str | None = None


@dataclass(frozen=True)
class Episode:
    uuid: str
    content: str
    created_at: datetime
    source: str = "text"
    source_description: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    nodes: tuple[str, ...] = ()
    edges: tuple[str, ...] = ()
    told: dict[str, Told] = field(default_factory=dict)
    restated: dict[str, Told] = field(default_factory=dict)
    """By edge: its own name, words and attributes for a fact that the graph had in other words."""
    dropped_names: tuple[str, ...] = ()
    """The model gave them, and twice failed to find them in the text."""
    document: str | None = None
    thread: str | None = None
    role: str | None = None
    sender: str | None = None
    is_ignored: bool = False
    """A message that stays in its thread, and out of the graph."""

    @property
    def part_of(self) -> str | None:
        return self.thread or self.document

    @property
    def meaning(self) -> str:
        return self.content[:1000]


Record = Node | Edge | Episode
