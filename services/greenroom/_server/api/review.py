"""The knowledge graph, and what can be edited before the rounds."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from annotated_types import Ge, Le, Len, MaxLen

from greenroom._server.api.routing import (
    Page,
    Paging,
    Replacing,
    counted_page,
    owner_route,
    require_unchanged,
    route,
)
from greenroom._server.api.studies import Study, shown
from greenroom._server.workbench import revising
from greenroom._server.workbench.layout import layout
from greenroom._server.workbench.questions import Count
from greenroom._server.workbench.workbench import Workbench
from greenroom._spec.ontology_file import OntologyFile, ontology_file, ontology_of
from greenroom._spec.plan import Given
from greenroom_adapters.graph.ontology import Ontology
from greenroom_adapters.server_db.studies import Entry
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.analysis.facts import superseded
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.cast.profile import MOST_SEGMENTS, Name, Profile, Segment
from greenroom_simulation.errors import BadInput, Untimely
from greenroom_simulation.knowledge import Entity, Fact, Passage
from greenroom_simulation.sections import Section, Text
from greenroom_simulation.text import has_words, matches, one_line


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


@dataclass(frozen=True)
class Meant(Section):
    name: Annotated[Text, MaxLen(500)] | None = None
    """That of the agent. A new cast gives the same ids to others."""


@dataclass(frozen=True)
class Stakeholder(Section):
    name: Name
    bio: Annotated[Text, MaxLen(4000)]


@route("GET /studies/{study}/graph")
def graph(store: StudyStore, query: GraphQuery) -> Graph:
    """The documents' graph, laid out."""
    entities, facts = store.all(Entity), store.all(Fact)
    degrees, over = Counter(end for f in facts for end in (f.source, f.target)), superseded(facts)
    matching = [
        entity
        for entity in entities
        if query.type in ("", entity.type) and matches(entity.name, query.search)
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
    types = Counter(entity.type for entity in entities)
    return Graph(dict(types.most_common()), len(matching), nodes, [*edges])


@route("GET /studies/{study}/entities/{entity}")
def one_entity(store: StudyStore, entity: Count) -> Entity:
    """An entity, with its other names and the passages that name it."""
    return store.one(Entity, entity)


@route("GET /studies/{study}/entities/{entity}/facts")
def facts(store: StudyStore, entity: Count, query: Paging) -> Page[Cited]:
    """What the documents say of an entity, and where."""
    own = [fact for fact in store.all(Fact) if entity in (fact.source, fact.target)]
    over, cited = superseded(own), []
    for fact in own[query.cursor or 0 :][: query.limit]:
        source, target = (store.one(Entity, end).name for end in (fact.source, fact.target))
        where = store.one(Passage, fact.passage).cite(fact.sentence), fact.passage
        cited.append(Cited(source, fact.relation, target, fact.sentence, *where, fact in over))
    return counted_page(cited, query, len(own))


@route("GET /studies/{study}/passages/{passage}")
def one_passage(store: StudyStore, passage: Count) -> Passage:
    """A passage of a document."""
    return store.one(Passage, passage)


@route("GET /studies/{study}/ontology")
def ontology(store: StudyStore) -> OntologyFile:
    """The types of entity and relation."""
    return ontology_file(store.get("ontology", Ontology))


@owner_route("PUT /studies/{study}/ontology", "edited")
def set_ontology(workbench: Workbench, study: Entry, query: Replacing, body: OntologyFile) -> Study:
    """Replace the ontology, and build the graph and the cast again."""
    wanted = ontology_of(body, "The ontology")

    def change(store: StudyStore) -> bool:
        require_unchanged(query.revision, store.find("ontology", Ontology), "the ontology")
        return revising.set_ontology(wanted, store)

    workbench.lifecycle(study).revise(change)
    return shown(workbench, study)


@route("GET /studies/{study}/segments")
def segments(store: StudyStore) -> Segments:
    """The groups that make up the public."""
    return Segments(tuple(revising.segments_of(store)))


@owner_route("PUT /studies/{study}/segments", "edited")
def set_segments(workbench: Workbench, study: Entry, query: Replacing, body: Segments) -> Study:
    """Replace the segments, and draw the public again. With none, the model proposes some."""

    def change(store: StudyStore) -> bool:
        require_unchanged(query.revision, revising.segments_of(store), "the segments")
        return revising.set_segments(body.segments, store)

    workbench.lifecycle(study).revise(change)
    return shown(workbench, study)


@owner_route("PATCH /studies/{study}/agents/{agent}", "edited")
def edit_agent(
    workbench: Workbench, study: Entry, agent: Count, query: Meant, body: Profile
) -> Agent:
    """Change what is given of one agent, before the rounds begin."""

    def change(store: StudyStore) -> bool:
        if query.name not in (None, store.one(Agent, agent).name):
            raise Untimely(f"The cast has been drawn again. Find {query.name} in the new one.")
        return revising.edit_agent(agent, body, store)

    workbench.lifecycle(study).revise(change)
    with workbench.journal(study) as store:
        return store.one(Agent, agent)


@owner_route("POST /studies/{study}/stakeholders", "edited")
def add_stakeholder(workbench: Workbench, study: Entry, body: Stakeholder) -> Study:
    """Add one to the cast, and draw the public again."""
    name, bio = one_line(body.name), one_line(body.bio)
    if not (has_words(name) and bio):
        raise BadInput("A stakeholder needs a name, and some words on who they are.")
    with workbench.journal(study) as store:
        is_repeat = store.get("given", Given).stakeholders.get(name) == Profile(bio=bio)
    if not is_repeat:
        workbench.lifecycle(study).revise(partial(revising.add_stakeholder, name, bio))
    return shown(workbench, study)


@owner_route("DELETE /studies/{study}/stakeholders", "edited")
def remove_stakeholder(workbench: Workbench, study: Entry, query: Meant) -> Study:
    """Take the one of that `name` out of the cast, and draw the public again."""
    workbench.lifecycle(study).revise(partial(revising.remove_stakeholder, query.name or "Nobody"))
    return shown(workbench, study)
