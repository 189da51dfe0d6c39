import pytest

from tests.support.model_server import ModelServer
from tests.support.web import User
from tests.support.zep import Served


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
