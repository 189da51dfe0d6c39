"""These run under infra/check-containers.sh, which builds the images and makes the namespace."""

import os
import socket
import subprocess
import threading

import pytest

import tests.deploy.conftest  # noqa: F401 - it puts docker-compose on PATH
from tests.containers.stack import PROJECT, Stack
from tests.deploy.compose import configure, copy_of_compose
from tests.support.command import wait_until


def check_health(ended):
    """Podman leaves the timing of health checks to systemd, which the machine may lack."""
    listing = ["podman", "ps", "--quiet", "--filter", f"label=com.docker.compose.project={PROJECT}"]
    while not ended.wait(8):
        for id in subprocess.run(listing, capture_output=True, text=True).stdout.split():
            subprocess.run(["podman", "healthcheck", "run", id], capture_output=True)


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en"))] == []
    folder = copy_of_compose(tmp_path_factory.mktemp("stack"))
    address = folder / "podman.sock"
    assert configure(folder, "cpu", os.environ["MODELS"], DOCKER_HOST=str(address)).returncode == 0
    service = ["podman", "system", "service", "--time=0", f"unix://{address}"]
    ended = threading.Event()
    threading.Thread(target=check_health, args=(ended,), daemon=True).start()
    with (folder / "podman.log").open("w") as log, subprocess.Popen(service, stderr=log) as podman:
        stack = Stack(folder, f"unix://{address}")
        try:
            wait_until(address.exists)
            stack.compose("up", "--detach", "--wait")
            yield stack
        finally:
            (folder / "containers.log").write_text(stack.compose("logs", status=None))
            stack.compose("down", "--volumes", "--remove-orphans", status=None)
            ended.set()
            podman.terminate()
