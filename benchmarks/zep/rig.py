"""What the Zep benchmarks share."""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
import yaml
from zep_cloud.client import Zep

from greenroom._cli.terminal import Terminal
from greenroom._runtime.settings import Settings
from greenroom._server.app import create_app
from greenroom._server.serve import opened
from greenroom_adapters.zep.service import Service


def data(name: str) -> Any:
    return yaml.safe_load(Path(__file__).with_name(f"{name}.yaml").read_text())


@contextmanager
def running(**settings: Any) -> Iterator[tuple[Zep, Service]]:
    """The official client, on a new home that has the graph `g` with the benchmarks' ontology."""
    with (
        tempfile.TemporaryDirectory() as home,
        opened(Settings(home=Path(home), **settings), Terminal()) as service,
        httpx.Client(transport=httpx.WSGITransport(create_app(service))) as http,
    ):
        zep = Zep(base_url="http://127.0.0.1/api/v2", api_key="unused", httpx_client=http)
        zep.graph.create(graph_id="g")
        zep.graph.set_entity_types_internal(graph_ids=["g"], **data("ontology"))
        yield zep, service


def ingest(zep: Zep, texts: list[str], graph: str = "g") -> None:
    episodes: Any = [{"type": "text", "data": text} for text in texts]
    [first, *_] = zep.graph.add_batch(graph_id=graph, episodes=episodes)
    while (task := zep.task.get(str(first.task_id))).status == "processing":
        time.sleep(0.2)
    if task.error:
        sys.exit(task.error.message)
