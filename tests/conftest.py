import signal
import socket
import subprocess
from contextlib import AsyncExitStack, closing
from types import SimpleNamespace

import falkordb_bin
import pytest
import redis

from greenroom_adapters import loop
from greenroom_adapters.graph.database import connect
from tests.support.command import free_port, scripted, wait_until
from tests.support.model_server import ModelServer
from tests.support.recovery import outcome, requests, run_arguments
from tests.support.web import User
from tests.support.zep import Served

# In a background job SIGINT is ignored, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def greenroom(tmp_path, server, graph_url):
    """With `graph_url=None`, a call starts a FalkorDB of its own."""
    return scripted(tmp_path, server, graph_url=graph_url)


@pytest.fixture(scope="session")
def graph_url(tmp_path_factory):
    """A FalkorDB as an operator would run one: on a port, with a password."""
    port = free_port()
    command = [
        falkordb_bin.get_redis_server(),
        *("--bind", "127.0.0.1", "--port", str(port), "--requirepass", "hunter2"),
        *("--appendonly", "yes", "--save", "", "--loadmodule", falkordb_bin.get_falkordb_module()),
    ]

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    folder = tmp_path_factory.mktemp("falkordb")
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(listening)
            yield f"redis://:hunter2@127.0.0.1:{port}"
        finally:
            process.terminate()


@pytest.fixture
def falkordb(graph_url):
    """A plain client of that server."""
    with closing(redis.Redis.from_url(graph_url, decode_responses=True, protocol=2)) as client:
        client.config_set("rdbcompression", "no")  # Or a word could be in its files unseen.
        yield client


@pytest.fixture
def database(graph_url):
    exits = AsyncExitStack()
    connected = loop.run(exits.enter_async_context(connect(graph_url)))
    for graph in loop.run(connected.graphs()):
        loop.run(connected.delete(graph))
    yield connected
    loop.run(exits.aclose())


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    """The outcome of the study in `support.recovery`, and the requests that it took."""
    folder = tmp_path_factory.mktemp("unbroken")
    with ModelServer() as server:
        scripted(folder, server)(*run_arguments(folder))
    return SimpleNamespace(
        study=folder / "study", outcome=outcome(folder / "study"), requests=requests(server)
    )


@pytest.fixture(scope="module")
def model():
    with ModelServer() as running:
        yield running


@pytest.fixture(scope="module")
def served(tmp_path_factory, model):
    with Served(tmp_path_factory.mktemp("served"), model, upload_mb=5) as running:
        yield running


@pytest.fixture(scope="module")
def admin(served):
    return User(served)


@pytest.fixture(scope="module")
def finished(admin):
    return admin.finished(replicates=2)
