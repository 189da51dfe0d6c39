"""The cast, and how each of it fared."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import MaxLen

from greenroom._server.api.results import from_digest
from greenroom._server.api.routing import Page, counted_page, route
from greenroom._server.api.runs import OneRun, Posts, RunPaging, run_id
from greenroom._server.workbench.digesting import Life, Temper, strongest
from greenroom._server.workbench.questions import Count
from greenroom._server.workbench.workbench import Workbench
from greenroom_adapters.server_db.studies import Entry
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Event, Origin
from greenroom_simulation.sections import Text
from greenroom_simulation.text import matches


@dataclass(frozen=True, kw_only=True)
class CastQuery(RunPaging):
    """In a game, the run's newcomers are on the last page."""

    search: Annotated[str, MaxLen(200)] = ""
    segment: Text | None = None


@dataclass(frozen=True)
class Bond:
    agent: int
    name: str
    type: str
    strength: float
    sentiment: float
    strength_at_first: float


@dataclass(frozen=True)
class Career:
    agent: Agent
    support: dict[int, float]
    """By round, if it is on the panel."""
    tempers: list[Temper]
    """As it began, and once the study has finished, at up to twelve later rounds."""
    ties: list[Bond]
    """Whom it hears most: at the end, once the study has finished."""


@dataclass(frozen=True)
class DiaryEntry:
    round: int
    own: bool
    what: str
    text: str
    reason: str
    withheld: bool
    post: int | None
    """The one that it wrote, or else the one that it acted on."""


@route("GET /studies/{study}/agents")
def agents(workbench: Workbench, study: Entry, query: CastQuery) -> Page[Agent]:
    """The cast, stakeholders first."""
    with workbench.journal(study) as store:
        asked = query.search, query.segment, query.cursor or 0, query.limit
        found, total = store.browser.agents(*asked)
        page, later = (
            counted_page(found, query, total),
            Posts(store, run_id(store, query) or 0).newcomers,
        )
    newcomers = [
        a
        for a in later.values()
        if matches(a.name, query.search) and query.segment in (None, a.segment)
    ]
    return Page([*found, *(() if page.next else newcomers)], page.next, total + len(newcomers))


@route("GET /studies/{study}/agents/{agent}")
def career(workbench: Workbench, study: Entry, agent: Count, query: OneRun) -> Career:
    """An agent's profile, and how its opinion, traits and ties moved in one run."""
    with workbench.journal(study) as store:
        cast = Posts(store, (run := run_id(store, query)) or 0)
        profile, first = cast.agent(agent), store.browser.ties(agent)
        life = None
        if study.state == "finished":
            life = from_digest(workbench, study, store, f"life {run} {agent}", Life)
        life, before = life or Life([], strongest(first)), {t.target: t.strength for t in first}
        later = [temper for temper in life.tempers if temper.round]
        ties = [
            Bond(
                id,
                cast.agent(id).name,
                tie.type,
                tie.strength,
                tie.sentiment,
                before.get(id, 0),
            )
            for tie in life.ties
            for id in [tie.target]
        ]
        support = store.browser.support(run or 0, [profile])
    return Career(profile, support, [Temper(0, 0, profile.goal, profile.traits), *later], ties)


@route("GET /studies/{study}/agents/{agent}/diary")
def diary(workbench: Workbench, study: Entry, agent: Count, query: RunPaging) -> Page[DiaryEntry]:
    """What it did and why, and what it learned was done to it; the latest first."""
    with workbench.journal(study) as store:
        posts = Posts(store, run := run_id(store, query) or 0)
        posts.agent(agent)
        found = store.browser.concerning(
            run, agent, query.cursor, query.limit + 1, in_a_game=posts.in_a_game
        )
        kept = found[: query.limit]
        entries = [_entry(e, agent, posts) for _, e in kept if agent in (e.agent, *e.informs)]
    return Page(entries, kept[-1][0] if len(found) > len(kept) else None)


def _entry(event: Event, agent: int, posts: Posts) -> DiaryEntry:
    own = event.agent == agent
    what = "Heard a rumour" if event.origin is Origin.RUMOUR else posts.headline(event)
    post = event.target if event.post is None else event.post
    reason = event.reason if own else ""
    return DiaryEntry(event.round, own, what, event.text, reason, event.withheld, post)
