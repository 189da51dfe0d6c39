"""Where agents' jobs are done: in this process, or on Ray."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from greenroom._runtime.models import Models
from greenroom._runtime.stack import Stack
from greenroom_adapters.store.calls import CallLog
from greenroom_simulation.mind.recall import Concerns
from greenroom_simulation.progress import Progress
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.scene import Scene
from greenroom_simulation.swarm.jobs import Executor
from greenroom_simulation.swarm.player import Player
from greenroom_simulation.tasks import alongside
from greenroom_simulation.world import World

ExecutorFor = Callable[[World], AbstractContextManager[Executor]]


@dataclass(frozen=True)
class Executors:
    stack: Stack
    models: Models
    router: ModelRouter
    log: CallLog
    seed: int
    workers: int
    progress: Progress

    @property
    def at_once(self) -> int:
        """Twice the limit, so that the next prompts are ready as slots come free."""
        return 2 * self.stack.throttle.most

    async def lend(
        self, scene: Scene, concerns: Concerns, work: Callable[[ExecutorFor], Awaitable[None]]
    ) -> None:
        if not self.workers:
            await work(lambda world: nullcontext(Player(world, self.router, concerns)))
            return
        from greenroom._runtime.cluster.workers import (  # After Ray's environment.
            Workers,
            setup_for,
        )

        setup = setup_for(scene, concerns, self.seed, self.models, self.stack)
        cluster = Workers(self.workers, setup, self.log, self.stack.throttle, self.progress.say)
        await alongside(work(lambda world: cluster.executor(world.run)), cluster.serve())
