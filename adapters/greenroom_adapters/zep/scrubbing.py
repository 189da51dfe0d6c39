"""Making what was deleted vanish from the files of the journal and of FalkorDB.

Both have to be written anew for that, so deletions that come close together share one scrub.
"""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from time import monotonic

from greenroom_adapters.zep.errors import NotFound
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.store import Store
from greenroom_simulation.errors import GreenroomError

_MARK, _EVER = "unscrubbed", "scrubbed"
_BRIEF_SECONDS, _PATIENCE_SECONDS, _RETRY_SECONDS = 1, 10, 5
_log = logging.getLogger("greenroom.zep")


class Scrubber:
    def __init__(self, store: Store, folder: Path) -> None:
        """An empty file in `folder` marks each deletion, so that no death can leave one undone."""
        self._store = store
        self._folder = folder
        if not (folder / _EVER).exists():  # Format 1 left all that it deleted in the files.
            kept = (graph.key for graph in store.journal.graphs.all())
            for key in (*kept, "gone") if store.journal.graphs.ever() else ():
                (folder / f"{_MARK}.{key}.0").touch()
            (folder / _EVER).touch()
        self._due = {mark: asyncio.Event() for mark in folder.glob(f"{_MARK}.*")}
        self._is_brief = True
        self._task = asyncio.create_task(self._work())

    @asynccontextmanager
    async def deleting(self, graph: Graph | None, *, wait: bool) -> AsyncIterator[None]:
        """With `wait`, it ends once the files are clean, unless they are large or out of reach."""
        key = graph.key if graph and self._store.journal.graphs.embedding(graph) else ""
        (mark := self._folder / f"{_MARK}.{key}.{secrets.token_hex(8)}").touch()
        try:
            yield
        finally:
            self._due[mark] = done = asyncio.Event()
            if self._task.done():
                self._task = asyncio.create_task(self._work())
        if wait and self._is_brief:
            with suppress(TimeoutError):
                await asyncio.wait_for(done.wait(), _PATIENCE_SECONDS)

    async def stop(self) -> None:
        self._task.cancel()
        await asyncio.gather(self._task, return_exceptions=True)

    async def _work(self) -> None:
        told = None
        while due := dict(self._due):
            began = monotonic()
            try:
                await self._scrub({mark.name.split(".")[1] for mark in due} - {""})
            except Exception as error:  # noqa: BLE001 - nobody awaits this task
                reason = str(error) if isinstance(error, GreenroomError) else type(error).__name__
                if reason != told:
                    _log.warning("Deleted text is still in the files: %s", told := reason)
                rest, self._is_brief = float(_RETRY_SECONDS), False
            else:
                for mark in due:
                    del self._due[mark]
                    mark.unlink(missing_ok=True)
                took = monotonic() - began
                self._is_brief = took < _BRIEF_SECONDS
                rest = 0 if self._is_brief else 2 * took
            for done in due.values():
                done.set()
            await asyncio.sleep(rest)

    async def _scrub(self, keys: Collection[str]) -> None:
        store = self._store
        store.journal.scrub()
        if not keys:
            return
        database = await store.backends.database()
        for graph in (graph for graph in store.journal.graphs.all() if graph.key in keys):
            with suppress(NotFound):  # It has just been deleted too.
                if await store.current(graph):
                    await database.forget_queries(graph.key)
        for key in set(keys) - {graph.key for graph in store.journal.graphs.all()}:
            await database.delete(key)  # A power cut can undo its deletion in FalkorDB alone.
        await database.rewrite_files()
