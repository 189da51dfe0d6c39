"""The gate, for episodes that gave no typed node. They fail only if they leave the graph empty."""

from dataclasses import replace

from greenroom_adapters.graph.gate import count, judge
from greenroom_adapters.graph.records import Node
from greenroom_adapters.zep.extraction.statements import home_of_statements
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.jobs import State
from greenroom_adapters.zep.journal.settings import ONTOLOGY
from greenroom_adapters.zep.store import Store
from greenroom_simulation.errors import GateFailed

_WHY_EMPTY = "Either the text names nothing, or the model is too weak: try `greenroom smoke`."
_WHY_UNTYPED = "No type of the graph's ontology fits what was found. Widen it, and retry."


async def settle(store: Store, graph: Graph, *, final: bool) -> bool:
    """Whether the graph passes. If not, the episodes fail only once no more are coming."""
    journal = store.journal
    if not journal.jobs.of_graph(graph, State.HELD, 1):
        return True
    index = await store.current(graph)
    assert index is not None, "a held episode is in the graph"
    counts = await count(index.database, index.graph)
    # The node for statements is there whatever the model does.
    if journal.records.find(Node, home_of_statements(graph)):
        counts = replace(counts, nodes=counts.nodes - 1)
    held, failure = journal.jobs.of_graph(graph, State.HELD), None
    # With no ontology nobody asked for types, and fact triples have none.
    if journal.settings.get(ONTOLOGY, graph).types or not counts.nodes:
        origin = f"{len(held)} {'episode' if len(held) == 1 else 'episodes'} of {graph.graph_id}"
        try:
            judge(counts, origin, _WHY_EMPTY, _WHY_UNTYPED)
        except GateFailed as error:
            failure = str(error)
    if failure is None or final:
        state = State.FAILED if failure else State.SUCCEEDED
        with journal.transaction():
            for job in held:
                journal.jobs.mark(job.episode, state, failure)
    return failure is None
