"""The official Zep client, answered by Greenroom in this process: no server, port or key.

    from greenroom.zep import Zep

Graphs live in `GREENROOM_HOME`, and the other `GREENROOM_*` settings apply. Types and exceptions
are those of `zep_cloud`, and can be imported from here too.
"""

from typing import Any

import httpx

try:
    import zep_cloud
    from zep_cloud import client
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "greenroom.zep needs the official client: install Greenroom with its `zep` extra."
    ) from error

from greenroom._server import zep_in_process as _transport

__all__ = ["AsyncZep", "Zep"]

_VERSION = zep_cloud.ZepEnvironment.DEFAULT.value.partition("/api/")[2]
_NOWHERE = f"http://127.0.0.1/api/{_VERSION}"


class Zep(client.Zep):
    """It takes the official client's arguments so that calls to it need no change, but has no use
    for an address, a key or a time-out.
    """

    def __init__(self, **options: Any) -> None:
        given = _in_process(options)
        super().__init__(**given, httpx_client=httpx.Client(transport=_transport.Transport()))
        self._client_wrapper._base_url = _NOWHERE


class AsyncZep(client.AsyncZep):
    """The same, for any event loop."""

    def __init__(self, **options: Any) -> None:
        given = _in_process(options)
        super().__init__(**given, httpx_client=httpx.AsyncClient(transport=_transport.Transport()))
        self._client_wrapper._base_url = _NOWHERE


def _in_process(options: dict[str, Any]) -> dict[str, Any]:
    if options.pop("httpx_client", None) is not None:
        raise TypeError("greenroom.zep sends nothing over HTTP, so it takes no httpx_client.")
    return options | {"api_key": "unused", "base_url": _NOWHERE}


def __getattr__(name: str) -> Any:
    if name in zep_cloud.__all__:
        return getattr(zep_cloud, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
