"""The list of studies, and what makes, copies, shares and removes one."""

from dataclasses import dataclass, replace
from typing import IO, Annotated

from annotated_types import MaxLen
from flask import Response, send_file

from greenroom._runtime.stored import Aliases, Ending, stored_plan
from greenroom._server.api.access import KeyName
from greenroom._server.api.routing import (
    Page,
    Paging,
    Replacing,
    address,
    counted_page,
    owner_route,
    require_unchanged,
    revision_of,
    route,
)
from greenroom._server.auth import Caller
from greenroom._server.workbench import archives, revising, sharing
from greenroom._server.workbench.history import History, history_of
from greenroom._server.workbench.workbench import Workbench
from greenroom._spec.plan import Injection
from greenroom_adapters.graph.gate import Counts
from greenroom_adapters.graph.ontology import Ontology
from greenroom_adapters.server_db.connection import ServerDatabase
from greenroom_adapters.server_db.keys import Access, as_stored, name_of
from greenroom_adapters.server_db.studies import Entry, Phase, Standing
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.arenas.registry import Platform
from greenroom_simulation.brief import Brief
from greenroom_simulation.errors import BadInput
from greenroom_simulation.population.totals import Headcount
from greenroom_simulation.readings import Measure
from greenroom_simulation.sections import Section
from greenroom_simulation.wordings import measures_for, scale_of

_SHARING = {None: "stopped sharing", False: "shared", True: "shared private documents"}


@dataclass(frozen=True)
class Study:
    id: str
    title: str
    owner: str
    created: str
    state: Phase
    reason: str | None
    progress: Standing
    may_steer: bool
    has_begun: bool
    playing_branch: bool
    """Whether it is unfinished only because it has been branched since."""
    shared_with: list[str]
    private_shared_with: list[str]
    is_screened: bool
    """Whether it holds something private that you are not shown."""
    is_pretest: bool
    has_result: bool
    """Whether it has finished at some time, so that its report can be read."""
    shares_revision: str


@dataclass(frozen=True)
class Outline:
    proposition: str | None
    agents: int
    rounds: int
    replicates: int
    variants: list[str]
    platforms: list[Platform]
    token_budget: int | None
    gate: Counts | None
    """Null until the graph has passed the gate."""
    has_ontology: bool
    has_cast: bool
    has_runs: bool
    support_is_disagreement: bool
    """Whether the proposition is worded against the author."""
    measures: dict[Measure, str]
    """How a debate's polls word each."""
    has_drafts: bool
    open_variants: list[str]
    """Those that an event can be injected into."""
    segments_revision: str
    ontology_revision: str
    headcount: Headcount | None
    """Who is played, once a study with archetypes has its cast."""
    is_game: bool
    """Whether its platform is a world of its own, with no graph and no polls."""


@dataclass(frozen=True, kw_only=True)
class StudyQuery(Paging):
    search: Annotated[str, MaxLen(200)] = ""
    state: Phase | None = None


@dataclass(frozen=True)
class Beginning(Section):
    example: bool = False


@dataclass(frozen=True)
class Copying(Section):
    debate: bool = False
    """Whether the copy of a pretest is to go on into a debate."""


@dataclass(frozen=True)
class Sharing(Section):
    names: Annotated[tuple[KeyName, ...], MaxLen(1000)]
    private: Annotated[tuple[KeyName, ...], MaxLen(1000)] = ()
    """Those of them who may see its private documents too."""


@dataclass(frozen=True)
class Packing(Section):
    shareable: bool = False
    """Whether to leave out all that is private, so that it can be sent on."""


def shown(workbench: Workbench, entry: Entry) -> Study:
    """As it stands now."""
    entry = workbench.server_db.studies.find(entry.id) or entry
    live = workbench.queue.standing_of(entry.id)
    live = live.at_rest() if live and entry.state != "running" else live  # It is still stopping.
    steered, is_screened = workbench.lifecycle(entry), workbench.is_screened(entry)
    progress, shares = live or entry.standing, _shares(workbench.server_db, entry)
    # The copy is made after the result, and until then there is nothing to show of it.
    has_result = entry.state == "finished" or (
        sharing.has_copy(steered.places) if is_screened else steered.has_result()
    )
    return Study(
        entry.id,
        entry.title,
        name_of(entry.owner),
        entry.created,
        entry.state,
        None if is_screened else entry.reason or None,
        progress=replace(progress, latest="") if is_screened else progress,
        may_steer=workbench.owns(entry),
        has_begun=steered.places.has_begun,
        playing_branch=entry.state not in ("finished", "deleting") and steered.has_additions(),
        shared_with=list(shares),
        private_shared_with=[name for name, private in shares.items() if private],
        is_screened=is_screened,
        is_pretest=steered.places.is_pretest,
        has_result=has_result,
        shares_revision=revision_of(shares),
    )


def _shares(server_db: ServerDatabase, entry: Entry) -> dict[str, bool]:
    """By name. Someone whose name has gone to another person has left."""
    return {
        key.name: private
        for person, private in server_db.studies.shares(entry.id).items()
        if (key := server_db.keys.latest(name_of(person))) and key.person == person
    }


@route("GET /studies")
def studies(workbench: Workbench, caller: Caller, query: StudyQuery) -> Page[Study]:
    """The studies that you may see, the latest first."""
    if caller.role is Access.ADMIN:
        workbench.library.adopt()
    asked = query.search, query.state, query.cursor or 0, query.limit
    entries, total = workbench.server_db.studies.page(caller.seen_by, *asked)
    return counted_page([shown(workbench, entry) for entry in entries], query, total)


@route("POST /studies", Access.ANALYST, "created", status=201)
def create(workbench: Workbench, caller: Caller, body: Beginning, token: str | None) -> Study:
    """Begin a draft, blank or from the example."""
    make = workbench.library.example if body.example else workbench.library.blank
    return shown(workbench, make(caller.person, token))


@route("POST /imports", Access.ANALYST, "imported", status=201)
def import_study(
    workbench: Workbench, caller: Caller, upload: IO[bytes], token: str | None
) -> Study:
    """Import a downloaded study, or a study.db."""
    return shown(workbench, workbench.library.imported(upload, caller.person, token))


@route("GET /studies/{study}")
def one_study(workbench: Workbench, study: Entry) -> Study:
    """Where a study stands."""
    return shown(workbench, study)


@route("GET /studies/{study}/outline")
def outline(store: StudyStore) -> Outline:
    """The shape of a study that has begun."""
    plan, brief = stored_plan(store), store.find("brief", Brief)
    ending, ontology = store.find("ending", Ending), store.find("ontology", Ontology)
    added = store.injections(Injection, after=ending.injection) if ending else []
    has_runs = bool(store.runs())
    branches = [i.variant for i in added if i.parent and i.variant]
    return Outline(
        brief.proposition if brief else None,
        plan.agents,
        plan.rounds,
        plan.replicates,
        list(plan.variants),
        platforms=list(dict.fromkeys(plan.rules.platforms)),
        token_budget=plan.token_budget,
        gate=store.find("counts", Counts),
        has_ontology=ontology is not None,
        has_cast=store.find("cast", Aliases) is not None,
        has_runs=has_runs,
        support_is_disagreement=bool(brief and brief.is_reversed),
        measures=_measures(brief) if brief else {},
        has_drafts=bool(plan.pretested),
        open_variants=branches if ending else list(plan.variants),
        segments_revision="" if has_runs else revision_of(revising.segments_of(store)),
        ontology_revision=revision_of(ontology),
        headcount=store.find("headcount", Headcount),
        is_game=plan.rules.game is not None,
    )


def _measures(brief: Brief) -> dict[Measure, str]:
    if not (proposition := brief.proposition):
        return {}
    return {m: scale_of(m, proposition, brief.author).question for m in measures_for(brief, "")}


@route("POST /studies/{study}/duplicates", Access.ANALYST, "duplicated", status=201)
def duplicate(
    workbench: Workbench, caller: Caller, study: Entry, body: Copying, token: str | None
) -> Study:
    """Begin a draft of your own from this study."""
    places = workbench.places(study)
    copy = workbench.library.duplicate(places, caller.person, token, debate=body.debate)
    workbench.server_db.audit.log_seldom(caller.name, f"copied from {study.id}", copy.id, address())
    return shown(workbench, copy)


@route("GET /studies/{study}/download", audit="exported", media="application/zip")
def download(workbench: Workbench, caller: Caller, study: Entry, query: Packing) -> Response:
    """The study's folder as a .zip, with all that you may see of it."""
    with workbench.journal(study):
        is_whole = not (query.shareable or workbench.is_screened(study))
        history = history_of(workbench.server_db, study, caller.person) if is_whole else History()
        archive = archives.packed(workbench.places(study, shareable=query.shareable), history)
    return send_file(archive, as_attachment=True, download_name=f"study-{study.id}.zip")


@owner_route("PUT /studies/{study}/shares", "edited")
def share(
    workbench: Workbench, caller: Caller, study: Entry, query: Replacing, body: Sharing
) -> Study:
    """Say who else may see it."""
    server_db, private = workbench.server_db, {as_stored(name) for name in body.private}
    before, people = _shares(server_db, study), dict[str, bool]()
    wanted = {name: name in private for name in sorted(as_stored(name) for name in body.names)}
    if wanted != before:
        require_unchanged(query.revision, before, "who it is shared with")
    if stray := sorted(private - wanted.keys()):
        raise BadInput(f"{stray[0]} is under `private`, and so has to be under `names` too.")
    for name, sees_all in wanted.items():
        if (key := server_db.keys.latest(name)) is None or (key.revoked and name not in before):
            raise BadInput(f"Nobody has a key named {name}.")
        people[key.person] = sees_all
    workbench.library.retitle(study)
    server_db.studies.share(study.id, people)
    for name in sorted({name for name, _ in wanted.items() ^ before.items()}):
        did = _SHARING[wanted.get(name)]
        server_db.audit.log(caller.name, f"{did} with {name}", study.id, address())
    return shown(workbench, study)


@owner_route("DELETE /studies/{study}", "deleted", 202)
def delete(workbench: Workbench, caller: Caller, study: Entry) -> Study:
    """Delete its files and graphs for good.

    It is `deleting` until they are gone, and then it is not found.
    """
    workbench.lifecycle(study).delete(caller.person)
    return shown(workbench, study)
