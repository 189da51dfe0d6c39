"""The official client's requests, handed to the application in this process."""

import asyncio
import atexit
import logging
import threading
from contextlib import ExitStack
from pathlib import Path

import httpx
from flask import Flask
from werkzeug.test import EnvironBuilder, run_wsgi_app

from greenroom._runtime.settings import Settings, load_settings
from greenroom._server.app import create_app
from greenroom._server.serve import opened
from greenroom_simulation.errors import BadInput
from greenroom_simulation.progress import Logged

_opening = threading.Lock()
_open: dict[Path, tuple[Settings, Flask]] = {}
_exits = ExitStack()


def application() -> Flask:
    """One for each `GREENROOM_HOME`, shared by every client until the process ends."""
    settings = load_settings()
    home = settings.home.resolve()
    with _opening:
        if home not in _open:
            progress = Logged(logging.getLogger("greenroom"))
            _open[home] = settings, create_app(_exits.enter_context(opened(settings, progress)))
        if _open[home][0] != settings:
            raise BadInput(f"This process already has {home} open with other settings.")
        return _open[home][1]


@atexit.register
def close() -> None:
    with _opening:
        _open.clear()
        _exits.close()


class Transport(httpx.BaseTransport, httpx.AsyncBaseTransport):
    """It never looks at a request's host, so no address can take a request elsewhere."""

    def __init__(self) -> None:
        self._app = application()

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        path, _, query = request.url.raw_path.decode().partition("?")
        once = [(name, key) for name, key in request.headers.items() if name == "idempotency-key"]
        environ = EnvironBuilder(
            path, query_string=query, method=request.method, data=request.read(), headers=once
        ).get_environ()
        body, status, headers = run_wsgi_app(self._app, environ, buffered=True)
        return httpx.Response(int(status[:3]), headers=list(headers), content=b"".join(body))

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        await request.aread()
        return await asyncio.to_thread(self.handle_request, request)
