"""Whether agents come to sound alike, and whether they answer each other in circles."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from greenroom_simulation.analysis.history import History
from greenroom_simulation.events import Event
from greenroom_simulation.text import word_pairs

_LOOP = 3


@dataclass(frozen=True)
class Language:
    similarity: float
    """The mean cosine between two posts, as sets of pairs of consecutive words."""
    distinct: float
    """The share of the posts' pairs of words that are different."""


@dataclass(frozen=True)
class Loops:
    longest_exchange: int
    """The most posts in a row that two agents wrote back and forth."""
    share_of_answers: float | None
    """Of all answers, those that were the third or later post in such an exchange."""


def language(events: Iterable[Event]) -> Language | None:
    """Of what agents wrote themselves. None with fewer than two posts."""
    texts = (event.text for event in events if event.post is not None and event.is_turn)
    posts = [pairs for text in texts if (pairs := word_pairs(text))]
    if len(posts) < 2:
        return None
    # The squared length of a sum of unit vectors gives the sum of all their cosines.
    total: defaultdict[tuple[str, str], float] = defaultdict(float)
    for pairs in posts:
        for pair in pairs:
            total[pair] += len(pairs) ** -0.5
    cosines = math.fsum(value**2 for value in total.values()) - len(posts)
    similarity = max(0.0, cosines / (len(posts) * (len(posts) - 1)))
    return Language(similarity, len(total) / sum(map(len, posts)))


def loops(history: History) -> Loops:
    answers = [id for id, post in history.posts.items() if post.kind.answers]
    lengths = Counter(map(history.ending.exchange, answers))
    looping = sum(count for length, count in lengths.items() if length >= _LOOP)
    return Loops(max(lengths, default=0), looping / len(answers) if answers else None)
