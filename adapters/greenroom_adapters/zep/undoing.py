"""A graph as it would be without some of its episodes."""

from collections.abc import Sequence
from dataclasses import replace

from greenroom_adapters.graph.records import Edge, Episode, Node, Record, Told, latest_notes
from greenroom_adapters.llm.guided import ReplyLog
from greenroom_adapters.zep.episodes import text_of
from greenroom_adapters.zep.extraction.changes import Changes
from greenroom_adapters.zep.extraction.contradictions import Case, ended, supersede, suspects
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.speakers import uuid_of_user
from greenroom_adapters.zep.store import Change, Store


async def without(store: Store, graph: Graph, episodes: Sequence[Episode], log: ReplyLog) -> Change:
    """The model is asked only if a fact that comes back may have been ended by a later one."""
    undoing = _Undoing(store, graph, episodes)
    undoing.edges()
    if cases := undoing.endings():
        await supersede(undoing.changes, cases, await store.backends.model(log, 0))
    undoing.nodes()
    kept: list[Record] = [*undoing.changes.nodes.values(), *undoing.changes.edges.values()]
    return Change([r for r in kept if r.uuid not in undoing.gone], list(undoing.gone))


class _Undoing:
    def __init__(self, store: Store, graph: Graph, episodes: Sequence[Episode]) -> None:
        self._records = store.journal.records
        self._graph = graph
        self._episodes = episodes
        self.changes = Changes(self._records, episodes[0])
        self.gone = {episode.uuid for episode in episodes}

    def edges(self) -> None:
        """One that others state too takes the date and the words of the first of those."""
        for uuid in {uuid for episode in self._episodes for uuid in episode.edges}:
            edge = self.changes.edge(uuid)
            if not edge or not (rest := tuple(id for id in edge.episodes if id not in self.gone)):
                self.gone.add(uuid)
                continue
            if edge.episodes[0] in self.gone:
                first = self._records.get(Episode, rest[0])
                if own := first.restated.get(uuid):
                    edge = replace(
                        edge, name=own.name, fact=own.notes[0], attributes=own.attributes
                    )
                told = first.created_at
                valid = told if edge.valid_at == edge.told_at else edge.valid_at
                edge = replace(edge, told_at=told, valid_at=valid)
            self.changes.edges[uuid] = replace(edge, episodes=rest)

    def endings(self) -> list[Case]:
        """Take back those that the episodes caused. Returns what may end the same facts instead."""
        changes, touched, cases = self.changes, self.gone | set(self.changes.edges), []
        for stored in self._records.ended(self._graph):
            if stored.uuid in self.gone or not touched & set(stored.superseded_by):
                continue
            edge, when = changes.edges.get(stored.uuid, stored), stored.expired_at or changes.now
            enders = list(filter(None, map(changes.edge, edge.superseded_by)))
            edge = replace(edge, invalid_at=edge.stated_end, expired_at=None, superseded_by=())
            for later in (later for later in enders if later.uuid not in self.gone):
                edge = ended(edge, later, when)
            changes.edges[edge.uuid] = edge
            if not edge.expired_at:
                rivals = [id for ender in enders for id in ender.superseded_by]
                found = (case.later for case in suspects([edge], changes.held))
                rivals += [later.uuid for later in found if later.created_at > when]
                others = (id for id in dict.fromkeys(rivals) if id not in {*self.gone, edge.uuid})
                cases += [Case(edge, later) for later in filter(None, map(changes.edge, others))]
        return cases

    def nodes(self) -> None:
        changes = self.changes
        named = {uuid for episode in self._episodes for uuid in episode.nodes}
        ends = {end for edge in changes.edges.values() for end in (edge.source, edge.target)}
        for node in filter(None, map(changes.node, named | ends)):
            naming = self._records.episodes_naming(node.uuid)
            others = [episode for episode in naming if episode.uuid not in self.gone]
            edges = [changes.edges.get(e.uuid, e) for e in self._records.edges_at(node.uuid)]
            if others or any(edge.uuid not in self.gone for edge in edges):
                changes.nodes[node.uuid] = self._remade(node, others, edges)
            else:
                self.gone.add(node.uuid)

    def _remade(self, node: Node, others: Sequence[Episode], edges: Sequence[Edge]) -> Node:
        lost = [told for episode in self._episodes if (told := episode.told.get(node.uuid))]
        kept = [e.told.get(node.uuid) or _recalled(node, e, edges) for e in others]
        description = node.description
        if any(told.description == description for told in lost):
            description = next((t.description for t in kept[::-1] if t.description is not None), "")
        # A note that is gone stays gone unless its fact stands, and a given summary stays as it is.
        notes: list[str] = []
        for episode, told in zip(others, kept, strict=True):
            stated = filter(None, map(self.changes.edge, episode.edges if told.notes else ()))
            facts = "" if description else "\n".join(e.fact for e in stated if not e.expired_at)
            notes += [n for n in told.notes if n in facts or latest_notes(n)[0] in node.notes]
            for edge in edges if episode.restated else ():
                own = episode.restated.get(edge.uuid)
                if own and own.notes == (edge.fact,) and not edge.expired_at:
                    notes.append(edge.fact)
        attributes = dict(node.attributes)
        for name, value in (item for told in lost for item in told.attributes.items()):
            if attributes.get(name) == value:
                del attributes[name]
                attributes.update((name, t.attributes[name]) for t in kept if name in t.attributes)
        names, gone = [told.name for told in kept], {e.fact for e in edges if e.uuid in self.gone}
        is_lost = node.name not in names and any(told.name == node.name for told in lost)
        if is_lost and names and node.uuid != uuid_of_user(self._graph):
            node = replace(node, name=max(names, key=len))
        return replace(
            node,
            description="\n".join(s for s in description.split("\n") if s not in gone),
            notes=latest_notes(*notes),
            attributes=attributes,
        )


def _recalled(node: Node, episode: Episode, edges: Sequence[Edge]) -> Told:
    """An episode of format 1 does not note what it gave."""
    text, facts = text_of(episode), [e.fact for e in edges if episode.uuid in e.episodes]
    notes = {note for note in node.notes if note in text}
    notes |= {fact for fact in facts if not any(note in fact for note in notes)}
    return Told(node.name, tuple(sorted(notes, key=text.find)))
