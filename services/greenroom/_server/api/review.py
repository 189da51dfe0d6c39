"""The knowledge graph, and what can be edited before the rounds."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from annotated_types import Ge, Le, Len, MaxLen

from greenroom._server.api.routing import Page, Paging, counted_page, owner_route, route
from greenroom._server.api.studies import Study, shown
from greenroom._server.auth import Caller
from greenroom._server.workbench import revising
from greenroom._server.workbench.layout import layout
from greenroom._server.workbench.questions import Count
from greenroom._server.workbench.workbench import Workbench
from greenroom._spec.ontology_file import OntologyFile, ontology_file, ontology_of
from greenroom_adapters.graph.ontology import Ontology
from greenroom_adapters.server_db.studies import Entry
from greenroom_simulation.analysis.facts import superseded
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.cast.profile import MOST_SEGMENTS, Profile, Segment
from greenroom_simulation.knowledge import Entity, Fact, Passage
from greenroom_simulation.sections import Section


@dataclass(frozen=True)
class GraphQuery(Section):
    type: Annotated[str, MaxLen(200)] = ""
    search: Annotated[str, MaxLen(200)] = ""
    limit: Annotated[int, Ge(1), Le(150)] = 80


@dataclass(frozen=True)
class Node:
    id: int
    name: str
    type: str
    facts: int
    x: float
    y: float


@dataclass(frozen=True)
class Edge:
    source: int
    relation: str
    target: int
    superseded: bool


@dataclass(frozen=True)
class Graph:
    types: dict[str, int]
    matching: int
    nodes: list[Node]
    """Of those that match, the ones with most facts."""
    edges: list[Edge]


@dataclass(frozen=True)
class Cited:
    source: str
    relation: str
    target: str
    sentence: str
    citation: str
    passage: int
    superseded: bool


@dataclass(frozen=True)
class Segments(Section):
    segments: Annotated[tuple[Segment, ...], Len(0, MOST_SEGMENTS)]


@route("GET /studies/{study}/graph")
def graph(workbench: Workbench, study: Entry, query: GraphQuery) -> Graph:
    """The documents' graph, laid out."""
    with workbench.journal(study) as store:
        entities, facts = store.all(Entity), store.all(Fact)
    degrees, over = Counter(end for f in facts for end in (f.source, f.target)), superseded(facts)
    matching = [
        entity
        for entity in entities
        if query.type in ("", entity.type) and query.search.casefold() in entity.name.casefold()
    ]
    chosen = sorted(matching, key=lambda entity: -degrees[entity.id])[: query.limit]
    ids = dict.fromkeys((entity.id for entity in chosen), 0)
    edges = {
        Edge(fact.source, fact.relation, fact.target, fact in over): None
        for fact in facts
        if fact.source in ids and fact.target in ids
    }
    places = layout(ids, ((edge.source, edge.target) for edge in edges))
    nodes = [Node(e.id, e.name, e.type, degrees[e.id], *places[e.id]) for e in chosen]
    return Graph(
        dict(Counter(e.type for e in entities).most_common()), len(matching), nodes, [*edges]
    )


@route("GET /studies/{study}/entities/{entity}")
def one_entity(workbench: Workbench, study: Entry, entity: Count) -> Entity:
    """An entity, with its other names and the passages that name it."""
    with workbench.journal(study) as store:
        return store.one(Entity, entity)


@route("GET /studies/{study}/entities/{entity}/facts")
def facts(workbench: Workbench, study: Entry, entity: Count, query: Paging) -> Page[Cited]:
    """What the documents say of an entity, and where."""
    with workbench.journal(study) as store:
        own = [fact for fact in store.all(Fact) if entity in (fact.source, fact.target)]
        over, cited = superseded(own), []
        for fact in own[query.cursor or 0 :][: query.limit]:
            source, target = (store.one(Entity, end).name for end in (fact.source, fact.target))
            where = store.one(Passage, fact.passage).cite(fact.sentence), fact.passage
            cited.append(Cited(source, fact.relation, target, fact.sentence, *where, fact in over))
    return counted_page(cited, query, len(own))


@route("GET /studies/{study}/passages/{passage}")
def one_passage(workbench: Workbench, study: Entry, passage: Count) -> Passage:
    """A passage of a document."""
    with workbench.journal(study) as store:
        return store.one(Passage, passage)


@route("GET /studies/{study}/ontology")
def ontology(workbench: Workbench, study: Entry) -> OntologyFile:
    """The types of entity and relation."""
    with workbench.journal(study) as store:
        return ontology_file(store.get("ontology", Ontology))


@owner_route("PUT /studies/{study}/ontology", "edited")
def set_ontology(workbench: Workbench, caller: Caller, study: Entry, body: OntologyFile) -> Study:
    """Replace the ontology, and build the graph and the cast again."""
    workbench.lifecycle(study).revise(
        partial(revising.set_ontology, ontology_of(body, "The ontology"))
    )
    return shown(workbench, caller, study)


@route("GET /studies/{study}/segments")
def segments(workbench: Workbench, study: Entry) -> Segments:
    """The groups that make up the public."""
    with workbench.journal(study) as store:
        return Segments(tuple(revising.segments_of(store)))


@owner_route("PUT /studies/{study}/segments", "edited")
def set_segments(workbench: Workbench, caller: Caller, study: Entry, body: Segments) -> Study:
    """Replace the segments, and draw the public again. With none, the model proposes some."""
    workbench.lifecycle(study).revise(partial(revising.set_segments, body.segments))
    return shown(workbench, caller, study)


@owner_route("PATCH /studies/{study}/agents/{agent}", "edited")
def edit_agent(workbench: Workbench, study: Entry, agent: Count, body: Profile) -> Agent:
    """Change what is given of one agent, before the rounds begin."""
    workbench.lifecycle(study).revise(partial(revising.edit_agent, agent, body))
    with workbench.journal(study) as store:
        return store.one(Agent, agent)
