"""Keeping drafts on the user's own network, and passwords out of messages."""

import ipaddress
import socket
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from greenroom_simulation.errors import BadInput, Unreachable


def redacted(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def require_private(url: str, setting: str) -> None:
    """Refuse a URL whose host has any public address."""
    host = urlsplit(url).hostname
    if host is None:  # A Unix socket.
        return
    try:
        addresses = [ipaddress.ip_address(host)]
    except ValueError:
        try:
            found = socket.getaddrinfo(host, None)
        except (socket.gaierror, UnicodeError) as error:
            raise Unreachable(f"Cannot find the host {host}. Check {setting}.") from error
        addresses = [ipaddress.ip_address(entry[4][0]) for entry in found]
    for address in addresses:
        if address.is_global:
            raise BadInput(
                f"{setting} points to a public address ({address}), so your documents would leave "
                f"your network. If that machine is yours, add {host} to GREENROOM_ALLOW_HOSTS."
            )


def is_proxied(url: str) -> bool:
    """Whether a client that honours this environment's proxy variables would go through one."""
    parts = urlsplit(url)
    return bool({parts.scheme, "all"} & getproxies().keys()) and not proxy_bypass(parts.netloc)
