"""Graphiti's resolution and invalidation: which entities and facts a graph has, and which end.

The judgements are Graphiti's. The candidates come from Greenroom's index, since Graphiti's own
search reads every vector and finds nothing by Chinese words.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from graphiti_core.edges import EntityEdge
from graphiti_core.nodes import EpisodicNode
from graphiti_core.prompts import prompt_library
from graphiti_core.prompts.dedupe_nodes import NodeResolutions
from graphiti_core.utils.maintenance.edge_operations import _dedupe_extracted_edge

from greenroom_adapters.graph.details import UNTYPED
from greenroom_adapters.graph.names import name_of
from greenroom_adapters.graph.namesakes import GUIDANCE
from greenroom_adapters.graph.records import STATEMENT, Edge, Node, Told
from greenroom_adapters.zep.extraction.changes import Changes, best_types
from greenroom_adapters.zep.extraction.contradictions import ended, in_order
from greenroom_adapters.zep.extraction.graphiti_client import GraphitiModel
from greenroom_adapters.zep.extraction.reading import Reading
from greenroom_adapters.zep.extraction.statements import home_of_statements
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Prompt, Question, Rejected, Reply, Vector
from greenroom_simulation.tasks import together
from greenroom_simulation.text import shorten, words

R = TypeVar("R", Node, Edge)

_NODES, _EDGES = 5, 10
"""How many candidates are sought in each way."""
_ALIKE = 0.6
_SUMMARY_CHARACTERS = 400


@dataclass(frozen=True)
class Found:
    """In one passage. Each node and edge is new, until it is resolved."""

    passage: Passage
    earlier: list[str]
    nodes: list[Node]
    edges: list[Edge]


class Resolution:
    def __init__(self, reading: Reading, changes: Changes) -> None:
        self._reading = reading
        self._changes = changes
        self._types = {type.name: type for type in reading.ontology.types}
        self._relations = {type.name: type for type in reading.declared.relations}
        self._uuids: dict[str, str] = {}
        """From those in `Found` to those in the graph."""

    async def add(self, found: Found) -> None:
        # One that may be another form of a name beside it waits until that name is in the graph.
        nodes = sorted(found.nodes, key=lambda node: -len(node.name))
        later = [n for at, n in enumerate(nodes) if any(_may_be(n, other) for other in nodes[:at])]
        for group in ([node for node in nodes if node not in later], later):
            await self._add_nodes(found, group)
        edges = list({(e.source, e.target, e.fact): e for e in self._joined(found.edges)}.values())
        vectors = await self._embed([edge.fact for edge in edges])
        verdicts = await together(
            self._judged(edge, vectors[place], edges[:place]) for place, edge in enumerate(edges)
        )
        for edge, (same, contradicted) in zip(edges, verdicts, strict=True):
            self._add_edge(edge, same, contradicted)

    async def _add_nodes(self, found: Found, nodes: Sequence[Node]) -> None:
        changes, doubtful = self._changes, list[tuple[Node, list[Node]]]()
        vectors = await self._embed([node.name for node in nodes])
        lookalikes = await together(map(self._alike, nodes, vectors))
        for node, alike in zip(nodes, lookalikes, strict=True):
            exact = [other for other in alike if name_of(other).parts == name_of(node).parts]
            if uuid := changes.known.get(node.name.casefold()):
                self._join(node, changes.nodes[uuid], None)
            elif not alike:
                self._join(node, None, None)
            elif len(exact) == 1 and exact[0].types == node.types and not node.person:
                self._join(node, exact[0], None)
            else:  # Graphiti would join namesakes unasked.
                doubtful.append((node, alike))
        if doubtful:
            candidates = list({n.uuid: n for _, some in doubtful for n in some}.values())
            asked = [node for node, _ in doubtful]
            answers = await self._reading.model.ask(_duplicates(found, asked, candidates))
            for node, (same, name) in zip(asked, answers, strict=True):
                self._join(node, same, name)

    async def _alike(self, node: Node, vector: Vector) -> list[Node]:
        changes = self._changes
        filed = changes.held.filed_under(self._reading.graph, name_of(node).keys)
        filed.sort(key=lambda other: len({*other.name} & {*node.name}) + (other.name == node.name))
        found = [*filed[-2 * _NODES :], *(n for n in changes.nodes.values() if _may_be(node, n))]
        for other in await self._indexed(Node, node.name, vector, _NODES):
            if _is_near(changes.held.vector(other.uuid), vector) or _may_be(node, other):
                found.append(other)
        uuids = dict.fromkeys(other.uuid for other in found)
        uuids.pop(home_of_statements(self._reading.graph), None)
        return list(filter(None, map(changes.node, uuids)))

    def _join(self, node: Node, same: Node | None, best_name: str | None) -> None:
        kept = (same and self._changes.node(same.uuid)) or replace(
            node, created_at=self._changes.now, attributes={}
        )
        if kept.uuid not in self._changes.known.values():
            for type in node.types:
                kept = replace(kept, types=best_types(kept, self._types[type]))
            if best_name == node.name:
                kept = replace(kept, name=node.name, person=kept.person or node.person)
        attributes = node.attributes if set(node.types) <= set(kept.types) else {}
        self._changes.mention(kept, attributes=attributes, called=node.name)
        self._uuids[node.uuid] = kept.uuid

    def _joined(self, edges: Sequence[Edge]) -> list[Edge]:
        """Between the graph's nodes, whose types may not be those that this passage gave them."""
        joined, nodes = [], self._changes.nodes
        for edge in edges:
            source, target = self._uuids.get(edge.source), self._uuids.get(edge.target)
            if source and target:
                edge = replace(edge, source=source, target=target, created_at=self._changes.now)
                type = self._relations.get(edge.name)
                if type and not type.permits(nodes[source].types, nodes[target].types):
                    edge = replace(edge, name=UNTYPED, attributes={})
                joined.append(edge)
        return joined

    async def _judged(
        self, edge: Edge, vector: Vector, beside: Sequence[Edge]
    ) -> tuple[Edge | None, list[Edge]]:
        """The fact that it repeats, and those that it contradicts."""
        changes, ends = self._changes, {edge.source, edge.target}
        near = await self._indexed(Edge, edge.fact, vector, _EDGES)
        between = changes.held.between(edge.source, edge.target)
        for old in (*changes.edges.values(), *between):
            is_news = old.expired_at and edge.told_at > old.told_at
            is_same = (old.source, old.target, old.fact) == (edge.source, edge.target, edge.fact)
            if is_same and not is_news:
                return old, []
        between = [old for old in between if not old.expired_at]
        pair = {e.uuid: e for e in (*between[:_EDGES], *near) if {e.source, e.target} == ends}
        others = [
            *changes.held.sharing_an_end(edge),
            *(e for e in near if ends & {e.source, e.target} or e.name == STATEMENT),
            *(e for e in (*changes.stated, *beside) if _is_rival(e, edge)),
        ]
        offered = {e.uuid: e for e in (*pair.values(), *others) if not e.expired_at}
        same, _, contradicted = await _dedupe_extracted_edge(
            GraphitiModel(self._reading.model, 200),
            _as_graphitis(edge),
            [_as_graphitis(e) for uuid, e in offered.items() if uuid in pair],
            [_as_graphitis(e) for uuid, e in offered.items() if uuid not in pair],
            EpisodicNode.model_construct(uuid=changes.episode.uuid),  # type: ignore[call-arg]
        )
        rivals = {each.uuid: offered[each.uuid] for each in contradicted or ()}
        # A repeat that ends something is news, and has dates of its own.
        return None if rivals else offered.get(same.uuid), list(rivals.values())

    def _add_edge(self, found: Edge, same: Edge | None, contradicted: Sequence[Edge]) -> None:
        changes = self._changes
        changes.state(edge := changes.edges.get(same.uuid, same) if same else found)
        if edge.fact != found.fact:
            changes.restated[edge.uuid] = Told(found.name, (found.fact,), found.attributes)
        elif not edge.expired_at:
            for end in {edge.source, edge.target}:
                changes.mention(changes.nodes[end], [edge.fact])
        for rival in filter(None, (changes.edge(each.uuid) for each in contradicted)):
            case = in_order(rival, changes.edges[edge.uuid])
            over = ended(case.earlier, case.later, changes.now)
            if over.invalid_at != case.earlier.invalid_at or case.earlier.expired_at:
                changes.end(over)

    async def _embed(self, texts: Sequence[str]) -> list[Vector]:
        return await self._reading.store.embed(self._reading.graph, texts) if texts else []

    async def _indexed(self, kind: type[R], text: str, vector: Vector, count: int) -> list[R]:
        index = await self._reading.store.current(self._reading.graph)
        if index is None:
            return []
        uuids = set(await index.nearest(kind, vector, count))
        uuids.update(await index.matching(kind, text, count))
        # Sorted, so that a plan that is made again asks the model the same.
        found = self._changes.held.find_all(kind, uuids)
        return sorted(found, key=lambda record: (record.created_at, record.meaning))


def _is_near(stored: Vector | None, vector: Vector) -> bool:
    return stored is not None and stored.shape == vector.shape and float(stored @ vector) > _ALIKE


def _may_be(node: Node, other: Node) -> bool:
    """Whether two names are alike enough to be worth a question."""
    mine, theirs = set(words(node.name)), set(words(other.name))
    if node.person and other.person and name_of(other).key in name_of(node).keys:
        return True
    return mine <= theirs or theirs <= mine


def _is_rival(old: Edge, new: Edge) -> bool:
    shared = {old.source, old.target} & {new.source, new.target}
    return len(shared) == 2 or (bool(shared) and old.name == new.name)


def _as_graphitis(edge: Edge) -> EntityEdge:
    """With a date, or Graphiti would ask for one."""
    return EntityEdge(
        uuid=edge.uuid,
        source_node_uuid=edge.source,
        target_node_uuid=edge.target,
        name=edge.name,
        fact=edge.fact,
        group_id="",
        created_at=edge.created_at,
        valid_at=edge.valid_at or edge.told_at,
    )


def _duplicates(
    found: Found, nodes: Sequence[Node], candidates: Sequence[Node]
) -> Question[list[tuple[Node | None, str]]]:
    """For each node, the candidate that it is, and the best name for it."""
    context = {
        "previous_episodes": found.earlier,
        "episode_content": found.passage.text,
        "extracted_nodes": [
            {"id": id, "name": node.name, "entity_type": node.types}
            for id, node in enumerate(nodes)
        ],
        "existing_nodes": [
            {
                "candidate_id": id,
                "name": node.name,
                "entity_types": node.types,
                "summary": shorten(node.summary, _SUMMARY_CHARACTERS),
            }
            for id, node in enumerate(candidates)
        ],
    }
    system, user = (message.content for message in prompt_library.dedupe_nodes.nodes(context))

    def read(reply: Reply) -> list[tuple[Node | None, str]]:
        rows = sorted(reply["entity_resolutions"], key=lambda row: row["id"])
        chosen = [row["duplicate_candidate_id"] for row in rows]
        if [row["id"] for row in rows] != list(range(len(nodes))) or max(chosen) >= len(candidates):
            raise Rejected("it did not give each id once, with a listed candidate_id or -1")
        pairs = zip(chosen, rows, strict=True)
        return [(candidates[id] if id >= 0 else None, row["name"]) for id, row in pairs]

    return Question(
        Prompt("NodeResolutions", "", f"{system} {GUIDANCE} The best name has no title.", user),
        NodeResolutions.model_json_schema(),
        40 + sum(60 + len(node.name.encode()) for node in nodes),
        read,
    )
