"""The rounds of every run, in this process or on Ray."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from greenroom._pipeline.preparation import Staging
from greenroom._pipeline.scheduler import Director
from greenroom._runtime.models import Models
from greenroom._runtime.stack import Stack
from greenroom_adapters.graph.gate import count
from greenroom_adapters.graph.runs import FalkorRunGraph
from greenroom_adapters.store.runs import RunJournal
from greenroom_simulation.engine import Engine, Schedule, expected_steps
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.mind.memory import Memory
from greenroom_simulation.mind.recall import concerns_of
from greenroom_simulation.progress import Labelled
from greenroom_simulation.scene import Scene
from greenroom_simulation.swarm.jobs import Crew
from greenroom_simulation.swarm.player import Player
from greenroom_simulation.swarm.swarm import Dispatch, Swarm
from greenroom_simulation.tasks import alongside
from greenroom_simulation.world import World

_Hire = Callable[[World], AbstractContextManager[Crew]]


@dataclass(frozen=True)
class Debate:
    staging: Staging
    scene: Scene
    stack: Stack
    models: Models

    async def hold(self, director: Director, folder: Path, workers: int) -> None:
        staging = self.staging
        casts = (self.scene.under(lean).agents for lean in staging.study.plan.leans)
        concerns = await concerns_of(chain.from_iterable(casts), staging.embedder)
        if not workers:
            await self._direct(
                director, folder, lambda w: nullcontext(Player(w, staging.ensemble, concerns))
            )
            return
        from greenroom._runtime.cluster.workers import (  # After Ray's environment.
            Workers,
            briefing_for,
        )

        log, say = staging.store.calls, staging.progress.say
        seed = staging.study.plan.seed
        briefing = briefing_for(self.scene, concerns, seed, self.models, self.stack)
        cluster = Workers(workers, briefing, log, self.stack.throttle, say)
        directing = self._direct(director, folder, lambda world: cluster.crew(world.run))
        await alongside(directing, cluster.serve())

    async def _direct(self, director: Director, folder: Path, hire: _Hire) -> None:
        staging, scene, plan = self.staging, self.scene, self.staging.study.plan
        passages, steps = staging.store.all(Passage), expected_steps(scene, plan.rounds, plan.polls)
        # Twice the limit, so that the next prompts are ready as slots come free.
        dispatch, several = Dispatch(2 * self.stack.throttle.most), len(plan.runs) > 1

        async def play(journal: RunJournal, schedule: Schedule) -> None:
            run, name, progress = journal.run, f"{staging.graph}_run{journal.id}", staging.progress
            if journal.facts() == (await count(staging.database, name)).edges:
                progress.more(-steps)
                return
            if several:
                progress = Labelled(progress, run.label)
            graph = await FalkorRunGraph.create(staging.database, name, scene)
            world = World(run, scene)
            memory = Memory(world, passages, graph, staging.embedder)
            with hire(world) as crew:
                swarm = Swarm(world, memory, crew, dispatch, progress)
                await Engine(world, swarm, memory, journal, progress).play(schedule)
            journal.end(memory.count)

        await director.direct(folder, play, steps)
