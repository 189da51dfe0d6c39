"""A study's models, once they have been shown to work."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PureWindowsPath

from greenroom_adapters.embedding_caches import CachedEmbedder
from greenroom_adapters.embeddings import PROBE
from greenroom_adapters.llm.canary import prove_guided, prove_logprobs
from greenroom_adapters.llm.guided import GuidedModel, ReplyLog
from greenroom_adapters.llm.pool import Pool
from greenroom_adapters.store.calls import CallLog
from greenroom_simulation.errors import GateFailed, Unreachable
from greenroom_simulation.model import Embedder
from greenroom_simulation.tier import Tier


@dataclass(frozen=True)
class Proven:
    pool: Pool
    tier: Tier
    reasoning_tokens: int
    samples: int = 0
    """How many replies stand in for token probabilities, where the server gives none."""
    weighs: bool = False
    """Whether it has been shown to give them."""

    @property
    def name(self) -> str:
        """llama.cpp may name a model by its file's whole path, which is no part of what it is."""
        served = self.pool.model
        return PureWindowsPath(served).name if served.endswith(".gguf") else served

    @property
    def origin(self) -> str:
        return self.pool.chats[0].origin

    def guided(self, log: ReplyLog, seed: int) -> GuidedModel:
        return GuidedModel(self.pool, self.tier, log, seed, self.reasoning_tokens, self.samples)

    async def prove_again(self) -> None:
        """A server may be back without schemas or probabilities. One that is sound is enough."""
        outages = []
        for chat in self.pool.chats:
            try:
                await prove_guided(chat)
                if self.weighs:
                    await prove_logprobs(chat, self.reasoning_tokens)
            except (Unreachable, GateFailed) as fault:
                outages.append(fault if isinstance(fault, Unreachable) else Unreachable(str(fault)))
        if len(outages) == len(self.pool.chats):
            raise outages[0]


@dataclass(frozen=True)
class Models:
    chats: Mapping[str | None, Proven]
    """By the study's name for it. None is the model of the settings."""
    embedder: Embedder | None
    """A pretest on its own needs none."""

    @property
    def names(self) -> list[str]:
        return [proven.name for proven in self.chats.values()]

    @property
    def tiers(self) -> list[Tier]:
        return [proven.tier for proven in self.chats.values()]

    def embedder_for(self, log: CallLog) -> Embedder:
        assert self.embedder is not None
        return CachedEmbedder(self.embedder, log)

    def guided(self, log: ReplyLog, seed: int) -> dict[str | None, GuidedModel]:
        return {name: proven.guided(log, seed) for name, proven in self.chats.items()}

    async def prove_again(self) -> None:
        for proven in self.chats.values():
            await proven.prove_again()
        if self.embedder:
            await self.embedder.embed([PROBE])
