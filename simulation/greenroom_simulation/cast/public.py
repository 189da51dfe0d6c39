"""The synthetic public. Code draws each member from its segment, and the model writes its life."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from random import Random
from typing import TypeVar

from greenroom_simulation.cast import voices
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.cast.names import Names
from greenroom_simulation.cast.profile import Row, Segment, draw_traits
from greenroom_simulation.chance import chance
from greenroom_simulation.text import one_line

T = TypeVar("T")

_UNSEGMENTED = "Public"
# For a study that gives a public but no stances. In opposing pairs, so that it favours no side.
_STANCES = (
    Stance.STRONGLY_AGAINST,
    Stance.STRONGLY_FOR,
    Stance.AGAINST,
    Stance.FOR,
    Stance.UNDECIDED,
    Stance.UNDECIDED,
    Stance.STRONGLY_FOR,
    Stance.STRONGLY_AGAINST,
    Stance.FOR,
    Stance.AGAINST,
)


def apportion(shares: Mapping[T, float], seats: int) -> dict[T, int]:
    """By largest remainder."""
    total = sum(shares.values())
    quotas = {key: seats * share / total for key, share in shares.items()}
    given = {key: int(quota) for key, quota in quotas.items()}
    for key in sorted(quotas, key=lambda key: given[key] - quotas[key])[
        : seats - sum(given.values())
    ]:
        given[key] += 1
    return given


def rows_of(segments: Sequence[Segment], size: int) -> list[Row]:
    sizes = apportion({segment.name: segment.share for segment in segments}, size)
    return [row for name, seats in sizes.items() for row in [Row(segment=name)] * seats]


def weighted_rows_of(segments: Sequence[Segment], size: int) -> list[Row]:
    """A small group can have most at stake, so each gets a seat. Weights restore their sizes."""
    shares = {segment.name: segment.share for segment in segments[:size]}
    rows = []
    for name, further in apportion(shares, size - len(shares)).items():
        weight = size * shares[name] / sum(shares.values()) / (1 + further)
        rows += [Row(segment=name, weight=float(f"{weight:.4g}"))] * (1 + further)
    return rows


def _dealt(shares: Mapping[Stance, float], size: int, random: Random) -> Iterator[Stance]:
    stances = list(Counter(apportion(shares, size)).elements())
    return iter(random.sample(stances, size))


def draw_public(
    rows: Sequence[Row],
    segments: Sequence[Segment],
    topics: Sequence[str],
    names: Names,
    first: int,
    seed: int,
    *,
    sides: bool,
) -> Iterator[Agent]:
    """Members with ids from `first`. A reason or an occupation that no row gives is left blank."""
    by_name = {segment.name.casefold(): segment for segment in segments}
    dealt = cycle(_STANCES if sides else [Stance.UNDECIDED])
    random = chance(seed, "public")
    blanks = Counter(
        one_line(row.segment or _UNSEGMENTED).casefold() for row in rows if not row.stance
    )
    mixes = {key: _dealt(s.stances, blanks[key], random) for key, s in by_name.items() if s.stances}
    for index, row in enumerate(rows):
        name = one_line(row.segment or _UNSEGMENTED)
        segment = by_name.setdefault(name.casefold(), Segment(name))
        stance, traits = row.stance or next(mixes.get(name.casefold(), dealt)), draw_traits(random)
        activity = round(0.5 + 0.25 * traits.extraversion + 0.25 * random.random(), 2)
        yield row.over(
            Agent(
                id=first + index,
                name=one_line(row.name or names.name(segment.gender)),
                handle=names.handle(),
                stakeholder=False,
                segment=one_line(segment.name),
                occupation="",
                bio=one_line(segment.bio or ""),
                stance=stance,
                reason="",
                goal=random.choice(voices.GOALS),
                voice=voices.PUBLIC[(index + seed) % len(voices.PUBLIC)],
                activity=activity if segment.activity is None else segment.activity,
                influence=round(min(0.5, 0.03 * random.paretovariate(1.5)), 2),
                age=random.randint(*segment.ages),
                interests=(*segment.interests, *random.sample(topics, min(len(topics), 1))),
                traits=traits,
                model=segment.model,
            )
        )
