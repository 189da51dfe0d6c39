"""Run a command for as long as standard input stays open.

The pipe closes however Greenroom ends, `kill -9` included, so a server cannot outlive it.
With `revive` as the first argument, a command that is killed is started again, unless it keeps
crashing. Each death is marked in the output, after the command's last words.
This file runs as a script, on the standard library alone.
"""

import contextlib
import math
import os
import signal
import subprocess
import sys
import threading
import time

MARK = "greenroom-tether:"
_CRASHES = {signal.SIGSEGV, signal.SIGILL, signal.SIGBUS, signal.SIGABRT, signal.SIGFPE}
_CRASH_AGAIN_SECONDS = 600
_GRACE_SECONDS = 10
_POLL_SECONDS = 0.1
_REST_SECONDS = 0.5


def main(revive: bool, command: list[str]) -> int:
    ended = threading.Event()

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        ended.set()

    threading.Thread(target=watch, daemon=True).start()
    crashed = -math.inf
    while True:
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL)
        while child.poll() is None and not ended.wait(_POLL_SECONDS):
            pass
        child.terminate()
        try:
            status = child.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()
            status = child.wait()
        again = revive and status < 0
        if -status in _CRASHES:
            again = again and time.monotonic() - crashed > _CRASH_AGAIN_SECONDS
            crashed = time.monotonic()
        with contextlib.suppress(OSError):  # A full disk must not keep it from being revived.
            os.write(sys.stdout.fileno(), f"\n{MARK} {status} {int(again)}\n".encode())
        if not again or ended.wait(_REST_SECONDS):
            return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1] == "revive", sys.argv[2:]))
