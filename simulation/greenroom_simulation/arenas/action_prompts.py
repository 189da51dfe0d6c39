"""A feed and the actions on it, as they are put to an agent: wording, schema and reading."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from greenroom_simulation.actions import Action
from greenroom_simulation.arenas.arena import View
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Decision, Event
from greenroom_simulation.model import Rejected, Reply
from greenroom_simulation.schemas import Schema, one_of, record, string
from greenroom_simulation.society import Society
from greenroom_simulation.text import bullets, finished, one_line, words

SEARCH = "search"
"""The one action whose text is no post."""
_QUERY_CHARACTERS = 60


@dataclass(frozen=True)
class Item:
    """A post as one agent comes upon it."""

    post: Event
    note: str = ""
    """What the platform shows beside it, such as its points."""
    via: int | None = None


@dataclass(frozen=True)
class ActionPrompt:
    society: Society
    agent: Agent
    platform: str
    setting: str
    """Where the agent is, in a sentence."""
    pseudonymous: bool
    characters: int
    allows: Callable[[Action, Item], bool]

    def view(
        self, feed: Sequence[Item], actions: Sequence[Action], context: Sequence[Item]
    ) -> View:
        """The `context` is shown too, but cannot be acted on."""
        # Numbered 1..k rather than by id, so that a server has few schemas to compile.
        numbered = {str(number): item for number, item in enumerate(feed, 1)}
        seen = tuple(item.post.id for item in (*context, *feed))
        offered = {action.name: action for action in actions}

        def read(reply: Reply) -> Decision:
            choice = reply["choice"]
            action, item = offered[choice["action"]], numbered.get(choice.get("post"))
            if item and not self.allows(action, item):
                raise Rejected(f"{action.name} is not open to you for post {choice['post']}")
            return Decision(
                self.society.round,
                self.platform,
                self.agent.id,
                action.name,
                self._text(action, choice.get("text")),
                target=item.post.post if item else None,
                addressee=item.post.agent if item else None,
                seen=seen,
                via=item.via if item else None,
                pseudonymous=self.pseudonymous,
            )

        lines = [self.setting]
        if context:
            lines += ["Also on your screen:", bullets(self._line(item, seen) for item in context)]
        if feed:
            lines += ["Your feed:", *(f"{n}. {self._line(i, seen)}" for n, i in numbered.items())]
        else:
            lines.append("Nothing new is in your feed.")
        lines += ["", "You can do one of these (`action`):"]
        lines.append(bullets(f"{action.name}: {action.offer}" for action in actions))
        if any(action.aim for action in actions):
            lines.append("To act on a post, give its number (`post`).")
        if any(action.writes for action in actions):
            lines.append(
                f"If you write (`text`), make a point of your own, in at most {self.characters} "
                f"characters. Your manner: {self.agent.voice}."
            )
        fields = {"choice": {"anyOf": self._choices(actions, numbered)}}
        return View(seen, "\n".join(lines), fields, read, self.characters)

    def _choices(self, actions: Sequence[Action], numbers: Collection[str]) -> list[Schema]:
        """One for each shape of reply."""
        shapes: defaultdict[tuple[bool, int], list[str]] = defaultdict(list)
        for action in actions:
            longest = _QUERY_CHARACTERS if action.name == SEARCH else 0
            shapes[bool(action.aim), self.characters if action.writes else longest].append(
                action.name
            )
        choices = []
        for (aimed, longest), names in shapes.items():
            fields = {"action": one_of(names)}
            if aimed:
                fields["post"] = one_of(numbers)
            if longest:
                fields["text"] = string(longest)
            choices.append(record(**fields))
        return choices

    def _text(self, action: Action, written: str | None) -> str:
        if written is None:
            return ""
        text = finished(written, self.characters) if action.writes else one_line(written)
        if not words(text):
            raise Rejected("its text must be shorter, and in whole sentences")
        return text

    def _line(self, item: Item, seen: Collection[int]) -> str:
        society, post = self.society, item.post
        note = f" ({item.note})" if item.note else ""
        line = f"{society.headline(post)}{note}: {society.words_of(post)}"
        if (target := society.target(post)) and target.id not in seen:
            line += f" (That was in answer to: {society.words_of(target)})"
        return line
