"""Small pieces that several tests build with."""

from contextlib import asynccontextmanager
from dataclasses import dataclass

from greenroom_adapters import loop
from greenroom_adapters.documents.passages import split
from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.embedding_caches import CachedEmbedder
from greenroom_adapters.embeddings import RemoteEmbedder
from greenroom_adapters.endpoint import Endpoint, Patience
from greenroom_adapters.llm.canary import prove_guided
from greenroom_adapters.llm.chat import Chat
from greenroom_adapters.llm.guided import GuidedModel
from greenroom_adapters.llm.pool import Pool
from greenroom_adapters.store.opening import scratch_store
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.knowledge import Document
from greenroom_simulation.tier import tier_for


class Quiet:
    def __init__(self):
        self.said = []

    def say(self, message):
        self.said.append(message)

    def stage(self, name, steps):
        pass

    def more(self, steps):
        pass

    def step(self):
        pass

    def action(self, headline, text):
        pass


READER = Reader(print)
FULL, COMPACT = (tier_for("scripted", 32768, name) for name in ("full", "compact"))


@dataclass
class Client:
    model: GuidedModel
    embedder: CachedEmbedder
    store: StudyStore


@asynccontextmanager
async def connected(
    server, *, concurrency=4, seconds=30, key=None, name=None, context=None, seed=0, tier=None
):
    patience = Patience(timeout=seconds, retries=2, first_wait=0.01)
    endpoint = Endpoint(
        server.url,
        name="model server",
        prefix="GREENROOM_LLM",
        key=key,
        concurrency=concurrency,
        patience=patience,
    )
    async with endpoint:
        chat = await Chat.connect(endpoint, name, context)
        reasoning = await prove_guided(chat)
        with scratch_store() as store:
            embedder = CachedEmbedder(RemoteEmbedder(endpoint, "scripted"), store.calls)
            own = tier_for(chat.model, chat.context, tier)
            yield Client(
                GuidedModel(Pool([chat], None, print), own, store.calls, seed, reasoning),
                embedder,
                store,
            )


def with_client(server, job, **options):
    """Run `job(client)` on the background loop, through the real client and over HTTP."""

    async def whole():
        async with connected(server, **options) as client:
            return await job(client)

    return loop.run(whole())


def passages(text):
    return split([Document("note.txt", text)], COMPACT.passage_bytes)


def agent(id, stance=Stance.FOR, **changes):
    fields = {
        "name": f"Agent{id}",
        "stakeholder": False,
        "segment": "Commuters",
        "handle": f"otter{id}",
        "occupation": "clerk",
        "goal": "Be heard.",
        "influence": 0.1,
        "bio": "You take the ferry.",
        "reason": "The boats are old.",
        "voice": "plain",
        "activity": 1.0,
    }
    return Agent(id=id, stance=stance, **fields | changes)
