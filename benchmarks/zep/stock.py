"""Graphiti as it comes, on Greenroom's model, embedder and FalkorDB."""

from typing import Any

from graphiti_core import Graphiti
from graphiti_core.cross_encoder.client import CrossEncoderClient
from graphiti_core.embedder.client import EmbedderClient
from graphiti_core.nodes import EpisodeType
from pydantic import Field, create_model

from benchmarks.zep.rig import data
from greenroom_adapters.llm.guided import NoLog
from greenroom_adapters.zep.extraction.graphiti_client import GraphitiModel
from greenroom_adapters.zep.journal.clock import now
from greenroom_adapters.zep.service import Service
from greenroom_simulation.model import Embedder

_TYPES = {"Text": str, "Int": int, "Float": float, "Boolean": bool}


class GraphitiEmbedder(EmbedderClient):
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    async def create(self, input_data: Any) -> list[float]:
        texts = [input_data] if isinstance(input_data, str) else input_data
        return (await self.create_batch(texts))[0]

    async def create_batch(self, input_data_list: list[str]) -> list[list[float]]:
        vectors = await self._embedder.embed(input_data_list) if input_data_list else []
        return [vector.tolist() for vector in vectors]


class NoReranker(CrossEncoderClient):
    """With none, Graphiti would call OpenAI's cloud."""

    async def rank(self, query: str, passages: list[str]) -> list[tuple[str, float]]:
        raise AssertionError("Graphiti's extraction reranks nothing")


async def add_one_by_one(service: Service, texts: list[str]) -> int:
    """Returns the count of facts."""
    backends, ontology, facts = service.store.backends, data("ontology"), 0
    graphiti = Graphiti(
        graph_driver=await (await backends.database()).driver("stock"),
        llm_client=GraphitiModel(await backends.model(NoLog(), 0)),
        embedder=GraphitiEmbedder(await backends.embedder()),
        cross_encoder=NoReranker(),
    )
    ends: dict[tuple[str, str], list[str]] = {}
    for type in ontology["edge_types"]:
        for pair in type.get("source_targets") or [{"source": "Entity", "target": "Entity"}]:
            ends.setdefault((pair["source"], pair["target"]), []).append(type["name"])
    for text in texts:
        added = await graphiti.add_episode(
            name="",
            episode_body=text,
            source_description="",
            reference_time=now(),
            source=EpisodeType.text,
            group_id="stock",
            entity_types=_models(ontology["entity_types"]),
            edge_types=_models(ontology["edge_types"]),
            edge_type_map=ends,
        )
        facts += sum(added.episode.uuid == edge.episodes[0] for edge in added.edges)
    return facts


def _models(types: list[dict[str, Any]]) -> dict[str, Any]:
    def fields(type: dict[str, Any]) -> dict[str, Any]:
        return {
            p["name"]: (_TYPES[p["type"]] | None, Field(None, description=p["description"]))
            for p in type["properties"]
        }

    return {
        t["name"]: create_model(t["name"], __doc__=t["description"], **fields(t)) for t in types
    }
