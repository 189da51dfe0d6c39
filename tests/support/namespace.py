"""A network namespace that has only loopback."""

import subprocess
from contextlib import contextmanager


@contextmanager
def loopback_only():
    """Gives the words that, put before a command, run it there."""
    hold = ["unshare", "-rn", "sh", "-c", "ip link set lo up && echo up && exec cat"]
    with subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"up\n"
        yield ["nsenter", f"--target={holder.pid}", "--net", "--user", "--preserve-credentials"]
