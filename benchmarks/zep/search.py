"""Hybrid search at 10,000 edges, beside Graphiti's own on the same graph in the same FalkorDB.

Vectors have 384 dimensions and are made in this process, so neither side waits for an embedder.
Greenroom's time includes the official client and the API's JSON, and Graphiti's has neither.
"""

import random
from collections.abc import Callable, Sequence
from functools import cache
from statistics import fmean, median
from time import perf_counter
from typing import Any
from uuid import uuid4

import numpy as np
from faker.providers.lorem.en_US import Provider
from graphiti_core import Graphiti

from benchmarks.verdict import verdict
from benchmarks.zep.rig import running
from benchmarks.zep.stock import GraphitiEmbedder, NoReranker
from greenroom_adapters import loop
from greenroom_adapters.graph.records import Edge, Node, Record
from greenroom_adapters.zep.extraction.graphiti_client import GraphitiModel
from greenroom_adapters.zep.journal.clock import now
from greenroom_adapters.zep.service import Service
from greenroom_adapters.zep.store import Change
from greenroom_simulation.chance import seed_for
from greenroom_simulation.model import Vector

EDGES, NODES, QUERIES = 10_000, 2_000, 40
_WORDS = list(Provider.word_list)


@cache
def _word_vector(word: str) -> Any:
    return np.random.default_rng(seed_for(word)).standard_normal(384, dtype=np.float32)


class BagOfWords:
    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        sums: list[Any] = [sum(map(_word_vector, text.split())) for text in texts]
        return [vector / np.linalg.norm(vector) for vector in sums]


async def fill(service: Service, facts: list[str]) -> tuple[Graphiti, str]:
    async def embedder() -> BagOfWords:
        return BagOfWords()

    async def plan() -> Change:
        draw, when = random.Random(0), now()
        nodes = [Node(str(uuid4()), f"party {n}", when, ("Person",)) for n in range(NODES)]
        ends = ([node.uuid for node in draw.sample(nodes, 2)] for _ in facts)
        records: list[Record] = [
            Edge(str(uuid4()), a, b, "SAYS", fact, when, when)
            for (a, b), fact in zip(ends, facts, strict=True)
        ]
        return Change([*nodes, *records])

    service.store.backends.embedder = embedder  # type: ignore[method-assign]
    graph = service.graph("g")
    await service.store.change(graph, plan)
    await service.store.current(graph)
    graphiti = Graphiti(
        graph_driver=await (await service.store.backends.database()).driver(graph.key),
        llm_client=GraphitiModel(None),  # type: ignore[arg-type]
        embedder=GraphitiEmbedder(BagOfWords()),
        cross_encoder=NoReranker(),
    )
    return graphiti, graph.key


if __name__ == "__main__":
    draw = random.Random(1)
    facts = [" ".join(draw.sample(_WORDS, 12)) for _ in range(EDGES)]
    asked = [(" ".join(draw.sample(fact.split(), 5)), fact) for fact in draw.sample(facts, QUERIES)]
    with running() as (zep, service):
        graphiti, key = loop.run(fill(service, facts))
        sides: dict[str, Callable[[str], Any]] = {
            "Greenroom": lambda query: zep.graph.search(graph_id="g", query=query).edges,
            "Graphiti": lambda query: loop.run(graphiti.search(query, group_ids=[key])),
        }
        times: dict[str, list[float]] = {name: [] for name in sides}
        hits: dict[str, list[bool]] = {name: [] for name in sides}
        for query, fact in asked:
            for name, search in sides.items():
                began = perf_counter()
                found = search(query)
                times[name].append(1000 * (perf_counter() - began))
                hits[name].append(fact in [edge.fact for edge in found])
    for name in sides:
        print(
            f"{name:9} median {median(times[name]):6.1f} ms; finds the fact for "
            f"{fmean(hits[name]):.0%} of queries"
        )
    ratio = median(times["Graphiti"]) / median(times["Greenroom"])
    verdict(
        {
            f"at least 10 times as fast ({ratio:.1f})": ratio >= 10,
            "finds as much": sum(hits["Greenroom"]) >= sum(hits["Graphiti"]),
        }
    )
