"""A Ray of one node, on loopback. `joining` runs it as a process, in an environment of its own."""

import shutil
import signal
import sys
from pathlib import Path

import ray

_OBJECT_STORE_BYTES = 1 << 30


def main(address_file: Path) -> None:
    room = shutil.disk_usage("/dev/shm").free if Path("/dev/shm").is_dir() else _OBJECT_STORE_BYTES
    started = ray.init(
        "local",
        num_cpus=0,  # Workers reserve none, and with none Ray keeps no idle processes.
        num_gpus=0,
        include_dashboard=False,
        object_store_memory=max(min(_OBJECT_STORE_BYTES, room // 2), 80 << 20),
        _temp_dir=str(address_file.parent),
    )
    partial = address_file.with_suffix(".partial")
    partial.write_text(started.address_info["gcs_address"])
    partial.rename(address_file)
    signal.pause()  # Ray stops its processes on SIGTERM.


if __name__ == "__main__":
    main(Path(sys.argv[1]))
