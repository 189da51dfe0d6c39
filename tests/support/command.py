"""Running the installed command as a user does."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "ferry-fares.md"
GREENROOM = Path(sys.executable).with_name("greenroom")


def environment(**settings):
    """Without the developer's settings, or the signs of pytest that libraries look for."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("GREENROOM_", "PYTEST_"))}
    return kept | {f"GREENROOM_{k.upper()}": str(v) for k, v in settings.items() if v is not None}


class Command:
    def __init__(self, folder, program=GREENROOM, **settings):
        self.folder = folder
        self.program = program
        self.settings = {"home": folder / "home", **settings}

    def start(self, *arguments, **settings):
        return subprocess.Popen(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            env=environment(**self.settings | settings),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def __call__(self, *arguments, status=0, **settings):
        with self.start(*arguments, **settings) as process:
            try:
                out, err = process.communicate()
            finally:
                process.kill()
        assert "Traceback" not in err, err
        assert process.returncode == status, out + err[-3000:]
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)


def piped(greenroom, command, given=b"", status=0):
    settings = environment(**greenroom.settings)
    done = subprocess.run([GREENROOM, command], input=given, env=settings, capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (status, False), done.stderr
    return done.stderr.decode() if status else done.stdout


def scripted(folder, server):
    return Command(folder, llm_url=server.url, embed_url=server.url, offline=1)


def actions(study):
    return [json.loads(line) for line in (study / "actions.jsonl").read_text().splitlines()]


def exported(study, name):
    return json.loads((study / f"{name}.json").read_text())


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=120, every=0.02):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(every)


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
