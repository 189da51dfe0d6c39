"""An embedder that embeds no text twice, and the places where it can keep its vectors."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Protocol

from greenroom_simulation.model import Embedder, Vector
from greenroom_simulation.tasks import each

_BATCH = 32
_BATCHES_AT_ONCE = 4
_RECENT = 1000


class VectorLog(Protocol):
    def logged_vector(self, text: str) -> Vector | None: ...

    def log_vectors(self, vectors: Mapping[str, Vector]) -> Mapping[str, Vector]:
        """Returns them as logged. Another run may have got there first, with other last digits."""


class RecentVectors:
    """A log in memory, of the latest texts. It only reads the one `behind` it."""

    def __init__(self, behind: VectorLog | None = None) -> None:
        self._behind = behind
        self._recent: OrderedDict[str, Vector] = OrderedDict()

    def logged_vector(self, text: str) -> Vector | None:
        if text in self._recent:
            self._recent.move_to_end(text)
            return self._recent[text]
        return self._behind.logged_vector(text) if self._behind else None

    def log_vectors(self, vectors: Mapping[str, Vector]) -> Mapping[str, Vector]:
        self._recent.update(vectors)
        while len(self._recent) > _RECENT:
            self._recent.popitem(last=False)
        return vectors


class CachedEmbedder:
    """Embeds in batches, and logs each batch as it arrives."""

    def __init__(self, embedder: Embedder, log: VectorLog | None = None) -> None:
        self._embedder = embedder
        self._log = log or RecentVectors()

    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        found = {text: self._log.logged_vector(text) for text in dict.fromkeys(texts)}
        known = {text: vector for text, vector in found.items() if vector is not None}
        # By length, since a batch is padded to its longest text.
        missing = sorted((text for text in found if text not in known), key=len)

        async def fetch(start: int) -> None:
            batch = missing[start : start + _BATCH]
            fresh = dict(zip(batch, await self._embedder.embed(batch), strict=True))
            known.update(self._log.log_vectors(fresh))

        await each(range(0, len(missing), _BATCH), fetch, _BATCHES_AT_ONCE)
        return [known[text] for text in texts]


class LazyEmbedder:
    """Starts the real one when it is first needed."""

    def __init__(self, start: Callable[[], Awaitable[Embedder]]) -> None:
        self._start = start
        self._starting = asyncio.Lock()
        self._started: Embedder | None = None

    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        async with self._starting:
            self._started = self._started or await self._start()
        return await self._started.embed(texts)
