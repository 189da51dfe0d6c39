"""The checks that run on Ray. Import this only once the cluster is joined."""

import asyncio
import socket
from collections.abc import Sequence
from importlib.metadata import version

import ray

from greenroom._ops.smoke.debate import Debate
from greenroom._runtime.cluster.messages import Server
from greenroom._runtime.cluster.worker import require_version
from greenroom._runtime.cluster.workers import (
    Workers,
    servers_of,
    setup_for,
    start_on,
    working_nodes,
)
from greenroom._runtime.models import Models
from greenroom._runtime.stack import Stack
from greenroom_adapters.graph.database import connect
from greenroom_adapters.graph.gate import count
from greenroom_adapters.llm.chat import model_cards
from greenroom_adapters.store.calls import CallLog
from greenroom_simulation.errors import GreenroomError, Unreachable
from greenroom_simulation.events import Decision, Event
from greenroom_simulation.progress import Progress
from greenroom_simulation.tasks import alongside, together
from greenroom_simulation.text import one_line, shorten
from greenroom_simulation.world import Turn

_START_SECONDS = 120


class _Visitor:
    async def visit(self, expected: str, servers: Sequence[Server], url: str, graph: str) -> None:
        require_version(expected)
        try:
            for server in servers:
                async with server.endpoint() as endpoint:
                    await model_cards(endpoint)
            async with connect(url) as database:
                if not (await count(database, graph)).nodes:
                    raise Unreachable("GREENROOM_GRAPH_URL leads to another FalkorDB.")
        except Unreachable as error:
            raise Unreachable(
                f"On the Ray node {socket.gethostname()}: {error}\nThis machine reaches it, so "
                "check that the address is not a local one, and any firewall or NetworkPolicy."
            ) from None


async def visit_nodes(models: Models, stack: Stack, graph_url: str, graph: str) -> int:
    """Have each node that takes work reach the model servers and a graph. Returns their number."""
    servers = servers_of(models.chats[None].pool, stack)
    visitors = [start_on(node, _Visitor) for node in working_nodes()]
    try:
        async with asyncio.timeout(_START_SECONDS):
            await together(
                v.visit.remote(version("greenroom"), servers, graph_url, graph) for v in visitors
            )
    except (ray.exceptions.RayError, TimeoutError) as error:
        if isinstance(cause := getattr(error, "cause", None), GreenroomError):
            raise cause from None
        raise Unreachable(
            "A Ray node did not run a worker. Check that it has Greenroom and memory, and that all "
            f"nodes reach this machine on every port. {shorten(one_line(str(error)), 900)}"
        ) from None
    finally:
        for visitor in visitors:
            ray.kill(visitor)
    return len(visitors)


async def play_turn(
    debate: Debate, turn: Turn, models: Models, stack: Stack, log: CallLog, progress: Progress
) -> Decision:
    """On a worker, as a study plays one."""
    world = debate.world
    setup = setup_for(world.scene, debate.concerns, world.run.seed, models, stack)
    workers = Workers(1, setup, log, stack.throttle, progress.say)
    with workers.executor(world.run) as executor:
        executor.advance(debate.so_far)
        decision = await alongside(executor.perform(turn), workers.serve())
    assert isinstance(decision, Event), "an agent with posts in its feed always has a turn"
    return decision
