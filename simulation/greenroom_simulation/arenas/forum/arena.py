"""The forum: pseudonymous and threaded. Ties play no part, since nobody knows who is who."""

import random
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from greenroom_simulation.arenas.action_prompts import Item
from greenroom_simulation.arenas.board import Board
from greenroom_simulation.arenas.forum.threads import Threads
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Action, Event, Platform
from greenroom_simulation.society import Society

_LATEST = 2
"""How many of the answers to an agent, or of a followed account's posts, are on offer."""
_SKIM = 0.25
"""The chance of scrolling past a thread. Without it a whole crowd would open the hottest."""
_LEADING_COMMENTS = 4


class Forum(Board):
    platform = Platform.FORUM
    noun = "comment"
    answers = (Action.COMMENT,)

    def __init__(self, society: Society) -> None:
        super().__init__(society)
        self._rules = society.rules.forum
        self._threads = Threads(society)
        self._seen: defaultdict[int, set[int]] = defaultdict(set)
        self._follows: defaultdict[int, set[int]] = defaultdict(set)
        self._by: defaultdict[int, deque[int]] = defaultdict(partial(deque, maxlen=_LATEST))
        self._to: defaultdict[int, deque[int]] = defaultdict(partial(deque, maxlen=_LATEST))
        self._searches: dict[int, str] = {}

    def feed(self, agent: Agent, random: random.Random) -> list[Item]:
        seen, page = self._seen.get(agent.id, ()), dict[int, None]()
        for id in self._on_offer(agent.id, random):
            if id not in seen:
                page[id] = None
            if len(page) == self._rules.page:
                break
        return [self._item(id) for id in page]

    def context(self, agent: Agent, item: Item, most: int) -> list[Item]:
        """The thread, cut to its first post, the chain that leads here, and its best comments."""
        root = self._threads.root(item.post.id)
        wanted = dict.fromkeys([root, *self._ancestors(item.post), *self._threads.best(root)])
        del wanted[root]
        wanted.pop(item.post.id, None)
        shown = [root] * (root != item.post.id) + list(islice(wanted, self._rules.comments))
        return [self._item(id) for id in sorted(shown[:most])]

    def reactions(self, agent: Agent, feed: Sequence[Item]) -> list[Action]:
        # To follow a statement's named author would lead to that author's pseudonym.
        masked = all(item.post.pseudonymous and item.post.agent is not None for item in feed)
        known = self._follows.get(agent.id, ())
        strangers = masked and any(item.post.agent not in known for item in feed)
        return [Action.UPVOTE, Action.DOWNVOTE, *[Action.FOLLOW] * strangers]

    def can_be_searched(self) -> bool:
        return bool(self._threads)

    def record(self, event: Event) -> None:
        if event.agent is not None:
            self._note(event.agent, event)
        if not event.withheld:
            self._threads.apply(event)

    def _note(self, agent: int, event: Event) -> None:
        self._seen[agent].update(event.seen)
        if event.seen:
            self._searches.pop(agent, None)
        if event.action is Action.SEARCH:
            self._searches[agent] = event.text
        elif event.action is Action.FOLLOW and event.addressee is not None:
            self._follows[agent].add(event.addressee)
        elif event.post is not None:
            self._seen[agent].add(event.post)
            if event.pseudonymous:
                self._by[agent].append(event.post)
            if event.addressee is not None:
                self._to[event.addressee].append(event.post)

    def _on_offer(self, agent: int, random: random.Random) -> Iterator[int]:
        """What it searched for, answers to it, accounts that it follows, then the hot threads."""
        if agent in self._searches:
            yield from self._threads.search(self._searches[agent])
        yield from reversed(self._to.get(agent, ()))
        followed = (id for other in self._follows.get(agent, ()) for id in self._by[other])
        seen = self._seen.get(agent, ())
        yield from sorted((id for id in followed if id not in seen), reverse=True)[:1]
        passed = []
        for root in self._threads.hot():
            posts = [root]
            if root in seen:
                leading = self._threads.best(root)[:_LEADING_COMMENTS]
                posts = [id for id in (*leading, *self._threads.newest(root)) if id not in seen]
            if random.random() < _SKIM:
                passed += posts[:1]
            else:
                yield from posts[:1]
        yield from passed

    def _ancestors(self, post: Event) -> Iterator[int]:
        for _ in range(self._rules.comments):
            if post.target is None:
                return
            post = self.society.post(post.target)
            yield post.id

    def _item(self, id: int) -> Item:
        points = self._threads.points(id)
        return Item(self.society.post(id), f"{points} points" * (points != 1))
