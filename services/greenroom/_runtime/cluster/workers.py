"""The study's side of its workers. It owns all state, so a worker that dies is just replaced."""

import asyncio
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import count
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from greenroom._runtime.cluster.messages import (
    Access,
    Advance,
    Assign,
    Close,
    Done,
    Open,
    Order,
    Server,
    Setup,
)
from greenroom._runtime.cluster.worker import Worker
from greenroom._runtime.models import Models
from greenroom._runtime.stack import Stack
from greenroom_adapters.llm.pool import Pool
from greenroom_adapters.llm.throttle import Throttle
from greenroom_adapters.store.calls import CallLog
from greenroom_simulation.errors import GreenroomError, Unreachable
from greenroom_simulation.mind.recall import Concerns
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.swarm.jobs import Job, Outcome, Update, subject
from greenroom_simulation.tasks import together
from greenroom_simulation.text import one_line, shorten

_DEATHS_IN_A_ROW = 4


def working_nodes() -> list[str]:
    """Those that offer a CPU. With none, or none left, the node of this process does the work."""
    offering = (n["NodeID"] for n in ray.nodes() if n["Alive"] and n["Resources"].get("CPU"))
    return sorted(offering) or [ray.get_runtime_context().get_node_id()]


def start_on(node: str, actor: type) -> Any:
    """It reserves no CPU, so a replacement can start on whichever nodes are left.

    Short of a hard affinity, Ray places such an actor at random.
    """
    where = NodeAffinitySchedulingStrategy(node, soft=False)
    return ray.remote(num_cpus=0, scheduling_strategy=where)(actor).remote()


def servers_of(pool: Pool, stack: Stack) -> list[Server]:
    return [Server(c.url, stack.keys[c.url], c.model, c.context, c.origin) for c in pool.chats]


def setup_for(scene: Scene, concerns: Concerns, seed: int, models: Models, stack: Stack) -> Setup:
    access = {
        name: Access(servers_of(m.pool, stack), m.tier, m.reasoning_tokens, m.samples)
        for name, m in models.chats.items()
    }
    return Setup(scene, concerns, seed, access, stack.patience, stack.throttle.most)


@dataclass
class _Line:
    """The orders on their way to one worker, and the jobs that it has yet to finish."""

    orders: list[Order] = field(default_factory=list)
    posted: asyncio.Event = field(default_factory=asyncio.Event)
    jobs: dict[int, tuple[Callable[[], Assign], asyncio.Future[Done]]] = field(default_factory=dict)
    deaths: int = 0

    def post(self, order: Order) -> None:
        self.orders.append(order)
        self.posted.set()


class Workers:
    def __init__(
        self,
        size: int,
        setup: Setup,
        log: CallLog,
        throttle: Throttle,
        say: Callable[[str], None],
    ) -> None:
        self._setup = ray.put(pickle.dumps(setup))
        self._log = log
        self._throttle = throttle
        self._say = say
        self._lines = [_Line() for _ in range(size)]
        self._numbers = count()
        self._told: dict[int, list[Order]] = {}
        """For each open run, all that a new worker needs to catch up."""

    async def serve(self) -> None:
        """Keep a worker on every shard, until cancelled."""
        await together(map(self._keep, range(len(self._lines))))

    @contextmanager
    def executor(self, run: Run) -> Iterator["_Executor"]:
        key = next(self._numbers)
        self._told[key] = []
        self.tell(Open(key, run))
        try:
            yield _Executor(self, key, run)
        finally:
            self.tell(Close(key))
            del self._told[key]

    def tell(self, order: Open | Advance | Close) -> None:
        self._told[order.key].append(order)
        for line in self._lines:
            line.post(order)

    async def assign(self, key: int, job: Job, about: str) -> Outcome:
        line, ticket = self._lines[job.agent % len(self._lines)], next(self._numbers)

        def order() -> Assign:  # Made anew for a replacement, with the replies that came meanwhile.
            return Assign(key, ticket, job, self._log.replies_about(about))

        async with self._throttle.slot() as slot:
            line.jobs[ticket] = order, asyncio.get_running_loop().create_future()
            line.post(order())
            try:
                done = await line.jobs[ticket][1]
            finally:
                del line.jobs[ticket]
            for tokens in done.tokens:
                slot.did(*tokens)
        if isinstance(done.outcome, Exception):
            raise done.outcome
        return done.outcome

    async def _keep(self, shard: int) -> None:
        line, shards = self._lines[shard], len(self._lines)
        for place in count(shard):  # A node that has died is still listed for a while.
            nodes = working_nodes()
            actor = start_on(nodes[place % len(nodes)], Worker)
            try:
                await actor.set_up.remote(version("greenroom"), self._setup, shard, shards)
                await together([self._send(line, actor), self._receive(line, actor)])
            except ray.exceptions.RayTaskError as error:
                raise error.cause if isinstance(error.cause, GreenroomError) else error from None
            except ray.exceptions.RayError as error:
                line.deaths += 1
                if line.deaths == _DEATHS_IN_A_ROW:
                    raise Unreachable(
                        "Ray's workers die before they do any work. Check that every node has "
                        f"Greenroom, and memory. Ray says: {shorten(one_line(str(error)), 900)}"
                    ) from error
                self._say(f"Worker {shard + 1} has died. Another takes over its agents.")
            finally:
                ray.kill(actor)
            line.orders = [order for told in self._told.values() for order in told]
            line.orders += [order() for order, done in line.jobs.values() if not done.done()]
            line.posted.set()

    async def _send(self, line: _Line, actor: Any) -> None:
        while await line.posted.wait():
            line.posted.clear()
            orders, line.orders = line.orders, []
            await actor.obey.remote(orders)

    async def _receive(self, line: _Line, actor: Any) -> None:
        while True:
            news = await actor.report.remote()
            line.deaths = 0
            self._log.add(news.replies, news.failures)
            for message in news.said:
                self._say(message)
            for done in news.done:
                if done.ticket in line.jobs and not line.jobs[done.ticket][1].done():
                    line.jobs[done.ticket][1].set_result(done)


@dataclass
class _Executor:
    workers: Workers
    key: int
    run: Run
    round: int = 0

    def advance(self, update: Update) -> None:
        self.round = update.round
        self.workers.tell(Advance(self.key, pickle.dumps(update)))

    async def perform(self, job: Job) -> Outcome:
        return await self.workers.assign(self.key, job, subject(job, self.run, self.round))
