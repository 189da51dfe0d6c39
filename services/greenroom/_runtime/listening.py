"""What Greenroom's servers share: a port, and a key for any address beyond loopback."""

import hmac
import ipaddress
import socket

from greenroom_simulation.errors import BadInput


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def require_key(host: str, key: object | None, setting: str) -> None:
    if key is None and not is_loopback(host):
        raise BadInput(f"Others could reach {host}, so it needs a key. Set {setting}.")


def carries_key(authorization: str, key: str) -> bool:
    scheme, _, given = authorization.partition(" ")
    matches = hmac.compare_digest(given.encode(), key.encode())
    return matches and scheme.lower() in ("api-key", "bearer")


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise BadInput(
            f"Cannot listen on {host}:{port} ({error.strerror}). Give another address or port."
        ) from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
