"""The chart on a real API server, with real controllers and a real scheduler."""

import base64
import shlex

import pytest

from tests.deploy.chart import CHART, NAMESPACE, VARIATIONS, render
from tests.deploy.control_plane import control_plane
from tests.support.command import wait_until

# It stands in for the Prometheus operator's definition, and checks no field.
MONITORS = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "servicemonitors.monitoring.coreos.com"},
    "spec": {
        "group": "monitoring.coreos.com",
        "scope": "Namespaced",
        "names": {"kind": "ServiceMonitor", "plural": "servicemonitors"},
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "schema": {
                    "openAPIV3Schema": {
                        "type": "object",
                        "x-kubernetes-preserve-unknown-fields": True,
                    }
                },
            }
        ],
    },
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("kubernetes")) as plane:
        plane.create(MONITORS)
        # It fails at once, without waiting, while a new definition has no conditions at all.
        waiting = "kubectl", "wait", "--for=condition=Established", "crd", "--all"
        wait_until(lambda: plane.attempt(*waiting).returncode == 0)
        plane.restricted_namespace(NAMESPACE)
        runtime = {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "handler": "nvidia"}
        plane.create(runtime | {"metadata": {"name": "nvidia"}})
        yield plane


def admission(cluster, text):
    strictly = ("--dry-run=server", "--validate=strict", "--warnings-as-errors")
    return cluster.attempt("kubectl", "create", *strictly, "--filename=-", given=text)


def install(cluster, namespace, values):
    command = ("helm", "upgrade", "--install", "greenroom", CHART, "-n", namespace, "--values=-")
    return cluster.run(*command, "--reset-values", given=values)


@pytest.mark.parametrize("variation", VARIATIONS)
def test_it_is_admitted_under_restricted(cluster, variation):
    release = render(VARIATIONS[variation])
    done = admission(cluster, release.text)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("created (server dry run)") == len(release.objects)


@pytest.mark.parametrize("name", ["7", "v1.2", "r" * 53])
def test_any_release_name_that_helm_takes_gives_valid_names(cluster, name):
    release = render(VARIATIONS["site"], name)
    done = admission(cluster, release.text)
    assert done.returncode == 0, done.stderr
    # A StatefulSet's pods get a label of its name and an 11-character hash.
    assert max(map(len, release.all("StatefulSet"))) + 11 <= 63


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("allowPrivilegeEscalation: false", "allowPrivilegeEscalation: true", "PodSecurity"),
        ("podManagementPolicy", "podManagementPolice", "unknown field"),
        ("containerPort: 8000", "containerPort: 80000", "between 1 and 65535"),
    ],
)
def test_admission_refuses_a_spoilt_workload(cluster, right, wrong, complaint):
    [vllm] = (part for part in render({}).text.split("\n---") if "vllm/vllm-openai" in part)
    assert admission(cluster, vllm).returncode == 0
    done = admission(cluster, vllm.replace(right, wrong))
    assert done.returncode != 0
    assert complaint in done.stderr


def test_keys_and_volumes_outlive_upgrade_rollback_and_uninstall(cluster):
    namespace = cluster.restricted_namespace("lasting")

    def lasting():
        claims = cluster.get(namespace, "persistentvolumeclaims")
        keys = cluster.get(namespace, "secrets")["greenroom"]["data"]
        return keys, {name: claim["metadata"]["uid"] for name, claim in claims.items()}

    def workloads():
        return cluster.get(namespace, "deployments,statefulsets")

    notes = install(cluster, namespace, {"models": {"loader": True}})
    keys, claims = first = lasting()
    assert len(set(keys.values())) == 5
    assert len(claims) == 3
    [reading] = (line for line in notes.splitlines() if "get secret" in line)
    assert cluster.run(*shlex.split(reading)) == base64.b64decode(keys["api-key"]).decode()

    # None of the pods that stay has a reason to start again.
    before = {name: each["spec"] for name, each in workloads().items()}
    install(cluster, namespace, {})
    del before["greenroom-loader"]
    assert {name: each["spec"] for name, each in workloads().items()} == before

    for values in (VARIATIONS["cpu"], VARIATIONS["existing-all"]):
        install(cluster, namespace, values)
        assert lasting() == first
        cluster.run("helm", "rollback", "greenroom", "2", "-n", namespace)
        assert lasting() == first
        assert {name: each["spec"] for name, each in workloads().items()} == before

    cluster.run("helm", "uninstall", "greenroom", "-n", namespace, "--wait=hookOnly")
    assert not workloads()
    install(cluster, namespace, {})
    assert lasting() == first


def test_applying_a_second_rendering_cannot_swap_the_keys(cluster):
    namespace = cluster.restricted_namespace("rendered")

    def apply():
        only = ("-n", namespace, "--show-only=templates/secret.yaml")
        text = cluster.run("helm", "template", "greenroom", CHART, *only)
        return cluster.attempt("kubectl", "apply", "--filename=-", given=text)

    assert apply().returncode == 0
    assert "immutable" in apply().stderr


def node(name, gpus):
    room = {"cpu": "32", "memory": "256Gi", "pods": "100", "nvidia.com/gpu": str(gpus)}
    taints = [{"key": "nvidia.com/gpu", "effect": "NoSchedule"}] if gpus else []
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name}},
        "spec": {"taints": taints},
        "status": {"capacity": room, "allocatable": room},
    }


def volume(claim, namespace):
    return {
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": claim},
        "spec": {
            "capacity": {"storage": "1Ti"},
            "accessModes": ["ReadWriteOnce"],
            "claimRef": {"namespace": namespace, "name": claim},
            "hostPath": {"path": f"/srv/{claim}"},
        },
    }


def test_pods_that_share_the_weights_follow_vllm_and_it_rolls_with_no_spare_gpu(cluster):
    namespace = cluster.restricted_namespace("scheduled")
    values = {"vllm": {"profile": "awq-2x48"}, "models": {"loader": True}}
    claims = render(values).all("PersistentVolumeClaim")
    cluster.create(node("plain", 0), node("one-gpu", 1), node("two-gpus", 2))
    cluster.create(*(volume(claim, namespace) for claim in claims))
    install(cluster, namespace, values)

    def placed():
        return sorted(
            (pod["metadata"]["labels"]["app.kubernetes.io/component"], pod["spec"]["nodeName"])
            for pod in cluster.get(namespace, "pods").values()
            if "nodeName" in pod["spec"]
        )

    expected = sorted(
        [(name, "two-gpus") for name in ("vllm", "embed", "loader")]
        + [(name, "plain") for name in ("server", "falkordb", "ray-head", *["ray-worker"] * 2)]
    )
    wait_until(lambda: len(placed()) == len(expected))
    assert placed() == expected

    def vllm():
        [pod] = (p for name, p in cluster.get(namespace, "pods").items() if "vllm" in name)
        return pod

    [labels] = (pod.labels for pod in render(values).having("vllm"))
    assert labels.items() <= vllm()["metadata"]["labels"].items()  # Its Service selects by these.

    # The old pod never got ready. It is stopped all the same, and no other is made until it goes.
    install(cluster, namespace, values | {"vllm": {"profile": "awq-2x48", "backend": "outlines"}})
    wait_until(lambda: "deletionTimestamp" in vllm()["metadata"])
    cluster.run("kubectl", "delete", "pod", "greenroom-vllm-0", "-n", namespace, "--force")
    wait_until(lambda: placed() == expected)
    [container] = vllm()["spec"]["containers"]
    assert "--structured-outputs-config.backend=outlines" in container["args"]
