"""Reaching the model, the embedder and FalkorDB, and starting each one that no setting names."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from greenroom._runtime.embedded import launch
from greenroom._runtime.models import Models, Proven
from greenroom._runtime.settings import Hosted, Settings, revealed
from greenroom_adapters import embeddings, reranking
from greenroom_adapters.child import Child
from greenroom_adapters.endpoint import Endpoint, Patience
from greenroom_adapters.graph.server import already_running, embedded_falkordb
from greenroom_adapters.llm.canary import prove_guided, prove_logprobs
from greenroom_adapters.llm.chat import Chat, model_cards
from greenroom_adapters.llm.pool import Pool
from greenroom_adapters.llm.throttle import Throttle
from greenroom_adapters.loop import in_thread
from greenroom_simulation.errors import BadInput, GateFailed, Unreachable
from greenroom_simulation.model import Embedder
from greenroom_simulation.progress import Progress
from greenroom_simulation.tier import Tier, tier_for

if TYPE_CHECKING:
    from greenroom_adapters.graph.database import Database

_SIDE_CONCURRENCY = 8
_SAMPLES = 8
_USUAL_CONTEXT = 32_768


class Stack:
    """Each part starts when it is first asked for, and all stop together."""

    def __init__(
        self,
        settings: Settings,
        progress: Progress,
        exits: AsyncExitStack,
        *,
        lasting: bool = False,
    ) -> None:
        """A `lasting` stack starts its own servers again if they are killed."""
        self._lasting = lasting
        self._endpoints: dict[tuple[str, str], Endpoint] = {}
        self._settings = settings
        self._progress = progress
        self._model_cache = settings.model_cache(progress.say)
        self._exits = exits
        self._embedded: dict[str, launch.Listening] = {}
        self._graph_url = settings.graph_address
        self._database: Database | None = None
        # The embedded server answers one request at a time, and others would time out queueing.
        self.throttle = Throttle(settings.llm_concurrency if settings.llm_url else 1)
        self.keys: dict[str, str | None] = {}
        """By model server."""
        # With another server to go to, a request does not wait long for one that fails.
        retries = Patience.retries if len(settings.llm_urls) < 2 else 1
        self.patience = Patience(timeout=settings.llm_timeout, retries=retries)

    @property
    def embedding_model(self) -> str:
        return self._settings.embed_model or embeddings.DEFAULT_MODEL

    async def models(self, *, polls: bool, named: Sequence[str] = ()) -> Models:
        """Check all that can be checked before any real work, the quickest to fail first."""
        if self._settings.graph_url:
            await self.database(None)
        chats = await self.chats(polls=polls, named=named)
        embedder = await self.embedder()
        await embedder.embed([embeddings.PROBE])
        return Models(chats, embedder)

    async def chats(self, *, polls: bool, named: Sequence[str]) -> dict[str | None, Proven]:
        return {name: await self.proven(name, polls=polls) for name in (None, *named)}

    async def proven(self, model: str | None = None, *, polls: bool = False) -> Proven:
        pool = await self.pool(model)
        reasoning_tokens, samples = max([await prove_guided(chat) for chat in pool.chats]), 0
        try:
            for chat in pool.chats if polls else ():
                await prove_logprobs(chat, reasoning_tokens)
        except GateFailed:
            samples = _SAMPLES
            self._progress.say(
                f"The server gives no token probabilities, so each answer is sampled {samples} "
                "times."
            )
        return Proven(pool, self.tier_of(pool), reasoning_tokens, samples, polls and not samples)

    def tier_of(self, pool: Pool) -> Tier:
        names = " ".join([pool.model, *(chat.origin for chat in pool.chats)])
        return tier_for(names, pool.context, self._settings.llm_tier)

    async def served_tier(self) -> Tier:
        """The embedded model is not started for this, and `pool`'s notices are left to it."""
        if not self._settings.llm_url:
            return likely_tier(self._settings)
        chats, _ = await self._serving(self._settings.llm_model, every_server=False)
        return self.tier_of(Pool(chats, self.throttle, self._progress.say))

    async def pool(self, model: str | None = None, *, every_server: bool = False) -> Pool:
        """With no name, the model of the settings."""
        settings = self._settings
        model = model or settings.llm_model
        if settings.llm_url:
            chats, outages = await self._serving(model, every_server)
            for outage in outages:
                self._progress.say(f"Going on without one server. {outage}")
        else:
            endpoint = await self._embedded_server(model or launch.DEFAULT_MODEL)
            chats = [await Chat.connect(endpoint, None, settings.llm_context)]
        for chat in chats:
            if chat.context_is_assumed:
                self._progress.say(
                    f"The server does not give its context length, so {chat.context} tokens is "
                    "assumed. Set GREENROOM_LLM_CONTEXT to correct that."
                )
        return Pool(chats, self.throttle, self._progress.say)

    async def embedder(self) -> Embedder:
        settings = self._settings
        if not settings.embed_url:
            return await embeddings.LocalEmbedder.load(self.embedding_model, self._model_cache)
        key = revealed(settings.embed_api_key)
        endpoint = await self._side_server(settings.embed_url, "embedding", "GREENROOM_EMBED", key)
        return await embeddings.RemoteEmbedder.connect(endpoint, self.embedding_model)

    async def reranker(self) -> reranking.LocalReranker | reranking.RemoteReranker:
        settings = self._settings
        model = settings.rerank_model or reranking.DEFAULT_MODEL
        if not settings.rerank_url:
            return await reranking.LocalReranker.load(model, self._model_cache)
        url, key = settings.rerank_url, revealed(settings.rerank_api_key)
        endpoint = await self._side_server(url, "reranking", "GREENROOM_RERANK", key)
        return reranking.RemoteReranker(endpoint, model)

    async def database(self, folder: Path | None, *, shared: bool = False) -> "Database":
        """`folder` is where an embedded FalkorDB keeps its data. A reader may have it `shared`."""
        from greenroom_adapters.graph.database import connect  # Graphiti is slow to import.

        if self._database is None:
            if self._settings.graph_url:
                await self._guard(self._settings.graph_url, "GREENROOM_GRAPH_URL")
            if self._graph_url is None:
                assert folder is not None
                running = already_running(folder / "graph") if shared else None
                self._graph_url = running or await self._exits.enter_async_context(
                    embedded_falkordb(folder / "graph", revive=self._lasting)
                )
            self._database = await self._exits.enter_async_context(connect(self._graph_url))
        return self._database

    async def _serving(
        self, model: str | None, every_server: bool
    ) -> tuple[list[Chat], list[Unreachable]]:
        """Every server that lists the model. With no name, that is the first server's only one."""
        settings, chats, listed, outages = self._settings, list[Chat](), list[str](), []
        for url in settings.llm_urls:
            await self._guard(url, "GREENROOM_LLM_URL")
            endpoint = await self._model_server(url, revealed(settings.llm_api_key))
            try:
                listed += (cards := await model_cards(endpoint))
                if model is None or model in cards:
                    chats.append(await Chat.connect(endpoint, model, settings.llm_context))
                    model = chats[0].model
            except Unreachable as outage:
                outages.append(outage)
        if outages and (every_server or not chats):
            raise outages[0]
        if not chats:
            raise BadInput(
                f"No model server has {model}. Set GREENROOM_LLM_MODEL, and any model in the study "
                f"file, to one of: {', '.join(listed) or 'they list none'}."
            )
        return chats, outages

    async def _embedded_server(self, model: str) -> Endpoint:
        if isinstance(hosted := self._settings, Hosted):
            # A name would be taken for a file to load, and here it may come from anyone.
            if model != (hosted.llm_model or launch.DEFAULT_MODEL):
                raise BadInput("This server has one model, so a study may not name any.")
            key = revealed(hosted.embedded_key)
            return await self._model_server(hosted.embedded_url, key, hosted.embedded_child)
        if model not in self._embedded:
            context = self._settings.llm_context or launch.DEFAULT_CONTEXT
            self._embedded[model] = await self._exits.enter_async_context(
                launch.embedded_model(model, context, self._model_cache, revive=self._lasting)
            )
        server = self._embedded[model]
        return await self._model_server(server.url, server.key, server.child)

    async def _model_server(
        self, url: str, key: str | None, child: Child | None = None
    ) -> Endpoint:
        self.keys[url] = key
        limits = {"concurrency": self.throttle.most, "patience": self.patience}
        return await self._endpoint(url, "model", "GREENROOM_LLM", key=key, child=child, **limits)

    async def _side_server(self, url: str, kind: str, prefix: str, key: str | None) -> Endpoint:
        await self._guard(url, f"{prefix}_URL")
        return await self._endpoint(url, kind, prefix, key=key, concurrency=_SIDE_CONCURRENCY)

    async def _endpoint(self, url: str, kind: str, prefix: str, **options: Any) -> Endpoint:
        if (prefix, url) not in self._endpoints:
            name, say = f"{kind} server", self._progress.say
            endpoint = Endpoint(url, name=name, prefix=prefix, say=say, **options)
            self._endpoints[prefix, url] = await self._exits.enter_async_context(endpoint)
        return self._endpoints[prefix, url]

    async def _guard(self, url: str, setting: str) -> None:
        await in_thread(lambda: self._settings.require_own(url, setting))


@asynccontextmanager
async def open_stack(
    settings: Settings, progress: Progress, *, lasting: bool = False
) -> AsyncIterator[Stack]:
    async with AsyncExitStack() as exits:
        yield Stack(settings, progress, exits, lasting=lasting)


def likely_tier(settings: Settings) -> Tier:
    """From the settings alone, for an estimate that contacts no server."""
    if settings.llm_url:
        model, context = settings.llm_model or "", _USUAL_CONTEXT
    else:
        model, context = settings.llm_model or launch.DEFAULT_MODEL, launch.DEFAULT_CONTEXT
    return tier_for(model, settings.llm_context or context, settings.llm_tier)


def with_model_of(settings: Settings, name: str) -> Settings:
    """For a study that was begun on an embedded model which is no longer the default."""
    model = launch.checkpoint_of(name)
    if settings.llm_url or settings.llm_model or model in (None, launch.DEFAULT_MODEL):
        return settings
    own = {field: getattr(settings, field) for field in Settings.model_fields}
    return Settings(**own | {"llm_model": model})
