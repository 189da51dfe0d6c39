"""The service on a port, under waitress."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import AsyncExitStack, ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from waitress import wasyncore
from waitress.server import create_server

from greenroom._listening import listen, require_key, url_of
from greenroom._settings import Settings
from greenroom._web import LARGEST_REQUEST_BYTES, add_metrics, create_app, guard
from greenroom._zep.wiring import open_service, zep_folder
from greenroom_adapters import loop
from greenroom_adapters.addresses import is_proxied
from greenroom_adapters.locks import sole_writer
from greenroom_adapters.zep.service import Service
from greenroom_simulation.errors import BadInput, Unreachable
from greenroom_simulation.progress import Progress

_THREADS = 32

logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # It warns whenever a request waits.


@contextmanager
def opened(settings: Settings, progress: Progress) -> Iterator[Service]:
    exits = AsyncExitStack()
    try:
        yield loop.run(exits.enter_async_context(open_service(settings, progress)))
    finally:
        loop.run(exits.aclose())


@contextmanager
def serving(
    settings: Settings, progress: Progress, host: str, port: int, key: str | None
) -> Iterator[str]:
    """Yields the URL. A wrong setting stops it, but a service that is away is waited for."""
    require_key(host, key, "GREENROOM_API_KEY")
    with ExitStack() as exits:
        service = exits.enter_context(opened(settings, progress))
        _address_file(settings).unlink(missing_ok=True)
        listener = exits.enter_context(listen(host, port))
        try:
            loop.run(service.store.backends.check())
        except Unreachable as outage:
            progress.say(f"{outage}\n  Episodes are accepted meanwhile, and wait.")
        app = create_app(service)
        add_metrics(app, service, settings.home / "studies")
        guard(app, key)
        channels: dict[int, socket.socket] = {}
        server: Any = create_server(
            app,
            channels,
            sockets=[listener],
            threads=_THREADS,
            connection_limit=500,
            asyncore_use_poll=True,
            max_request_body_size=LARGEST_REQUEST_BYTES,
        )
        thread = threading.Thread(target=server.run, name="greenroom-http", daemon=True)
        thread.start()
        url = url_of(listener)
        if is_proxied(url):
            progress.say(
                "A proxy is set here, and the Zep client would send your text through it. Add "
                f"{urlsplit(url).hostname} to no_proxy, or use `greenroom zep exec`."
            )
        _address_file(settings).write_text(url)
        try:
            yield url
        finally:
            _address_file(settings).unlink(missing_ok=True)
            server.task_dispatcher.shutdown()
            server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))
            thread.join(5)


def running_server(settings: Settings) -> str | None:
    """The URL of the server that holds `GREENROOM_HOME`, if one does."""
    if not _address_file(settings).exists():
        return None
    try:
        with sole_writer(zep_folder(settings)):
            return None  # It was killed, and the port may be anyone's by now.
    except BadInput:
        return _address_file(settings).read_text()


def _address_file(settings: Settings) -> Path:
    return zep_folder(settings) / "url"
