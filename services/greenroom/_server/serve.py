"""What `greenroom serve` starts, in order."""

from collections.abc import AsyncIterator, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    ExitStack,
    asynccontextmanager,
    contextmanager,
)
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from pydantic import SecretStr

from greenroom._runtime.embedded.launch import DEFAULT_CONTEXT, DEFAULT_MODEL, embedded_model
from greenroom._runtime.listening import listen, require_key, url_of
from greenroom._runtime.settings import Hosted, Settings
from greenroom._server.app import LARGEST_REQUEST_BYTES, add_metrics, create_app, guard, keep_room
from greenroom._server.auth import Auth
from greenroom._server.waitress import under_waitress
from greenroom._server.workbench.places import STUDIES
from greenroom._server.zep_wiring import open_service, zep_folder
from greenroom_adapters import loop
from greenroom_adapters.addresses import is_proxied
from greenroom_adapters.disk import RESERVE, Reserve
from greenroom_adapters.locks import sole_writer
from greenroom_adapters.server_db.connection import has_keys, open_server_db
from greenroom_adapters.zep.service import Service
from greenroom_simulation.errors import BadInput, Unreachable
from greenroom_simulation.progress import Progress

T = TypeVar("T")


def opened(settings: Settings, progress: Progress) -> AbstractContextManager[Service]:
    return _entered(open_service(settings, progress))


@contextmanager
def _entered(context: AbstractAsyncContextManager[T]) -> Iterator[T]:
    exits = AsyncExitStack()
    try:
        yield loop.run(exits.enter_async_context(context))
    finally:
        loop.run(exits.aclose())


@contextmanager
def serving(
    settings: Settings,
    progress: Progress,
    host: str,
    port: int,
    key: str | None,
    *,
    workbench: bool = False,
) -> Iterator[str]:
    """Yields the URL. A wrong setting stops it, but a service that is away is waited for."""
    reserve = Reserve(settings.home)
    if (settings.home / RESERVE).exists():
        reserve.balance()
    require_key(host, key or has_keys(settings.home) or None, "GREENROOM_API_KEY")
    with ExitStack() as exits:
        server_db = exits.enter_context(open_server_db(settings.home))
        reserve.balance()
        if workbench and not settings.llm_url:
            settings = exits.enter_context(_entered(_hosting(settings, progress)))
        service = exits.enter_context(opened(settings, progress))
        _address_file(settings).unlink(missing_ok=True)
        listener = exits.enter_context(listen(host, port))
        try:
            loop.run(service.store.backends.check())
        except Unreachable as outage:
            progress.say(f"{outage}\n  Episodes and studies are accepted meanwhile, and wait.")
        app, auth = create_app(service), Auth(server_db, key)
        add_metrics(app, service, settings.home / STUDIES)
        keep_room(app, reserve, settings.home)
        guard(app, auth, server_db.audit)
        if workbench:
            from greenroom._server.api.mounting import mount
            from greenroom._server.workbench.workbench import open_workbench

            mount(app, exits.enter_context(open_workbench(server_db, settings)), auth)
        largest = max(LARGEST_REQUEST_BYTES, settings.upload_mb * 10**6)
        exits.enter_context(under_waitress(app, listener, largest, settings.home))
        url = url_of(listener)
        if is_proxied(url):
            progress.say(
                "A proxy is set here, and the Zep client would send your text through it. Add "
                f"{urlsplit(url).hostname} to no_proxy, or use `greenroom zep exec`."
            )
        _address_file(settings).write_text(url)
        exits.callback(_address_file(settings).unlink, missing_ok=True)
        yield url


@asynccontextmanager
async def _hosting(settings: Settings, progress: Progress) -> AsyncIterator[Hosted]:
    """One embedded model for the Zep API and for every task."""
    model, context = settings.llm_model or DEFAULT_MODEL, settings.llm_context or DEFAULT_CONTEXT
    async with embedded_model(
        model, context, settings.model_cache(progress.say), revive=True
    ) as server:
        yield Hosted(
            **dict(settings),
            embedded_url=server.url,
            embedded_key=SecretStr(server.key),
            embedded_child=server.child,
        )


def running_server(settings: Settings) -> str | None:
    """The URL of the server that holds `GREENROOM_HOME`, if one does."""
    if not _address_file(settings).exists():
        return None
    try:
        with sole_writer(zep_folder(settings), "Stop it, or set another GREENROOM_HOME."):
            return None  # It was killed, and the port may be anyone's by now.
    except BadInput:
        return _address_file(settings).read_text()


def _address_file(settings: Settings) -> Path:
    return zep_folder(settings) / "url"
