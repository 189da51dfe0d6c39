"""Wrappers round an embedder, so that no text is embedded twice."""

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


class LoggedEmbedder:
    """Embeds each text once, in batches, and logs each batch as it arrives."""

    def __init__(self, embedder: Embedder, log: VectorLog) -> None:
        self._embedder = embedder
        self._log = log

    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        known, missing = _sorted_out(texts, self._log.logged_vector)

        async def fetch(start: int) -> None:
            batch = missing[start : start + _BATCH]
            fresh = dict(zip(batch, await self._embedder.embed(batch), strict=True))
            known.update(self._log.log_vectors(fresh))

        await each(range(0, len(missing), _BATCH), fetch, _BATCHES_AT_ONCE)
        return [known[text] for text in texts]


class ReplayedEmbedder:
    """For a study that is only read. An embedder is started only if the log lacks a vector:
    the study stopped before it was logged, or another version put that memory in other words.
    """

    def __init__(self, log: VectorLog, start: Callable[[], Awaitable[Embedder]]) -> None:
        self._log = log
        self._start = start
        self._starting = asyncio.Lock()
        self._fresh: Embedder | None = None

    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        known, missing = _sorted_out(texts, self._log.logged_vector)
        if missing:
            async with self._starting:
                self._fresh = self._fresh or RecentEmbedder(await self._start())
            known |= zip(missing, await self._fresh.embed(missing), strict=True)
        return [known[text] for text in texts]


class RecentEmbedder:
    """Remembers the latest texts, such as an ontology's descriptions, which every episode needs."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._recent: OrderedDict[str, Vector] = OrderedDict()

    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        known, missing = _sorted_out(texts, self._recent.get)
        known |= zip(missing, await in_batches(self._embedder, missing), strict=True)
        for text, vector in known.items():
            self._recent[text] = vector
            self._recent.move_to_end(text)
        while len(self._recent) > _RECENT:
            self._recent.popitem(last=False)
        return [known[text] for text in texts]


def _sorted_out(
    texts: Sequence[str], find: Callable[[str], Vector | None]
) -> tuple[dict[str, Vector], list[str]]:
    """The vectors that are known, and the texts that have none, each once."""
    found = {text: find(text) for text in dict.fromkeys(texts)}
    known = {text: vector for text, vector in found.items() if vector is not None}
    return known, [text for text in found if text not in known]


async def in_batches(embedder: Embedder, texts: Sequence[str]) -> list[Vector]:
    batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
    return [vector for batch in batches for vector in await embedder.embed(batch)]
