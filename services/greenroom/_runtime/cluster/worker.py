"""A Ray actor that plays one shard of the agents, in every run that is open."""

import asyncio
import gc
import pickle
import socket
import sys
import traceback
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib.metadata import version

from greenroom._runtime.cluster.messages import (
    Access,
    Advance,
    Assign,
    Close,
    Done,
    News,
    Open,
    Order,
    Server,
    Setup,
)
from greenroom_adapters.llm.chat import Chat
from greenroom_adapters.llm.guided import GuidedModel
from greenroom_adapters.llm.pool import Pool
from greenroom_adapters.llm.wire import Completion, Request
from greenroom_adapters.store.calls import Entry, Failure, completion_in
from greenroom_simulation.errors import BadInput, GreenroomError, Unreachable
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.swarm.jobs import Outcome
from greenroom_simulation.swarm.player import Shard
from greenroom_simulation.world import World

_LINGER_SECONDS = 0.01


@dataclass(frozen=True)
class _Task:
    order: Assign
    tokens: list[tuple[int, int]] = field(default_factory=list)


_current: ContextVar[_Task] = ContextVar("task")


class _Outbox:
    """A worker's `ReplyLog`. The journal itself is the study's alone."""

    def __init__(self) -> None:
        self._news = News()
        self._ready = asyncio.Event()

    @property
    def news(self) -> News:
        self._ready.set()
        return self._news

    async def take(self) -> News:
        await self._ready.wait()
        await asyncio.sleep(_LINGER_SECONDS)  # For a batch to gather.
        self._ready.clear()
        taken, self._news = self._news, News()
        return taken

    def say(self, message: str) -> None:
        self.news.said.append(message)

    def logged_reply(self, request: Request) -> Completion | None:
        return completion_in(_current.get().order.known.get(request.fingerprint))

    def log_reply(self, request: Request, completion: Completion) -> None:
        self.news.replies.append(Entry.of(request, completion))
        _current.get().tokens.append(completion.counted(request))

    def log_failure(self, request: Request, reason: str) -> None:
        self.news.failures.append(Failure.of(request, reason))


def require_version(expected: str) -> None:
    if version("greenroom") != expected:
        raise BadInput(f"A Ray node has Greenroom {version('greenroom')}, not {expected}.")


class Worker:
    async def set_up(self, expected: str, setup: bytes, shard: int, shards: int) -> None:
        require_version(expected)
        gc.set_threshold(50_000)  # Or it collects as a round opens, with the model waiting.
        self._setup: Setup = pickle.loads(setup)
        self._agents = range(shard, sys.maxsize, shards)
        self._outbox = _Outbox()
        self._runs: dict[int, tuple[Shard, set[asyncio.Task[None]]]] = {}
        models = {name: self._model(access) for name, access in self._setup.models.items()}
        self._router = ModelRouter(models, self._setup.scene.rules.models)

    async def obey(self, orders: Sequence[Order]) -> None:
        for order in orders:
            match order:
                case Open():
                    world = World(order.run, self._setup.scene)
                    shard = Shard(world, self._router, self._setup.concerns, self._agents)
                    self._runs[order.key] = shard, set()
                case Advance():
                    self._runs[order.key][0].advance(pickle.loads(order.update))
                case Assign():
                    shard, tasks = self._runs[order.key]
                    tasks.add(task := asyncio.create_task(self._perform(shard, order)))
                    task.add_done_callback(tasks.discard)
                case Close():
                    for task in self._runs.pop(order.key)[1]:
                        task.cancel()

    async def report(self) -> News:
        return await self._outbox.take()

    async def _perform(self, shard: Shard, order: Assign) -> None:
        _current.set(task := _Task(order))
        outcome: Outcome | Exception
        try:
            outcome = await shard.perform(order.job)
        except Unreachable as error:  # The study's own node may reach it well enough.
            outcome = Unreachable(f"On the Ray node {socket.gethostname()}: {error}")
        except GreenroomError as error:
            outcome = error
        except Exception:  # noqa: BLE001 - raised in the study, which would otherwise wait for ever
            outcome = RuntimeError(f"A worker failed:\n{traceback.format_exc()}")
        self._outbox.news.done.append(Done(order.ticket, outcome, task.tokens))

    def _model(self, access: Access) -> GuidedModel:
        setup, say = self._setup, self._outbox.say

        def chat(server: Server) -> Chat:
            endpoint = server.endpoint(setup.concurrency, setup.patience, say)
            return Chat(endpoint, server.model, server.context, server.origin)

        pool = Pool(list(map(chat, access.servers)), None, say)
        return GuidedModel(
            pool, access.tier, self._outbox, setup.seed, access.reasoning_tokens, access.samples
        )
