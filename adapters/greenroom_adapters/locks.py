"""One process writes a folder at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from greenroom_simulation.errors import BadInput


@contextmanager
def sole_writer(folder: Path, remedy: str = "Wait for it to end.") -> Iterator[None]:
    """Create the folder if need be. The system drops the lock if its holder dies."""
    lock = FileLock(folder / ".lock", thread_local=False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire(timeout=0.5)  # `is_held` takes it for an instant.
    except Timeout:
        raise BadInput(f"Another Greenroom process is using {folder}. {remedy}") from None
    except OSError as error:
        raise BadInput(f"Cannot write to {folder}: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()


def is_held(folder: Path) -> bool:
    """Whether a living process is the folder's writer."""
    try:
        with FileLock(folder / ".lock", timeout=0):
            return False
    except Timeout:
        return True
