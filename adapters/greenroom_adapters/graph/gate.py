"""The gate: no study goes on from an empty graph. It trusts FalkorDB's counts and nothing else."""

from dataclasses import dataclass

from greenroom_adapters.graph.database import Database
from greenroom_simulation.errors import GateFailed

# Journals store a failure as text, and the metrics know these two by how they begin.
EMPTY = "The graph is empty"
UNTYPED = "No node in the graph has a type"


@dataclass(frozen=True)
class Counts:
    nodes: int
    typed_nodes: int
    edges: int

    def __str__(self) -> str:
        return f"{self.nodes} nodes, {self.typed_nodes} typed, {self.edges} edges"


async def count(database: Database, graph: str) -> Counts:
    if graph not in await database.graphs():
        return Counts(0, 0, 0)
    queries = (
        "MATCH (n:Entity) RETURN count(n)",
        "MATCH (n:Entity) WHERE any(l IN labels(n) WHERE NOT l IN ['Entity', 'Node']) "
        "RETURN count(n)",
        "MATCH (:Entity)-[e:RELATES_TO]->(:Entity) RETURN count(e)",
    )
    return Counts(*[(await database.read(graph, query))[0][0] for query in queries])


async def pass_gate(database: Database, graph: str, origin: str, likely_cause: str) -> Counts:
    """`origin` says what the graph was made from, and `likely_cause` why it would be empty."""
    counts = await count(database, graph)
    untyped = "It was probably written without an ontology. Build it again with `greenroom ingest`."
    judge(counts, origin, likely_cause, untyped)
    return counts


def judge(counts: Counts, origin: str, why_empty: str, why_untyped: str) -> None:
    if not counts.nodes:
        raise GateFailed(f"{EMPTY}: {origin} gave {counts}.\n{why_empty}")
    if not counts.typed_nodes:
        raise GateFailed(f"{UNTYPED}: {origin} gave {counts}.\n{why_untyped}")
