"""Run a command for as long as standard input stays open.

The pipe closes however Greenroom ends, `kill -9` included, so a server cannot outlive it.
This file runs as a script, on the standard library alone.
"""

import os
import subprocess
import sys
import threading

_GRACE_SECONDS = 10


def _stop_at_end_of_input(child: "subprocess.Popen[bytes]") -> None:
    os.read(sys.stdin.fileno(), 1)
    child.terminate()
    try:
        child.wait(_GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        child.kill()


if __name__ == "__main__":
    process = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    threading.Thread(target=_stop_at_end_of_input, args=(process,), daemon=True).start()
    sys.exit(process.wait())
