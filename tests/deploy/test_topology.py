"""The production topology from the Compose file, with the small model in vLLM's place.

The tests share one stack and run in order. The last reads the trace of all the others.
"""

import json
import shutil

import pytest

from tests.deploy.compose import configured
from tests.deploy.containers import Containers
from tests.deploy.models import fill
from tests.deploy.trace import egress, reached
from tests.support.command import READER_CASES, ROOT, wait_until

pytestmark = pytest.mark.timeout(1800)

NOTE = (
    "Larkfield Water will raise household bills by 12% in April to replace leaking pipes. "
    "The Riverside Tenants Union opposes the rise and has asked Larkfield Water to cancel it."
)
STUDY = ("greenroom", "run", "--text", NOTE, "--agents", 3, "--rounds", 1, "--out")
ZEP = """
import os, time
from zep_cloud import Zep
zep = Zep(api_key=os.environ["GREENROOM_API_KEY"], base_url="http://greenroom:8700/api/v2")
zep.graph.create(graph_id="town")
episode = zep.graph.add(graph_id="town", type="text", data="Nadia Ferro leads Larkfield Water.")
while not zep.graph.episode.get(episode.uuid_).processed:
    time.sleep(0.2)
found = zep.graph.search(graph_id="town", query="Nadia", scope="nodes", reranker="cross_encoder")
print(found.nodes[0].name)
"""
WORKBENCH = f"""
import os, httpx
key = {{"Authorization": "Bearer " + os.environ["GREENROOM_API_KEY"]}}
api = httpx.Client(base_url="http://greenroom:8700/api/v1", headers=key, timeout=60)
path = "/studies/" + api.post("/studies").json()["id"]
api.put(path + "/upload?name=note.txt", content={NOTE!r})
api.put(path + "/draft", json=dict(documents=[dict(path="note.txt")], agents=3, rounds=1))
api.post(path + "/start").raise_for_status()
while (study := api.get(path).json())["state"] in ("queued", "running"):
    api.get(path + "/events").raise_for_status()
print(study["state"], study["reason"], api.get("/system").json()["workers"]["ok"])
"""


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stack")
    models = fill(folder / "models")
    with Containers(folder, configured(folder, "cpu", models)["services"]) as containers:
        containers.start("ray-worker")  # Ahead of its head, as in a cluster it may be.
        containers.up("ray-head", "falkordb", "embed", "llm")
        containers.up("greenroom")
        containers.wait_for("ray-worker")
        yield containers
    shutil.rmtree(models)


def succeeded(result):
    assert result.returncode == 0, result.stdout + result.stderr[-3000:]
    return result.stdout


def stand_in(stack, fault):
    stack.stop("llm")
    stack.start("llm", "env", f"PYTHONPATH={ROOT}", "python", "-m", "tests.deploy.stand_in", fault)
    wait_until(lambda: "listening" in stack.log("llm"))


def test_the_smoke_service_passes_on_the_real_model(stack):
    output = succeeded(stack.run("smoke", GREENROOM_READER_CASES=str(READER_CASES)))  # For speed.
    print(output)
    assert output.startswith("ok     server: http://greenroom:8700 is ready")
    assert "ok     Ray: workers on 1 node reach" in output
    assert output.splitlines()[-1].startswith("ok     turn: ")
    assert succeeded(stack.run("falkordb", "redis-cli", "GRAPH.LIST")).strip() == ""


@pytest.mark.parametrize("fault", ["schema", "graph"])
def test_a_bad_model_server_fails_the_smoke_test_at_the_right_step(stack, fault):
    stand_in(stack, fault)
    result = stack.run("smoke", "greenroom", "smoke", "--json")
    assert result.returncode == 3, result.stderr
    assert json.loads(result.stdout)["checks"][-1]["name"] == fault


def test_a_node_that_cannot_reach_the_graph_is_named(stack):
    stand_in(stack, "none")
    result = stack.run("smoke", GREENROOM_GRAPH_URL="")  # A socket in this container's own /tmp.
    assert result.returncode == 4, result.stderr
    assert "FAILED Ray: On the Ray node ray-worker: Cannot reach FalkorDB" in result.stdout


def test_the_zep_api_answers_through_every_service(stack):
    stand_in(stack, "none")
    assert succeeded(stack.run("greenroom", "python", "-c", ZEP)) == "Nadia Ferro\n"


def test_the_first_admin_runs_a_study_through_the_workbench_on_the_cluster(stack):
    stand_in(stack, "none")
    assert succeeded(stack.run("greenroom", "python", "-c", WORKBENCH)) == "finished None True\n"


def test_a_cluster_with_no_worker_fails_and_a_local_ray_needs_none(stack):
    stand_in(stack, "none")
    stack.stop("ray-worker")
    refused = stack.run("greenroom", *STUDY, "studies/none")
    assert refused.returncode == 4, refused.stderr
    assert "no node that offers a CPU" in refused.stderr
    local = (*STUDY, "studies/local", "--workers", 2)
    succeeded(stack.run("greenroom", *local, GREENROOM_RAY_ADDRESS="", GREENROOM_GRAPH_URL=""))


def test_nothing_tried_any_other_address_or_looked_up_a_name(stack):
    for name in reversed(list(stack.running)):
        stack.stop(name)
        assert "Traceback" not in stack.log(name)
    trace = stack.trace()
    assert {8000, 8100, 6379, 6380, 8700} <= {port for _, port in reached(trace)}
    assert egress(trace) == set()
