"""The network that agents make by responding to each other in public."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import cast

import networkx
import numpy as np
from scipy.sparse.csgraph import shortest_path

from greenroom_simulation.events import Event

_PATH_SOURCES = 200


@dataclass(frozen=True)
class Shape:
    agents: int
    communities: int
    modularity: float | None
    clustering: float
    path_length: float | None
    pagerank: float
    """The group's share of it."""


def links(events: Iterable[Event], *, answers: bool = True) -> Counter[tuple[int, int]]:
    """How often each agent endorsed each other or, with `answers`, dealt with it at all."""
    found: Counter[tuple[int, int]] = Counter()
    for event in events:
        if event.withheld or event.scheduled:
            continue
        kind = event.kind
        if kind.warmth > 0 or (answers and (kind.answers or kind.is_contact)):
            others = event.told if event.addressee is None else [event.addressee]
            found.update((event.actor, other) for other in others)
    return found


class Structure:
    """Only PageRank heeds direction. An agent with no link is not part of it."""

    def __init__(self, weights: Counter[tuple[int, int]], seed: int) -> None:
        directed: networkx.DiGraph[int] = networkx.DiGraph()
        self._graph: networkx.Graph[int] = networkx.Graph()
        for (one, other), weight in sorted(weights.items()):
            directed.add_edge(one, other, weight=weight)
            self._graph.add_edge(one, other, weight=weight + weights[other, one])
        found = networkx.community.louvain_communities(self._graph, seed=seed)
        self.communities = sorted(map(sorted, found), key=lambda ids: (-len(ids), ids))
        self.pagerank: dict[int, float] = networkx.pagerank(directed, max_iter=1000)
        self._community = {id: n for n, ids in enumerate(self.communities) for id in ids}
        self._clustering = cast(dict[int, float], networkx.clustering(self._graph))
        self._paths = self._path_lengths()

    def shape(self, among: Collection[int] | None = None) -> Shape | None:
        """Modularity is that of the links within the group. Paths may lead outside it."""
        ids = [id for id in self._graph if among is None or id in among]
        if not ids:
            return None
        parts: defaultdict[int, set[int]] = defaultdict(set)
        for id in ids:
            parts[self._community[id]].add(id)
        within = self._graph if among is None else self._graph.subgraph(ids).copy()
        paths = [self._paths[id] for id in ids if id in self._paths]
        return Shape(
            agents=len(ids),
            communities=len(parts),
            modularity=networkx.community.modularity(within, parts.values())
            if within.size()
            else None,
            clustering=fmean(self._clustering[id] for id in ids),
            path_length=sum(p[0] for p in paths) / sum(p[1] for p in paths) if paths else None,
            pagerank=sum(self.pagerank[id] for id in ids),
        )

    def _path_lengths(self) -> dict[int, tuple[float, int]]:
        """For an even sample of agents: the sum of the distances to those reachable, and how many
        those are.
        """
        ids = list(self._graph)
        if not ids:
            return {}
        sources = list(range(0, len(ids), -(-len(ids) // _PATH_SOURCES)))
        matrix = networkx.to_scipy_sparse_array(self._graph, ids)
        rows = shortest_path(matrix, unweighted=True, indices=sources)
        finite = (row[np.isfinite(row)] for row in rows)
        return {ids[s]: (float(r.sum()), len(r) - 1) for s, r in zip(sources, finite, strict=True)}
