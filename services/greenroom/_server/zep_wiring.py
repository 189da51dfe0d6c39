"""Opening the Zep service on `GREENROOM_HOME`."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Generic, TypeVar

from greenroom._runtime.settings import Settings
from greenroom._runtime.stack import Stack
from greenroom_adapters.embeddings import PROBE
from greenroom_adapters.llm.guided import ReplyLog
from greenroom_adapters.locks import sole_writer
from greenroom_adapters.zep.extraction.extractor import Extractor
from greenroom_adapters.zep.journal.connection import FILE, FOLDER, open_journal
from greenroom_adapters.zep.memo import Memo
from greenroom_adapters.zep.scrubbing import Scrubber
from greenroom_adapters.zep.service import Service
from greenroom_adapters.zep.store import Store
from greenroom_adapters.zep.worker import Worker
from greenroom_simulation.model import Model
from greenroom_simulation.progress import Progress

T = TypeVar("T")

_EPISODES_AT_ONCE = 16


def zep_folder(settings: Settings) -> Path:
    return settings.home / FOLDER


class _Once(Generic[T]):
    """One attempt at a time, shared by all who wait. A success is kept, and a failure is not."""

    def __init__(self, start: Callable[[], Awaitable[T]], exits: AsyncExitStack) -> None:
        self._start = start
        self._attempt: asyncio.Future[T] | None = None
        exits.push_async_callback(self._abandon)

    async def __call__(self) -> T:
        if self._attempt is None or (self._attempt.done() and self._attempt.exception()):
            self.renew()
        assert self._attempt is not None
        return await asyncio.shield(self._attempt)

    def renew(self) -> None:
        if self._attempt is None or self._attempt.done():
            self._attempt = asyncio.ensure_future(self._start())

    async def _abandon(self) -> None:
        if self._attempt:
            self._attempt.cancel()
            await asyncio.gather(self._attempt, return_exceptions=True)


class _StackBackends:
    def __init__(self, stack: Stack, folder: Path, exits: AsyncExitStack) -> None:
        self.embedding_model = stack.embedding_model
        self._chat = _Once(stack.proven, exits)
        self.embedder = _Once(stack.embedder, exits)
        self._reranker = _Once(stack.reranker, exits)
        self.database = _Once(lambda: stack.database(folder), exits)

    async def model(self, log: ReplyLog, seed: int) -> Model:
        return (await self._chat()).guided(log, seed)

    async def rerank(self, query: str, texts: Sequence[str]) -> list[float] | None:
        return await (await self._reranker()).rerank(query, texts)

    async def check(self) -> None:
        await (await self.database()).graphs()
        self._chat.renew()  # The server may have come back with another model, or without schemas.
        await self._chat()
        await (await self.embedder()).embed([PROBE])


@asynccontextmanager
async def open_service(settings: Settings, progress: Progress) -> AsyncIterator[Service]:
    folder = zep_folder(settings)
    async with AsyncExitStack() as exits:
        remedy = (
            "If that is a server, a program can use it through the official client, under "
            "`greenroom zep exec`. Or set another GREENROOM_HOME."
        )
        exits.enter_context(sole_writer(folder, remedy))
        journal = exits.enter_context(open_journal(folder / FILE))
        stack = Stack(
            settings, progress, await exits.enter_async_context(AsyncExitStack()), lasting=True
        )
        store = Store(journal, _StackBackends(stack, folder, exits))
        extractor = Extractor(store, settings.zep_extraction)
        # The embedded model takes one request at a time, so more would delay the first episode.
        worker = Worker(store, extractor, min(stack.throttle.most, _EPISODES_AT_ONCE))
        exits.push_async_callback(worker.stop)
        worker.resume()
        scrubber = Scrubber(store, folder)
        exits.push_async_callback(scrubber.stop)
        exits.push_async_callback((memo := Memo()).stop)
        yield Service(journal, store, worker, scrubber, memo)
