"""Embedders: sentence-transformers in this process or an OpenAI-compatible URL, behind a cache."""

import asyncio
import base64
from collections import OrderedDict, deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, Protocol, Self

import numpy as np

from greenroom_adapters.endpoint import Endpoint, Refused
from greenroom_adapters.hub import Shelf
from greenroom_adapters.loop import in_thread
from greenroom_simulation.errors import BadInput, GreenroomError
from greenroom_simulation.model import Embedder, Vector
from greenroom_simulation.tasks import each

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_BATCH = 32
_BATCHES_AT_ONCE = 4
_SERVED_BATCH = 256
_RECENT = 1000


class LocalEmbedder:
    def __init__(self, transformer: Any) -> None:
        self._transformer = transformer
        self._busy = asyncio.Lock()

    @classmethod
    async def load(cls, model: str, shelf: Shelf) -> Self:
        def load() -> Any:
            folder = shelf.folder(model, "GREENROOM_EMBED_MODEL")
            from sentence_transformers import SentenceTransformer
            from transformers.utils import logging

            logging.disable_progress_bar()
            try:
                return SentenceTransformer(str(folder), local_files_only=True)
            except (OSError, ValueError) as error:
                raise BadInput(
                    f"GREENROOM_EMBED_MODEL: {model} is not a sentence-transformers model: {error}"
                ) from error

        return cls(await in_thread(load))

    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        async with self._busy:
            return _unit(await asyncio.to_thread(self._transformer.encode, list(texts)))


class BatchingEmbedder:
    """For a server. The requests that arrive during one batch make up the next."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._waiting: deque[tuple[Sequence[str], asyncio.Future[list[Vector]]]] = deque()
        self._working: asyncio.Task[None] | None = None

    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        answer: asyncio.Future[list[Vector]] = asyncio.get_running_loop().create_future()
        self._waiting.append((texts, answer))
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work())
        return await asyncio.shield(answer)

    async def _work(self) -> None:
        while self._waiting:
            batch, size = [], 0
            while self._waiting and size < _SERVED_BATCH:
                batch.append(self._waiting.popleft())
                size += len(batch[-1][0])
            try:
                vectors = iter(await self._embedder.embed([t for texts, _ in batch for t in texts]))
            except Exception as error:  # noqa: BLE001 - raised in each request of the batch
                for _, answer in batch:
                    answer.set_exception(error)
            else:
                for texts, answer in batch:
                    answer.set_result(list(islice(vectors, len(texts))))


class RemoteEmbedder:
    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self._endpoint = endpoint
        self._model = model

    @classmethod
    async def connect(cls, endpoint: Endpoint, model: str) -> Self:
        with suppress(Refused):  # It need not list its models, only answer.
            await endpoint.probe("models")
        return cls(endpoint, model)

    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        body = {"model": self._model, "input": texts, "encoding_format": "base64"}
        answer = await self._endpoint.post("embeddings", body)
        try:
            by_index = {row["index"]: row["embedding"] for row in answer["data"]}
            return _unit([_unpacked(by_index[index]) for index in range(len(texts))])
        except (KeyError, TypeError, ValueError) as error:
            raise GreenroomError(
                "The embedding server did not give one vector for each text. "
                "Check GREENROOM_EMBED_URL and GREENROOM_EMBED_MODEL."
            ) from error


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


def _unpacked(embedding: object) -> object:
    """A server may ignore the request for base64, which is far quicker to read than numbers."""
    packed = isinstance(embedding, str)
    return np.frombuffer(base64.b64decode(str(embedding)), "<f4") if packed else embedding


def _unit(rows: Any) -> list[Vector]:
    vectors = np.asarray(rows, dtype=np.float32)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    if not (np.isfinite(lengths) & (lengths > 0)).all():
        raise GreenroomError(
            "The embedding model gave an empty vector. Check GREENROOM_EMBED_MODEL."
        )
    return list(vectors / lengths)
