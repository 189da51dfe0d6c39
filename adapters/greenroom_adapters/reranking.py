"""Cross-encoders: sentence-transformers in this process, or a server with vLLM's `/v1/rerank`."""

import asyncio
from collections.abc import Sequence
from typing import Any, Self

from greenroom_adapters.endpoint import Endpoint
from greenroom_adapters.hub import ModelCache
from greenroom_adapters.loop import in_thread
from greenroom_simulation.errors import BadInput, GreenroomError

DEFAULT_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
_MOST_FOREIGN_LETTERS = 0.3
_LAST_LATIN = "\u024f"


class LocalReranker:
    def __init__(self, encoder: Any, model: str) -> None:
        self._encoder = encoder
        self._model = model
        self._busy = asyncio.Lock()

    @classmethod
    async def load(cls, model: str, model_cache: ModelCache) -> Self:
        def load() -> Any:
            folder = model_cache.folder(model, "GREENROOM_RERANK_MODEL")
            import torch
            from sentence_transformers import CrossEncoder
            from transformers.utils import logging

            logging.disable_progress_bar()
            try:
                return CrossEncoder(
                    str(folder), local_files_only=True, activation_fn=torch.nn.Sigmoid()
                )
            except (OSError, ValueError) as error:
                raise BadInput(
                    f"GREENROOM_RERANK_MODEL: {model} is not a cross-encoder: {error}"
                ) from error

        return cls(await in_thread(load), model)

    async def rerank(self, query: str, texts: Sequence[str]) -> list[float] | None:
        """None for a query in a script that the model was not trained on."""
        return await self.scores(query, texts) if _can_read(self._model, query) else None

    async def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        pairs = [(query, text) for text in texts]
        async with self._busy:
            return list(map(float, await asyncio.to_thread(self._encoder.predict, pairs)))


class RemoteReranker:
    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self._endpoint = endpoint
        self._model = model

    async def rerank(self, query: str, texts: Sequence[str]) -> list[float] | None:
        if not _can_read(self._model, query):
            return None
        answer = await self._endpoint.post_texts(
            "rerank", {"model": self._model, "query": query, "documents": texts}
        )
        try:
            scores = {row["index"]: float(row["relevance_score"]) for row in answer["results"]}
            return [scores[index] for index in range(len(texts))]
        except (KeyError, TypeError, ValueError) as error:
            raise GreenroomError(
                "The reranking server did not give one score for each text. Check "
                "GREENROOM_RERANK_URL."
            ) from error


def _can_read(model: str, query: str) -> bool:
    letters = [c for c in query if c.isalpha()]
    foreign = sum(c > _LAST_LATIN for c in letters)
    return "ms-marco" not in model or foreign <= _MOST_FOREIGN_LETTERS * len(letters)
