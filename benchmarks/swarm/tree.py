"""What a process and all below it have used."""

import threading
from contextlib import suppress

import psutil


class Tree:
    def __init__(self, root: psutil.Process) -> None:
        self._root = root
        self._own: dict[psutil.Process, float] = {}
        self._reading = threading.Lock()

    def usage(self) -> tuple[float, int]:
        """CPU seconds so far, and resident bytes now.

        A parent is charged for an ended child only if it waits for it, and Ray's workers are not
        waited for. So each process's last reading is kept too. Either sum can only fall short.
        """
        charged, memory = 0.0, 0
        with self._reading:
            with suppress(psutil.NoSuchProcess):
                for member in (self._root, *self._root.children(recursive=True)):
                    with suppress(psutil.NoSuchProcess):
                        times = member.cpu_times()
                        self._own[member] = times.user + times.system
                        charged += sum(times[:4])
                        memory += member.memory_info().rss
            return max(charged, sum(self._own.values())), memory
