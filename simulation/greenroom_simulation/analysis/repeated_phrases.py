"""The objections and the phrases that spread: who started each, and how far it went."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from greenroom_simulation.analysis.history import History
from greenroom_simulation.events import Event, Origin
from greenroom_simulation.text import stems, word_spans, words

_CANDIDATES = 300
_ALIKE = 0.35
_PHRASE_WORDS, _UNSPACED_PHRASE = 3, 4
_LONG_WORD = 5
_AMOUNT = re.compile(r"[$£€¥]?\d+(?:[.,]\d+)*%?")
"""A phrase that ended inside one would misquote it."""

_Gram = tuple[str, ...]


@dataclass(frozen=True)
class RepeatedPhrase:
    posts: Sequence[Event]
    """In order, so the first started it."""
    reached: int
    """Those who were shown any of them in a feed."""
    phrase: str = ""
    """As the first post has it."""

    @property
    def others(self) -> int:
        """Those who said it after the first author. They need not have had it from there."""
        return len({post.agent for post in self.posts}) - 1


def objections(history: History, most: int) -> list[RepeatedPhrase]:
    """Critical posts, gathered where they share their words, the widest seen first."""
    topic = stems(history.scene.brief.proposition or "")
    widest = heapq.nsmallest(
        _CANDIDATES, history.criticism.values(), key=lambda post: -len(history.readers[post.id])
    )
    gathered: list[tuple[frozenset[str], list[Event]]] = []
    for post in widest:
        own = stems(post.text) - topic
        for theirs, posts in gathered:
            if len(own & theirs) > _ALIKE * len(own | theirs):
                posts.append(post)
                break
        else:
            gathered.append((own, [post]))
    repeated = (_repeated(history, posts) for _, posts in gathered)
    return sorted(repeated, key=lambda found: (-found.reached, -found.others))[:most]


def phrases(history: History, background: Iterable[str], most: int) -> list[RepeatedPhrase]:
    """Wordings that several authors used, and that nobody could have had from the background."""
    brief = history.scene.brief
    given = {gram for text in (*background, brief.proposition or "") for gram in _grams(text)}
    names = {word for agent in history.scene.stakeholders for word in words(agent.name)}
    using: defaultdict[_Gram, list[Event]] = defaultdict(list)
    for post in history.posts.values():
        if post.origin is not Origin.NEWS:
            for gram in _grams(post.text):
                if gram not in given and _is_telling(gram, names):
                    using[gram].append(post)
    authors = {gram: len({p.agent for p in posts}) for gram, posts in using.items() if posts[1:]}
    found: list[RepeatedPhrase] = []
    for gram in heapq.nsmallest(_CANDIDATES, authors, key=lambda gram: -authors[gram]):
        posts = using[gram]
        told = any(2 * len({*posts} & {*other.posts}) > len(posts) for other in found)
        if authors[gram] > 1 and not told and len(found) < most:
            found.append(_repeated(history, posts, _longest(gram, posts)))
    return found


def _repeated(history: History, posts: Sequence[Event], phrase: str = "") -> RepeatedPhrase:
    readers = set[int]().union(*(history.readers[post.id] for post in posts))
    return RepeatedPhrase(sorted(posts, key=lambda post: post.id), history.people(readers), phrase)


def _words(text: str) -> list[str]:
    return [text[start:end].casefold() for start, end in word_spans(text)]


def _grams(text: str) -> list[_Gram]:
    found = _words(text)
    size = _UNSPACED_PHRASE if sum(map(len, found)) < 2 * len(found) else _PHRASE_WORDS
    return list(dict.fromkeys(zip(*(found[n:] for n in range(size)), strict=False)))


def _is_telling(gram: _Gram, names: set[str]) -> bool:
    """Length stands in for a list of each language's filler words."""
    if len(gram) == _UNSPACED_PHRASE:
        return not names.issuperset(gram)
    long = [len(word) >= _LONG_WORD for word in gram]
    return sum(long) > 1 and names.isdisjoint(gram)


def _longest(gram: _Gram, posts: Sequence[Event]) -> str:
    """The first post's own characters, for as many words around the gram as all the posts share."""
    text, others = posts[0].text, [f" {' '.join(_words(post.text))} " for post in posts[1:]]
    own, spans = _words(text), word_spans(text)
    start = next(n for n in range(len(own)) if tuple(own[n : n + len(gram)]) == gram)
    end = start + len(gram)

    def shared(first: int, last: int) -> bool:
        run = f" {' '.join(own[first:last])} "
        return first >= 0 and last <= len(own) and all(run in other for other in others)

    while shared(start - 1, end):
        start -= 1
    while shared(start, end + 1):
        end += 1
    first, last = spans[start][0], spans[end - 1][1]
    for figure in _AMOUNT.finditer(text):
        if figure.start() < last and first < figure.end():
            first, last = min(first, figure.start()), max(last, figure.end())
    return text[first:last]
