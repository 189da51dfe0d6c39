"""Run a command for as long as standard input stays open.

The pipe closes however Greenroom ends, `kill -9` included, so a server cannot outlive it.
With `revive` as the first argument, a command that is killed is started again.
This file runs as a script, on the standard library alone.
"""

import os
import subprocess
import sys
import threading

_GRACE_SECONDS = 10
_POLL_SECONDS = 0.1
_REST_SECONDS = 0.5


def main(revive: bool, command: list[str]) -> int:
    ended = threading.Event()

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        ended.set()

    threading.Thread(target=watch, daemon=True).start()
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
        if not (revive and status < 0) or ended.wait(_REST_SECONDS):
            return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1] == "revive", sys.argv[2:]))
