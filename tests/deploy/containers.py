"""A Compose stack with no Docker engine, in a network namespace that has only loopback.

Each service runs its own command with its own settings under bubblewrap: a read-only root, its own
processes, /tmp and volumes, and this environment in its image's place. All of it is traced.
"""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

import falkordb_bin
import psutil

from tests.deploy.compose import command_of, health_check_of
from tests.deploy.trace import traced
from tests.support.command import ROOT, wait_until
from tests.support.namespace import loopback_only

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/sys", sys.base_prefix, sys.prefix, ROOT)
_ETC = ("ld.so.cache", "alternatives", "ssl", "os-release")
_FALKORDB = "/var/lib/falkordb/bin"
_IMAGE = {"HOME": "/tmp", "USER": "greenroom", "PYTHONUNBUFFERED": "1"}


class Containers(ExitStack):
    def __init__(self, folder, services):
        super().__init__()
        self.folder, self.services, self.running = folder, services, {}
        self._traces = (folder / f"{number}.trace" for number in count())
        etc = {
            "hosts": "127.0.0.1 localhost\n"
            + "".join(f"{self.address(name)} {name}\n" for name in services),
            "passwd": "greenroom:x:10001:10001::/tmp:/bin/sh\n",
            "nsswitch.conf": "hosts: files dns\n",
            "resolv.conf": "nameserver 127.0.0.1\n",
        }
        (folder / "etc").mkdir()
        for name, text in etc.items():
            (folder / "etc" / name).write_text(text)
        self._enter = self.enter_context(loopback_only())
        self.callback(lambda: [self.stop(name) for name in reversed(list(self.running))])

    def address(self, name):
        return f"127.0.0.{list(self.services).index(name) + 2}"

    def up(self, *names):
        for name in names:
            self.start(name)
        for name in names:
            self.wait_for(name)

    def wait_for(self, name):
        wait_until(lambda: self._healthy(name), 400)

    def start(self, name, *command):
        """With its own command, or another in its place."""
        line = self._line(name, command or command_of(self.services[name]))
        with (self.folder / f"{name}.log").open("w") as log:
            self.running[name] = subprocess.Popen(
                line, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def stop(self, name):
        """As `docker stop` does. Returns the command's exit status."""
        with self.running.pop(name) as process:
            if process.poll() is None:
                inside = psutil.Process(process.pid).children(recursive=True)
                next(p for p in inside if p.name() != "bwrap").send_signal(signal.SIGTERM)
        return process.returncode

    def run(self, name, *command, **settings):
        """As `docker compose run` does."""
        line = self._line(name, command or command_of(self.services[name]), **settings)
        return subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def trace(self):
        return "".join(file.read_text() for file in self.folder.glob("*.trace"))

    def _healthy(self, name):
        assert self.running[name].poll() is None, self.log(name)
        if self.run(name, *health_check_of(self.services[name])).returncode == 0:
            return True
        with suppress(subprocess.TimeoutExpired):
            self.running[name].wait(1)
        return False

    def _line(self, name, command, **settings):
        service = self.services[name]
        path = [Path(sys.executable).parent, _FALKORDB, *os.get_exec_path()]
        environment = (
            _IMAGE | service["environment"] | settings | {"PATH": ":".join(map(str, path))}
        )
        box = [
            *("bwrap", "--unshare-user", "--uid", 10001, "--gid", 10001, "--unshare-pid"),
            *("--unshare-ipc", "--unshare-uts", "--hostname", name, "--die-with-parent"),
            *("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/dev/shm", "--dir", "/data"),
            *(w for tmpfs in service.get("tmpfs", ()) for w in ("--tmpfs", tmpfs.split(":")[0])),
            *(w for place in _SYSTEM for w in ("--ro-bind-try", place, place)),
            *(w for file in _ETC for w in ("--ro-bind-try", f"/etc/{file}", f"/etc/{file}")),
            *(
                w
                for f in (self.folder / "etc").iterdir()
                for w in ("--ro-bind", f, f"/etc/{f.name}")
            ),
            *("--ro-bind", falkordb_bin.get_bin_dir(), _FALKORDB),
            *(word for volume in service.get("volumes", ()) for word in self._mount(volume)),
            *("--remount-ro", "/", "--chdir", "/data", "--clearenv"),
            *(word for pair in environment.items() for word in ("--setenv", *pair)),
        ]
        return list(map(str, [*self._enter, *traced(next(self._traces)), *box, *command]))

    def _mount(self, volume):
        source = self.folder / volume["source"]
        source.mkdir(exist_ok=True)
        return "--ro-bind" if volume.get("read_only") else "--bind", source, volume["target"]
