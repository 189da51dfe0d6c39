"""One node of a Ray cluster. `joining` also runs this file as a process.

It uses Ray's own classes, because `ray start` looks up the route to a public DNS server whatever
address it is given.
"""

import json
import shutil
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from greenroom_adapters.disk import write_whole
from greenroom_simulation.errors import Unreachable

ADDRESS_FILE = "address"
_OBJECT_STORE_BYTES = 1 << 30


@dataclass(frozen=True)
class Place:
    address: str
    """This node's IP address, as the others reach it."""
    head: str | None = None
    """The address and port of the head to join. With none, this is the head."""
    port: int = 0
    cpus: int = 0
    """Workers reserve none, so this only says that the node wants workers, and how many."""


def run_node(place: Place, folder: Path, started: Callable[[str], None]) -> NoReturn:
    """`started` is given the cluster's address. The environment must be `node_environment`."""
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    head = place.head is None
    room = shutil.disk_usage("/dev/shm").free if Path("/dev/shm").is_dir() else _OBJECT_STORE_BYTES
    parameters = RayParams(
        node_ip_address=place.address,
        gcs_address=place.head,
        gcs_server_port=place.port if head else None,
        node_manager_port=0 if head else place.port,
        num_cpus=place.cpus,
        num_gpus=0,
        include_dashboard=False,
        include_log_monitor=False,
        no_monitor=True,
        object_store_memory=max(min(_OBJECT_STORE_BYTES, room // 2), 80 << 20),
        temp_dir=str(folder),
    )
    node = Node(parameters, head=head, shutdown_at_exit=False, ray_init_cluster=head)
    try:
        started(node.gcs_address)
        while not (dead := {name for name, _ in node.dead_processes()} & {"raylet", "gcs_server"}):
            time.sleep(0.5)
        raise Unreachable(
            f"Ray's {' and '.join(sorted(dead))} has stopped. "
            + ("Check this node's memory." if head else "The head may have gone, or restarted.")
        )
    finally:
        node.kill_all_processes(check_alive=False, allow_graceful=True)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    own, scratch = Place(**json.loads(sys.argv[1])), Path(sys.argv[2])
    run_node(own, scratch, lambda at: write_whole(scratch / ADDRESS_FILE, at))
