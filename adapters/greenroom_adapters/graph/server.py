"""FalkorDB as a child process, with its data in a folder."""

import ctypes
import socket
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import falkordb_bin

from greenroom_adapters.child import child_server
from greenroom_adapters.locks import sole_writer
from greenroom_simulation.errors import Unreachable

_ADDRESS = "address"
_LIBRARIES = {"libgomp.so.1": "libgomp1", "libssl.so.3": "libssl3"}


@asynccontextmanager
async def embedded_falkordb(folder: Path, *, revive: bool = False) -> AsyncIterator[str]:
    """Yields its URL. It opens no port, only a socket that other users cannot reach."""
    _require_libraries()
    # The socket is not in `folder`, whose path may be too long for one.
    with sole_writer(folder), tempfile.TemporaryDirectory(prefix="greenroom-") as private:
        path = f"{private}/falkordb.sock"
        command = [falkordb_bin.get_redis_server(), "--port", "0", "--unixsocket", path]
        # With snapshots alone, a crash loses every recent write.
        command += ["--dir", str(folder), "--appendonly", "yes", "--save", ""]
        # While it syncs the file, Redis holds back writes that it has acknowledged. What a power
        # cut loses is rebuilt from the journals.
        command += ["--appendfsync", "no"]
        command += ["--loadmodule", falkordb_bin.get_falkordb_module()]
        command += ["CMD_INFO", "no"]  # Or it saves each graph's last queries, and so their text.
        async with child_server("FalkorDB", command, lambda: _answers(path), revive=revive):
            (folder / _ADDRESS).write_text(path)
            try:
                yield f"unix://{path}"
            finally:
                (folder / _ADDRESS).unlink(missing_ok=True)


def already_running(folder: Path) -> str | None:
    """The URL of the server that another process has started on this folder."""
    try:
        path = (folder / _ADDRESS).read_text()
    except OSError:
        return None
    return f"unix://{path}" if _answers(path) else None


def _answers(path: str) -> bool:
    """While it reads its data back, it accepts connections but answers LOADING."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(0.2)
        try:
            connection.connect(path)
            connection.sendall(b"PING\r\n")
            return connection.recv(16).startswith(b"+PONG")
        except OSError:
            return False


def _require_libraries() -> None:
    if not falkordb_bin.get_falkordb_module().endswith(".so"):
        return
    for library, package in _LIBRARIES.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            raise Unreachable(
                f"The embedded FalkorDB needs the system library {library}. Install it (on Debian "
                f"or Ubuntu: apt-get install {package}), or set GREENROOM_GRAPH_URL."
            ) from None
