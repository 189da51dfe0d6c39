"""Reaching the model, the embedder and FalkorDB, and starting each one that no setting names."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import SecretStr

from greenroom._embedded import launch
from greenroom._settings import Settings
from greenroom_adapters import embeddings, reranking
from greenroom_adapters.addresses import require_private
from greenroom_adapters.endpoint import Endpoint, Patience
from greenroom_adapters.graph.server import already_running, embedded_falkordb
from greenroom_adapters.llm.canary import prove_guided, prove_logprobs
from greenroom_adapters.llm.chat import Chat, model_cards
from greenroom_adapters.llm.guided import GuidedModel
from greenroom_adapters.loop import in_thread
from greenroom_adapters.store.calls import CallLog
from greenroom_simulation.errors import BadInput
from greenroom_simulation.model import Embedder
from greenroom_simulation.progress import Progress

if TYPE_CHECKING:
    from greenroom_adapters.graph.database import Database

_SIDE_CONCURRENCY = 8


@dataclass(frozen=True)
class Models:
    """Chat models and an embedder that have all been shown to work."""

    chats: Mapping[str | None, tuple[Chat, int]]
    """By the study's name for it, or None: each with the tokens to allow for its reasoning."""
    embedder: Embedder

    def logging_to(self, log: CallLog, seed: int) -> tuple[dict[str | None, GuidedModel], Embedder]:
        guided = {name: GuidedModel(c, log, seed, extra) for name, (c, extra) in self.chats.items()}
        return guided, embeddings.LoggedEmbedder(self.embedder, log)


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
        self._exits = exits
        self._embedded: dict[str, launch.Listening] = {}
        self._graph_url = settings.graph_url
        self._database: Database | None = None

    @property
    def embedding_model(self) -> str:
        return self._settings.embed_model or embeddings.DEFAULT_MODEL

    async def models(self, *, polls: bool, named: Sequence[str] = ()) -> Models:
        """Check all that can be checked before any real work, the quickest to fail first."""
        if self._settings.graph_url:
            await self.database(None)
        chats: dict[str | None, tuple[Chat, int]] = {}
        for name in (None, *named):
            chat = await self.chat(name)
            chats[name] = chat, await prove_guided(chat)
            if polls:
                await prove_logprobs(*chats[name])
        embedder = await self.embedder()
        await embedder.embed(["Is anyone there?"])
        return Models(chats, embedder)

    async def chat(self, model: str | None = None) -> Chat:
        """With no name, the model of the settings."""
        settings = self._settings
        model = model or settings.llm_model
        if settings.llm_url:
            chat = await Chat.connect(await self._serving(model), model, settings.llm_context)
        else:
            endpoint = await self._embedded_server(model or launch.DEFAULT_MODEL)
            chat = await Chat.connect(endpoint, None, settings.llm_context)
        if chat.context_is_assumed:
            self._progress.say(
                f"The server does not give its context length, so {chat.context} tokens is "
                "assumed. Set GREENROOM_LLM_CONTEXT to correct that."
            )
        return chat

    async def embedder(self) -> Embedder:
        settings = self._settings
        if not settings.embed_url:
            return await embeddings.LocalEmbedder.load(
                self.embedding_model, offline=settings.offline, say=self._progress.say
            )
        await self._guard(settings.embed_url, "GREENROOM_EMBED_URL")
        key = revealed(settings.embed_api_key)
        endpoint = await self._endpoint(
            settings.embed_url, "embedding server", "GREENROOM_EMBED", key, _SIDE_CONCURRENCY
        )
        return await embeddings.RemoteEmbedder.connect(endpoint, self.embedding_model)

    async def reranker(self) -> reranking.LocalReranker | reranking.RemoteReranker:
        settings = self._settings
        model = settings.rerank_model or reranking.DEFAULT_MODEL
        if not settings.rerank_url:
            return await reranking.LocalReranker.load(
                model, offline=settings.offline, say=self._progress.say
            )
        await self._guard(settings.rerank_url, "GREENROOM_RERANK_URL")
        key = revealed(settings.rerank_api_key)
        endpoint = await self._endpoint(
            settings.rerank_url, "reranking server", "GREENROOM_RERANK", key, _SIDE_CONCURRENCY
        )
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

    async def _serving(self, model: str | None) -> Endpoint:
        """The first server that lists the model."""
        settings, listed = self._settings, list[str]()
        for url in settings.llm_urls:
            await self._guard(url, "GREENROOM_LLM_URL")
            key = revealed(settings.llm_api_key)
            endpoint = await self._model_server(url, key, settings.llm_concurrency)
            listed += await model_cards(endpoint)
            if model in (None, *listed):
                return endpoint
        raise BadInput(
            f"No model server has {model}. Set GREENROOM_LLM_MODEL, and any model in the study "
            f"file, to one of: {', '.join(listed) or 'they list none'}."
        )

    async def _embedded_server(self, model: str) -> Endpoint:
        if model not in self._embedded:
            self._embedded[model] = await self._exits.enter_async_context(
                launch.embedded_model(
                    model,
                    self._settings.llm_context or launch.DEFAULT_CONTEXT,
                    offline=self._settings.offline,
                    say=self._progress.say,
                    revive=self._lasting,
                )
            )
        # It answers one request at a time, and others would spend their time-out queueing.
        return await self._model_server(self._embedded[model].url, self._embedded[model].key, 1)

    async def _model_server(self, url: str, key: str | None, concurrency: int) -> Endpoint:
        patience = Patience(timeout=self._settings.llm_timeout)
        return await self._endpoint(
            url, "model server", "GREENROOM_LLM", key, concurrency, patience
        )

    async def _endpoint(
        self,
        url: str,
        name: str,
        prefix: str,
        key: str | None,
        concurrency: int,
        patience: Patience | None = None,
    ) -> Endpoint:
        if (prefix, url) not in self._endpoints:
            self._endpoints[prefix, url] = await self._exits.enter_async_context(
                Endpoint(
                    url,
                    name=name,
                    prefix=prefix,
                    key=key,
                    concurrency=concurrency,
                    patience=patience,
                    say=self._progress.say,
                )
            )
        return self._endpoints[prefix, url]

    async def _guard(self, url: str, setting: str) -> None:
        if not self._settings.allow_public:
            await in_thread(lambda: require_private(url, setting))


@asynccontextmanager
async def open_stack(settings: Settings, progress: Progress) -> AsyncIterator[Stack]:
    async with AsyncExitStack() as exits:
        yield Stack(settings, progress, exits)


def revealed(key: SecretStr | None) -> str | None:
    return key.get_secret_value() if key else None
