"""The choices put to an agent on an open platform: their wording, schemas and reading."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from greenroom_simulation.arenas.arena import View
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.cast.voices import gist
from greenroom_simulation.events import Action, Decision, Event, Platform
from greenroom_simulation.model import Rejected, Reply
from greenroom_simulation.schemas import one_of, string
from greenroom_simulation.society import Society
from greenroom_simulation.text import estimate_tokens, finished, one_line, quoted, shorten, words

POST_CHARACTERS = 280
SHORTEST_LINE = 60
"""In tokens. Where posts would have to be cut to less, fewer are shown."""
_SHOWN_TOKENS = 130
_BYLINE_TOKENS = 40
_REMINDER_TOKENS = 100
_QUERY_CHARACTERS = 40
_CLOSING_HASHTAGS = re.compile(r"(?:\s+#[^\W\d]\w*\.?)+$")
# Without this a small model contradicts whomever it answers, allies included.
_SIDES = {1: "started on your side", 0: "has a view on this", -1: "started on the other side"}


@dataclass(frozen=True)
class Item:
    """A post as one agent comes upon it."""

    post: Event
    note: str = ""
    """What the platform shows beside it, such as its points."""
    via: int | None = None


@dataclass(frozen=True)
class ActionPrompts:
    society: Society
    agent: Agent
    platform: Platform
    noun: str
    room: int

    def write(self, feed: Sequence[Item], angle: str | None) -> View:
        about = f"the news and {shorten(angle, 20)}" if angle else "the news"
        task = f"{self._listing(feed)}Write a {self.noun} about {about}."
        return self._speech(feed, task, [Action.POST], None)

    def answer(self, item: Item, context: Sequence[Item], actions: Sequence[Action]) -> View:
        """It opens one post. Shown several as equals, a small model answers a blend of them."""
        shown, name = [*context, item], self.society.scene.name(item.post)
        lines = "".join(f"{line}\n" for line in self._lines(shown))
        task = (
            f"{lines}\n{name} {_SIDES[self._side(item)]}. Answer {name} with a point of your own."
        )
        return self._speech(shown, task, actions, item)

    def react(self, feed: Sequence[Item], actions: Sequence[Action]) -> View:
        # Numbered 1..k rather than by id, so that a server has few schemas to compile.
        numbered = {str(number): item for number, item in enumerate(feed, 1)}
        actions = [*actions, Action.DO_NOTHING]
        allies = [self.society.scene.name(item.post) for item in feed if self._side(item) > 0]
        ask = "feel most strongly about" if Action.DOWNVOTE in actions else "agree with most"
        task = "".join(f"{name} {_SIDES[1]}. " for name in list(dict.fromkeys(allies))[:3]) + (
            f"{self._reminder}\nWho do you {ask}? Give the name and the post's number, then "
            f"choose: {', '.join(actions)}."
        )
        # The name is not used. Having written it, a small model picks the number far better.
        fields = {"name": string(60), "post": one_of(numbered), "action": one_of(actions)}
        return View(
            _ids(feed),
            self._listing(feed) + task,
            fields,
            lambda reply: self._decision(Action(reply["action"]), feed, numbered[reply["post"]]),
        )

    def withdraw(self, item: Item, actions: Sequence[Action]) -> View:
        actions, name = [*actions, Action.DO_NOTHING], self.society.scene.name(item.post)
        task = (
            f"{self._lines([item])[0]}\n\n{name} {_SIDES[-1]}. Have you heard enough from "
            f"{name}? Choose: {', '.join(actions)}."
        )
        return View(
            _ids([item]),
            task,
            {"action": one_of(actions)},
            lambda reply: self._decision(Action(reply["action"]), [item], item),
        )

    def search(self) -> View:
        def read(reply: Reply) -> Decision:
            if not words(query := one_line(reply["search_words"])):
                raise Rejected("it had no words to search for")
            return self._decision(Action.SEARCH, [], None, query)

        task = f"{self._reminder}\nSearch the {self.platform}. Give two or three words to look for."
        fields = {"search_words": string(_QUERY_CHARACTERS), "action": one_of([Action.SEARCH])}
        return View((), task, fields, read)

    def _speech(
        self, shown: Sequence[Item], task: str, actions: Sequence[Action], item: Item | None
    ) -> View:
        agent = self.agent
        # A small model heeds the name of the field that it fills far more than a request for style.
        field = f"{gist(agent.voice)}_{self.noun}"

        def read(reply: Reply) -> Decision:
            action = Action(reply["action"])
            if action is Action.DO_NOTHING:
                return self._decision(action, shown, None)
            text = finished(reply[field], POST_CHARACTERS)
            text = text.removeprefix(f"{agent.name}: ").removeprefix(f"{agent.handle}: ")
            text = _CLOSING_HASHTAGS.sub("", text)  # Asked for none, a small model adds them still.
            if not words(text) or text.startswith("{"):
                raise Rejected("it must be one or two short, whole sentences")
            return self._decision(action, shown, item, text)

        # Offered silence, a small model throws away a quarter of what it writes, whoever it plays.
        if agent.stance is Stance.UNDECIDED and self.society.brief.proposition:
            actions = [*actions, Action.DO_NOTHING]
        choice = f" Then choose: {' or '.join(actions)}." if len(actions) > 1 else ""
        manner = f"Use new words, at most thirty, and no hashtags. Be {shorten(agent.voice, 40)}."
        # The text comes first: having chosen "quote", a small model only repeats the post.
        fields = {field: string(POST_CHARACTERS), "action": one_of(actions)}
        return View(
            _ids(shown), f"{task} {self._exposure}{self._reminder} {manner}{choice}", fields, read
        )

    def _decision(
        self, action: Action, shown: Sequence[Item], item: Item | None, text: str = ""
    ) -> Decision:
        item = None if action is Action.DO_NOTHING else item
        return Decision(
            self.society.round,
            self.platform,
            self.agent.id,
            action,
            text,
            target=item.post.post if item else None,
            addressee=item.post.agent if item else None,
            seen=_ids(shown),
            via=item.via if item else None,
        )

    @property
    def _exposure(self) -> str:
        if not self.society.rules.mind.guardedness:
            return ""
        if self.platform is Platform.FORUM:
            return "You are anonymous here, so be frank. "
        return "Your name is on it, so be careful. "

    @property
    def _reminder(self) -> str:
        label = "Your opinion" if self.society.brief.proposition else "On your mind"
        return f"{label}: {shorten(self.agent.reason, _REMINDER_TOKENS)}"

    def _side(self, item: Item) -> int:
        return self.society.side(self.agent.id, item.post)

    def _listing(self, feed: Sequence[Item]) -> str:
        lines = "".join(f"{n}. {line}\n" for n, line in enumerate(self._lines(feed), 1))
        return f"Your feed:\n{lines}\n" if feed else ""

    def _lines(self, items: Sequence[Item]) -> list[str]:
        return [self._line(item, self.room // len(items)) for item in items]

    def _line(self, item: Item, tokens: int) -> str:
        scene, target = self.society.scene, self.society.target(item.post)
        quoting = target is not None and item.post.action is Action.QUOTE
        to = "" if target is None or quoting else f" to {scene.name(target)}"
        note = f" ({item.note})" if item.note else ""
        byline = shorten(f"{scene.name(item.post)} wrote{to}{note}", _BYLINE_TOKENS)
        room = min(_SHOWN_TOKENS * (1 + quoting), tokens - _BYLINE_TOKENS)
        if target is None or not quoting:
            return f"{byline}: {quoted(item.post.text, room)}"
        author = shorten(scene.name(target), 12)
        lead = f"{byline}: {quoted(item.post.text, room // 2)}, quoting {author}"
        return f"{lead}: {quoted(target.text, min(room // 2, tokens - estimate_tokens(lead) - 6))}"


def _ids(items: Sequence[Item]) -> tuple[int, ...]:
    return tuple(item.post.id for item in items)
