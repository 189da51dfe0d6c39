"""A run's own graph. Agents are nodes, and each action is a typed, time-stamped edge.

It has the shape that Graphiti reads, but is written with one batched query, which costs a fifth
of Graphiti's bulk write.
"""

from collections.abc import Sequence
from datetime import UTC
from typing import Any, Self

from greenroom_adapters.graph.database import Database
from greenroom_adapters.graph.gate import count
from greenroom_simulation.errors import GraphLost
from greenroom_simulation.mind.memory import RunFact
from greenroom_simulation.scene import Scene
from greenroom_simulation.tasks import each

_BATCH = 125
_AT_ONCE = 3
"""One batch is encoded while FalkorDB stores another."""
_ADVICE = "FalkorDB may have restarted without its data: start it with `--appendonly yes`."
_ADD_NODES = """
UNWIND $nodes AS node
MERGE (n:Entity {{uuid: node.uuid}})
SET n:{label}, n.name = node.name, n.group_id = $graph, n.summary = '', n.created_at = $at
"""
_ADD_EDGES = """
UNWIND $edges AS edge
MATCH (source:Entity {uuid: edge.source_node_uuid})
MATCH (target:Entity {uuid: edge.target_node_uuid})
CREATE (source)-[e:RELATES_TO]->(target)
SET e = edge
RETURN count(e)
"""


class FalkorRunGraph:
    def __init__(self, database: Database, id: str, scene: Scene) -> None:
        self._database = database
        self._scene = scene
        self._nodes = 0
        self.id = id

    @classmethod
    async def create(cls, database: Database, id: str, scene: Scene) -> Self:
        """Empty, whatever was there before."""
        graph = cls(database, id, scene)
        await database.delete(id)
        await graph._add_nodes("Topic", {None: scene.brief.proposition or "The story"})
        await graph._add_agents()
        return graph

    async def add(self, facts: Sequence[RunFact]) -> None:
        await self._add_agents()
        times = {round: self._time(round) for round in {fact.round for fact in facts}}

        async def write(start: int) -> None:
            edges = [self._edge(fact, times[fact.round]) for fact in facts[start : start + _BATCH]]
            if await self._database.write_plain(self.id, _ADD_EDGES, edges=edges) != [[len(edges)]]:
                raise GraphLost(f"The graph {self.id} has lost its agents. {_ADVICE}")

        await each(range(0, len(facts), _BATCH), write, _AT_ONCE)

    async def check(self, facts: int) -> None:
        if (await count(self._database, self.id)).edges != facts:
            raise GraphLost(f"The graph {self.id} has lost some of its facts. {_ADVICE}")

    async def _add_agents(self) -> None:
        """Those that it lacks: newcomers join a run's scene as it is played."""
        new, self._nodes = self._scene.agents[self._nodes :], len(self._scene.agents)
        await self._add_nodes("Agent", {agent.id: agent.name for agent in new})

    async def _add_nodes(self, label: str, names: dict[int | None, str]) -> None:
        nodes = [{"uuid": self._node(agent), "name": name} for agent, name in names.items()]
        query = _ADD_NODES.format(label=label)
        for start in range(0, len(nodes), _BATCH):
            batch = nodes[start : start + _BATCH]
            await self._database.write(self.id, query, nodes=batch, graph=self.id, at=self._time(0))

    def _time(self, round: int) -> str:
        return self._scene.rules.clock.time(round).astimezone(UTC).isoformat()

    def _node(self, agent: int | None) -> str:
        return f"{self.id}_topic" if agent is None else f"{self.id}_agent_{agent}"

    def _edge(self, fact: RunFact, at: str) -> dict[str, Any]:
        return {
            "uuid": f"{self.id}_fact_{fact.id}",
            "source_node_uuid": self._node(fact.actor),
            "target_node_uuid": self._node(fact.addressee),
            "group_id": self.id,
            "name": fact.kind.upper(),
            "fact": fact.sentence,
            "episodes": [],
            "created_at": at,
            "valid_at": at,
            "number": fact.id,
            "round": fact.round,
            "importance": fact.importance,
            "actor": fact.actor,
            "addressee": fact.addressee,
            "post": fact.post,
            "seen": list(fact.seen),
            "told": list(fact.told),
            "folded": fact.folded,
        }
