"""Graphiti's own extraction, by the path that it takes for episodes in bulk.

That is one call for entities and facts, and one for their dates. It would then make a call for the
attributes of each node and edge; here they share one.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC
from typing import Any, TypeVar
from uuid import uuid4
from zoneinfo import ZoneInfo

from graphiti_core.edges import EntityEdge
from graphiti_core.graphiti_types import GraphitiClients
from graphiti_core.nodes import EpisodeType, EpisodicNode
from graphiti_core.utils.maintenance.combined_extraction import extract_nodes_and_edges
from pydantic import BaseModel, create_model

from greenroom_adapters.graph.attributes import values_schema
from greenroom_adapters.graph.details import UNTYPED
from greenroom_adapters.graph.namesakes import GUIDANCE
from greenroom_adapters.graph.ontology import Attribute, EntityType, Kind, label
from greenroom_adapters.graph.records import Edge, Node
from greenroom_adapters.zep.extraction.changes import Changes
from greenroom_adapters.zep.extraction.graphiti_client import GraphitiModel
from greenroom_adapters.zep.extraction.reading import Merging, Reading
from greenroom_adapters.zep.extraction.resolution import Found, Resolution
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Prompt, Question, Reply
from greenroom_simulation.schemas import as_key, record
from greenroom_simulation.tasks import together
from greenroom_simulation.text import bullets, one_line, stems, tagged, words
from greenroom_simulation.tokens import leading

R = TypeVar("R", Node, Edge)

_NAMING = (
    f"{GUIDANCE} List each person once, under their fullest name, without the title. If two people "
    'share a name, add what tells them apart in brackets, as in "Jo Park (nurse)". Never translate '
    "or transliterate a name."
)
_LONGEST_VALUE = 200


async def read(reading: Reading) -> Merging:
    texts = [*reading.earlier, *(passage.text for passage in reading.passages)]
    found = await together(
        _found(reading, passage, texts[: len(reading.earlier) + place])
        for place, passage in enumerate(reading.passages)
    )

    async def merging(changes: Changes) -> None:
        resolution = Resolution(reading, changes)
        for each in found:
            await resolution.add(each)

    return merging


async def _found(reading: Reading, passage: Passage, before: Sequence[str]) -> Found:
    model = reading.model
    paragraphs = [paragraph for text in before for paragraph in text.split("\n\n")][::-1]
    earlier = [*await leading(model, paragraphs, min(model.tier.context // 8, 1000))][::-1]
    found = await _extracted(reading, passage, earlier, "")
    seen = " ".join([*earlier, passage.text])
    if foreign := [node.name for node in found.nodes if not _occurs(node.name, seen)]:
        again = (
            f"The text does not have these names, so use its own spelling: {', '.join(foreign)}."
        )
        found = await _extracted(reading, passage, earlier, again)
    return await _with_attributes(reading, found)


def _occurs(name: str, text: str) -> bool:
    """In any part, since Graphiti may describe a thing, as "Ada's car"."""
    return bool(set(words(name)) & set(words(text)) or stems(name) & stems(text))


async def _extracted(reading: Reading, passage: Passage, earlier: list[str], again: str) -> Found:
    episode, ontology, relations = reading.episode, reading.ontology, reading.declared.relations
    types = {label(type.name): type for type in ontology.types if type.declared}
    when = episode.created_at.replace(microsecond=0)

    def episodic(text: str) -> EpisodicNode:
        return EpisodicNode(
            name="",
            group_id=reading.graph.key,
            source=EpisodeType(episode.source),
            source_description=episode.source_description,
            content=text,
            valid_at=when.astimezone(ZoneInfo(reading.graph.time_zone or "UTC")),
        )

    ends: dict[tuple[str, str], list[str]] = {}
    for relation in relations:
        for source, target in relation.ends or [(None, None)]:
            pair = (label(source) if source else "Entity", label(target) if target else "Entity")
            ends.setdefault(pair, []).append(relation.name)
    client = GraphitiModel(reading.model, 300 + len(passage.text.encode()) * 3 // 2)
    entities, facts, _ = await extract_nodes_and_edges(
        GraphitiClients.model_construct(llm_client=client),  # type: ignore[call-arg]
        episodic(passage.text),
        [episodic("\n".join(earlier))] if earlier else [],
        entity_types={key: _described(t.name, t.description) for key, t in types.items()},
        excluded_entity_types=["Entity"] if reading.strict else None,
        edge_type_map=ends,
        edge_types={r.name: _described(r.name, r.description) for r in relations},
        custom_extraction_instructions=bullets(
            filter(None, [_NAMING, *ontology.instructions, again])
        ),
    )
    if client.failure:
        raise client.failure

    def node(uuid: str, name: str, type: EntityType | None) -> Node:
        is_person = type is not None and type.kind is Kind.PERSON
        return Node(uuid, one_line(name), when, (type.name,) if type else (), person=is_person)

    nodes = [
        node(e.uuid, e.name, next(filter(None, map(types.get, e.labels)), None)) for e in entities
    ]
    # Graphiti leaves out an entity that is in no fact.
    numbered = dict(enumerate(types.values(), 0 if reading.strict else 1))
    for entity in client.replies["CombinedExtraction"]["extracted_entities"]:
        if words(name := entity["name"]) not in ([], *(words(each.name) for each in nodes)):
            nodes.append(node(str(uuid4()), name, numbered.get(entity["entity_type_id"])))
    kept = [each for each in nodes if each.types or not reading.strict]
    return Found(passage, earlier, kept, [_edge(reading, fact) for fact in facts])


def _described(name: str, description: str) -> type[BaseModel]:
    """With its name as it was given, since a label spells other scripts in hex."""
    return create_model(label(name), __doc__=f"{name}: {description}" if description else name)


def _edge(reading: Reading, fact: EntityEdge) -> Edge:
    """A fact with no date of its own holds from when it was told."""
    told = reading.episode.created_at
    valid, invalid = (
        told if time == told.replace(microsecond=0) else time and time.astimezone(UTC)
        for time in (fact.valid_at, fact.invalid_at)
    )
    return Edge(
        fact.uuid,
        fact.source_node_uuid,
        fact.target_node_uuid,
        one_line(fact.name) or UNTYPED,
        one_line(fact.fact),
        created_at=told,
        told_at=told,
        valid_at=valid if valid or invalid else told,
        invalid_at=invalid,
    )


async def _with_attributes(reading: Reading, found: Found) -> Found:
    of_nodes = {type.name: type.attributes for type in reading.ontology.types}
    of_edges = {type.name: type.attributes for type in reading.declared.relations}
    subjects = [
        *((n.uuid, f"{n.name} ({t})", of_nodes[t]) for n in found.nodes for t in n.types),
        *((e.uuid, f"{e.name}: {e.fact}", of_edges.get(e.name, ())) for e in found.edges),
    ]
    if not (subjects := [subject for subject in subjects if subject[2]]):
        return found
    values = await reading.model.ask(_attributes(found.passage, subjects))

    def filled(each: R) -> R:
        return replace(each, attributes=values.get(each.uuid, {}))

    return replace(found, nodes=[*map(filled, found.nodes)], edges=[*map(filled, found.edges)])


def _attributes(
    passage: Passage, subjects: Sequence[tuple[str, str, tuple[Attribute, ...]]]
) -> Question[dict[str, dict[str, Any]]]:
    """Each subject is a uuid, what it stands for, and its attributes."""
    numbered = {str(n): subject for n, subject in enumerate(subjects, 1)}
    listing = "\n".join(
        f"{n}. {what}\n{bullets(f'{a.name}: {one_line(a.description)}' for a in attributes)}"
        for n, (_, what, attributes) in numbered.items()
    )

    def read(reply: Reply) -> dict[str, dict[str, Any]]:
        return {
            uuid: {a.name: v for a in attributes if (v := reply[n][as_key(a.name)]) is not None}
            for n, (uuid, _, attributes) in numbered.items()
        }

    system = (
        "You fill in the attributes of entities and facts in a knowledge graph. Give a value only "
        "if the text states it of that very entity or fact, in the text's language, and otherwise "
        "null. Answer in JSON."
    )
    return Question(
        Prompt("attributes", "", system, f"{tagged('TEXT', passage.text)}\n\n{listing}"),
        record(**{n: values_schema(s[2], _LONGEST_VALUE) for n, s in numbered.items()}),
        40 + 40 * sum(len(attributes) for _, _, attributes in subjects),
        read,
    )
