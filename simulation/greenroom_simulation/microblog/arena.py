"""An agent's choices on the microblog.

Offered every action at once, a model picks the same one nearly every time. So the engine draws an
impulse (to write, to answer or to react), and the model chooses among the actions that serve it.
"""

import random
import re
from collections.abc import Sequence

from greenroom_simulation.arena import View
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.events import Action, Decision, Event
from greenroom_simulation.microblog.timeline import Timeline
from greenroom_simulation.model import Rejected, Reply
from greenroom_simulation.schemas import one_of, record, string
from greenroom_simulation.text import finished, shorten, words

POST_CHARACTERS = 280
_SHOWN_TOKENS = 130
_CLOSING_HASHTAGS = re.compile(r"(?:\s+#[^\W\d]\w*\.?)+$")
# The weights of the impulses to write, to answer and to react.
_STAKEHOLDER_IMPULSES = (0.15, 0.6, 0.25)
_PUBLIC_IMPULSES = (0.1, 0.45, 0.45)
# Without this a small model contradicts whomever it answers, allies included.
_SIDES = {1: "started on your side", 0: "has a view on this", -1: "started on the other side"}


class Microblog:
    name = "microblog"

    def __init__(self, agents: Sequence[Agent]) -> None:
        self._agents = agents
        self._timeline = Timeline(agents)

    def view(self, agent: Agent, round: int, random: random.Random) -> View:
        feed = self._timeline.feed(agent.id, round, random)
        weights = _STAKEHOLDER_IMPULSES if agent.stakeholder else _PUBLIC_IMPULSES
        [impulse] = random.choices([self._write, self._answer, self._react], weights)
        if impulse == self._react and all(self._side(agent, post) < 0 for post in feed):
            impulse = self._answer  # There is nothing here that it would endorse.
        elif impulse == self._react and agent.stakeholder:
            # It has a public position to keep, which a small model would like away at random.
            feed = [post for post in feed if self._side(agent, post) >= 0]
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
        task = f"Write a tweet about the news. {_manner(agent)}"
        return _speech(agent, feed, self._listing(feed) + task, [Action.POST], None)

    def _answer(self, agent: Agent, feed: Sequence[Event]) -> View:
        # It opens one post. Shown several, a small model answers a blend of them.
        post, author = feed[0], self._agents[feed[0].agent]
        task = (
            f"{self._line(post)}\n\n{author.name} {_SIDES[self._side(agent, post)]}. "
            f"Answer {author.name} with a point of your own. {_manner(agent)}"
        )
        return _speech(agent, [post], task, [Action.REPLY, Action.QUOTE], post.post)

    def _react(self, agent: Agent, feed: Sequence[Event]) -> View:
        # Numbered 1..k rather than by id, so that a server has few schemas to compile.
        numbered = {str(number): post for number, post in enumerate(feed, 1)}
        strangers = not self._timeline.follows[agent.id].issuperset(post.agent for post in feed)
        actions = [Action.LIKE, Action.REPOST, *[Action.FOLLOW] * strangers, Action.DO_NOTHING]

        def read(reply: Reply) -> Decision:
            action = Action(reply["action"])
            target = None if action is Action.DO_NOTHING else numbered[reply["post"]].post
            return Decision(agent.id, action, target, seen=_ids(feed))

        allies = [self._agents[post.agent].name for post in feed if self._side(agent, post) > 0]
        task = "".join(f"{name} {_SIDES[1]}. " for name in dict.fromkeys(allies)) + (
            f"Your opinion: {agent.reason}\nWho do you agree with most? Give the name and the "
            f"post's number, then choose: {', '.join(actions)}."
        )
        # The name is not used. Having written it, a small model picks the number far better.
        schema = record(name=string(60), post=one_of(numbered), action=one_of(actions))
        return View(_ids(feed), self._listing(feed) + task, schema, read)

    def _side(self, agent: Agent, post: Event) -> int:
        """1 if the author started on the agent's side, -1 if on the other, and else 0."""
        return agent.stance.side * self._agents[post.agent].stance.side

    def _listing(self, feed: Sequence[Event]) -> str:
        lines = [f"{number}. {self._line(post)}\n" for number, post in enumerate(feed, 1)]
        return f"Your feed:\n{''.join(lines)}\n" if feed else ""

    def _line(self, post: Event) -> str:
        to = "" if post.addressee is None else f" to {self._agents[post.addressee].name}"
        return f'{self._agents[post.agent].name} wrote{to}: "{shorten(post.text, _SHOWN_TOKENS)}"'


def _ids(feed: Sequence[Event]) -> tuple[int, ...]:
    return tuple(post.post for post in feed if post.post is not None)


def _manner(agent: Agent) -> str:
    return (
        f"Your opinion: {agent.reason} "
        f"Use new words, at most thirty, and no hashtags. Be {agent.voice}."
    )


def _speech(
    agent: Agent, feed: Sequence[Event], task: str, actions: Sequence[Action], target: int | None
) -> View:
    # A small model heeds the name of the field that it fills far more than a request for a style.
    field = f"{words(agent.voice)[0]}_tweet"

    def read(reply: Reply) -> Decision:
        action = Action(reply["action"])
        if action is Action.DO_NOTHING:
            return Decision(agent.id, action, seen=_ids(feed))
        text = finished(reply[field], POST_CHARACTERS).removeprefix(f"{agent.name}: ")
        text = _CLOSING_HASHTAGS.sub("", text)  # Asked for none, a small model adds them still.
        if not words(text) or text.startswith("{"):
            raise Rejected("it must be one or two short, whole sentences")
        return Decision(agent.id, action, target, text, _ids(feed))

    # Offered silence, a small model throws away a quarter of what it writes, whoever it plays.
    actions = [*actions, Action.DO_NOTHING] if agent.stance is Stance.UNDECIDED else actions
    choice = f" Then choose: {' or '.join(actions)}." if len(actions) > 1 else ""
    # The text comes first: having chosen "quote", a small model only repeats the post.
    schema = record(**{field: string(POST_CHARACTERS)}, action=one_of(actions))
    return View(_ids(feed), task + choice, schema, read)
