"""The cpu stack as real containers. The tests share it, and run in order."""

import re
import subprocess

import pytest

from tests.support.command import EXAMPLE, wait_until

pytestmark = pytest.mark.timeout(1800)

SERVICES = ("llm", "embed", "falkordb", "ray-worker", "ray-head", "greenroom", "relay")


def started(api):
    path = f"/studies/{api.post('/studies').raise_for_status().json()['id']}"
    api.put(f"{path}/upload?name=fares.md", content=EXAMPLE.read_bytes()).raise_for_status()
    draft = {"documents": ["fares.md"], "agents": 6, "rounds": 8, "seed": 1}
    api.put(f"{path}/draft", json=draft).raise_for_status()
    api.post(f"{path}/start").raise_for_status()
    return path


def actions(api, path):
    wait_until(lambda: api.get(path).json()["state"] not in ("queued", "running"), 900, every=2)
    study = api.get(path).json()
    assert (study["state"], study["reason"]) == ("finished", None)
    return api.get(f"{path}/outputs/actions.jsonl").raise_for_status().text.splitlines()


def turns(stack):
    """The address that each came from."""
    return re.findall(r"\bturn from (\S+)", stack.compose("logs", "llm"))


@pytest.fixture(scope="module")
def unbroken(stack):
    stack.script_the_model("none", TURN_SECONDS="3")
    with stack.api() as api:
        return actions(api, started(api))


def test_the_smoke_service_passes_on_the_real_model(stack):
    before = stack.compose("ps", "--quiet")
    print(output := stack.smoke(0))
    assert stack.compose("ps", "--quiet") == before
    assert "ok     Ray: workers on 2 nodes reach" in output
    assert "ok     turn: " in output


def test_every_container_is_confined_and_only_one_port_is_published(stack):
    containers = [container for service in SERVICES for container in stack.containers(service)]
    assert all(container["HostConfig"]["ReadonlyRootfs"] for container in containers)
    assert {cap for c in containers for cap in c["EffectiveCaps"] or ()} == {"CAP_DAC_OVERRIDE"}
    ports = [p for c in containers for p in c["NetworkSettings"]["Ports"].values() if p]
    assert ports == [[{"HostIp": "127.0.0.1", "HostPort": "8700"}]]


def test_only_the_relay_has_a_route_out(stack):
    def has_route(service):
        routes = stack.compose("exec", "-T", service, "cat", "/proc/net/route").splitlines()
        return any(route.split()[1] == "00000000" for route in routes)

    assert list(filter(has_route, SERVICES)) == ["relay"]


def test_a_model_that_finds_nothing_fails_the_smoke_service_at_the_node_count(stack):
    stack.script_the_model("graph")
    assert re.search("FAILED graph: .* 0 nodes", stack.smoke(3))


def test_a_study_runs_through_the_published_port_on_the_ray_workers(stack, unbroken):
    networks = (c["NetworkSettings"]["Networks"] for c in stack.containers("ray-worker"))
    workers = {network["IPAddress"] for each in networks for network in each.values()}
    assert len(unbroken) > 20
    assert set(turns(stack)) == workers


@pytest.mark.parametrize("service", SERVICES)
def test_a_study_survives_a_restart(stack, unbroken, service):
    before = len(turns(stack))
    with stack.api() as api:
        path = started(api)
        wait_until(lambda: len(turns(stack)) > before + 3, 600, every=1)
        assert api.get(path).json()["state"] == "running"
        subprocess.run(
            ["podman", "restart", *(c["Id"] for c in stack.containers(service))], check=True
        )
        stack.wait_for("greenroom" if service == "relay" else service)
        assert actions(api, path) == unbroken
