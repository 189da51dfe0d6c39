from itertools import count

import pytest

from greenroom_adapters.graph.runs import FalkorRunGraph
from greenroom_simulation.engine import Engine, Schedule
from greenroom_simulation.mind.memory import Memory
from greenroom_simulation.mind.recall import concerns_of
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.scene import Run
from greenroom_simulation.swarm.player import Player
from greenroom_simulation.swarm.swarm import Dispatch, Swarm
from greenroom_simulation.world import World
from tests.support.parts import Quiet, with_client
from tests.support.society import due, scene


@pytest.fixture
def play(server, database):
    """A whole run, with the real client, journal and FalkorDB. `settings` are a study file's."""
    numbers = count()

    def run(
        agents,
        rounds,
        polls=(),
        scheduled=(),
        seed=0,
        tamper=None,
        concurrency=4,
        tier=None,
        **settings,
    ):
        staged = scene(agents, **settings)

        async def job(client):
            journal = client.store.begin_run(Run("test", 1, seed))
            graph = await FalkorRunGraph.create(database, f"run{next(numbers)}", staged)
            world = World(journal.run, staged)
            concerns = await concerns_of(agents, client.embedder)
            memory = Memory(world, [], client.embedder)
            player = Player(world, ModelRouter({None: client.model}), concerns)
            swarm = Swarm(world, memory, player, Dispatch(64), Quiet())
            engine = Engine(
                world,
                swarm,
                memory,
                tamper(graph) if tamper else graph,
                journal,
                client.model,
                Quiet(),
            )
            await engine.play(Schedule(rounds, polls, due(scheduled)))
            return journal.history(staged)

        return with_client(server, job, seed=seed, concurrency=concurrency, tier=tier)

    return run
