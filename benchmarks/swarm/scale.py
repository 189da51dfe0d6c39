"""Whether a turn costs the same in a long run and a large crowd, and keeps a server full."""

from statistics import fmean

from benchmarks.swarm import watch
from benchmarks.swarm.server import Server
from benchmarks.verdict import verdict

_SLOTS = 64
_NO_POLLS = {"poll_every": 1000}
"""Between the marks. A poll costs the same in any crowd, so it would flatter the larger."""


def long_run() -> dict[str, bool]:
    """Over twelve rounds each, which hold one reflection for every agent."""
    run = watch.greenroom(Server(), 100, 206, until="Round 206", **_NO_POLLS)
    early, late = (1000 / run.rate(f"Round {n - 6}", f"Round {n + 6}") for n in (20, 200))
    figures = f"{late:.2f} CPU-ms a turn at round 200, {early:.2f} at round 20"
    return {f"{figures} (within 1.3 times)": late <= 1.3 * early}


def large_crowd() -> dict[str, bool]:
    runs = (watch.greenroom(Server(), n, 3, until="Round 3", **_NO_POLLS) for n in (1000, 10_000))
    small, large = (1000 / run.rate("Round 1", "Round 3") for run in runs)
    figures = f"{large:.2f} CPU-ms a turn with 10,000 agents, {small:.2f} with 1,000"
    return {f"{figures} (within 1.3 times)": large <= 1.3 * small}


def quiet_city() -> dict[str, bool]:
    """The whole command, from reading the cast to writing the report."""
    run = watch.greenroom(Server(), 100_000, 20, activity=0.01)
    figures = f"100,000 agents, 1% active: {run.seconds:.0f} s and {run.memory / 1e9:.2f} GB"
    return {f"{figures} (600 s and 4 GB, or less)": run.seconds <= 600 and run.memory <= 4e9}


def full_server(workers: int, runs: int = 1) -> dict[str, bool]:
    """From the first turn to the last, so the pauses between rounds count as idle."""
    server = Server(_SLOTS, 0.5)
    watch.greenroom(server, 1000, 6, workers=workers, until="Report", replicates=runs, **_NO_POLLS)
    arrived, began, ended = zip(*server.turns, strict=True)
    busy = len(began) * server.seconds / (_SLOTS * (max(ended) - min(began)))
    wait = fmean(began) - fmean(arrived)
    figures = (
        f"{workers} workers, {runs} runs: slots {busy:.1%} busy, a request queues {wait:.2f} s"
    )
    return {f"{figures} (95% or more)": busy >= 0.95}


if __name__ == "__main__":
    busy = full_server(0) | full_server(2) | full_server(2, runs=2)
    verdict(long_run() | large_crowd() | quiet_city() | busy)
