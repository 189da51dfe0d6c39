"""Embedders: sentence-transformers in this process, or an OpenAI-compatible URL."""

import asyncio
import base64
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from time import monotonic
from typing import Any, Self

import numpy as np

from greenroom_adapters.endpoint import Endpoint, Refused, ServerError
from greenroom_adapters.hub import ModelCache
from greenroom_adapters.loop import in_thread
from greenroom_simulation.errors import BadInput, GreenroomError, Unreachable
from greenroom_simulation.model import Embedder, Vector

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PROBE = "The harbour council met on Tuesday."
"""A model is known by its vector for this. Stored graphs depend on it."""
_SAME_MODEL = 0.98
_TRUSTED_SECONDS = 10
_SERVED_BATCH = 256


def alike(one: Vector, other: Vector) -> bool:
    """Whether one model may have made both, from one text."""
    return one.shape == other.shape and float(one @ other) > _SAME_MODEL


class LocalEmbedder:
    def __init__(self, transformer: Any) -> None:
        self._transformer = transformer
        self._busy = asyncio.Lock()

    @classmethod
    async def load(cls, model: str, model_cache: ModelCache) -> Self:
        def load() -> Any:
            folder = model_cache.folder(model, "GREENROOM_EMBED_MODEL")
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
    """It checks every vector, and after any trouble or lull that the same model answers."""

    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self._endpoint = endpoint
        self._model = model
        self._probe: Vector | None = None
        self._troubles, self._trusted_until = 0, 0.0

    @classmethod
    async def connect(cls, endpoint: Endpoint, model: str) -> Self:
        with suppress(Refused):  # It need not list its models, only answer.
            await endpoint.probe("models")
        return cls(endpoint, model)

    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        vectors = await self._insist(texts)
        if self._troubles != self._endpoint.troubles or monotonic() > self._trusted_until:
            troubles = self._endpoint.troubles
            [probe] = await self._vectors([PROBE])
            self._probe = probe if self._probe is None else self._probe
            if not alike(probe, self._probe):
                raise self._fault("now gives the vectors of another model")
            self._troubles, self._trusted_until = troubles, monotonic() + _TRUSTED_SECONDS
        if self._probe is not None and (odd := {*map(len, vectors)} - {len(self._probe)}):
            raise self._fault(f"gave vectors of width {min(odd)}, not {len(self._probe)}")
        return vectors

    async def _insist(self, texts: Sequence[str]) -> list[Vector]:
        """An HTTP 500 is an outage only if the probe gets one too."""
        with suppress(ServerError):
            return await self._vectors(texts)
        await self._vectors([PROBE])
        if half := len(texts) // 2:
            return [*await self._insist(texts[:half]), *await self._insist(texts[half:])]
        try:
            return await self._vectors(texts)
        except ServerError:
            await self._vectors([PROBE])
            raise Refused(
                f"The embedding server fails with HTTP 500 on a text of {len(texts[0]):,} "
                "characters, and not on others. Its own log says why."
            ) from None

    def _fault(self, what: str) -> Unreachable:
        self._trusted_until = 0
        return Unreachable(
            f"The embedding server {what}.\nCheck its log, GREENROOM_EMBED_URL and "
            "GREENROOM_EMBED_MODEL."
        )

    async def _vectors(self, texts: Sequence[str]) -> list[Vector]:
        body = {"model": self._model, "input": texts, "encoding_format": "base64"}
        answer = await self._endpoint.post_texts("embeddings", body)
        try:
            by_index = {row["index"]: row["embedding"] for row in answer["data"]}
            return _unit([_unpacked(by_index[index]) for index in range(len(texts))])
        except (KeyError, TypeError, ValueError, GreenroomError) as error:
            raise self._fault("did not give one sound vector for each text") from error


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
