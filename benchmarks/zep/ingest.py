"""The time that 60 chunks take through Graphiti, in Greenroom and as it comes.

The model is scripted. It has 32 slots, and writes 30 tokens a second in each.
"""

import json
import threading
import time
from collections.abc import Callable
from itertools import islice

from benchmarks.swarm import tokens
from benchmarks.verdict import verdict
from benchmarks.zep.cost import episodes
from benchmarks.zep.rig import ingest, running
from benchmarks.zep.stock import add_one_by_one
from greenroom_adapters import loop
from tests.support.graphiti_scripts import Script
from tests.support.model_server import Call, ModelServer

CHUNKS, SLOTS, TOKENS_A_SECOND = 60, 32, 30


def measured(name: str, server: ModelServer, work: Callable[[], int]) -> tuple[float, float]:
    server.calls.clear()
    began = time.perf_counter()
    facts, seconds = work(), time.perf_counter() - began
    calls, spent = len(server.calls), sum(tokens.count(call.prompt) for call in server.calls)
    print(
        f"{name:9} {seconds:4.0f} s; {calls / CHUNKS:4.1f} calls and {spent / CHUNKS:6,.0f} prompt "
        f"tokens a chunk; {facts} facts",
        flush=True,
    )
    return seconds, calls / CHUNKS


if __name__ == "__main__":
    texts, slots = list(islice(episodes(), CHUNKS)), threading.Semaphore(SLOTS)
    with ModelServer() as server:
        server.script = Script(server.script)

        def write(call: Call) -> float:
            with slots:
                reply = json.dumps(server.script[call.purpose](call))
                time.sleep(tokens.count(reply) / TOKENS_A_SECOND)
            return 0

        server.delay = write
        with running(llm_url=server.url, embed_url=server.url) as (zep, service):

            def through_the_api() -> int:
                ingest(zep, texts)
                return sum(edge.name != "STATEMENT" for edge in zep.graph.edge.get_by_graph_id("g"))

            seconds, calls = measured("Greenroom", server, through_the_api)
            stock, _ = measured("Stock", server, lambda: loop.run(add_one_by_one(service, texts)))
    print(f"Stock Graphiti takes {stock / seconds:.1f} times as long.")
    verdict({"within 400 s": seconds <= 400, "at most 8 calls a chunk": calls <= 8})
