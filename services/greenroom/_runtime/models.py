"""A study's models, once they have been shown to work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from greenroom_adapters.embedding_caches import CachedEmbedder
from greenroom_adapters.llm.canary import prove_guided
from greenroom_adapters.llm.guided import GuidedModel, ReplyLog
from greenroom_adapters.llm.pool import Pool
from greenroom_adapters.store.calls import CallLog
from greenroom_simulation.errors import Unreachable
from greenroom_simulation.model import Embedder
from greenroom_simulation.tier import Tier


@dataclass(frozen=True)
class Proven:
    pool: Pool
    tier: Tier
    reasoning_tokens: int
    samples: int = 0
    """How many replies stand in for token probabilities, where the server gives none."""

    @property
    def name(self) -> str:
        """llama.cpp may name a model by its file's whole path, which is no part of what it is."""
        served = self.pool.model
        return PureWindowsPath(served).name if served.endswith(".gguf") else served

    def guided(self, log: ReplyLog, seed: int) -> GuidedModel:
        return GuidedModel(self.pool, self.tier, log, seed, self.reasoning_tokens, self.samples)

    async def prove_again(self) -> None:
        """After an outage a server may be back without schemas. One that answers is enough."""
        outages = []
        for chat in self.pool.chats:
            try:
                await prove_guided(chat)
            except Unreachable as outage:
                outages.append(outage)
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

    def keeping(self, tiers: Sequence[Tier]) -> "Models":
        """With the budgets that a study began with, in whatever context each model has now."""
        chats = {
            name: replace(proven, tier=replace(tier, context=proven.tier.context))
            for (name, proven), tier in zip(self.chats.items(), tiers, strict=True)
        }
        return replace(self, chats=chats)

    def embedder_for(self, log: CallLog) -> Embedder:
        assert self.embedder is not None
        return CachedEmbedder(self.embedder, log)

    def guided(self, log: ReplyLog, seed: int) -> dict[str | None, GuidedModel]:
        return {name: proven.guided(log, seed) for name, proven in self.chats.items()}

    async def prove_again(self) -> None:
        for proven in self.chats.values():
            await proven.prove_again()
        if self.embedder:
            await self.embedder.embed(["Is anyone there?"])
