"""A debate under way, written by code, so that only its next turns cost anything."""

import secrets
from dataclasses import dataclass
from itertools import product

from greenroom._pipeline.ingest import new_graph_id
from greenroom_adapters.embedding_caches import CachedEmbedder
from greenroom_adapters.graph.database import Database
from greenroom_adapters.graph.runs import FalkorRunGraph
from greenroom_simulation.actions import POST
from greenroom_simulation.arbiter import numbered
from greenroom_simulation.arenas.registry import StudyRules
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.cast.voices import GOALS, PUBLIC
from greenroom_simulation.chance import chance
from greenroom_simulation.events import Event
from greenroom_simulation.mind.memory import Memory
from greenroom_simulation.mind.recall import Concerns, concerns_of
from greenroom_simulation.model import Embedder
from greenroom_simulation.network.building import public_ties
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.swarm.jobs import Update
from greenroom_simulation.world import Turn, World

_SMALLEST_CAST = 12
_BRIEF = Brief(
    (
        "Larkfield Water will raise household bills by 12% in April to replace leaking pipes.",
        "The network loses a quarter of its water, and 60 kilometres of mains are a century old.",
        "Households on low incomes can apply for a rebate that covers half of the rise.",
        "The Riverside Tenants Union opposes the rise and has asked the council to stop it.",
    ),
    "Larkfield Water is right to raise bills.",
)
_PLACES = ("Riverside", "Old Town", "Mill Lane", "Northgate", "the Heights", "Canal Row")
_WORK = ("nurse", "bus driver", "teacher", "baker", "plumber", "student", "pensioner")
_REASONS = {
    -1: "My bills already take a fifth of my pay, and the pipes were neglected for years.",
    0: "The pipes do need work, but nobody has shown me where the money will go.",
    1: "Burst mains cost us more every winter than these repairs ever will.",
}
_VIEWS = (
    "Twelve per cent in one year is more than most families in {} can find, rebate or no rebate.",
    "We have had three burst mains in {} since the autumn, so I would sooner pay and be done.",
    "Has anyone in {} seen the list of streets, or been told when the digging is to start?",
    "The rebate form runs to nine pages, and half of my neighbours in {} will never finish it.",
)
_POSTS = [view.format(place) for place, view in product(_PLACES, _VIEWS)]


@dataclass(frozen=True)
class Debate:
    world: World
    concerns: Concerns
    so_far: Update
    """What an executor must be told before it plays a turn."""
    turns: list[Turn]


async def debate_for(turns: int, database: Database, embedder: Embedder) -> Debate:
    """Each has a cast of its own, so that no prompt is in a server's cache from an earlier one."""
    rules, seed, embedder = StudyRules(), secrets.randbits(31), CachedEmbedder(embedder)
    agents = [_agent(id, seed) for id in range(max(turns, _SMALLEST_CAST))]
    scene = Scene(_BRIEF, agents, list(public_ties(agents, rules.network, seed)), rules)
    world, platforms = World(Run("smoke", 1, seed), scene), rules.open_platforms
    events: list[Event] = []
    for world.round in (1, 2):
        posts = [
            Event(
                world.round,
                platforms[(agent.id + world.round) % len(platforms)],
                agent.id,
                POST.name,
                world.run.chance(world.round, agent.id, "post").choice(_POSTS),
            )
            for agent in agents
        ]
        events += (posts := numbered(world, posts))
        world.apply(posts)
    world.round += 1
    facts, name = await Memory(world, (), embedder).record(events), new_graph_id("smoke")
    try:
        graph = await FalkorRunGraph.create(database, name, scene)
        await graph.add(facts)
        await graph.check(len(facts))
    finally:
        await database.delete(name)
    return Debate(
        world,
        await concerns_of(agents, embedder),
        Update(world.round, events, facts),
        [Turn(id, platforms[id % len(platforms)]) for id in range(turns)],
    )


def _agent(id: int, seed: int) -> Agent:
    draw = chance(seed, id)
    stance, work, place = draw.choice(list(Stance)), draw.choice(_WORK), draw.choice(_PLACES)
    return Agent(
        id=id,
        name=f"Resident {seed % 9000 + 1000 + id}",
        handle=f"neighbour{id}",
        stakeholder=False,
        segment="Residents",
        occupation=work,
        bio=f"You have lived in {place} for {draw.randint(2, 40)} years, and pay the water bill.",
        stance=stance,
        reason=_REASONS[stance.side],
        goal=draw.choice(GOALS),
        voice=draw.choice(PUBLIC),
        activity=1,
        influence=draw.random(),
        age=draw.randint(19, 80),
    )
