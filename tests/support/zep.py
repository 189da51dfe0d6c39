"""A real `greenroom serve`, and the official client aimed at it."""

import importlib
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil

from tests.support.command import READER_CASES, Command, alive, wait_until

KEY = "sesame"
CLIENTS = {v: Path(sys.prefix) / f"zep-cloud-{v}" for v in ("3.13", "3.30", "4.0")}
"""`make setup` puts them there, beside 3.25."""


def settings(server):
    urls = dict.fromkeys(("llm_url", "embed_url", "rerank_url"), server.url)
    return urls | {
        "offline": 1,
        "api_key": KEY,
        "reader_cases": READER_CASES,
        "zep_extraction": "lean",
    }


class Served:
    def __init__(self, folder, server, **changes):
        self.command = Command(folder, **settings(server) | changes)
        self.log = []

    def __enter__(self):
        self.process = self.command.start("serve", "--port", 0)
        for line in self.process.stderr:
            self.log.append(line)
            if "ZEP_API_URL=" in line:
                self.url = line.rpartition("=")[2].strip()
                break
        else:
            self.process.communicate()
            raise AssertionError("".join(self.log))
        self._reader = threading.Thread(target=self.log.extend, args=(self.process.stderr,))
        self._reader.start()
        self.http = httpx.Client(base_url=f"{self.url}/api/v2/", trust_env=False, timeout=60)
        self.http.headers["Authorization"] = f"Api-Key {KEY}"
        return self

    def __exit__(self, *_):
        self.http.close()
        self.process.terminate()
        self._reader.join()
        self.process.communicate()
        assert "Traceback" not in "".join(self.log), "".join(self.log)

    def client(self, key=KEY):
        client = importlib.import_module("zep_cloud.client")
        version = client.ZepEnvironment.DEFAULT.value.rpartition("/")[2]
        return client.Zep(base_url=f"{self.url}/api/{version}", api_key=key, httpx_client=self.http)

    def falkordb(self):
        children = psutil.Process(self.process.pid).children(recursive=True)
        return next((c for c in children if alive(c) and c.name() == "redis-server"), None)

    def task_process(self):
        children = psutil.Process(self.process.pid).children()
        [found] = [child for child in children if "task_process" in "".join(child.cmdline())]
        return found

    def kill(self):
        children = psutil.Process(self.process.pid).children(recursive=True)
        self.process.kill()
        wait_until(lambda: not any(map(alive, children)))


@contextmanager
def client_of(version):
    """Within it, `zep_cloud` is that version."""

    def take():
        return {n: sys.modules.pop(n) for n in list(sys.modules) if n.split(".")[0] == "zep_cloud"}

    newer = take()
    sys.path.insert(0, str(CLIENTS[version]))
    try:
        assert Path(importlib.import_module("zep_cloud").__file__).is_relative_to(CLIENTS[version])
        yield
    finally:
        sys.path.remove(str(CLIENTS[version]))
        take()
        sys.modules.update(newer)


def settled(zep, *episodes):
    """Wait for episodes to succeed or fail."""

    def fetch(episode):
        return zep.graph.episode.get(episode.uuid_)

    for episode in episodes:
        wait_until(lambda e=episode: fetch(e).status in ("succeeded", "failed"))
    return list(map(fetch, episodes))


def add(zep, graph, *texts, **options):
    episodes = [zep.graph.add(graph_id=graph, type="text", data=t, **options) for t in texts]
    done = settled(zep, *episodes)
    assert [episode.error for episode in done] == [None] * len(done)
    return done


def triple(zep, graph, source, name, target, fact=None, **options):
    return zep.graph.add_fact_triple(
        graph_id=graph,
        source_node_name=source,
        fact_name=name,
        target_node_name=target,
        fact=fact or f"{source} {name.lower().replace('_', ' ')} {target}.",
        **options,
    )


def nodes(zep, graph):
    return {node.name: node for node in zep.graph.node.get_by_graph_id(graph)}


def edges(zep, graph):
    return {edge.fact: edge for edge in zep.graph.edge.get_by_graph_id(graph)}


def until_done(zep, task):
    wait_until(lambda: zep.task.get(task).status not in ("pending", "processing"))
    assert zep.task.get(task).error is None


def person(number):
    """A name of its own for each number."""
    return "Ann " + "".join("bcdfghjklm"[int(digit)] + "a" for digit in f"{number:03}").title()
