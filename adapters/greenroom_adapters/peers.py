"""Which of this machine's users is at the other end of a connection."""

import socket
import sys
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path

_TABLES = Path("/proc/net/tcp"), Path("/proc/net/tcp6")
_TRIES = 3
"""The kernel may skip a line of a table that changes while it is read."""

_End = tuple[IPv4Address | IPv6Address, int]


def user_at(connection: socket.socket) -> int | None:
    """None if no process here holds the other end."""
    try:
        wanted = [_end(*end[:2]) for end in (connection.getpeername(), connection.getsockname())]
    except OSError:
        return None
    port = f":{wanted[0][1]:04X} "
    for table in filter(Path.exists, _TABLES * _TRIES):
        for row in (line.split() for line in table.read_text().splitlines() if port in line):
            # A socket that was closed has no inode, and is listed as root's.
            if list(map(_listed, row[1:3])) == wanted and row[9] != "0":
                return int(row[7])
    return None


def _end(host: str | bytes, port: int) -> _End:
    address = ip_address(host)
    return getattr(address, "ipv4_mapped", None) or address, port


def _listed(end: str) -> _End:
    """An address is printed as 32-bit words, each in the machine's own byte order."""
    host, port = end.split(":")
    words = (int(host[at : at + 8], 16) for at in range(0, len(host), 8))
    return _end(b"".join(word.to_bytes(4, sys.byteorder) for word in words), int(port, 16))
