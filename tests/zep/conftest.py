import importlib
from contextlib import ExitStack
from itertools import count

import pytest

from greenroom._server import zep_in_process
from tests.support import scripts
from tests.support.command import environment
from tests.support.graphiti_scripts import GRAPHITI
from tests.support.model_server import ModelServer
from tests.support.zep import CLIENTS, Served, client_of, settings

_numbers = count()


@pytest.fixture(scope="package")
def shared_model():
    with ModelServer() as running:
        yield running


@pytest.fixture
def model(shared_model):
    """The scripted model behind the shared servers, as new."""
    shared_model.script = scripts.SCRIPT | GRAPHITI | {"relations": scripts.literal_relations()}
    shared_model.delay = lambda call: 0
    shared_model.down = False
    shared_model.calls.clear()
    shared_model.most_at_once = 0
    return shared_model


@pytest.fixture(scope="package")
def served(tmp_path_factory, shared_model):
    with Served(tmp_path_factory.mktemp("served"), shared_model) as running:
        yield running


@pytest.fixture(scope="package")
def served_by_default(tmp_path_factory, shared_model):
    """The scripted model is of the full tier, so this one runs Graphiti."""
    with Served(tmp_path_factory.mktemp("served"), shared_model, zep_extraction=None) as running:
        yield running


@pytest.fixture(scope="package")
def in_process(tmp_path_factory, shared_model):
    """The settings of a process that opens a home of its own."""
    given = environment(home=tmp_path_factory.mktemp("home"), **settings(shared_model))
    yield {name: value for name, value in given.items() if name.startswith("GREENROOM_")}
    zep_in_process.close()


@pytest.fixture(autouse=True)
def no_address_from_outside(monkeypatch):
    monkeypatch.delenv("ZEP_API_URL", raising=False)


@pytest.fixture(scope="module")
def way():
    """A module that sets `way` as a parameter runs through each of them."""
    return "3.25"


@pytest.fixture(scope="module")
def sdk(way):
    with ExitStack() as exits:
        if version := next((v for v in CLIENTS if way.startswith(v)), None):
            exits.enter_context(client_of(version))
        yield importlib.import_module("zep_cloud")


@pytest.fixture
def zep(way, sdk, model, request, monkeypatch):
    if way != "in process":
        server = "served_by_default" if way.endswith("Graphiti") else "served"
        return request.getfixturevalue(server).client()
    for name, value in request.getfixturevalue("in_process").items():
        monkeypatch.setenv(name, value)
    return importlib.import_module("greenroom.zep").Zep()


@pytest.fixture
def graph(zep):
    return zep.graph.create(graph_id=f"graph-{next(_numbers)}").graph_id
