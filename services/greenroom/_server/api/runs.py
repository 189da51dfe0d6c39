"""What has been posted and polled, while a study runs and afterwards."""

from dataclasses import dataclass
from functools import cache, partial
from statistics import fmean

from greenroom._results.report.blocks import Line
from greenroom._runtime.stored import known_variant, stored_plan
from greenroom._server.api.routing import Page, Paging, route, sliced
from greenroom._server.workbench.questions import Count
from greenroom._server.workbench.workbench import Workbench
from greenroom_adapters.server_db.studies import Entry
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.arenas.registry import Platform
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.cast.leaning import Lean
from greenroom_simulation.errors import Missing
from greenroom_simulation.events import Event, Origin, headline
from greenroom_simulation.readings import Measure
from greenroom_simulation.scene import Run
from greenroom_simulation.sections import Section, Text
from greenroom_simulation.tones import Tone

_MOST_ANCESTORS = 30


@dataclass(frozen=True, kw_only=True)
class OneRun(Section):
    variant: Text | None = None
    replicate: Count = 1


@dataclass(frozen=True, kw_only=True)
class RunPaging(OneRun, Paging):
    pass


@dataclass(frozen=True, kw_only=True)
class FeedQuery(RunPaging):
    platform: Platform = Platform("microblog")  # noqa: RUF009 - immutable


@dataclass(frozen=True)
class Played:
    variant: str
    replicate: int
    round: int


@dataclass(frozen=True)
class Author:
    id: int
    name: str
    segment: str
    stance: Stance
    """As it began."""
    handle: str | None
    """Where it posted under one."""


@dataclass(frozen=True)
class Post:
    id: int
    round: int
    platform: str | None
    origin: Origin
    author: Author | None
    text: str
    confidential: bool
    """Whether its text is left out, because it gave away something private."""
    answers: int | None
    """The post that it answers."""
    addressee: str | None
    responses: dict[str, int]
    simulated: bool
    tone: Tone | None
    """As the model read it, once the run has ended."""


@dataclass(frozen=True)
class Thread:
    ancestors: list[Post]
    """The earliest first."""
    post: Post
    answers: Page[Post]


@dataclass(frozen=True)
class Occurrence:
    round: int
    agent: int | None
    what: str
    text: str
    simulated: bool


@dataclass(frozen=True)
class Opinion:
    lines: list[Line]
    """For each variant, the public's mean support by round, and its range over replicates."""


def run_id(store: StudyStore, which: OneRun) -> int | None:
    """None if it has yet to begin."""
    plan = stored_plan(store)
    variant = known_variant(plan, which.variant or next(iter(plan.variants)))
    if not 1 <= which.replicate <= plan.replicates:
        raise Missing(f"The study's replicates are 1 to {plan.replicates}.")
    journal = store.runs().get(Run(variant, which.replicate, plan.seed))
    return journal.id if journal else None


class Posts:
    def __init__(self, store: StudyStore, run: int) -> None:
        self._responses = partial(store.browser.responses, run)
        self._tone = partial(store.browser.tone, run)
        self.in_a_game = stored_plan(store).rules.game is not None
        self._founder = cache(partial(store.one, Agent))
        self.newcomers: dict[int, Agent] = {}
        for event in store.browser.arrivals(run) if self.in_a_game else ():
            before = self.agent(event.addressee or 0)
            self.newcomers[event.actor] = before.successor(event.actor, event.details["newcomer"])

    def agent(self, id: int) -> Agent:
        return self.newcomers.get(id) or self._founder(id)

    def headline(self, event: Event) -> str:
        who = event.outside_source if event.agent is None else self.agent(event.agent).name
        other = "someone" if event.addressee is None else self.agent(event.addressee).name
        return headline(who, event, other)

    def shown(self, post: Event) -> Post:
        author = None
        if post.agent is not None:
            agent = self.agent(post.agent)
            handle = agent.handle if post.pseudonymous else None
            author = Author(agent.id, agent.name, agent.segment, agent.stance, handle)
        addressee = None if post.addressee is None else self.agent(post.addressee).name
        return Post(
            id=post.id,
            round=post.round,
            platform=post.platform,
            origin=post.origin,
            author=author,
            text=post.text,
            confidential=post.confidential,
            answers=post.target,
            addressee=addressee,
            responses=self._responses(post.id),
            simulated=not post.scheduled,
            tone=self._tone(post.id),
        )

    def page(self, posts: list[Event], paging: Paging) -> Page[Post]:
        """From one more than was asked for, which tells whether there are more."""
        kept = posts[: paging.limit]
        return Page(list(map(self.shown, kept)), kept[-1].id if len(posts) > len(kept) else None)


@route("GET /studies/{study}/runs")
def runs(workbench: Workbench, study: Entry, query: Paging) -> Page[Played]:
    """The runs that have begun, each with its last round."""
    with workbench.journal(study) as store:
        page = sliced([j for j in store.runs().values() if j.run.lean is Lean.ASSUMED], query)
        played = [Played(j.run.variant, j.run.replicate, j.last_round()) for j in page.items]
    return Page(played, page.next, page.total)


@route("GET /studies/{study}/posts")
def posts(workbench: Workbench, study: Entry, query: FeedQuery) -> Page[Post]:
    """One platform's posts in one run, the latest first."""
    with workbench.journal(study) as store:
        if (run := run_id(store, query)) is None:
            return Page([], None)
        found = store.browser.posts(run, query.platform, query.cursor, query.limit + 1)
        return Posts(store, run).page(found, query)


@route("GET /studies/{study}/actions")
def actions(workbench: Workbench, study: Entry, query: RunPaging) -> Page[Occurrence]:
    """What was done in one run of a game, and what came of it; the latest first."""
    with workbench.journal(study) as store:
        posts = Posts(store, run := run_id(store, query) or 0)
        if not posts.in_a_game:
            raise Missing("This study is a debate. Read its posts.")
        found = store.browser.actions(run, query.cursor, query.limit + 1)
        kept = found[: query.limit]
        deeds = [
            Occurrence(
                e.round, e.agent, posts.headline(e), "" if e.withheld else e.text, not e.scheduled
            )
            for _, e in kept
            if not e.is_idle
        ]
    return Page(deeds, kept[-1][0] if len(found) > len(kept) else None)


@route("GET /studies/{study}/posts/{post}")
def thread(workbench: Workbench, study: Entry, post: Count, query: RunPaging) -> Thread:
    """A post, what led to it, and a page of its answers."""
    with workbench.journal(study) as store:
        run = run_id(store, query) or 0
        line = [store.browser.post(run, post)]
        while line[0].target is not None and len(line) <= _MOST_ANCESTORS:
            line.insert(0, store.browser.post(run, line[0].target))
        answers = store.browser.answers(run, post, query.cursor or 0, query.limit + 1)
        posts = Posts(store, run)
        *ancestors, own = map(posts.shown, line)
        return Thread(ancestors, own, posts.page(answers, query))


@route("GET /studies/{study}/opinion")
def opinion(workbench: Workbench, study: Entry) -> Opinion:
    """The polls so far."""
    with workbench.journal(study) as store:
        journals = [j for j in store.runs().values() if j.run.lean is Lean.ASSUMED]
        panel = [store.one(Agent, id) for j in journals[:1] for id in store.browser.polled(j.id)]
        public = [agent for agent in panel if not agent.stakeholder] or panel
        found: dict[str, dict[int, list[float]]] = {v: {} for v in stored_plan(store).variants}
        for journal in journals:
            if totals := journal.totals():
                line = totals.means(totals.weights, Measure.SUPPORT)
            else:
                line = store.browser.support(journal.id, public)
            for round, support in line.items():
                found[journal.run.variant].setdefault(round, []).append(support)
    return Opinion(
        [
            Line(
                variant,
                {round: fmean(values) for round, values in sorted(polls.items())},
                {round: (min(values), max(values)) for round, values in sorted(polls.items())},
            )
            for variant, polls in found.items()
        ]
    )
