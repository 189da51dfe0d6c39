"""The lasting nodes of a cluster: `greenroom ray head` and `greenroom ray worker`."""

import ipaddress
import os
import socket
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from greenroom._runtime.cluster.environment import node_environment
from greenroom._runtime.cluster.joining import cluster_token, offered_cpus, way_to_head
from greenroom._runtime.cluster.node import Place, run_node
from greenroom._runtime.listening import listen
from greenroom._runtime.settings import Settings
from greenroom_adapters import loop
from greenroom_simulation.errors import BadInput, Unreachable

_RETRY_SECONDS = 2


def serve_head(
    settings: Settings, address: str | None, port: int, say: Callable[[str], None]
) -> NoReturn:
    token = cluster_token(settings)
    _serve(Place(_ip(address or socket.gethostname()), port=port), token, say)


def serve_worker(
    settings: Settings, address: str | None, port: int, cpus: int, say: Callable[[str], None]
) -> NoReturn:
    if not settings.ray_address:
        raise BadInput("Set GREENROOM_RAY_ADDRESS to the head's host and port.")
    token, own = cluster_token(settings), address and _ip(address)
    place = _wait_for_head(settings, say)
    _serve(replace(place, address=own or place.address, port=port, cpus=cpus), token, say)


def _wait_for_head(settings: Settings, say: Callable[[str], None]) -> Place:
    deadline, said = time.monotonic() + settings.outage_seconds, False
    while True:
        try:
            return loop.run(way_to_head(settings))
        except Unreachable as outage:
            if time.monotonic() > deadline:
                raise
            if not said:
                say(f"{outage} Waiting for it.")
            said = True
            time.sleep(_RETRY_SECONDS)


def _serve(place: Place, token: str, say: Callable[[str], None]) -> NoReturn:
    listen(place.address, place.port).close()  # Ray would wait half a minute, and not say why.
    with tempfile.TemporaryDirectory(prefix="gr-", ignore_cleanup_errors=True) as scratch:
        os.environ.update(node_environment(token, Path(scratch)))
        if place.head:
            offered_cpus(place)
        run_node(place, Path(scratch), lambda at: say(f"{place.address} is in the Ray at {at}"))


def _ip(host: str) -> str:
    try:
        found = ipaddress.ip_address(socket.getaddrinfo(host, None)[0][4][0])
    except (OSError, UnicodeError):
        found = None
    if found is None or found.is_unspecified:
        raise BadInput(f"{host} is no address at which to reach this node. Give --node-address.")
    return str(found)
