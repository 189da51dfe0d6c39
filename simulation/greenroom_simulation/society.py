"""The state of a run that all its arenas share: posts, views, ties and tempers."""

import unicodedata
from collections import Counter, defaultdict, deque

from greenroom_simulation.actions import REFLECT, SET_GOAL
from greenroom_simulation.cast.agent import Stance
from greenroom_simulation.events import Event
from greenroom_simulation.mind.state import AgentStates
from greenroom_simulation.network.ties import Network
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.text import quoted, spelling

FELT = 0.3
"""Sentiment beyond this is plain trust or distrust."""
_OWN_POSTS = 3
_BROADCASTS = 2


class Society:
    def __init__(self, run: Run, scene: Scene) -> None:
        self.run = run
        self.scene = scene = scene.of(run)
        self.brief = scene.brief
        self.agents = scene.agents
        self.rules = scene.rules
        self.round = 0
        self.posts: list[Event] = []
        self.responses: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self.latest: defaultdict[int, deque[str]] = defaultdict(lambda: deque(maxlen=_OWN_POSTS))
        """What each agent last wrote, on any platform."""
        self.releases: list[Event] = []
        """The statements and the news so far, which every prompt holds whole."""
        self.broadcasts: deque[Event] = deque(maxlen=_BROADCASTS)
        """The latest of what agents themselves have told everyone."""
        self.last_turns: dict[int, Event] = {}
        self.network = Network(scene.ties_by_source, scene.rules.network.plasticity)
        self.tempers = AgentStates(scene.agents, scene.rules)
        self._exchanges: dict[int, int] = {}

    def post(self, id: int) -> Event:
        return self.posts[id - 1]

    def target(self, event: Event) -> Event | None:
        return None if event.target is None else self.post(event.target)

    def headline(self, event: Event, *, unmasked: bool = False) -> str:
        return self.scene.headline(event, self.target(event), unmasked=unmasked)

    def words_of(self, post: Event) -> str:
        """For a prompt, which holds each release once."""
        if post.origin.is_release:
            return f"release {self.releases.index(post) + 1}, above"
        return quoted(post.text)

    @property
    def issue(self) -> str | None:
        """What agents take sides on. The proposition would give away a draft that is not out."""
        is_out = any(release.text in self.scene.drafts for release in self.releases)
        return self.brief.proposition if is_out else self.brief.issue

    def standing(self, agent: int) -> list[str]:
        """What it knows of its own state, for every prompt. Only a game keeps one."""
        return []

    def view_of(self, agent: int) -> Stance:
        """As of its last turn."""
        last = self.last_turns.get(agent)
        return (last and last.view) or self.agents[agent].stance

    def side(self, agent: int, post: Event) -> int:
        """1 if the post's author is an ally, -1 if an adversary, and else 0.

        By their views, or failing that by the agent's trust in a name that it can see.
        """
        if post.agent is None:
            return 0
        by_view = self.view_of(agent).side * (post.view or self.view_of(post.agent)).side
        if by_view or post.pseudonymous:
            return by_view
        tie = self.network.ties_of(agent).get(post.agent)
        return 0 if tie is None else (tie.sentiment > FELT) - (tie.sentiment < -FELT)

    def exchange(self, post: int) -> int:
        """The length of the back-and-forth between two agents that ends in this post."""
        return self._exchanges.get(post, 1)

    def would_loop(self, agent: int, post: Event) -> bool:
        longest = self.rules.mind.longest_exchange
        return post.addressee == agent and self.exchange(post.id) >= longest

    def blocks(self, text: str) -> bool:
        return any(spelling(_plain(phrase), _plain(text)) for phrase in self.rules.block)

    def warmth(self, event: Event) -> int:
        """1 for a friendly act, -1 for a hostile one, and else 0."""
        if event.kind.answers and event.target is not None:
            return self.side(event.actor, self.post(event.target))
        return event.kind.warmth

    def _absorb(self, event: Event) -> None:
        self.scene.admit(event)
        if event.is_turn:
            self.last_turns[event.actor] = event
        if event.post is not None:
            self._publish(event)
        if event.kind is SET_GOAL:
            self.tempers.set_goal(event.actor, event.round, event.text)
        elif event.kind is REFLECT:
            self.tempers.reflected(event.actor, event.round)
        elif event.target is not None and not event.withheld:
            self._respond(event, self.post(event.target))

    def _publish(self, post: Event) -> None:
        self.posts.append(post)
        if post.origin.is_release:
            self.releases.append(post)
        elif post.kind.is_broadcast:
            self.broadcasts.append(post)
        elif post.agent is not None:
            self.latest[post.agent].append(post.text)

    def _respond(self, event: Event, target: Event) -> None:
        self.responses[target.id][event.action] += 1
        warmth = self.warmth(event)
        if event.kind.answers:
            back = target.addressee == event.agent
            self._exchanges[event.id] = self.exchange(target.id) + 1 if back else 2
            if warmth < 0:
                self.tempers.drift(event.actor, event.round, openness=1)
        if target.agent is not None and event.kind.notice != "none" and not event.muted:
            self.tempers.treated(target.agent, event.round, warmth)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)
