"""What each request of the pages takes, on a study of 10,000 agents and 100,000 posts."""

import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import httpx

from benchmarks.swarm import workload
from benchmarks.swarm.script import on_the_forum
from benchmarks.swarm.server import Server
from benchmarks.verdict import verdict
from tests.support.command import Command, wait_until
from tests.support.web import User
from tests.support.zep import KEY, Served

_AGENTS, _POSTS, _ROUNDS = 10_000, 100_000, 11
_TRIES, _TARGET_MS = 5, 300
_EVERYONE_WRITES = {"post": 0.5, "comment": 0.45, "like": 0.05}


def requests(admin: User, study: str) -> list[str]:
    """With the first and the last of each list, since either end could be the slow one."""
    [latest] = admin(f"GET {study}/posts", platform="forum", limit=1)["items"]
    if latest["id"] < _POSTS:
        sys.exit(f"The study has only {latest['id']:,} posts.")
    busiest = admin(f"GET {study}/network")["members"][0]["agent"]
    print(f"{admin(f'GET {study}/agents')['total']:,} agents and {latest['id']:,} posts")
    own = [
        "", "/outline", "/events", "/runs", "/opinion", "/report", "/network", "/segments",
        "/graph", "/entities/0/facts", "/ontology", "/outputs", "/pictures/network.svg",
        "/posts?platform=forum", "/posts?platform=forum&cursor=50",
        "/posts/1", f"/posts/{latest['id']}",
        "/agents", f"/agents?cursor={_AGENTS - 30}", "/agents?search=son",
        *(f"/agents/{id}{part}" for id in (busiest, _AGENTS - 1) for part in ("", "/diary")),
    ]  # fmt: skip
    return ["/studies", "/system/queue", "/audit", *(study + path for path in own)]


def timed(http: httpx.Client, path: str) -> list[float]:
    times = []
    for _ in range(_TRIES):
        began = perf_counter()
        http.get(path).raise_for_status()
        times.append((perf_counter() - began) * 1000)
    return times


def main() -> dict[str, bool]:
    server = Server(script=on_the_forum(_EVERYONE_WRITES))
    with tempfile.TemporaryDirectory() as name, server.running():
        folder = Path(name)
        file = workload.for_greenroom(folder, _AGENTS, _ROUNDS, 1, mind={"memories": 2})
        greenroom = Command(folder, llm_url=server.url, embed_url=server.url)
        greenroom("run", file, "--out", "home/studies/large")
        with Served(folder, server) as served:
            admin, key = User(served), {"Authorization": f"Bearer {KEY}"}
            study = f"/studies/{admin('GET /studies')['items'][0]['id']}"
            wait_until(lambda: admin(f"GET {study}")["state"] == "finished", 1800, every=1)
            root = f"{served.url}/api/v1"
            with httpx.Client(base_url=root, headers=key, trust_env=False) as web:
                found = {
                    path.removeprefix(study): timed(web, path) for path in requests(admin, study)
                }
    return {
        f"{path or 'the study'}: {median(ms):.0f} ms, and {max(ms):.0f} at most "
        f"({_TARGET_MS} or less)": max(ms) <= _TARGET_MS
        for path, ms in found.items()
    }


if __name__ == "__main__":
    verdict(main())
