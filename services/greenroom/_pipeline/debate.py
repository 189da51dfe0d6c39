"""The rounds of every run."""

import asyncio
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from greenroom._pipeline.executors import ExecutorFor, Executors
from greenroom._pipeline.preparation import Preparation
from greenroom._pipeline.scheduler import Scheduler
from greenroom._results.notes import Notebook
from greenroom_adapters.graph.gate import count
from greenroom_adapters.graph.runs import FalkorRunGraph
from greenroom_adapters.loop import in_thread
from greenroom_adapters.store.runs import RunJournal
from greenroom_simulation.engine import Engine, Schedule, expected_steps
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.mind.memory import Memory
from greenroom_simulation.mind.recall import concerns_of
from greenroom_simulation.polls import panel
from greenroom_simulation.population.inference import totals
from greenroom_simulation.progress import Labelled
from greenroom_simulation.rules import Stage
from greenroom_simulation.scene import Scene
from greenroom_simulation.swarm.swarm import Dispatch, Swarm
from greenroom_simulation.world import World


@dataclass(frozen=True)
class Debate:
    preparation: Preparation
    scene: Scene
    executors: Executors

    async def hold(self, scheduler: Scheduler, folder: Path) -> None:
        casts = (self.scene.under(lean).agents for lean in self.preparation.study.plan.leans)
        newcomer = [self.scene.agents[0].successor(0, "")] if self.scene.rules.game else []
        concerns = await concerns_of(chain(*casts, newcomer), self.preparation.embedder)
        await self.executors.lend(self.scene, concerns, partial(self._play_all, scheduler, folder))

    async def _play_all(
        self, scheduler: Scheduler, folder: Path, executor_for: ExecutorFor
    ) -> None:
        preparation, scene, plan = self.preparation, self.scene, self.preparation.study.plan
        passages, steps = (
            preparation.store.all(Passage),
            expected_steps(scene, plan.rounds, plan.polls),
        )
        dispatch, several = Dispatch(self.executors.at_once), len(plan.runs) > 1
        polled = len(panel(scene))
        # One run at a time, for the memory that its arrays take.
        population, following = preparation.store.population(), asyncio.Lock()
        open_polls = () if Notebook(preparation.store).outline() else plan.polls

        async def play(journal: RunJournal, schedule: Schedule) -> None:
            run, name, progress = (
                journal.run,
                f"{preparation.graph}_run{journal.id}",
                preparation.progress,
            )
            # A run of an older format that has ended is left as it is, even if its graph is lost.
            if journal.is_outdated() or (
                journal.facts() == (await count(preparation.database, name)).edges
                and all(len(journal.polled(round)) == polled for round in open_polls)
            ):
                progress.more(-steps)
                return
            if several:
                progress = Labelled(progress, run.label)
            world = World(run, scene)
            graph = await FalkorRunGraph.create(preparation.database, name, world.scene)
            memory = Memory(world, passages, preparation.embedder)
            with executor_for(world) as executor:
                swarm = Swarm(world, memory, executor, dispatch, progress)
                reader = preparation.router.of(Stage.POLLS)
                await Engine(world, swarm, memory, graph, journal, reader, progress).play(schedule)
            await graph.check(memory.count)
            if population:
                async with following:
                    progress.say(f"Following the archetypes with {len(population):,} agents.")
                    history = journal.history(scene)
                    work = partial(totals, history, population, plan.rounds)
                    journal.log_totals(await in_thread(work))
            journal.end(memory.count)

        await scheduler.play_all(
            folder, play, steps, batches=self.executors.stack.throttle.most > 1
        )
