"""A real Kubernetes control plane in a network namespace that has only loopback.

It has no kubelet, so pods are admitted and scheduled, but never started.
"""

import json
import os
import secrets
import subprocess
from contextlib import ExitStack, contextmanager

from tests.support.command import wait_until
from tests.support.namespace import loopback_only

_SERVER = "https://127.0.0.1:6443"
_CONTROLLERS = "deployment,replicaset,statefulset,serviceaccount,persistentvolume-binder"


class ControlPlane:
    def __init__(self, folder, enter):
        self._enter = enter
        self._environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "KUBECONFIG": str(folder / "kubeconfig"),
        }

    def command(self, *words):
        return [*self._enter, *map(str, words)]

    def attempt(self, *words, given=None):
        return subprocess.run(
            self.command(*words),
            input=given if isinstance(given, str | None) else json.dumps(given),
            env=self._environment,
            capture_output=True,
            text=True,
            check=False,
        )

    def run(self, *words, given=None):
        done = self.attempt(*words, given=given)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def create(self, *objects):
        listed = {"apiVersion": "v1", "kind": "List", "items": objects}
        self.run("kubectl", "create", "--filename=-", given=listed)

    def get(self, namespace, kind):
        found = json.loads(self.run("kubectl", "get", kind, "-n", namespace, "--output=json"))
        return {each["metadata"]["name"]: each for each in found["items"]}

    def restricted_namespace(self, name):
        """`enforce` judges only pods. `warn` also judges the templates in workloads."""
        labels = {f"pod-security.kubernetes.io/{m}": "restricted" for m in ("enforce", "warn")}
        self.create(
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}
        )
        wait_until(lambda: self.get(name, "serviceaccounts"))
        return name


@contextmanager
def control_plane(folder):
    _write_credentials(folder)
    with ExitStack() as exits:
        running = {}

        def start(name, command):
            log = exits.enter_context((folder / f"{name}.log").open("w"))
            running[name] = exits.enter_context(
                subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
            )
            exits.callback(running[name].kill)

        def check(condition):
            for name, process in running.items():
                assert process.poll() is None, (folder / f"{name}.log").read_text()[-3000:]
            return condition

        plane = ControlPlane(folder, exits.enter_context(loopback_only()))
        start("etcd", plane.command("etcd", "--data-dir", "etcd"))
        start(
            "kube-apiserver",
            plane.command(
                "kube-apiserver",
                "--etcd-servers=http://127.0.0.1:2379",
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.96.0.0/16",
                "--cert-dir=.",
                "--token-auth-file=tokens",
                "--service-account-issuer=tests",
                "--service-account-key-file=key.pem",
                "--service-account-signing-key-file=key.pem",
                # Only a kubelet's reports would lift the taint that this puts on a new node.
                "--disable-admission-plugins=TaintNodesByCondition",
            ),
        )
        wait_until(lambda: check(plane.attempt("kubectl", "get", "--raw=/readyz").returncode == 0))
        shared = ("--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0")
        start("scheduler", plane.command("kube-scheduler", *shared))
        start(
            "controllers",
            plane.command(
                "kube-controller-manager",
                *shared,
                f"--controllers={_CONTROLLERS}",
                "--flex-volume-plugin-dir=plugins",
            ),
        )
        yield plane


def _write_credentials(folder):
    subprocess.run(["openssl", "genrsa", "-out", folder / "key.pem"], check=True)
    token = secrets.token_hex(16)
    (folder / "tokens").write_text(f"{token},admin,1,system:masters\n")
    cluster = {"server": _SERVER, "certificate-authority": "apiserver.crt"}
    kubeconfig = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "tests", "cluster": cluster}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "tests", "context": {"cluster": "tests", "user": "admin"}}],
        "current-context": "tests",
    }
    (folder / "kubeconfig").write_text(json.dumps(kubeconfig))
    (folder / "kubeconfig").chmod(0o600)
