"""A million agents with archetypes: the whole command, from the document to the report."""

import tempfile

from benchmarks.swarm import watch
from benchmarks.swarm.script import NATURAL
from benchmarks.swarm.server import Server
from benchmarks.verdict import verdict
from tests.support.command import EXAMPLE, GREENROOM, environment

_ARCHETYPES, _ROUNDS = 400, 24


def run(agents: int) -> tuple[int, watch.Watched]:
    size = "--agents", agents, "--archetypes", _ARCHETYPES, "--rounds", _ROUNDS
    with tempfile.TemporaryDirectory() as folder, Server(script=NATURAL).running() as server:
        command = [GREENROOM, "run", EXAMPLE, *size, "--out", "study"]
        settings = environment(llm_url=server.url, embed_url=server.url)
        watched = watch.watched_command(command, folder, settings, server)
    return server.calls.total(), watched


if __name__ == "__main__":
    (fewer, _), (calls, million) = run(100_000), run(1_000_000)
    minutes, memory = million.seconds / 60, million.memory / 1e9
    verdict(
        {
            f"1,000,000 agents: {calls:,} calls (25,000 or fewer)": calls <= 25_000,
            f"{minutes:.1f} minutes (30 or less)": minutes <= 30,
            f"{memory:.1f} GB (8 or less)": memory <= 8,
            f"{calls / fewer:.2f} times the calls of 100,000 (1.3 or less)": calls <= 1.3 * fewer,
        }
    )
