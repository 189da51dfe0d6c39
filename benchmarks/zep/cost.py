"""Model calls and prompt tokens an episode, under each extractor.

The model is scripted and instant. Tokens are counted with the embedded model's tokenizer.
"""

import random
from collections.abc import Iterator
from itertools import islice
from time import perf_counter

from benchmarks.swarm import tokens
from benchmarks.verdict import verdict
from benchmarks.zep.rig import ingest, running
from tests.support import scripts
from tests.support.graphiti_scripts import Script
from tests.support.model_server import ModelServer
from tests.support.zep import person

_FILLER = (
    "The matter came up at a long meeting, where little else was agreed before the hall had to "
    "close. "
)


def episodes() -> Iterator[str]:
    """500 characters, 5 entities and 4 facts. Two of the entities recur, and every fifth episode
    changes a fact of the one before.
    """
    draw = random.Random(0)
    for n in range(2000):
        recurring = f"{person(draw.randrange(20)).replace('Ann', 'Old')} Council"
        changes = n % 5 == 4
        staff = person(n - changes)
        boss, firm = person(n).replace("Ann ", "Bo Z").title(), f"{person(n)[4:]} Capital"
        facts = [
            f"{staff} {'now ' if changes else ''}works for {firm}.",
            f"{boss} leads {firm}.",
            f"{recurring} opposes {firm}.",
            f"{boss} supports Harbor Transit.",
        ]
        yield (" ".join(facts) + " " + _FILLER * 5)[:499] + "."


def measure(extraction: str, ends: list[int]) -> list[tuple[float, float]]:
    """Calls and tokens an episode, for each stretch of the graph's growth."""
    results, texts, done = [], episodes(), 0
    with ModelServer() as server:
        server.context = 32768
        server.script = Script(server.script | {"relations": scripts.literal_relations()})
        with running(llm_url=server.url, embed_url=server.url, zep_extraction=extraction) as (
            zep,
            _,
        ):
            for end in ends:
                server.calls.clear()
                count, began = end - done, perf_counter()
                ingest(zep, list(islice(texts, count)))
                milliseconds = 1000 * (perf_counter() - began) / count
                calls, spent = (
                    len(server.calls) / count,
                    sum(tokens.count(c.prompt) for c in server.calls) / count,
                )
                edges = zep.graph.edge.get_by_graph_id("g")
                print(
                    f"{extraction:8} episodes {done + 1:>3}-{end:<4} {calls:5.2f} calls "
                    f"{spent:7,.0f} tokens "
                    f"{milliseconds:4.0f} ms; {len(edges)} edges, "
                    f"{sum(bool(e.expired_at) for e in edges)} superseded",
                    flush=True,
                )
                results.append((calls, spent))
                done = end
    return results


if __name__ == "__main__":
    lean, graphiti = (
        measure(extraction, ends)
        for extraction, ends in (("lean", [10, 100, 500, 900, 1000]), ("graphiti", [10, 100]))
    )
    print(
        f"Graphiti takes {graphiti[-1][0] / lean[-1][0]:.1f} times the calls and "
        f"{graphiti[-1][1] / lean[-1][1]:.1f} times the tokens."
    )
    verdict(
        {
            "at most 3 calls an episode": max(calls for calls, _ in lean) <= 3,
            "at most 2,000 prompt tokens an episode": max(spent for _, spent in lean) <= 2000,
            "flat: the last 100 episodes cost at most 10% more than the first 10": lean[-1][1]
            <= 1.1 * lean[0][1],
        }
    )
