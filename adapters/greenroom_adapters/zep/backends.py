"""What the Zep API needs from outside. Each part is reached when first used, so an episode can be
acknowledged while the model or FalkorDB is away.
"""

from collections.abc import Sequence
from typing import Protocol

from greenroom_adapters.graph.database import Database
from greenroom_adapters.llm.guided import ReplyLog
from greenroom_simulation.model import Embedder, Model


class Backends(Protocol):
    @property
    def embedding_model(self) -> str: ...

    async def model(self, log: ReplyLog, seed: int) -> Model: ...

    async def embedder(self) -> Embedder: ...

    async def database(self) -> Database: ...

    async def rerank(self, query: str, texts: Sequence[str]) -> list[float] | None:
        """A score from 0 to 1 for each text, or None if the reranker cannot read the query."""

    async def check(self) -> None:
        """Raise unless the model, the embedder and FalkorDB all work at this moment."""
