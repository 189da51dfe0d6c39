"""An agent's choices on the microblog.

Offered every action at once, a model picks the same one nearly every time. So the engine draws an
impulse (to write, to answer or to react), and the model chooses among the actions that serve it.
"""

import random
import re
from collections.abc import Sequence

from greenroom_simulation.arena import View
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Action, Decision, Event
from greenroom_simulation.microblog.timeline import Timeline
from greenroom_simulation.model import Rejected, Reply
from greenroom_simulation.schemas import one_of, record, string
from greenroom_simulation.text import finished, shorten, words

POST_CHARACTERS = 280
_SHOWN_TOKENS = 130
# The weights of the impulses to write, to answer and to react.
_STAKEHOLDER_IMPULSES = (0.15, 0.6, 0.25)
_PUBLIC_IMPULSES = (0.1, 0.45, 0.45)
_HASHTAGS = re.compile(r"(?:\s*#\w*)+\s*$")


class Microblog:
    name = "microblog"

    def __init__(self, agents: Sequence[Agent]) -> None:
        self._agents = agents
        self._timeline = Timeline(agents)

    def view(self, agent: Agent, round: int, random: random.Random) -> View:
        feed = self._timeline.feed(agent.id, round, random)
        weights = _STAKEHOLDER_IMPULSES if agent.stakeholder else _PUBLIC_IMPULSES
        [impulse] = random.choices([self._write, self._answer, self._react], weights)
        return impulse(agent, feed) if feed else self._write(agent, feed)

    def resolve(self, decision: Decision, round: int, next_post: int) -> Event:
        target = decision.target
        if target is not None and target not in decision.seen:
            raise ValueError(f"Agent {decision.agent} acted on post {target}, which it never saw.")
        return Event(
            round=round,
            platform=self.name,
            agent=decision.agent,
            action=decision.action,
            text=decision.text,
            post=next_post if decision.text else None,
            target=target,
            addressee=None if target is None else self._timeline.posts[target].agent,
            seen=decision.seen,
        )

    def apply(self, event: Event) -> None:
        self._timeline.apply(event)

    def _write(self, agent: Agent, feed: Sequence[Event]) -> View:
        task = f"Write one short post with your own opinion, in your own words. {_manner(agent)}"
        return _speech(agent, feed, self._listing(feed) + task, [Action.POST], None)

    def _answer(self, agent: Agent, feed: Sequence[Event]) -> View:
        post, author = feed[0], self._agents[feed[0].agent].name
        task = (
            f"{self._line(post)}\n\n"
            f"Answer {author} with your own opinion, in one or two short sentences. "
            f"{_manner(agent)} You can reply, quote the post to your followers, or do_nothing."
        )
        actions = [Action.REPLY, Action.QUOTE]
        return _speech(agent, feed, self._listing(feed[1:]) + task, actions, post.post)

    def _react(self, agent: Agent, feed: Sequence[Event]) -> View:
        # Numbered 1..k rather than by id, so that a server has few schemas to compile.
        numbered = {str(number): post.post for number, post in enumerate(feed, 1)}
        strangers = not self._timeline.follows[agent.id].issuperset(post.agent for post in feed)
        actions = [Action.LIKE, Action.REPOST, *[Action.FOLLOW] * strangers, Action.DO_NOTHING]

        def read(reply: Reply) -> Decision:
            action = Action(reply["action"])
            target = None if action is Action.DO_NOTHING else numbered[reply["post"]]
            return Decision(agent.id, action, target, seen=_ids(feed))

        task = (
            "Which post is closest to your own opinion? "
            f"Give its number, then choose: {', '.join(actions)}."
        )
        schema = record(post=one_of(numbered), action=one_of(actions))
        return View(_ids(feed), self._listing(feed) + task, schema, read)

    def _listing(self, feed: Sequence[Event]) -> str:
        lines = [f"{number}. {self._line(post)}\n" for number, post in enumerate(feed, 1)]
        return f"Your feed:\n{''.join(lines)}\n" if feed else ""

    def _line(self, post: Event) -> str:
        to = "" if post.addressee is None else f" to {self._agents[post.addressee].name}"
        return f'{self._agents[post.agent].name} wrote{to}: "{shorten(post.text, _SHOWN_TOKENS)}"'


def _ids(feed: Sequence[Event]) -> tuple[int, ...]:
    return tuple(post.post for post in feed if post.post is not None)


def _manner(agent: Agent) -> str:
    return f"Speak as {agent.name}, and be {agent.voice}."


def _speech(
    agent: Agent, feed: Sequence[Event], task: str, actions: Sequence[Action], target: int | None
) -> View:
    def read(reply: Reply) -> Decision:
        action = Action(reply["action"])
        if action is Action.DO_NOTHING:
            return Decision(agent.id, action, seen=_ids(feed))
        text = finished(reply["text"], POST_CHARACTERS).removeprefix(f"{agent.name}: ")
        if not words(text):
            raise Rejected("it must be one or two short, whole sentences")
        return Decision(agent.id, action, target, text, _ids(feed))

    schema = record(action=one_of([*actions, Action.DO_NOTHING]), text=string(POST_CHARACTERS))
    return View(_ids(feed), task, schema, read)
