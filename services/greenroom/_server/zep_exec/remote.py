"""The few calls that Greenroom's own commands make to a server."""

import time
from typing import Any
from urllib.parse import quote

import httpx

from greenroom._runtime.settings import Settings, checked_url
from greenroom_adapters.addresses import redacted
from greenroom_simulation.errors import BadInput, Unreachable
from greenroom_simulation.progress import Progress

_POLL_SECONDS = 0.5


def checked(url: str, key: str, settings: Settings) -> str:
    """The server's address, once it has answered to the key."""
    try:
        url = checked_url(url, ("http", "https"), "http://127.0.0.1:8700")
    except ValueError as error:
        raise BadInput(f"--url {error}.") from None
    url = url.rstrip("/").removesuffix("/api/v2").removesuffix("/api/v4")
    settings.require_own(url, "--url")
    _call(url, key, "GET", "graph/list-all?pageSize=1")
    return url


def retry_failed(url: str, key: str, owner: str, progress: Progress) -> list[dict[str, Any]]:
    """`owner` is as "graph/ID" or "user/ID"."""
    queued = _call(url, key, "POST", f"graph/episodes/{quote(owner)}/retry")["episodes"]
    progress.stage("Retrying", len(queued))
    ended, told = [], None
    for episode in queued:
        while episode["status"] in ("queued", "processing"):
            if episode["error"] not in (None, told):
                progress.say(f"Waiting. {(told := episode['error'])}")
            time.sleep(_POLL_SECONDS)
            episode = _call(url, key, "GET", f"graph/episodes/{episode['uuid']}")
        ended.append(episode)
        progress.step()
    return ended


def _call(url: str, key: str, method: str, path: str) -> Any:
    try:
        headers = {"Authorization": f"Api-Key {key}"}
        response = httpx.request(
            method, f"{url}/api/v2/{path}", headers=headers, trust_env=False, timeout=30
        )
        answer = response.json()
        if response.is_success:
            return answer
        raise (BadInput if response.is_client_error else Unreachable)(answer["message"])
    except (httpx.HTTPError, ValueError, KeyError, TypeError):
        raise Unreachable(f"No Greenroom server answers at {redacted(url)}.") from None
