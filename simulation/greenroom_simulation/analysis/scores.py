"""A game's variants against each other, replicate by replicate. No one score names a winner."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from greenroom_simulation.analysis.comparison import Comparison, Difference
from greenroom_simulation.analysis.history import History
from greenroom_simulation.analysis.intervals import for_look, interval, replicates_needed
from greenroom_simulation.analysis.outcomes import OVERALL
from greenroom_simulation.arenas.game import Game, Score
from greenroom_simulation.world import World

Scores = dict[str, dict[int, Score]]
"""By name and replicate. A run lacks one that is undefined, as cooperation is if nobody met."""


def played(history: History) -> Game:
    """As the run left it. Its last rounds may have had no events."""
    world: World = history.ending
    assert world.game is not None
    assert world.scene.rounds is not None
    world.round = world.scene.rounds
    return world.game


def gathered(runs: Iterable[tuple[int, Iterable[Score]]]) -> Scores:
    found: defaultdict[str, dict[int, Score]] = defaultdict(dict)
    for replicate, scores in runs:
        for score in scores:
            found[score.name][replicate] = score
    return dict(found)


def by_variant(histories: Sequence[History]) -> dict[str, Scores]:
    return {
        name: gathered(
            (h.run.replicate, played(h).scores()) for h in histories if h.run.variant == name
        )
        for name in dict.fromkeys(history.run.variant for history in histories)
    }


def mean(scores: dict[int, Score]) -> float:
    return fmean(score.value for score in scores.values())


def bounds(values: Sequence[float], like: Score, family: int) -> tuple[float, float] | None:
    """Of a mean. One value gives none."""
    return interval(values, family, like.step / 4) if len(values) > 1 else None


def compare_scores(
    variants: dict[str, Scores], parents: Mapping[str, str], replicates: int, look: int
) -> Comparison:
    """Each is set against the first, or a branch against its parent. Intervals allow for all."""
    first, *others = variants
    pairs = [(variant, parents.get(variant, first)) for variant in others]
    tests = [(a, b, name) for a, b in pairs for name in variants[b] if name in variants[a]]
    differences = []
    for variant, against, name in tests:
        ours, theirs = variants[variant][name], variants[against][name]
        if not (both := sorted(ours.keys() & theirs.keys())):
            continue
        gaps, like = [ours[n].value - theirs[n].value for n in both], theirs[both[0]]
        low = high = needed = None
        if found := bounds(gaps, like, for_look(len(tests), look)):
            low, high = (max(found[0], -100), min(found[1], 100)) if like.is_share else found
            if low <= 0 <= high:
                needed = replicates_needed(gaps, for_look(len(tests), look + 1), like.step / 4)
        clear = bool(found and not found[0] <= 0 <= found[1])
        means = (fmean(side[n].value for n in both) for side in (ours, theirs))
        differences.append(
            Difference(
                variant,
                against,
                OVERALL,
                name,
                next(means),
                next(means),
                fmean(gaps),
                len(gaps),
                low,
                high,
                clear,
                needed,
            )
        )
    ranking = sorted(variants, key=lambda variant: -mean(next(iter(variants[variant].values()))))
    return Comparison(None, ranking, replicates, differences)
