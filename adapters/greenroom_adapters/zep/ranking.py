"""Hybrid search: FalkorDB's vector and full-text indexes find candidates, which are then ranked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal, Self

import numpy as np
from graphiti_core.search.search_utils import rrf
from pydantic import Field, field_validator, model_validator

from greenroom_adapters.graph.index import Index
from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_adapters.zep.backends import Backends
from greenroom_adapters.zep.errors import NotFound, Unsupported
from greenroom_adapters.zep.fields import Addressed, Count
from greenroom_adapters.zep.filters import Filters
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.records import Records
from greenroom_adapters.zep.service import Service
from greenroom_simulation.model import Vector
from greenroom_simulation.tasks import together
from greenroom_simulation.text import one_line

MOST_RESULTS = 50
_EMBEDDED_CHARACTERS = 1000
_FILTERED_MATCHES = 2000
KINDS: dict[str, type[Record]] = {"edges": Edge, "nodes": Node, "episodes": Episode}
_Scores = dict[str, float]


class Search(Addressed):
    unsupported = ("min_fact_rating",)
    max_characters: Count = 2500
    return_raw_results: bool = False
    query: str = Field(max_length=50_000)
    scope: str = "edges"
    limit: Count = 10
    reranker: Literal["rrf", "mmr", "node_distance", "episode_mentions", "cross_encoder"] = "rrf"
    mmr_lambda: float | None = Field(None, ge=0, le=1)
    center_node_uuid: str | None = None
    bfs_origin_node_uuids: list[str] = Field([], max_length=100)
    min_score: float | None = None
    search_filters: Filters = Field(default_factory=Filters)

    @field_validator("scope")
    @classmethod
    def _known(cls, scope: str) -> str:
        if scope in ("observations", "thread_summaries"):
            raise Unsupported(f"the search scope {scope}")
        if scope not in (*KINDS, "auto"):
            raise ValueError("must be edges, nodes, episodes or auto")
        return scope

    @model_validator(mode="after")
    def _of_a_piece(self) -> Self:
        """With no reranker named, the argument of one chooses it."""
        if "reranker" not in self.model_fields_set:
            if self.center_node_uuid is not None:
                self.reranker = "node_distance"
            elif self.mmr_lambda is not None:
                self.reranker = "mmr"
        if self.center_node_uuid is not None and self.reranker != "node_distance":
            raise ValueError("center_node_uuid goes with the reranker node_distance")
        if self.reranker == "node_distance" and self.center_node_uuid is None:
            raise ValueError("the reranker node_distance needs a center_node_uuid")
        return self


async def ranked(
    service: Service, graph: Graph, asked: Search
) -> tuple[str, list[tuple[Record, float]]]:
    """What really ranked them, and the best records with their scores."""
    text = one_line(asked.query)[:_EMBEDDED_CHARACTERS]
    index = await service.index(graph)
    if index is None or not text:
        return asked.reranker, []
    [vector] = await service.store.embed(graph, [text])
    records = service.journal.records
    searching = _Search(records, service.store.backends, graph, index, asked, vector)
    reranker, scores = await searching.reranked(await searching.candidates(), text)
    kept = (u for u, score in scores.items() if asked.min_score is None or score >= asked.min_score)
    found = islice(records.find_all(searching.kind, kept), searching.limit)  # Some may have gone.
    return reranker, [(record, scores[record.uuid]) for record in found]


@dataclass(frozen=True)
class _Search:
    records: Records
    backends: Backends
    graph: Graph
    index: Index
    asked: Search
    vector: Vector

    @property
    def kind(self) -> type[Record]:
        return KINDS[self.asked.scope]

    @property
    def limit(self) -> int:
        return min(self.asked.limit, MOST_RESULTS)

    async def candidates(self) -> _Scores:
        """The best by meaning, by words and by nearness to the origins, fused by rank."""
        asked, count = self.asked, max(2 * self.limit, 20)
        filtered = bool(asked.search_filters.model_fields_set)
        most_near, most_matching = (8 * count, _FILTERED_MATCHES) if filtered else (count, count)
        by_meaning = self.index.nearest(self.kind, self.vector, most_near)
        by_words = self.index.matching(self.kind, asked.query, most_matching)
        near, matching = await together([by_meaning, by_words])
        near = self._passing(self.records.find_all(self.kind, near))
        if len(near) < count:
            # A narrow filter, or the index's approximation, must not cost a result.
            near = self._passing(self.records.scan(self.graph, self.kind))
        matching = self._passing(self.records.find_all(self.kind, matching), count)
        rankings = [list(self._likeness(near))[:count], matching]
        if asked.bfs_origin_node_uuids:
            hops = await self._hops(asked.bfs_origin_node_uuids)
            around = self._passing(self.records.find_all(self.kind, hops))
            rankings.append(sorted(self._likeness(around), key=hops.__getitem__)[:count])
        return dict(zip(*rrf(rankings), strict=True))

    async def reranked(self, fused: _Scores, text: str) -> tuple[str, _Scores]:
        """What really ranked them, and their scores with the best first."""
        reranker = self.asked.reranker
        if reranker == "rrf" or not fused:
            return reranker, fused
        if reranker == "mmr":
            return reranker, self._diverse(list(fused))
        found = list(self.records.find_all(self.kind, fused))
        if reranker == "node_distance":
            hops = await self._hops([str(self.asked.center_node_uuid)])
            scores = [1 / (1 + hops[r.uuid]) if r.uuid in hops else 0 for r in found]
        elif reranker == "episode_mentions":
            scores = [float(self._mentions(record)) for record in found]
        else:
            texts = [f"{r.name}. {r.summary}" if isinstance(r, Node) else r.meaning for r in found]
            judged = await self.backends.rerank(text, texts)
            if judged is None:
                return "rrf", fused
            scores = judged
        ranked = sorted(zip(found, scores, strict=True), key=lambda pair: -pair[1])
        return reranker, {record.uuid: score for record, score in ranked}

    def _passing(self, found: Iterable[Record], most: int | None = None) -> list[str]:
        filters = self.asked.search_filters
        return list(islice((r.uuid for r in found if filters.passes(r, self.records)), most))

    def _vectors(self, uuids: Sequence[str]) -> dict[str, Vector]:
        return {uuid: vector for uuid in uuids if (vector := self.records.vector(uuid)) is not None}

    def _likeness(self, uuids: Sequence[str]) -> _Scores:
        scores = {uuid: float(own @ self.vector) for uuid, own in self._vectors(uuids).items()}
        return dict(sorted(scores.items(), key=lambda item: (-item[1], item[0])))

    def _diverse(self, uuids: Sequence[str]) -> _Scores:
        """Maximal marginal relevance: each next pick is like the query and unlike those before."""
        weight = 0.5 if self.asked.mmr_lambda is None else self.asked.mmr_lambda
        vectors = self._vectors(uuids)
        names = list(vectors)
        matrix = np.array(list(vectors.values())).reshape(len(names), len(self.vector))
        gain, overlap, picked = weight * (matrix @ self.vector), np.zeros(len(names)), {}
        for _ in names:
            scores = gain - (1 - weight) * overlap
            best = int(scores.argmax())
            picked[names[best]], gain[best] = float(scores[best]), -np.inf
            overlap = np.maximum(overlap, matrix @ matrix[best])
        return picked

    def _mentions(self, record: Record) -> int:
        if isinstance(record, Node):
            return len(self.records.mentions(record.uuid))
        return len(record.episodes if isinstance(record, Edge) else record.nodes)

    async def _hops(self, origins: Sequence[str]) -> dict[str, int]:
        """An episode stands for its nodes as an origin, and is as near as they are."""
        records, nodes = self.records, list[str]()
        for uuid in origins:
            origin = records.find(Node, uuid) or records.find(Episode, uuid)
            if origin is None or records.owner(uuid) != (self.graph.id, type(origin).__name__):
                raise NotFound(f"The graph {self.graph.graph_id} has no node or episode {uuid}.")
            nodes += origin.nodes if isinstance(origin, Episode) else [uuid]
        hops = await self.index.hops_from(nodes)
        if self.kind is not Episode:
            return hops
        reached: dict[str, int] = {}
        for uuid, hop in hops.items():
            for episode in records.episodes_naming(uuid):
                reached.setdefault(episode.uuid, hop)
        return reached
