"""One process writes a folder at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from greenroom_simulation.errors import BadInput


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Create the folder if need be. The system drops the lock if its holder dies."""
    lock = FileLock(folder / ".lock", thread_local=False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise BadInput(
            f"Another Greenroom process is using {folder}. Wait for it to end."
        ) from None
    except OSError as error:
        raise BadInput(f"Cannot write to {folder}: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()
