"""Who may talk to whom. The policies are read here, and nothing enforces them."""

from itertools import product

import pytest

from tests.deploy.chart import VARIATIONS, render
from tests.deploy.policies import Party, allowed, host

PORTS = {"vllm": 8000, "embed": 8100, "falkordb": 6379, "server": 8700, "ray-head": 6380}
NODES = ("server", "smoke", "ray-head", "ray-worker")
DNS = Party({"k8s-app": "kube-dns"}, "kube-system")
STRANGERS = (Party({"app": "other"}), Party({"app": "other"}, "elsewhere"), host("203.0.113.9"))


def parties(release):
    return {pod.component: Party(pod.labels) for pod in release.pods}


@pytest.mark.parametrize("variation", VARIATIONS)
def test_no_stranger_reaches_a_pod_or_is_reached(variation):
    release = render(VARIATIONS[variation])
    for pod, stranger in product(parties(release).values(), STRANGERS):
        for port, protocol in product((53, 443, *PORTS.values()), ("TCP", "UDP")):
            assert not allowed(release, pod, stranger, port, protocol)
            assert not allowed(release, stranger, pod, port, protocol)


def test_without_the_policies_a_stranger_would():
    release = render({"networkPolicy": {"enabled": False}})
    assert allowed(release, STRANGERS[0], parties(release)["vllm"], 8000)


def test_within_the_release_only_what_a_study_needs_is_allowed():
    release = render(VARIATIONS["site"])
    pods = parties(release)
    needed = {
        *product(NODES, ("vllm", "falkordb", *NODES)),
        *product(("server", "smoke"), ["embed"]),
    }
    assert needed == {
        (source, target)
        for source, target in product(pods, pods)
        if allowed(release, pods[source], pods[target], PORTS.get(target, 43210))
    }
    assert {name for name in pods if allowed(release, pods[name], DNS, 53, "UDP")} == set(NODES)


def test_clients_reach_the_server_and_prometheus_what_it_scrapes():
    release = render(VARIATIONS["site"])
    pods = parties(release)

    def reached_by(party):
        return {name for name, port in PORTS.items() if allowed(release, party, pods[name], port)}

    assert reached_by(Party({"app": "controller"}, "ingress")) == {"server"}
    assert reached_by(Party({"app": "prometheus"}, "monitoring")) == {"server", "vllm"}


def test_existing_services_are_reached_where_they_are_said_to_be_and_nowhere_else():
    release = render(VARIATIONS["existing-all"])
    server, ray = parties(release)["server"], Party({"of": "theirs"}, "ray")
    ways = {("10.9.0.2", 443), ("10.9.0.2", 8001), ("10.8.0.5", 6379)}
    tried = product(("10.9.0.2", "10.8.0.5", "10.8.0.6"), (22, 443, 6379, 8001))
    assert {(at, port) for at, port in tried if allowed(release, server, host(at), port)} == ways
    assert allowed(release, server, ray, 6379)
    assert allowed(release, ray, server, 43210)


def test_an_existing_rays_workers_reach_the_charts_model_and_graph():
    release = render(VARIATIONS["existing-ray"])
    pods, ray = parties(release), Party({"of": "theirs"}, "ray")
    assert allowed(release, ray, pods["vllm"], 8000)
    assert allowed(release, ray, pods["falkordb"], 6379)
    assert not allowed(release, ray, pods["embed"], 8100)


def test_names_can_be_looked_up_on_openshift_and_through_a_nodes_own_cache():
    release = render({})
    server = parties(release)["server"]
    assert allowed(release, server, Party({}, "openshift-dns"), 5353, "UDP")
    assert allowed(release, server, Party({"k8s-app": "node-local-dns"}, "kube-system"), 53, "UDP")
    assert allowed(release, server, host("169.254.20.10"), 53, "UDP")
    assert not allowed(release, server, Party({}, "openshift-dns"), 443)
