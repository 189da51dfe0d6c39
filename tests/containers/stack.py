"""The Compose stack on Podman, driven as its operator drives it."""

import json
import os
import subprocess

import httpx
import yaml
from dotenv import dotenv_values

from tests.support.command import ROOT, wait_until

PROJECT = "greenroom-check"


class Stack:
    def __init__(self, folder, engine):
        self.folder = folder
        self._environment = os.environ | {
            "DOCKER_HOST": engine,
            "COMPOSE_PROJECT_NAME": PROJECT,
        }

    def compose(self, *arguments, status=0):
        result = subprocess.run(
            ["docker-compose", *arguments],
            cwd=self.folder,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert status in (None, result.returncode), result.stdout + result.stderr[-3000:]
        return result.stdout

    def smoke(self, status):
        """As the manual says for Podman."""
        options = ("--no-deps", "--no-log-prefix", "--exit-code-from", "smoke")
        return self.compose("up", *options, "smoke", status=status)

    def containers(self, service):
        names = self.compose("ps", "--quiet", "--all", service).split()
        return json.loads(subprocess.check_output(["podman", "inspect", *names]))

    def wait_for(self, service):
        def is_healthy():
            return all(
                c["State"]["Health"]["Status"] == "healthy" for c in self.containers(service)
            )

        wait_until(is_healthy, 600, every=2)

    def script_the_model(self, fault, **settings):
        llm = {
            "command": ["python", "-m", "tests.deploy.stand_in", fault],
            "environment": {"PYTHONPATH": "/source", **settings},
            "volumes": [f"{ROOT}/tests:/source/tests:ro"],
        }
        override = yaml.safe_dump({"services": {"llm": llm}})
        (self.folder / "compose.override.yaml").write_text(override)
        self.compose("up", "--detach", "llm")
        self.wait_for("llm")

    def api(self):
        key = dotenv_values(self.folder / ".env")["API_KEY"]
        return httpx.Client(
            base_url="http://127.0.0.1:8700/api/v1",
            headers={"Authorization": f"Bearer {key}", "Connection": "close"},
            timeout=120,
            trust_env=False,
        )
