"""The WSGI application: who may ask, health checks, metrics, and the Zep API."""

from pathlib import Path
from urllib.parse import urlsplit

from flask import Flask, Response, request
from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.exposition import choose_encoder
from werkzeug.exceptions import Forbidden, Unauthorized

from greenroom._listening import carries_key, is_loopback
from greenroom._metrics.collector import Metrics
from greenroom_adapters import loop
from greenroom_adapters.zep.routes import blueprint
from greenroom_adapters.zep.service import Service

LARGEST_REQUEST_BYTES = 32_000_000
"""A full `batch.add` in Chinese, as the client escapes it, is 21 MB."""
_OPEN_PATHS = ("/healthz", "/readyz")


def create_app(service: Service) -> Flask:
    app = Flask("greenroom", static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST_BYTES
    app.url_map.merge_slashes = False
    app.register_blueprint(blueprint(service))

    @app.get("/healthz")
    def alive() -> dict[str, str]:
        return {"message": "Alive."}

    @app.get("/readyz")
    def ready() -> dict[str, str]:
        """The chat model is not asked: episodes wait for it, and all else works without it."""
        loop.run(_searchable(service))
        return {"message": "Ready."}

    return app


def add_metrics(app: Flask, service: Service, studies: Path) -> None:
    registry = CollectorRegistry()
    registry.register(Metrics(studies, service.journal))
    ProcessCollector(registry=registry)

    @app.get("/metrics")
    def metrics() -> Response:
        encode, content_type = choose_encoder(request.headers.get("Accept", ""))
        return Response(encode(registry), content_type=content_type)


def guard(app: Flask, key: str | None) -> None:
    """For an application on a port."""

    @app.before_request
    def admit() -> None:
        if request.path in _OPEN_PATHS:
            return
        if key is None:
            # Any web page that the user opens can send requests to a loopback port.
            if request.origin or not is_loopback(urlsplit(f"//{request.host}").hostname or ""):
                raise Forbidden("With no GREENROOM_API_KEY, only programs on this machine may ask.")
            return
        if not carries_key(request.headers.get("Authorization", ""), key):
            raise Unauthorized("The key is missing or wrong. Give GREENROOM_API_KEY as api_key.")


async def _searchable(service: Service) -> None:
    await (await service.store.backends.database()).incarnation()
    await service.store.embedding()
