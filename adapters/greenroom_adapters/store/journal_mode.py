"""How SQLite keeps a commit safe on the volume where a database lies."""

from pathlib import Path

import psutil

NETWORK_TYPES = (
    *("nfs", "cifs", "smb", "afpfs", "webdav", "9p", "ceph", "lustre", "gpfs", "beegfs", "afs"),
    *("fuse.glusterfs", "fuse.ceph", "fuse.sshfs", "fuse.juicefs"),
)
LOGS = ("-wal", "-journal")
"""The endings of the files that hold part of a database which is in use, or was interrupted."""
PATIENCE = "PRAGMA busy_timeout = 600000;"
"""With a rollback journal, readers and the writer take turns."""


def is_on_network(path: Path) -> bool:
    place = path.resolve()
    mounts = [m for m in psutil.disk_partitions(all=True) if place.is_relative_to(m.mountpoint)]
    # Of two mounts in one place, the later hides the earlier.
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return nearest is not None and nearest.fstype.startswith(NETWORK_TYPES)


def pragmas(path: Path, synchronous: str) -> str:
    """A write-ahead log is indexed in shared memory, which a network volume cannot share."""
    if is_on_network(path):
        return f"{PATIENCE} PRAGMA journal_mode = DELETE; PRAGMA synchronous = FULL;"
    return f"PRAGMA journal_mode = WAL; PRAGMA synchronous = {synchronous};"
