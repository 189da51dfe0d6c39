"""Graphiti's own extraction, with its writes turned into a change so that they are as safe."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from graphiti_core import Graphiti
from graphiti_core.cross_encoder.client import CrossEncoderClient
from graphiti_core.edges import EntityEdge
from graphiti_core.embedder.client import EmbedderClient
from graphiti_core.llm_client.client import LLMClient
from graphiti_core.nodes import EntityNode, EpisodeType
from graphiti_core.prompts.models import Message
from pydantic import BaseModel, Field, create_model

from greenroom_adapters.graph.declared import DEFAULT, Declared
from greenroom_adapters.graph.ontology import Attribute, label
from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.lean import Plan
from greenroom_adapters.zep.store import Store
from greenroom_simulation.model import Embedder, Model, Prompt, Question

_REPLY_TOKENS = 2048
_PYTHON_TYPES = {"Text": str, "Int": int, "Float": float, "Boolean": bool}
_TAKEN = {*EntityNode.model_fields, *EntityEdge.model_fields, *dir(BaseModel)}


class GraphitiModel(LLMClient):
    """Left to itself, Graphiti would call OpenAI's cloud."""

    def __init__(self, model: Model) -> None:
        super().__init__(None)
        self._model = model

    async def _generate_response(
        self,
        messages: list[Message],
        response_model: type[BaseModel] | None = None,
        *_: Any,
        **__: Any,
    ) -> dict[str, Any]:
        assert response_model is not None, "each of Graphiti's prompts has a schema"
        system, *rest = (message.content for message in messages)
        prompt = Prompt(response_model.__name__, "", system, "\n".join(rest))
        return await self._model.ask(
            Question(prompt, response_model.model_json_schema(), _REPLY_TOKENS, dict)
        )


class GraphitiEmbedder(EmbedderClient):
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    async def create(self, input_data: Any) -> list[float]:
        return (
            await self.create_batch([input_data] if isinstance(input_data, str) else input_data)
        )[0]

    async def create_batch(self, input_data_list: list[str]) -> list[list[float]]:
        vectors = await self._embedder.embed(input_data_list) if input_data_list else []
        return [vector.tolist() for vector in vectors]


class NoReranker(CrossEncoderClient):
    async def rank(self, query: str, passages: list[str]) -> list[tuple[str, float]]:
        raise AssertionError("Graphiti's extraction reranks nothing")


class _Unwritten(Graphiti):
    async def _process_episode_data(self, episode: Any, *_: Any, **__: Any) -> Any:
        return [], episode


def graphiti_types(declared: Declared) -> dict[str, Any]:
    """The arguments of `add_episode` that stand for an ontology."""
    ends: dict[tuple[str, str], list[str]] = {}
    for relation in declared.relations:
        for source, target in relation.ends or [(None, None)]:
            pair = (label(source) if source else "Entity", label(target) if target else "Entity")
            ends.setdefault(pair, []).append(relation.name)
    return {
        "entity_types": {
            label(t.name): _model(t.name, t.description, t.attributes) for t in declared.types
        },
        "edge_types": {
            r.name: _model(r.name, r.description, r.attributes) for r in declared.relations
        },
        "edge_type_map": ends,
    }


def _model(name: str, description: str, attributes: Iterable[Attribute]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        _field(a): (_PYTHON_TYPES[a.type] | None, Field(None, description=a.description))
        for a in attributes
    }
    return create_model(label(name), __doc__=description or name, **fields)


def _field(attribute: Attribute) -> str:
    name = attribute.name
    plain = name.isascii() and name.isidentifier() and name not in _TAKEN
    return name if plain and not name.startswith(("_", "model_")) else f"its_{label(name)}"


def _values(attributes: Iterable[Attribute], found: dict[str, Any]) -> dict[str, Any]:
    return {a.name: found[_field(a)] for a in attributes if found.get(_field(a)) is not None}


class Stock:
    """It reads the graph at every step, so episodes take their turns one by one."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def read(self, graph: Graph, episode: Episode, model: Model, strict: bool) -> Plan:
        store = self._store

        async def plan() -> list[Record]:
            declared = store.journal.graphs.ontology(graph)
            declared = Declared(declared.types or DEFAULT.types, declared.relations)
            embedding = await store.embedding()
            with store.journal.transaction():
                # From here on FalkorDB has this graph, and deleting the graph must know it.
                store.journal.graphs.bind(store.open(graph), embedding)
            await store.current(graph)
            database = await store.backends.database()
            graphiti = _Unwritten(
                graph_driver=await database.driver(graph.key),
                llm_client=GraphitiModel(model),
                embedder=GraphitiEmbedder(await store.backends.embedder()),
                cross_encoder=NoReranker(),
            )
            with database.explained():
                result = await graphiti.add_episode(
                    name=episode.uuid,
                    episode_body=episode.content,
                    source_description=episode.source_description,
                    reference_time=episode.created_at,
                    source=EpisodeType(episode.source),
                    group_id=graph.key,
                    excluded_entity_types=["Entity"] if strict else None,
                    **graphiti_types(declared),
                )
            return self._records(episode, declared, result.episode.uuid, result.nodes, result.edges)

        return plan

    def _records(
        self,
        episode: Episode,
        declared: Declared,
        alias: str,
        nodes: Sequence[EntityNode],
        edges: Sequence[EntityEdge],
    ) -> list[Record]:
        """`alias` is the uuid that Graphiti gave the episode."""
        stored = self._store.journal.records
        changed: dict[str, Record] = {}
        for node in nodes:
            types = [type for type in declared.types if label(type.name) in node.labels][:1]
            old = stored.find(Node, node.uuid) or Node(node.uuid, node.name, node.created_at)
            changed[node.uuid] = replace(
                old,
                name=node.name,
                types=old.types or tuple(type.name for type in types),
                attributes=old.attributes
                | _values((a for t in types for a in t.attributes), node.attributes),
                description=node.summary,
                notes=(),
            )
        for edge in edges:
            ends = (edge.source_node_uuid, edge.target_node_uuid)
            if not all(end in changed or stored.find(Node, end) for end in ends):
                continue  # Graphiti's own write drops such an edge too.
            fields = (a for r in declared.relations if r.name == edge.name for a in r.attributes)
            before = stored.find(Edge, edge.uuid)
            changed[edge.uuid] = Edge(
                edge.uuid,
                *ends,
                edge.name,
                edge.fact,
                edge.created_at,
                told_at=before.told_at if before else episode.created_at,
                valid_at=edge.valid_at,
                invalid_at=edge.invalid_at,
                expired_at=edge.expired_at,
                episodes=tuple(
                    dict.fromkeys(episode.uuid if id == alias else id for id in edge.episodes)
                ),
                attributes=(before.attributes if before else {}) | _values(fields, edge.attributes),
            )
        stated = (
            r.uuid for r in changed.values() if isinstance(r, Edge) and episode.uuid in r.episodes
        )
        return [
            *changed.values(),
            replace(episode, nodes=tuple(n.uuid for n in nodes), edges=tuple(stated)),
        ]
