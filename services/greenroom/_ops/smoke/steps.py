"""The checks themselves. Each yields what it found, or raises its cause and remedy."""

from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path

from greenroom._ops.smoke.debate import debate_for
from greenroom._ops.smoke.load import best_of, rising
from greenroom._pipeline.ingest import before_the_graph, new_graph_id
from greenroom._results import wording
from greenroom._results.pretest.wording import faults_in_words, record_in_words
from greenroom._runtime import throughput
from greenroom._runtime.cluster.joining import joined
from greenroom._runtime.credentials import credentials_of
from greenroom._runtime.models import Models, Proven
from greenroom._runtime.settings import Settings
from greenroom._runtime.stack import Stack
from greenroom_adapters.documents.passages import split
from greenroom_adapters.endpoint import Endpoint
from greenroom_adapters.graph.database import Database
from greenroom_adapters.graph.documents import DocumentGraph
from greenroom_adapters.graph.fitness import prove_durable
from greenroom_adapters.graph.gate import pass_gate
from greenroom_adapters.graph.index import Index
from greenroom_adapters.graph.ingest import Ingest
from greenroom_adapters.graph.ontology import design_ontology
from greenroom_adapters.graph.records import Edge
from greenroom_adapters.llm.canary import prove_guided, prove_logprobs
from greenroom_adapters.llm.chat import SMALLEST_CONTEXT
from greenroom_adapters.loop import in_thread
from greenroom_adapters.store.opening import scratch_store
from greenroom_adapters.zep.journal.connection import FILE, FOLDER, stored_key
from greenroom_simulation.errors import (
    BadInput,
    GateFailed,
    GreenroomError,
    NoUsableReply,
    Unreachable,
)
from greenroom_simulation.knowledge import Document
from greenroom_simulation.model import Embedder, Model
from greenroom_simulation.progress import Progress

STACK_CHECKS = (
    "model",
    "context",
    "schema",
    "probabilities",
    "reader",
    "embeddings",
    "FalkorDB",
    "graph",
    "search",
    "Ray",
    "turn",
)
SERVER_CHECK, LOAD_CHECK = "server", "load"
GRAPH_CHECKS = ("FalkorDB", "graph")
_KNOWN_TEXT = Document(
    "the smoke test's text",
    "Nadia Ferro leads Larkfield Water. The Riverside Tenants Union opposes Larkfield Water over "
    "its plan to raise bills. Owen Brandt works for the Riverside Tenants Union.",
)
_WEAK = (
    "The text names two people and two organisations, and says how they are tied. Check that the "
    "server has an instruction-tuned model with its chat template, or use a stronger one."
)
_LONG_TEXT_TIMES = 300
_TURNS = 3  # A study bears the odd failed turn, so one alone does not fail the stack.
_FACTS = "MATCH ()-[e:RELATES_TO]->() RETURN e.uuid, e.fact ORDER BY e.fact"


@dataclass(frozen=True)
class Steps:
    settings: Settings
    stack: Stack
    exits: AsyncExitStack
    """Cleans up, however far the checks get."""
    progress: Progress
    levels: list[throughput.Level] = field(default_factory=list)

    async def of_stack(self, scratch: Path, server: str | None) -> AsyncGenerator[str, None]:
        stack, progress = self.stack, self.progress
        if server:
            yield await self._server(server)
        progress.stage("Starting", 1)
        try:
            pool = await stack.pool(every_server=True)
        except GateFailed:  # Only a short context is that, and the next check's to report.
            yield "answers"
            raise
        servers = f" on {len(pool.chats)} servers" if len(pool.chats) > 1 else ""
        yield f"{pool.model} answers{servers}, in the {stack.tier_of(pool).name} tier"
        assumed = " (assumed)" if any(chat.context_is_assumed for chat in pool.chats) else ""
        yield f"{pool.context} tokens{assumed}, and {SMALLEST_CONTEXT} are needed"
        reasoning_tokens = max([await prove_guided(chat) for chat in pool.chats])
        model = Proven(pool, stack.tier_of(pool), reasoning_tokens)
        yield "enforced against a prompt that asked for something else"
        for chat in pool.chats:
            await prove_logprobs(chat, reasoning_tokens)
        progress.step()
        yield "served, as polls need"
        yield await self._reader(model)
        progress.stage("Embedder and FalkorDB", 1)
        models = Models({None: model}, embedder := await stack.embedder())
        vector, _ = await embedder.embed([_KNOWN_TEXT.text, _KNOWN_TEXT.text * _LONG_TEXT_TIMES])
        yield f"{stack.embedding_model} gives {len(vector)} dimensions"
        database, graph = await stack.database(scratch), new_graph_id("smoke")
        await prove_durable(database, graph)
        progress.step()
        yield "writable, with an append-only file and no short limit on queries"

        log = self.exits.enter_context(scratch_store()).calls
        self.exits.push_async_callback(self._remove, database, graph)
        yield await self._ingest(model.guided(log, 0), database, graph, embedder)
        yield await self._search(database, graph, embedder)

        progress.stage("Ray", 2)
        await self.exits.enter_async_context(joined(self.settings, 1))
        from greenroom._ops.smoke import nodes

        visited = await nodes.visit_nodes(models, stack, database.url, graph)
        progress.step()
        where = wording.counted(visited, "node") if self.settings.ray_address else "a local Ray"
        yield f"workers on {where} reach the model and the graph"
        debate, failures = await debate_for(_TURNS, database, embedder), list[str]()
        for turn in debate.turns:
            try:
                decision = await nodes.play_turn(debate, turn, models, stack, log, progress)
                break
            except NoUsableReply as failure:
                failures.append(str(failure))
        else:
            raise GateFailed(f"{_TURNS} agents' turns failed. {failures[-1]}")
        progress.step()
        failed = f" ({wording.counted(len(failures), 'turn')} failed first)" if failures else ""
        yield debate.world.headline(decision, unmasked=True) + failed

        async for level in rising(model, stack.throttle.most, database, embedder, progress):
            self.levels.append(level)
        best, path = best_of(self.levels), throughput.save(self.settings, self.levels)
        yield (
            f"{best.turns_a_minute:,.1f} turns a minute, with {best.concurrency} at once. "
            f"Estimates will use {path}"
        )

    async def of_graph(self, graph: str) -> AsyncGenerator[str, None]:
        home = self.settings.home
        key = stored_key(home / FOLDER / FILE, graph)
        database = await self.stack.database(home / FOLDER if key else home, shared=True)
        yield "answers"
        if not key and graph not in await database.graphs():
            raise BadInput(
                f"FalkorDB has no graph {graph}. Check the id, and that GREENROOM_GRAPH_URL or "
                "GREENROOM_HOME is as it was when the graph was built."
            )
        remedy = "See its episodes' errors" if key else "Build it again with `greenroom ingest`"
        cause = f"Nothing was extracted into it. {remedy}."
        yield str(await pass_gate(database, key or graph, graph, cause))

    async def _server(self, url: str) -> str:
        await in_thread(lambda: self.settings.require_own(url, "--server"))
        async with Endpoint(url, name="Greenroom server", prefix="GREENROOM") as server:
            try:
                await server.probe("/readyz")
            except GreenroomError:
                raise Unreachable(
                    f"Greenroom's server at {url} is down or not ready.\nSee its log, and /readyz."
                ) from None
        return f"{url} is ready"

    async def _reader(self, model: Proven) -> str:
        """A model that fails this can still run a study, so it is only reported."""
        try:
            found = await credentials_of(model, self.settings, self.progress, afresh=True)
        except NoUsableReply as failure:
            return f"the reader gate could not be tried. {failure}"
        outcome = "passed the reader gate"
        if found.faults:
            outcome = f"DID NOT PASS, so it will name no winner: it {faults_in_words(found)}"
        return f"{outcome}. {record_in_words(found.records)}"

    async def _remove(self, database: Database, graph: str) -> None:
        try:
            await database.delete(graph)
        except GreenroomError as error:  # Raised, it would take the place of the findings.
            self.progress.say(f"The graph {graph} is left behind. {error}")

    async def _ingest(self, model: Model, database: Database, id: str, embedder: Embedder) -> str:
        passages = split([_KNOWN_TEXT], model.tier.passage_bytes)
        graph = DocumentGraph(database, id, embedder)
        self.progress.stage("Reading", 1)
        try:
            ontology = await before_the_graph(
                design_ontology(model, passages, self.progress), self.progress
            )
            counts = await Ingest(model, ontology, database, graph, self.progress).run(passages)
        except GateFailed as empty:  # Its own remedy would be to run this test.
            raise GateFailed(f"{str(empty).splitlines()[0]}\n{_WEAK}") from None
        if not counts.edges:
            raise GateFailed(f"The graph has no edge: a known text gave {counts}.\n{_WEAK}")
        return f"a known text gave {counts}"

    async def _search(self, database: Database, graph: str, embedder: Embedder) -> str:
        facts: dict[str, str] = dict(map(tuple, await database.read(graph, _FACTS)))
        sought, index = list(dict.fromkeys(facts.values())), Index(database, graph)
        vectors = await embedder.embed(sought)
        await index.rebuild(len(vectors[0]))
        for fact, vector in zip(sought, vectors, strict=True):
            found = {
                "meaning": await index.nearest(Edge, vector, 1),
                # By words alone, a shorter fact about the same names may come first.
                "words": await index.matching(Edge, fact, len(facts)),
            }
            for way, uuids in found.items():
                if fact not in [facts[uuid] for uuid in uuids]:
                    raise GateFailed(
                        f'A search by {way} for "{fact}" did not find that very fact.\n'
                        "Check that the embedding model tells texts apart, and FalkorDB's version."
                    )
        if self.settings.rerank_url:
            await (await self.stack.reranker()).rerank(sought[0], sought)
        return f'found each fact by meaning and by words, such as "{sought[0]}"'
