"""What each of many people has been shown."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from greenroom_simulation.analysis.history import History
from greenroom_simulation.population.people import Ids, Numbers
from greenroom_simulation.population.totals import Reach
from greenroom_simulation.tones import Tone

_TONES = {Tone.CRITICAL: -1, Tone.NEUTRAL: 0, Tone.SUPPORTIVE: 1}


class Posts:
    """By id. 0 is an empty place in a feed, and has a cascade of its own that nobody reads."""

    def __init__(self, history: History, first_archetype: int) -> None:
        self.size = size = len(history.posts) + 1
        self.roots = [0]
        self.cascade = np.zeros(size, np.int32)
        self.is_single = np.zeros(size, bool)
        """An archetype's post stands for the like posts of its followers. These do not."""
        self.tone, self.has_tone = np.zeros(size, np.int8), np.zeros(size, bool)
        self.planted: list[int] = []
        """The rumours and opening posts, which some see and some do not."""
        for id, post in history.posts.items():
            if post.target is None:
                self.cascade[id] = len(self.roots)
                self.roots.append(id)
                self.is_single[id] = post.scheduled or post.actor < first_archetype
            else:
                self.cascade[id] = self.cascade[post.target]
            if post.scheduled and not post.origin.is_release:
                self.planted.append(id)
            elif not post.scheduled and id in history.tones:
                self.tone[id], self.has_tone[id] = _TONES[history.tones[id]], True


class Exposure:
    def __init__(self, posts: Posts, segments: Ids, names: Sequence[str]) -> None:
        """`segments` has each person's, as a place in `names`."""
        self._posts, self._segments, self._names = posts, segments, names
        people, cascades = len(segments), len(posts.roots)
        self._reached = np.zeros((people, -(-cascades // 8)), np.uint8)
        """One bit for each person and cascade."""
        self._by_round = defaultdict[int, Ids](lambda: np.zeros(cascades, np.int64))
        self._by_segment = np.zeros((cascades, len(names)), np.int64)
        self._spread: list[Ids] = [np.zeros(0, np.int64)]
        self.views, self.critical, self._supportive, self._lately = np.zeros((4, people), "f4")

    def has_met(self, who: Ids, posts: Ids) -> NDArray[np.bool_]:
        """Whether they have seen the post, or anything of its cascade."""
        cascades = self._posts.cascade[posts]
        return np.asarray(self._reached[who, cascades >> 3] >> (cascades & 7) & 1, bool)

    def share(self, post: int) -> float:
        """Of the people, those whom its cascade has reached."""
        return float(self._by_segment[self._posts.cascade[post]].sum() / len(self.views))

    def see(self, round: int, who: Ids, feeds: Ids) -> Ids:
        """One feed for each of `who`, who all differ. Returns them less what is not shown twice."""
        posts, feeds = self._posts, feeds.copy()
        for place in feeds.T:
            met = self.has_met(who, place)
            place[met & posts.is_single[place]] = 0
            new = ~met & (place > 0)
            people, cascades = who[new], posts.cascade[place[new]]
            self._reached[people, cascades >> 3] |= (1 << (cascades & 7)).astype(np.uint8)
            np.add.at(self._by_round[round], cascades, 1)
            np.add.at(self._by_segment, (cascades, self._segments[people]), 1)
        tones = posts.tone[feeds]
        self.views[who] += posts.has_tone[feeds].sum(1)
        self.critical[who] += (tones < 0).sum(1)
        self._supportive[who] += (tones > 0).sum(1)
        self._lately[who] = self._lately[who] / 2 + tones.sum(1)
        return feeds

    def pass_on(self, who: Ids, posts: Ids) -> None:
        self._spread.append(self._posts.cascade[posts].astype(np.int64) * len(self.views) + who)

    def features(self) -> Numbers:
        """For each person, all that its opinion is taken to depend on."""
        everyone, shown = np.arange(len(self.views)), self.views + 1
        planted = (self.has_met(everyone, np.array(id)) for id in self._posts.planted)
        mix = self.critical / shown, self._supportive / shown
        return np.stack([*mix, np.log(shown), self._lately, *planted], 1, dtype=np.float32)

    def reach(self) -> dict[int, Reach]:
        roots = self._posts.roots
        spread = np.sort(np.concatenate(self._spread))
        distinct = spread[np.diff(spread, prepend=-1) != 0]
        spreaders = np.bincount(distinct // len(self.views), minlength=len(roots)).tolist()
        rounds = {round: new.tolist() for round, new in sorted(self._by_round.items())}
        return {
            root: Reach(
                {round: new[n] for round, new in rounds.items() if new[n]},
                {s: c for s, c in zip(self._names, self._by_segment[n].tolist(), strict=True) if c},
                spreaders[n],
            )
            for n, root in enumerate(roots)
            if root
        }
