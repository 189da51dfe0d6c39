"""A study as its journal has it, and where it stands."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from greenroom._runtime.credentials import Credentials
from greenroom._spec.checks import check_sensitivity
from greenroom._spec.events import Roster, check_event
from greenroom._spec.fit import Fit
from greenroom._spec.plan import Given, Injection, Plan, PlannedEvent, StudySpec, with_injections
from greenroom._spec.pretest import with_drafts
from greenroom_adapters.locks import is_held
from greenroom_adapters.store.opening import scratch_store
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.analysis.history import History
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.errors import BadInput, Untimely
from greenroom_simulation.knowledge import Document, Role
from greenroom_simulation.population.totals import Headcount
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.text import nearest
from greenroom_simulation.tier import Tier


@dataclass(frozen=True)
class Provenance:
    version: str
    models: list[str]
    """The first is that of the settings."""
    embedding_model: str
    graph: str
    """The two are empty for a pretest on its own."""
    tiers: list[Tier] = field(default_factory=list)
    """Of each model. A study of format 1 has none until it goes on."""
    checkpoints: list[str] = field(default_factory=list)
    """Behind each model, or empty where its server does not say."""
    samples: list[int] = field(default_factory=list)
    """For each, how many replies stand in for token probabilities, or 0."""

    @property
    def distinct_models(self) -> list[str]:
        return list(dict.fromkeys(self.models))


@dataclass(frozen=True)
class Aliases:
    """The study file's names for stakeholders. Stored last, they mark the cast as whole."""

    ids: dict[str, int]


@dataclass(frozen=True)
class Readership:
    """Who read the drafts in the pretest. Stored last, it marks the pretest as whole."""

    people: int
    credentials: list[Credentials]
    """Of each model that played them."""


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
    readership: Readership | None = None
    drafts: int = 0
    """These two are a pretest's."""


FINISHED = State("finished")
STOPPED = State("stopped", "Its process was killed, or could not write why it ended.")
ALREADY_INJECTED = "That event is in the journal already."


def stored_plan(store: StudyStore) -> Plan:
    """With its branches among the variants, each under its parent's rules."""
    plan = store.get("plan", Plan)
    for branch in store.injections(Injection):
        if branch.parent and branch.variant:
            plan.variants[branch.variant] = []
            if branch.parent in plan.changed_rules:
                plan.changed_rules[branch.variant] = plan.changed_rules[branch.parent]
    return plan


def stored_study(store: StudyStore) -> StudySpec:
    return StudySpec(stored_plan(store), store.get("given", Given), store.all(Document))


def stored_scene(store: StudyStore) -> Scene:
    store.get("cast", Aliases)
    plan, brief = stored_plan(store), store.get("brief", Brief)
    if any(journal.is_outdated() for journal in store.runs().values()):
        brief = replace(brief, author_side=0)  # Their support was never turned.
    drafts = frozenset(draft.text for draft in plan.first_drafts)
    headcount = store.find("headcount", Headcount)
    return Scene(
        brief,
        store.all(Agent),
        store.ties(),
        plan.rules,
        drafts,
        headcount=headcount,
        variants=plan.changed_rules,
        rounds=plan.rounds,
    )


def stored_fit(store: StudyStore, agents: Sequence[Agent], *added: Injection) -> Fit:
    plan, injections = stored_plan(store), [*store.injections(Injection), *added]
    variants = with_injections(plan.variants, injections)
    return Fit(
        replace(store.get("brief", Brief), rules=plan.longest_rules),
        variants,
        agents,
        plan.rules.mind.prompt_tokens,
    )


def stored_roster(store: StudyStore, agents: Sequence[Agent]) -> Roster:
    """It also knows the agents by the study file's names for them."""
    has_followers = store.find("headcount", Headcount) is not None
    return Roster(agents, store.get("cast", Aliases).ids, has_followers)


def stored_state(store: StudyStore, folder: Path) -> State:
    state = store.get("state", State)
    return State("running") if state == STOPPED and is_held(folder) else state


def require_debate(store: StudyStore) -> None:
    if store.get("plan", Plan).is_pretest:
        raise BadInput("This is a pretest, which has no debate. Run a study for that.")


def _has_played(store: StudyStore, plan: Plan) -> bool:
    journals = store.runs()
    return all(run in journals and journals[run].facts() is not None for run in plan.runs)


def require_played(store: StudyStore) -> None:
    if not _has_played(store, stored_plan(store)):
        raise BadInput("This study has rounds still to play. Wait for it, or resume it first.")


def stored_history(store: StudyStore, variant: str | None, replicate: int) -> tuple[History, int]:
    """One run, by default of the first variant, and the last round that it has played."""
    require_debate(store)
    plan, journals = stored_plan(store), store.runs()
    run = Run(known_variant(plan, variant or next(iter(plan.variants))), replicate, plan.seed)
    if run not in journals or (last := journals[run].last_round()) < 0:
        there = f"Its replicates are 1 to {plan.replicates}"
        known = 1 <= replicate <= plan.replicates
        raise BadInput(
            f"The study has no such run. {'It has yet to be played' if known else there}."
        )
    return journals[run].history(stored_scene(store)), last


def extend(store: StudyStore, replicates: int | None, sensitivity: bool) -> None:
    """Add runs to a study. Those that it has are not paid for again."""
    plan = store.get("plan", Plan)
    if replicates or sensitivity:
        require_debate(store)
    if replicates is not None and replicates < plan.replicates:
        raise BadInput(f"The study has {plan.replicates} replicates already. None can be removed.")
    if 1 < plan.replicates < (replicates or 0) and _has_played(store, plan):
        plan = replace(plan, looks=plan.looks + 1)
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


def check_injections(store: StudyStore, injections: Sequence[Injection]) -> None:
    require_debate(store)
    plan, agents = stored_plan(store), store.all(Agent)
    roster = stored_roster(store, agents)
    for injection in injections:
        check_event(injection.event, plan, injection.variant or next(iter(plan.variants)))
        roster.event(injection.event)
    tiers = store.get("provenance", Provenance).tiers
    stored_fit(store, agents, *injections).check_by_estimate(tiers)


def aimed(store: StudyStore, injection: Injection) -> Injection:
    """What has finished is never played again, so after that an event is for a new branch."""
    if (ending := store.find("ending", Ending)) is None:
        return injection
    new = [i.variant for i in store.injections(Injection, after=ending.injection) if i.parent]
    if injection.variant in new or (injection.variant is None and len(new) == 1):
        return replace(injection, variant=injection.variant or new[0])
    raise Untimely(
        "A finished result is never replaced. Give the event to a branch that is still playing, "
        "or add a branch for it."
    )


def is_pending(store: StudyStore, injection: Injection) -> bool:
    """Whether it can still be withdrawn: no run has played it, and it begins no branch."""
    event, runs = injection.event, store.runs()
    rounds = (
        j.committed(event.round) for r, j in runs.items() if injection.variant in (None, r.variant)
    )
    played = (each.text for events in rounds for each in events or () if each.scheduled)
    return not injection.parent and event.text not in played


def branch_of(
    store: StudyStore, events: Sequence[PlannedEvent], parent: str | None, name: str | None
) -> list[Injection]:
    """What would add it. The first has its name."""
    plan = stored_plan(store)
    parent = known_variant(plan, parent or next(iter(plan.variants)))
    name = (name or "").strip() or f"branch {len(plan.variants)}"
    if name in plan.variants:
        raise BadInput(f"The study already has a variant {name}. Give another name.")
    injections = [Injection(events[0], name, parent), *(Injection(e, name) for e in events[1:])]
    check_injections(store, injections)
    return injections


def add_injections(store: StudyStore, injections: Sequence[Injection]) -> None:
    """To a study that is not running. It forks for them when it goes on."""
    if store.get("state", State) == FINISHED:
        store.put("ending", Ending(*store.last_ids()))
    store.put("state", STOPPED)
    store.inject(*injections)


def add_drafts(store: StudyStore, drafts: Mapping[str, str]) -> None:
    """To a pretest that is not running. They are read when it goes on."""
    before = stored_study(store)
    if (study := with_drafts(before, drafts)).plan == before.plan:
        return
    fit = Fit(store.find("brief", Brief) or Brief((), None), study.plan.variants, store.all(Agent))
    fit.check_by_estimate(store.get("provenance", Provenance).tiers)
    if store.get("state", State) == FINISHED:
        read = store.get("readership", Readership), len(before.plan.variants)
        store.put("ending", Ending(*store.last_ids(), *read))
    store.put("state", STOPPED)
    store.drop("readership")
    store.put_all(Document, study.documents)
    store.put("plan", study.plan)


def finish(store: StudyStore) -> None:
    store.put("state", FINISHED)
    store.drop("ending")


def abandon_additions(store: StudyStore) -> None:
    """Take a study that once finished back to how it was then."""
    if ending := store.find("ending", Ending):
        store.rewind(ending.run, ending.injection)
        if ending.readership:
            _drop_drafts(store, ending.drafts)
            store.put("readership", ending.readership)
        finish(store)


@contextmanager
def as_last_finished(store: StudyStore) -> Iterator[StudyStore]:
    """To read, without the branches or drafts that have been added since."""
    if store.find("ending", Ending) is None:
        yield store
        return
    with scratch_store() as copy:
        store.copy_into(copy)
        abandon_additions(copy)
        yield copy


def _drop_drafts(store: StudyStore, kept: int) -> None:
    plan = store.get("plan", Plan)
    added = list(plan.variants)[kept:]
    for name in added:
        store.drop_reactions(name)
    documents = store.all(Document)
    store.put_all(
        Document, (d for d in documents if d.role is not Role.ANNOUNCEMENT or d.name not in added)
    )
    store.put("plan", replace(plan, variants=dict(list(plan.variants.items())[:kept])))
