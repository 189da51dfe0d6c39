"""Drawing, for each of many followers, something that an archetype like it did."""

import numpy as np

from greenroom_simulation.population.people import Ids, sides_of


class Donors:
    """Each row is one archetype's experience of a topic, such as a post that it saw."""

    def __init__(self, topics: Ids, kin: Ids, most_topics: int, most_kin: int) -> None:
        sides = sides_of(np.arange(most_kin)) + 1
        # Kin are ranked by side, so that the rows of a kin, a side and a topic are each a run.
        rank = np.argsort(np.argsort(sides, kind="stable"))
        keys = topics.astype(np.int64) * most_kin + rank[kin]
        self._rows = np.append(np.argsort(keys, kind="stable"), -1)
        counts = np.bincount(keys, minlength=most_topics * most_kin)
        before = np.append(0, counts.cumsum())
        row = np.arange(most_topics)[:, None] * most_kin
        edges = np.searchsorted(np.sort(sides), np.arange(4))
        self._first = np.full((most_topics, most_kin), len(keys))
        self._count = np.zeros((most_topics, most_kin), np.int64)
        anyone = np.zeros_like(rank), np.full_like(rank, most_kin)
        for low, high in (anyone, (edges[sides], edges[sides + 1]), (rank, rank + 1)):
            first, count = before[row + low], before[row + high] - before[row + low]
            self._first = np.where(count, first, self._first)
            self._count = np.where(count, count, self._count)

    def draw(self, topics: Ids, kin: Ids, random: np.random.Generator) -> Ids:
        """A row of the same segment and stance, or else of the same side, or else anyone's. It is
        -1 for a topic that has none.
        """
        steps = random.random(topics.shape) * self._count[topics, kin]
        rows: Ids = self._rows[self._first[topics, kin] + steps.astype(np.int64)]
        return rows
