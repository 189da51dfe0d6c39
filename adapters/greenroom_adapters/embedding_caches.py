"""Wrappers round an embedder, so that no text is embedded twice."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Protocol

from greenroom_simulation.errors import BadInput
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
        known = {
            t: vector for t in set(texts) if (vector := self._log.logged_vector(t)) is not None
        }
        missing = [text for text in dict.fromkeys(texts) if text not in known]

        async def fetch(start: int) -> None:
            batch = missing[start : start + _BATCH]
            fresh = dict(zip(batch, await self._embedder.embed(batch), strict=True))
            known.update(self._log.log_vectors(fresh))

        await each(range(0, len(missing), _BATCH), fetch, _BATCHES_AT_ONCE)
        return [known[text] for text in texts]


class NoEmbedder:
    """Behind a `LoggedEmbedder`, for a run that has been played: its vectors are all in the log."""

    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        raise BadInput("This study stopped before it had recorded that round. Resume it first.")


class RecentEmbedder:
    """Remembers the latest texts, such as an ontology's descriptions, which every episode needs."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._recent: OrderedDict[str, Vector] = OrderedDict()

    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        known = {text: self._recent[text] for text in texts if text in self._recent}
        missing = [text for text in dict.fromkeys(texts) if text not in known]
        known |= zip(missing, await in_batches(self._embedder, missing), strict=True)
        for text, vector in known.items():
            self._recent[text] = vector
            self._recent.move_to_end(text)
        while len(self._recent) > _RECENT:
            self._recent.popitem(last=False)
        return [known[text] for text in texts]


async def in_batches(embedder: Embedder, texts: Sequence[str]) -> list[Vector]:
    batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
    return [vector for batch in batches for vector in await embedder.embed(batch)]
