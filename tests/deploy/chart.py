"""Rendering the chart with Helm, and reading the result as Kubernetes would."""

import json
import re
import subprocess
from dataclasses import dataclass
from functools import cache

import yaml

from tests.deploy.starting import started
from tests.support.command import ROOT

CHART = ROOT / "helm/greenroom"
PLANS = yaml.safe_load((CHART / "plans.yaml").read_text())
NAMESPACE = "rehearsal"
POD_IP = "10.1.2.3"
DIGEST = "sha256:" + "ab" * 32


def pods_in(namespace, **labels):
    return {
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
        "podSelector": {"matchLabels": labels},
    }


def hosts(cidr):
    return {"ipBlock": {"cidr": cidr}}


EXISTING_VLLM = {
    "urls": ["https://gpu-1.example.internal/v1", "http://10.9.0.2:8001/v1"],
    "model": "theirs",
    "peers": [hosts("10.9.0.0/24")],
}
EXISTING_FALKORDB = {"url": "rediss://graph.example.internal", "peers": [hosts("10.8.0.5/32")]}
EXISTING_RAY = {"address": "theirs-head-svc.ray.svc:6379", "peers": [pods_in("ray", of="theirs")]}
RAY_TOKEN = {"ray-token": {"name": "theirs", "key": "auth_token"}}

VARIATIONS = {
    **{name: {"vllm": {"profile": name}} for name in (*PLANS["profiles"], "cpu")},
    "site": {
        "registry": "registry.example.internal:5000/greenroom",
        "images": {"vllm": {"digest": DIGEST}},
        "imagePullSecrets": [{"name": "pull"}],
        "secrets": {"existing": "keys"},
        "caBundle": {"configMap": "authorities", "key": "all.pem"},
        "models": {"accessMode": "ReadWriteMany", "storageClass": "shared", "loader": True},
        "server": {
            "settings": {"GREENROOM_OUTAGE_SECONDS": 1_000_000, "GREENROOM_ALLOW_PUBLIC": True}
        },
        "embed": {"model": "intfloat/e5-small-v2", "replicas": 2},
        "vllm": {
            "replicas": 3,
            "backend": "outlines",
            "runtimeClassName": "nvidia",
            "nodeSelector": {"gpu": "h100"},
            "resources": {"limits": {"memory": "64Gi"}},
            "env": {"NCCL_P2P_DISABLE": 1},
            "extraArgs": ["--enforce-eager"],
        },
        "ingress": {"enabled": True, "host": "greenroom.example.internal", "tlsSecret": "tls"},
        "serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}},
        "networkPolicy": {
            "clients": [pods_in("ingress", app="controller")],
            "prometheus": [pods_in("monitoring", app="prometheus")],
        },
        "podLabels": {"team": "comms"},
        "podAnnotations": {"example.internal/inject": "false"},
    },
    "existing-vllm": {"vllm": {"existing": EXISTING_VLLM}, "models": {"loader": True}},
    "existing-falkordb": {"falkordb": {"existing": EXISTING_FALKORDB}},
    "existing-ray": {"ray": {"existing": EXISTING_RAY}, "secrets": {"from": RAY_TOKEN}},
    "existing-all": {
        "vllm": {"existing": EXISTING_VLLM},
        "falkordb": {"existing": EXISTING_FALKORDB},
        "ray": {"existing": EXISTING_RAY},
        "secrets": {"existing": "keys", "from": RAY_TOKEN},
        "caBundle": {"secret": "authorities"},
        "models": {"existingClaim": "weights", "accessMode": "ReadOnlyMany"},
        "server": {"persistence": {"existingClaim": "studies"}},
        "podUser": None,
    },
}


def selects(selector, labels):
    expressions = selector.get("matchExpressions", [])
    assert all(each["operator"] == "In" for each in expressions), "Only `In` is read."
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels.get(each["key"]) in each["values"] for each in expressions
    )


@dataclass
class Pod:
    labels: dict
    spec: dict

    @property
    def component(self):
        return self.labels["app.kubernetes.io/component"]

    @property
    def container(self):
        [only] = self.spec["containers"]
        return only

    @property
    def secret_keys(self):
        sources = {each["name"]: each.get("valueFrom", {}) for each in self.container["env"]}
        return {name: s["secretKeyRef"] for name, s in sources.items() if "secretKeyRef" in s}

    @property
    def environment(self):
        """A secret's value is where it comes from, so two are equal only if their sources are."""
        found = {name: f"{ref['name']}/{ref['key']}" for name, ref in self.secret_keys.items()}
        for each in self.container["env"]:
            if "value" in each:
                found[each["name"]] = each["value"]
            elif each["valueFrom"] == {"fieldRef": {"fieldPath": "status.podIP"}}:
                found[each["name"]] = POD_IP
        assert len(found) == len(self.container["env"]), "A variable is set twice."
        return found

    @property
    def start(self):
        def expanded(found):
            return self.environment[found[1]] if found[1] else "$"

        words = [*self.container["command"], *self.container.get("args", ())]
        return [re.sub(r"\$\$|\$\((\w+)\)", expanded, word) for word in words]

    @property
    def command(self):
        """After any start-up script."""
        return started(self.start, self.environment).words if self.start[0] == "sh" else self.start

    def port(self, name):
        [number] = (p["containerPort"] for p in self.container["ports"] if p["name"] == name)
        return number

    def volume_at(self, path):
        """The mount and its volume, as one record."""
        [mount] = (m for m in self.container["volumeMounts"] if m["mountPath"] == str(path))
        [volume] = (v for v in self.spec["volumes"] if v["name"] == mount["name"])
        return mount | volume


class Release:
    def __init__(self, text):
        self.text = text
        self.objects = list(filter(None, yaml.load_all(text, yaml.CSafeLoader)))
        self.pods = [pod for each in self.objects for pod in _pods(each)]

    def all(self, kind):
        return {each["metadata"]["name"]: each for each in self.objects if each["kind"] == kind}

    def having(self, *components):
        return [pod for pod in self.pods if pod.component in components]

    def pod(self, component):
        return self.having(component)[0]

    def behind(self, service):
        """The pods that a Service sends to, each with its port."""
        [port] = service["spec"]["ports"]
        selector = {"matchLabels": service["spec"]["selector"]}
        return [(p, p.port(port["targetPort"])) for p in self.pods if selects(selector, p.labels)]

    def reached_at(self, host, port):
        name, _, domain = host.partition(".")
        assert domain == f"{NAMESPACE}.svc", host
        service = self.all("Service")[name]
        assert [each["port"] for each in service["spec"]["ports"]] == [port]
        return self.behind(service)


def _pods(workload):
    if workload["kind"] == "Pod":
        yield Pod(workload["metadata"]["labels"], workload["spec"])
    elif workload["kind"] in ("Deployment", "StatefulSet"):
        template = workload["spec"]["template"]
        for ordinal in range(workload["spec"]["replicas"]):
            labels = dict(template["metadata"]["labels"])
            if workload["kind"] == "StatefulSet":
                name = f"{workload['metadata']['name']}-{ordinal}"
                labels["statefulset.kubernetes.io/pod-name"] = name
            yield Pod(labels, template["spec"])


@cache
def _template(values, name):
    command = ["helm", "template", name, CHART, "--namespace", NAMESPACE, "--values", "-"]
    return subprocess.run(command, input=values, capture_output=True, text=True, check=False)


def render(values, name="greenroom"):
    done = _template(json.dumps(values), name)
    assert done.returncode == 0, done.stderr
    return Release(done.stdout)


def refusal(values):
    done = _template(json.dumps(values), "greenroom")
    assert done.returncode != 0, "The chart took these values."
    return done.stderr
