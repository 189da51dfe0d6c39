"""Finding texts by their words. It needs no embedder, so a study can be searched anywhere."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from greenroom_simulation.text import stems, words

T = TypeVar("T")


class Index(Generic[T]):
    def __init__(self, items: Iterable[T], text: Callable[[T], str]) -> None:
        self._items = list(items)
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        for place, item in enumerate(self._items):
            for term in _terms(text(item)):
                self._places[term].append(place)

    def search(self, query: str, most: int) -> list[T]:
        """Rare words count for more, and among equals the item given first comes first."""
        scores: defaultdict[int, float] = defaultdict(float)
        for term in sorted(_terms(query) & self._places.keys()):
            rarity = math.log(1 + len(self._items) / len(self._places[term]))
            for place in self._places[term]:
                scores[place] += rarity if len(term) > 3 or not term.isascii() else rarity / 4
        best = heapq.nsmallest(most, scores, key=lambda place: (-scores[place], place))
        return [self._items[place] for place in best]


def _terms(text: str) -> frozenset[str]:
    return stems(text).union(word for word in words(text) if len(word) == 3)
