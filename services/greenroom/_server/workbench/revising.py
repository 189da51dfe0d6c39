"""The edits of a review. Each is for `Lifecycle.revise`."""

from collections.abc import Sequence
from dataclasses import replace

from greenroom._runtime.stored import Aliases, Provenance, stored_fit, stored_study
from greenroom._spec.checks import check
from greenroom._spec.plan import Given, Injection, Plan
from greenroom_adapters.graph.ontology import Ontology
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.cast.profile import CastRules, Profile, Segment
from greenroom_simulation.errors import BadInput, Untimely
from greenroom_simulation.knowledge import Document


def segments_of(store: StudyStore) -> list[Segment]:
    """Those that the study gave, or the model proposed, or else those that its public has."""
    for rules in (store.get("plan", Plan).cast, store.find("segments", CastRules)):
        if rules and rules.segments:
            return list(rules.segments)
    found: dict[str, Segment] = {}
    for name, stance, count in store.browser.public():
        so_far = found.get(name, Segment(name, 0))
        stances = so_far.stances | {stance: count}
        found[name] = replace(so_far, share=so_far.share + count, stances=stances)
    return list(found.values())


def set_ontology(ontology: Ontology, store: StudyStore) -> bool:
    _require_unnamed_cast(store)
    store.put("given", replace(store.get("given", Given), ontology=ontology))
    return True


def set_segments(segments: Sequence[Segment], store: StudyStore) -> bool:
    _require_unnamed_cast(store)
    plan, given = store.get("plan", Plan), store.get("given", Given)
    if given.public_size:
        raise BadInput("A file gives this study's public, so it has no segments to edit.")
    if {s.model for s in segments} - {None, *(s.model for s in plan.cast.segments)}:
        raise BadInput("A review cannot bring in another model.")
    plan = replace(plan, cast=replace(plan.cast, segments=tuple(segments)))
    check(plan, given, store.all(Document))
    store.put("plan", plan)
    return True


def edit_agent(id: int, profile: Profile, store: StudyStore) -> bool:
    """A stakeholder's edits outlast a new cast. The public is drawn afresh."""
    if profile.model or profile.handle:
        raise BadInput("A review cannot change an agent's model or handle.")
    agent = profile.over(store.one(Agent, id))
    stored_fit(store, [agent]).check_by_estimate(store.get("provenance", Provenance).tiers)
    store.put_one(id, agent)
    if agent.stakeholder:
        given, aliases = store.get("given", Given), store.get("cast", Aliases).ids
        name = next((name for name, its in aliases.items() if its == id), agent.name)
        merged = replace(given.stakeholders.get(name, Profile()), **profile.given())  # type: ignore[arg-type]
        store.put("given", replace(given, stakeholders=given.stakeholders | {name: merged}))
    return False


def add_stakeholder(name: str, bio: str, store: StudyStore) -> bool:
    named, cast = _stakeholders(store), store.all(Agent)
    if name.casefold() in {each.casefold() for each in (*named, *(agent.name for agent in cast))}:
        raise BadInput(f"{name} is in the cast already.")
    return _recast(store, named | {name: Profile(bio=bio)}, 1)


def remove_stakeholder(name: str, store: StudyStore) -> bool:
    ids = {agent.name: agent.id for agent in store.all(Agent) if agent.stakeholder}
    if name not in ids:
        raise BadInput(f"{name} is not one of the stakeholders.")
    own = {name, *(n for n, id in store.get("cast", Aliases).ids.items() if id == ids[name])}
    study = stored_study(store)
    speakers = (n for events in study.plan.variants.values() for e in events for n in e.names)
    if own & {*speakers, *(n for document in study.documents for n in document.holders)}:
        raise BadInput(f"{name} makes a statement or knows a private document, so has to stay.")
    return _recast(store, {n: p for n, p in _stakeholders(store).items() if n not in own}, -1)


def _stakeholders(store: StudyStore) -> dict[str, Profile]:
    """All who are cast, by the study's own names for those that it has."""
    named = set(store.get("cast", Aliases).ids.values())
    found = (agent for agent in store.all(Agent) if agent.stakeholder and agent.id not in named)
    return store.get("given", Given).stakeholders | {agent.name: Profile() for agent in found}


def _recast(store: StudyStore, stakeholders: dict[str, Profile], more: int) -> bool:
    """With just these, so that nobody takes a place that was emptied."""
    _require_unnamed_cast(store)
    plan, given = store.get("plan", Plan), store.get("given", Given)
    if given.edges or not plan.has_graph:
        raise BadInput(
            "This study's stakeholders are fixed: by its ties, or as a pretest or a game."
        )
    cast = replace(plan.cast, stakeholders=stakeholders, most_stakeholders=0)
    plan = replace(plan, agents=plan.agents + more, places=0, cast=cast)
    check(plan, given := replace(given, stakeholders=stakeholders), store.all(Document))
    store.put("plan", plan)
    store.put("given", given)
    return True


def _require_unnamed_cast(store: StudyStore) -> None:
    if any(each.event.names or each.event.segment for each in store.injections(Injection)):
        raise Untimely(
            "An injected event names someone whom a new cast may lack. Duplicate the study to "
            "change this."
        )
