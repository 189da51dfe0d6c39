"""Reaching the model, the embedder and FalkorDB, and starting each one that no setting names."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import SecretStr

from greenroom._embedded import launch
from greenroom._settings import Settings
from greenroom_adapters import embeddings
from greenroom_adapters.addresses import require_private
from greenroom_adapters.endpoint import Endpoint, Patience
from greenroom_adapters.graph.server import embedded_falkordb
from greenroom_adapters.llm.canary import prove_guided, prove_logprobs
from greenroom_adapters.llm.chat import Chat
from greenroom_adapters.llm.guided import GuidedModel
from greenroom_adapters.loop import in_thread
from greenroom_adapters.store.calls import CallLog
from greenroom_simulation.model import Embedder
from greenroom_simulation.progress import Progress

if TYPE_CHECKING:
    from greenroom_adapters.graph.database import Database


@dataclass(frozen=True)
class Models:
    """A chat model and an embedder that have both been shown to work."""

    chat: Chat
    reasoning_tokens: int
    embedder: Embedder

    def logging_to(self, log: CallLog, seed: int) -> tuple[GuidedModel, Embedder]:
        return (
            GuidedModel(self.chat, log, seed, self.reasoning_tokens),
            embeddings.LoggedEmbedder(self.embedder, log),
        )


class Stack:
    """Each part starts when it is first asked for, and all stop together."""

    def __init__(self, settings: Settings, progress: Progress, exits: AsyncExitStack) -> None:
        self._settings = settings
        self._progress = progress
        self._exits = exits
        self._database: Database | None = None

    @property
    def embedding_model(self) -> str:
        return self._settings.embed_model or embeddings.DEFAULT_MODEL

    async def models(self, *, polls: bool) -> Models:
        """Check all that can be checked before any real work, the quickest to fail first."""
        if self._settings.graph_url:
            await self.database(None)
        chat = await self.chat()
        reasoning_tokens = await prove_guided(chat)
        if polls:
            await prove_logprobs(chat, reasoning_tokens)
        embedder = await self.embedder()
        await embedder.embed(["Is anyone there?"])
        return Models(chat, reasoning_tokens, embedder)

    async def chat(self) -> Chat:
        settings = self._settings
        url, key, model = settings.llm_url, _revealed(settings.llm_api_key), settings.llm_model
        concurrency = settings.llm_concurrency
        if url:
            await self._guard(url, "GREENROOM_LLM_URL")
        else:
            server = await self._exits.enter_async_context(
                launch.embedded_model(
                    model or launch.DEFAULT_MODEL,
                    settings.llm_context or launch.DEFAULT_CONTEXT,
                    offline=settings.offline,
                    say=self._progress.say,
                )
            )
            # It answers one request at a time, and others would spend their time-out queueing.
            url, key, model, concurrency = server.url, server.key, None, 1
        endpoint = Endpoint(
            url,
            name="model server",
            prefix="GREENROOM_LLM",
            key=key,
            concurrency=concurrency,
            patience=Patience(timeout=settings.llm_timeout),
            say=self._progress.say,
        )
        await self._exits.enter_async_context(endpoint)
        chat = await Chat.connect(endpoint, model, settings.llm_context)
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
        endpoint = Endpoint(
            settings.embed_url,
            name="embedding server",
            prefix="GREENROOM_EMBED",
            key=_revealed(settings.embed_api_key),
            say=self._progress.say,
        )
        await self._exits.enter_async_context(endpoint)
        return await embeddings.RemoteEmbedder.connect(endpoint, self.embedding_model)

    async def database(self, folder: Path | None) -> "Database":
        """`folder` is where an embedded FalkorDB keeps its data."""
        from greenroom_adapters.graph.database import connect  # Graphiti is slow to import.

        if self._database is None:
            if url := self._settings.graph_url:
                await self._guard(url, "GREENROOM_GRAPH_URL")
            else:
                assert folder is not None
                url = await self._exits.enter_async_context(embedded_falkordb(folder / "graph"))
            self._database = await self._exits.enter_async_context(connect(url))
        return self._database

    async def _guard(self, url: str, setting: str) -> None:
        if not self._settings.allow_public:
            await in_thread(lambda: require_private(url, setting))


@asynccontextmanager
async def open_stack(settings: Settings, progress: Progress) -> AsyncIterator[Stack]:
    async with AsyncExitStack() as exits:
        yield Stack(settings, progress, exits)


def _revealed(key: SecretStr | None) -> str | None:
    return key.get_secret_value() if key else None
