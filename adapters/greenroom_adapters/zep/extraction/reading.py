"""What either extractor is given."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from greenroom_adapters.graph.declared import Declared
from greenroom_adapters.graph.ontology import Ontology
from greenroom_adapters.graph.records import Episode
from greenroom_adapters.zep.extraction.changes import Changes
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.store import Store
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Model

Merging = Callable[[Changes], Awaitable[None]]
"""Adds what was read to the changes, as the graph stands now."""


@dataclass(frozen=True)
class Reading:
    store: Store
    model: Model
    graph: Graph
    episode: Episode
    passages: list[Passage]
    earlier: list[str]
    """What came just before, in its thread, its document or else its graph."""
    declared: Declared
    ontology: Ontology
    strict: bool
