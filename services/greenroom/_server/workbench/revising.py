"""The edits of a review. Each is for `Lifecycle.revise`."""

from collections.abc import Sequence
from dataclasses import replace

from greenroom._runtime.stored import Aliases, Provenance, stored_fit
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
    for name, stance, count, youngest, oldest in store.browser.public():
        ages = youngest or 18, oldest or 80
        so_far = found.get(name, Segment(name, 0, ages=ages))
        found[name] = replace(
            so_far,
            share=so_far.share + count,
            stances=so_far.stances | {stance: count},
            ages=(min(ages[0], so_far.ages[0]), max(ages[1], so_far.ages[1])),
        )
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


def _require_unnamed_cast(store: StudyStore) -> None:
    if any(each.event.names or each.event.segment for each in store.injections(Injection)):
        raise Untimely(
            "An injected event names someone whom a new cast may lack. Duplicate the study to "
            "change this."
        )
