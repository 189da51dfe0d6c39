"""What an agent sees on the forum, and what it can do there."""

import random
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from greenroom_simulation.actions import Action
from greenroom_simulation.arenas.action_prompts import Item
from greenroom_simulation.arenas.board import Board
from greenroom_simulation.arenas.forum.rules import (
    COMMENT,
    DOWNVOTE,
    FOLLOW,
    POST,
    SEARCH,
    UPVOTE,
    ForumRules,
)
from greenroom_simulation.arenas.forum.threads import Threads
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Event
from greenroom_simulation.society import Society

_LATEST = 2
"""How many of the answers to an agent, or of a followed account's posts, are on offer."""
_SKIM = 0.25
"""The chance of scrolling past a thread. Without it a whole crowd would open the hottest."""
_LEADING_COMMENTS = 4


class Forum(Board):
    name = "forum"
    settings = ForumRules
    actions = (POST, COMMENT, UPVOTE, DOWNVOTE, FOLLOW, SEARCH)
    pseudonymous = True
    description = "a discussion forum, with threads and votes"
    characters = 900

    def __init__(self, society: Society) -> None:
        super().__init__(society)
        self._rules: ForumRules = getattr(society.rules, self.name)
        self._threads = Threads(society, self._rules.hot_hours)
        self._seen: defaultdict[int, set[int]] = defaultdict(set)
        self._follows: defaultdict[int, set[int]] = defaultdict(set)
        self._by: defaultdict[int, deque[int]] = defaultdict(partial(deque, maxlen=_LATEST))
        self._to: defaultdict[int, deque[int]] = defaultdict(partial(deque, maxlen=_LATEST))
        self._searches: dict[int, str] = {}

    def feed(self, agent: Agent, usual: int, random: random.Random) -> list[Item]:
        seen, page = self._seen.get(agent.id, ()), dict[int, None]()
        for id in self._on_offer(agent.id, random):
            if id not in seen:
                page[id] = None
            if len(page) == (self._rules.page or usual):
                break
        return [self._item(id) for id in page]

    def context(self, agent: Agent, item: Item, shown: Sequence[Item]) -> list[Item]:
        """The thread, cut to its first post, the chain that leads here, and its best comments."""
        root = self._threads.root(item.post.id)
        wanted = dict.fromkeys([root, *self._ancestors(item.post), *self._threads.best(root)])
        del wanted[root]
        wanted.pop(item.post.id, None)
        opening = [] if root == item.post.id else [root]
        return [self._item(id) for id in (*opening, *islice(wanted, self._rules.comments))]

    def allows(self, agent: Agent, action: Action, item: Item) -> bool:
        # To follow a statement's named author would lead to that author's pseudonym.
        if action is FOLLOW and not item.post.pseudonymous:
            return False
        return super().allows(agent, action, item)

    def offers(self, action: Action) -> bool:
        return action is not SEARCH or bool(self._threads)

    def record(self, event: Event) -> None:
        if event.agent is not None:
            self._note(event.agent, event)
        if not event.withheld:
            self._threads.apply(event)

    def _note(self, agent: int, event: Event) -> None:
        self._seen[agent].update(event.seen)
        if event.seen:
            self._searches.pop(agent, None)
        if event.kind is SEARCH:
            self._searches[agent] = event.text
        elif event.kind is FOLLOW and event.addressee is not None:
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
        return Item(self.society.post(id), "" if points == 1 else f"{points} points")
