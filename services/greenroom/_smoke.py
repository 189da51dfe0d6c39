"""Checks of a whole stack, or of one graph. They run in order and stop at the first failure."""

import tempfile
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path

from greenroom._ingest import before_the_graph, new_graph_id
from greenroom._settings import Settings
from greenroom._stack import Stack, open_stack
from greenroom_adapters.documents.passages import split
from greenroom_adapters.graph.documents import DocumentGraph
from greenroom_adapters.graph.gate import pass_gate
from greenroom_adapters.graph.ingest import Ingest
from greenroom_adapters.graph.ontology import design_ontology
from greenroom_adapters.llm.canary import prove_guided, prove_logprobs
from greenroom_adapters.llm.guided import GuidedModel
from greenroom_adapters.store.study import scratch_store
from greenroom_adapters.zep.journal.connection import FILE, FOLDER, stored_key
from greenroom_simulation.errors import BadInput, GateFailed, GreenroomError
from greenroom_simulation.knowledge import Document
from greenroom_simulation.progress import Progress

STACK_CHECKS: tuple[str, ...] = (
    "model",
    "schema",
    "probabilities",
    "embeddings",
    "FalkorDB",
    "graph",
)
_GRAPH_CHECKS = ("FalkorDB", "graph")
_KNOWN_TEXT = Document(
    "the smoke test's text",
    "Nadia Ferro leads Larkfield Water. The Riverside Tenants Union opposes Larkfield Water over "
    "its plan to raise bills. Owen Brandt works for the Riverside Tenants Union.",
)


@dataclass(frozen=True)
class Check:
    name: str
    detail: str
    exit_status: int = 0


async def smoke(settings: Settings, graph: str | None, progress: Progress) -> list[Check]:
    """The checks that passed, followed by the one that failed, if any."""
    checks: list[Check] = []
    with tempfile.TemporaryDirectory(prefix="greenroom-") as scratch:
        async with open_stack(settings, progress) as stack:
            if graph is None:
                names, steps = STACK_CHECKS, _check_stack(stack, Path(scratch), progress)
            else:
                names, steps = _GRAPH_CHECKS, _check_graph(stack, settings.home, graph)
            async with aclosing(steps):
                for name in names:
                    try:
                        checks.append(Check(name, await anext(steps)))
                    except GreenroomError as error:
                        return [*checks, Check(name, str(error), error.exit_status)]
    return checks


async def _check_stack(
    stack: Stack, scratch: Path, progress: Progress
) -> AsyncGenerator[str, None]:
    progress.stage("Starting", 1)
    pool = await stack.pool()
    servers = f" on {len(pool.chats)} servers" * (len(pool.chats) > 1)
    yield f"{pool.model} answers{servers}, with a context of {pool.context} tokens"
    reasoning_tokens = max([await prove_guided(chat) for chat in pool.chats])
    yield "enforced against a prompt that asked for something else"
    for chat in pool.chats:
        await prove_logprobs(chat, reasoning_tokens)
    yield "served"
    embedder = await stack.embedder()
    [vector] = await embedder.embed([_KNOWN_TEXT.text])
    yield f"{stack.embedding_model} gives {len(vector)} dimensions"
    database = await stack.database(scratch)
    progress.step()
    yield "answers"

    passages = split([_KNOWN_TEXT])
    id = new_graph_id("smoke")
    try:
        with scratch_store() as store:
            model = GuidedModel(pool, store.calls, 0, reasoning_tokens)
            graph = DocumentGraph(database, id, embedder)
            progress.stage("Reading", 1)
            ontology = await before_the_graph(design_ontology(model, passages), progress)
            counts = await Ingest(model, ontology, database, graph, progress).run(passages)
    finally:
        await database.delete(id)
    if not counts.edges:
        raise GateFailed(
            f"A text that states three relationships gave {counts}. Use a stronger model."
        )
    yield f"a known text gave {counts}"


async def _check_graph(stack: Stack, home: Path, graph: str) -> AsyncGenerator[str, None]:
    key = stored_key(home / FOLDER / FILE, graph)
    database = await stack.database(home / FOLDER if key else home, shared=True)
    yield "answers"
    if not key and graph not in await database.graphs():
        raise BadInput(
            f"FalkorDB has no graph {graph}. Check the id, and that GREENROOM_GRAPH_URL or "
            "GREENROOM_HOME is as it was when the graph was built."
        )
    remedy = "See its episodes' errors" if key else "Build it again with `greenroom ingest`"
    yield str(
        await pass_gate(database, key or graph, graph, f"Nothing was extracted into it. {remedy}.")
    )
