"""Running the command: in this process, or as a process of its own where that is the point."""

import io
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import psutil

from greenroom._cli import main

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "ferry-fares.md"
READER_CASES = Path(__file__).with_name("reader_cases.yaml")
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

    def __call__(self, *arguments, status=0, given=b"", **settings):
        """Where a test cannot tell the difference, it saves seconds of imports for each call."""
        if self.program != GREENROOM:
            return self.apart(*arguments, status=status, **settings)
        code, out, err = self._in_process(arguments, given, settings)
        return _checked(arguments, code, out.decode(), err, status)

    def apart(self, *arguments, status=0, **settings):
        """The installed command, as a user starts it."""
        with self.start(*arguments, **settings) as process:
            try:
                out, err = process.communicate()
            finally:
                process.kill()
        return _checked(arguments, process.returncode, out, err, status)

    def piped(self, command, given=b"", status=0):
        """For bytes in and out. If it is to fail, what it says instead."""
        code, out, err = self._in_process([command], given, {})
        _checked([command], code, "", err, status)
        return err if status else out

    def _in_process(self, arguments, given, settings):
        stdin, out, err = (_stream(content) for content in (given, b"", b""))
        on_term = signal.getsignal(signal.SIGTERM)
        with (
            mock.patch.dict(os.environ, environment(**self.settings | settings), clear=True),
            mock.patch.multiple(sys, argv=["greenroom", *map(str, arguments)], stdin=stdin),
            chdir(self.folder),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            try:
                main()
            except SystemExit as ending:
                return ending.code or 0, out.buffer.getvalue(), err.buffer.getvalue().decode()
            finally:
                signal.signal(signal.SIGTERM, on_term)
        raise AssertionError("The command returned with no status.")


def _stream(content):
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", "backslashreplace", write_through=True)


def _checked(arguments, code, out, err, status):
    assert "Traceback" not in err, err
    assert code == status, out + err[-3000:]
    return subprocess.CompletedProcess(arguments, code, out, err)


def scripted(folder, server, **settings):
    usual = {"llm_url": server.url, "embed_url": server.url, "reader_cases": READER_CASES}
    return Command(folder, offline=1, **usual | settings)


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
