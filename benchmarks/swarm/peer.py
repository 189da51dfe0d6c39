"""Greenroom beside OASIS: CPU and tokens a turn."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from benchmarks.swarm import tokens, watch
from benchmarks.swarm.server import Server
from benchmarks.verdict import verdict


@dataclass(frozen=True)
class Tokens:
    """Each is for one turn, with its share of polls and reflections."""

    mean: float
    uncached: float
    uncached_in_100k: float
    replies: float
    first_round: float
    dearest_round: float
    by_purpose: dict[str, int]


def count(server: Server, watched: watch.Watched) -> Tokens:
    first, last = watched.marks["Debate"], watched.marks["Report"]
    asked, turns = server.asked[: last.requests], last.turns - first.turns
    lengths, purposes = list(map(tokens.length, asked)), Counter[str]()
    for request, length in zip(asked[first.requests :], lengths[first.requests :], strict=True):
        purposes[request.purpose] += length
    marks = [mark for name, mark in watched.marks.items() if name != "Debate"]
    rounds = [
        sum(lengths[n] for n in range(a.requests, b.requests) if asked[n].purpose == "turn")
        / (b.turns - a.turns)
        for a, b in pairwise(marks)
    ]
    return Tokens(
        purposes.total() / turns,
        sum(tokens.uncached(asked)[first.requests :]) / turns,
        sum(tokens.uncached(asked, tokens.SMALL_CACHE)[first.requests :]) / turns,
        sum(tokens.count(request.reply) for request in asked[first.requests :]) / turns,
        rounds[0],
        max(rounds),
        {purpose: round(total / turns) for purpose, total in purposes.items()},
    )


def show(name: str, watched: watch.Watched, cost: Tokens | None = None) -> None:
    print(f"{name}: {watched.rate():.1f} turns a CPU-second, {watched.memory / 1e6:,.0f} MB")
    if cost:
        print(
            f"  tokens a turn: {cost.mean:,.0f} {cost.by_purpose}; uncached {cost.uncached:,.0f}, "
            f"or {cost.uncached_in_100k:,.0f} with a cache of {tokens.SMALL_CACHE:,}; "
            f"replies {cost.replies:,.0f}\n  a turn's own prompt: "
            f"{cost.first_round:,.0f} in round 1, {cost.dearest_round:,.0f} in the dearest"
        )


def main() -> None:
    rates, costs = {}, {}
    for engine in (watch.greenroom, watch.oasis):
        name = engine.__name__
        long = engine(server := Server(keeps_prompts=True), 100, 20)
        costs[name] = count(server, long)
        show(f"{name}, 100 x 20", long, costs[name])
        show(f"{name}, 1,000 x 2", wide := engine(Server(), 1000, 2))
        rates[name] = long.rate(), wide.rate()
    show("greenroom, 100 x 20, 2 Ray workers", watch.greenroom(Server(), 100, 20, workers=2))
    real = watch.greenroom(Server(), 100, 20, real_embedder=True)
    show("greenroom, 100 x 20, the real embedder", real)
    long, wide = (a / b for a, b in zip(rates["greenroom"], rates["oasis"], strict=True))
    share = costs["greenroom"].uncached_in_100k / costs["oasis"].uncached_in_100k
    embedding = real.rate() / rates["greenroom"][0]
    verdict(
        {
            f"100 x 20: {long:.1f} times OASIS (35 or more)": long >= 35,
            f"1,000 x 2: {wide:.1f} times OASIS (18 or more)": wide >= 18,
            f"the real embedder: {embedding:.2f} of that rate (0.35 or more)": embedding >= 0.35,
            f"{share:.2f} of OASIS's with a bounded cache (0.2 or less)": share <= 0.2,
        }
    )


if __name__ == "__main__":
    main()
