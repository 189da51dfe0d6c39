"""What is said under one's own name, against what is said under a pseudonym."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from greenroom_simulation.analysis.history import History
from greenroom_simulation.events import Event
from greenroom_simulation.text import stems, words

_TELLING_WORDS = 4
_LONG_WORD = 6
_FEWEST_USES = 3


@dataclass(frozen=True)
class Channel:
    posts: int
    authors: int
    critical: float
    """The share of the posts whose tone is critical."""
    words: list[str]
    """Those at least twice as common here as in the other channel, the most marked first."""


@dataclass(frozen=True)
class Anonymity:
    named: Channel
    anonymous: Channel
    both: tuple[Event, Event] | None
    """Of the agents who used both, the two last posts, named and anonymous, that differ most."""


def anonymity(history: History) -> Anonymity | None:
    """None unless something was said in both ways."""
    named = [post for post in history.written if not post.pseudonymous]
    anonymous = [post for post in history.written if post.pseudonymous]
    if not (named and anonymous):
        return None
    masked = {post.agent: post for post in anonymous}
    pairs = [(p, masked[a]) for a, p in {p.agent: p for p in named}.items() if a in masked]

    def likeness(pair: tuple[Event, Event]) -> float:
        one, other = (stems(post.text) for post in pair)
        return (len(one & other) + 1) / (len(one | other) + 1)

    return Anonymity(
        _channel(history, named, anonymous),
        _channel(history, anonymous, named),
        min(pairs, key=likeness, default=None),
    )


def _channel(history: History, posts: Sequence[Event], others: Sequence[Event]) -> Channel:
    ours, theirs = _uses(posts), _uses(others)
    marked = {
        word: (count / len(posts)) / ((theirs[word] + 1) / len(others))
        for word, count in ours.items()
        if count >= _FEWEST_USES
    }
    telling = sorted((w for w in marked if marked[w] >= 2), key=lambda w: (-marked[w], w))
    critical = sum(post.id in history.criticism for post in posts) / len(posts)
    return Channel(len(posts), len({p.agent for p in posts}), critical, telling[:_TELLING_WORDS])


def _uses(posts: Sequence[Event]) -> Counter[str]:
    return Counter(
        word for post in posts for word in {*words(post.text)} if len(word) >= _LONG_WORD
    )
