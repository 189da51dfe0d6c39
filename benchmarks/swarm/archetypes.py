"""What archetypes lose, beside the same 2,000 people played in full."""

import sys
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import fmean
from unittest import mock

import numpy as np

from benchmarks.swarm.server import Server
from benchmarks.verdict import verdict
from greenroom._results.record import StudyRecord
from greenroom_adapters.store.opening import open_study
from greenroom_simulation import polls
from greenroom_simulation.analysis.cascades import cascades
from greenroom_simulation.analysis.history import History
from greenroom_simulation.population.following import Following
from greenroom_simulation.population.inference import opinions
from greenroom_simulation.population.people import Population
from greenroom_simulation.readings import Measure
from tests.support import swaying
from tests.support.command import scripted

PEOPLE, ARCHETYPES, ROUNDS, TOLD = 2000, 200, 6, 40
SEEDS = range(4, 9)
"""1 to 3, and 11, were read while the method was worked out."""


def play(folder: Path, seed: int) -> None:
    """In the full study everyone is polled, so that there is a truth for each."""
    folder.mkdir(exist_ok=True)
    study = swaying.study(folder, PEOPLE, ROUNDS, TOLD, seed)
    with Server(script=swaying.SCRIPT).running() as server:
        greenroom = scripted(folder, server)
        greenroom("run", study, "--archetypes", ARCHETYPES, "--out", "archetypes")
        with mock.patch.object(polls, "PANEL_SIZE", 2 * PEOPLE):
            greenroom("run", study, "--out", "full")


def read(folder: Path) -> tuple[list[History], Population | None]:
    with open_study(folder, reading=True) as store:
        return StudyRecord.read(store).histories, store.population()


def errors(truth: History, shortcut: History, population: Population) -> tuple[float, float]:
    """Of a follower's own support, and of its segment's true mean in place of that, in points."""
    *_, (_, inferred) = opinions(shortcut, population, Following(shortcut, population), ROUNDS)
    followers, held = np.setdiff1d(population.public, population.played), truth.polls[ROUNDS]
    means = {name: truth.support(agents)[ROUNDS] for name, agents in truth.segments.items()}
    return (
        100 * fmean(abs(inferred[Measure.SUPPORT][id] - held[id]) for id in followers),
        100 * fmean(abs(means[truth.agents[id].segment] - held[id]) for id in followers),
    )


def support(history: History, segment: str | None = None) -> float:
    return 100 * history.support(history.segments[segment] if segment else history.public)[ROUNDS]


def reach(history: History) -> dict[str, int]:
    planted = (cascade for cascade in cascades(history) if cascade.root.scheduled)
    return {
        "dull rumour" if c.root.text == swaying.DULL else c.root.origin: c.reach.total
        for c in planted
    }


def judge(folders: list[Path]) -> dict[str, bool]:
    pairs, own, same = [], [], 0
    for folder in folders:
        (full, _), (short, population) = read(folder / "full"), read(folder / "archetypes")
        assert population is not None
        pairs += zip(full, short, strict=True)
        own += [errors(*pair, population) for pair in zip(full, short, strict=True)]
        same += max(full, key=support).run == max(short, key=support).run
    off = defaultdict[tuple[str, str], list[float]](list)
    for (truth, shortcut), segment in product(pairs, swaying.SEGMENTS):
        off[truth.run.variant, segment].append(support(shortcut, segment) - support(truth, segment))
    single = [abs(error) for each in off.values() for error in each]
    print(
        f"one segment of one run is {fmean(single):.1f} points off, and at worst {max(single):.1f}"
    )
    worst = max(abs(fmean(each)) for each in off.values())
    ours, theirs = map(fmean, zip(*own, strict=True))
    results = {
        f"support over seeds: the worst segment is {worst:.1f} points off (3 or less)": worst <= 3,
        f"the same leader in {same} of {len(folders)} seeds (all)": same == len(folders),
        f"a follower is {ours:.1f} points off, and its segment's mean {theirs:.1f}": ours < theirs,
    }
    for origin in ("rumour", "dull rumour", "statement"):
        found = [(reach(a)[origin], reach(b)[origin]) for a, b in pairs if origin in reach(a)]
        print(f"{origin}, in full and inferred: {found}")
        true, inferred = map(fmean, zip(*found, strict=True))
        figures = f"the {origin} reaches {inferred:,.0f}, and in full {true:,.0f} (within 20%)"
        results[figures] = abs(inferred / true - 1) <= 0.2
    return results


if __name__ == "__main__":
    seeds = list(map(int, sys.argv[1:])) or SEEDS
    with tempfile.TemporaryDirectory() as scratch:
        for seed in seeds:
            play(Path(scratch, str(seed)), seed)
        verdict(judge([Path(scratch, str(seed)) for seed in seeds]))
