"""The Compose stack, as an operator configures it and as Compose itself then reads it."""

import json
import os
import shutil
import subprocess

from tests.support.command import ROOT


def copy_of_compose(folder):
    return shutil.copytree(ROOT / "compose", folder / "compose", ignore=lambda *_: [".env"])


def configure(folder, *arguments, **variables):
    command = ["sh", folder / "configure.sh", *arguments]
    settings = os.environ | (variables or {"ENGINE": "docker"})
    return subprocess.run(command, env=settings, capture_output=True, text=True)


def read(folder, **variables):
    return subprocess.run(
        ["docker-compose", "--profile", "smoke", "config", "--format", "json"],
        cwd=folder,
        env={"PATH": os.environ["PATH"], **variables},
        capture_output=True,
        text=True,
    )


def configured(folder, profile, models, **variables):
    folder = copy_of_compose(folder)
    assert (wrote := configure(folder, profile, models)).returncode == 0, wrote.stderr
    result = read(folder, **variables)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout.replace("$$", "$"))


def command_of(service):
    return [*(service.get("entrypoint") or ()), *service["command"]]


def health_check_of(service):
    kind, *words = service["healthcheck"]["test"]
    return ["sh", "-c", *words] if kind == "CMD-SHELL" else words
