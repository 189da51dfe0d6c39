"""A study as its journal has it, and where it stands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from greenroom._spec.checks import check_sensitivity
from greenroom._spec.events import Roster, check_event
from greenroom._spec.plan import Given, Injection, Plan, PlannedEvent, StudySpec
from greenroom_adapters.locks import is_held
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.analysis.history import History
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.errors import BadInput
from greenroom_simulation.knowledge import Document
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.text import nearest


@dataclass(frozen=True)
class Provenance:
    version: str
    models: list[str]
    """The first is that of the settings."""
    embedding_model: str
    graph: str

    @property
    def distinct_models(self) -> list[str]:
        return list(dict.fromkeys(self.models))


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


@dataclass(frozen=True)
class Ending:
    """How far the journal went when it last finished. It is kept until it finishes again."""

    run: int
    injection: int


FINISHED = State("finished")
STOPPED = State("stopped", "Its process was killed, or could not write why it ended.")
ALREADY_INJECTED = "That event is in the journal already."


def stored_plan(store: StudyStore) -> Plan:
    """With its branches among the variants."""
    plan = store.get("plan", Plan)
    branches = [i.variant for i in store.injections(Injection) if i.parent and i.variant]
    return replace(plan, variants=plan.variants | {name: [] for name in branches})


def stored_study(store: StudyStore) -> StudySpec:
    return StudySpec(stored_plan(store), store.get("given", Given), store.all(Document))


def stored_scene(store: StudyStore) -> Scene:
    store.get("cast", Aliases)
    rules = store.get("plan", Plan).rules
    return Scene(store.get("brief", Brief), store.all(Agent), store.ties(), rules)


def stored_roster(store: StudyStore, agents: Sequence[Agent]) -> Roster:
    """It also knows the agents by the study file's names for them."""
    return Roster(agents, store.get("cast", Aliases).ids)


def stored_state(store: StudyStore, folder: Path) -> State:
    state = store.get("state", State)
    return State("running") if state == STOPPED and is_held(folder) else state


def require_played(store: StudyStore) -> None:
    journals = store.runs()
    if any(r not in journals or journals[r].facts() is None for r in stored_plan(store).runs):
        raise BadInput("This study has rounds still to play. Wait for it, or resume it first.")


def stored_history(store: StudyStore, variant: str | None, replicate: int) -> tuple[History, int]:
    """One run, by default of the first variant, and the last round that it has played."""
    plan, journals = stored_plan(store), store.runs()
    run = Run(known_variant(plan, variant or next(iter(plan.variants))), replicate, plan.seed)
    if run not in journals or (last := journals[run].last_round()) < 0:
        there = f"Its replicates are 1 to {plan.replicates}"
        known = 1 <= replicate <= plan.replicates
        raise BadInput(
            f"The study has no such run. {'It has yet to be played' if known else there}."
        )
    return History(run, stored_scene(store), journals[run].events(), journals[run].readings()), last


def extend(store: StudyStore, replicates: int | None, sensitivity: bool) -> None:
    """Add runs to a study. Those that it has are not paid for again."""
    plan = store.get("plan", Plan)
    if replicates is not None and replicates < plan.replicates:
        raise BadInput(f"The study has {plan.replicates} replicates already. None can be removed.")
    plan = replace(
        plan, replicates=replicates or plan.replicates, sensitivity=plan.sensitivity or sensitivity
    )
    check_sensitivity(replace(plan, variants=stored_plan(store).variants))
    if plan != store.get("plan", Plan):
        store.drop("ending")
    store.put("plan", plan)


def known_variant(plan: Plan, name: str) -> str:
    if name not in plan.variants:
        meant = nearest(name, plan.variants)
        raise BadInput(f"The study has no variant {name}. Did you mean {meant}?")
    return name


def set_budget(store: StudyStore, tokens: int) -> None:
    store.put("plan", replace(store.get("plan", Plan), token_budget=tokens))


def check_events(store: StudyStore, events: Sequence[PlannedEvent], variant: str) -> None:
    plan, roster = stored_plan(store), stored_roster(store, store.all(Agent))
    for event in events:
        check_event(event, plan, variant)
        roster.event(event)


def branch_of(
    store: StudyStore, events: Sequence[PlannedEvent], parent: str | None, name: str | None
) -> list[Injection]:
    """What would add it. The first has its name."""
    plan = stored_plan(store)
    parent = known_variant(plan, parent or next(iter(plan.variants)))
    name = (name or "").strip() or f"branch {len(plan.variants)}"
    if name in plan.variants:
        raise BadInput(f"The study already has a variant {name}. Give another name.")
    check_events(store, events, name)
    return [Injection(events[0], name, parent), *(Injection(e, name) for e in events[1:])]


def add_injections(store: StudyStore, injections: Sequence[Injection]) -> None:
    """To a study that is not running. It forks for them when it goes on."""
    if store.get("state", State) == FINISHED:
        store.put("ending", Ending(*store.last_ids()))
    store.put("state", STOPPED)
    store.inject(*injections)


def finish(store: StudyStore) -> None:
    store.put("state", FINISHED)
    store.drop("ending")


def abandon_additions(store: StudyStore) -> None:
    """Take a study that once finished back to how it was then."""
    if ending := store.find("ending", Ending):
        store.rewind(ending.run, ending.injection)
        finish(store)
