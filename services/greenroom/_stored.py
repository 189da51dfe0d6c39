"""A study as its journal has it, and where it stands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from greenroom._events import Roster, check_event
from greenroom._plan import Given, Injection, Plan, PlannedEvent, Study
from greenroom_adapters.locks import is_held
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.errors import BadInput
from greenroom_simulation.knowledge import Document
from greenroom_simulation.scene import Scene
from greenroom_simulation.text import nearest


@dataclass(frozen=True)
class Provenance:
    version: str
    models: list[str]
    """The first is that of the settings."""
    embedding_model: str
    graph: str


@dataclass(frozen=True)
class Aliases:
    """The study file's names for stakeholders. Stored last, they mark the cast as whole."""

    ids: dict[str, int]


StateName = Literal["running", "stopped", "paused", "failed", "finished"]


@dataclass(frozen=True)
class State:
    """A journal never says "running" on its own word: only a living process's lock does."""

    name: StateName
    reason: str = ""


STOPPED = State("stopped", "Its process was killed, or could not write why it ended.")


def stored_plan(store: StudyStore) -> Plan:
    """With its branches among the variants."""
    plan = store.get("plan", Plan)
    branches = [i.variant for i in store.injections(Injection) if i.parent and i.variant]
    return replace(plan, variants=plan.variants | {name: [] for name in branches})


def stored_study(store: StudyStore) -> Study:
    return Study(stored_plan(store), store.get("given", Given), store.all(Document))


def stored_scene(store: StudyStore) -> Scene:
    store.get("cast", Aliases)
    rules = store.get("plan", Plan).rules
    return Scene(store.get("brief", Brief), store.all(Agent), store.ties(), rules)


def stored_state(store: StudyStore, folder: Path) -> State:
    state = store.get("state", State)
    return State("running") if state == STOPPED and is_held(folder) else state


def known_variant(plan: Plan, name: str) -> str:
    if name not in plan.variants:
        meant = nearest(name, plan.variants)
        raise BadInput(f"The study has no variant {name}. Did you mean {meant}?")
    return name


def add_branch(
    store: StudyStore, events: Sequence[PlannedEvent], parent: str | None, name: str | None
) -> str:
    plan, roster = stored_plan(store), Roster(store.all(Agent), store.get("cast", Aliases).ids)
    parent = known_variant(plan, parent or next(iter(plan.variants)))
    name = (name or "").strip() or f"branch {len(plan.variants)}"
    if name in plan.variants:
        raise BadInput(f"The study already has a variant {name}. Give another --name.")
    for event in events:
        check_event(event, plan, name)
        roster.happening(event)
    store.put("state", STOPPED)
    store.inject(Injection(events[0], name, parent), *(Injection(e, name) for e in events[1:]))
    return name
