"""The WSGI application: who may ask, health checks, metrics, and the Zep API."""

import logging
import re
import traceback
from pathlib import Path

from flask import Flask, Response, g, jsonify, request
from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.exposition import choose_encoder
from werkzeug.exceptions import Forbidden, HTTPException, TooManyRequests, Unauthorized
from werkzeug.http import HTTP_STATUS_CODES

from greenroom._server.auth import Auth
from greenroom._server.metrics.collector import Metrics
from greenroom_adapters import loop
from greenroom_adapters.disk import Reserve, full_disk
from greenroom_adapters.server_db.audit import Audit
from greenroom_adapters.server_db.keys import Access
from greenroom_adapters.zep.errors import Refusal
from greenroom_adapters.zep.http import blueprint, only_reads
from greenroom_adapters.zep.service import Service
from greenroom_simulation.errors import GreenroomError

LARGEST_REQUEST_BYTES = 32_000_000
"""A full `batch.add` in Chinese, as the client escapes it, is 21 MB."""
_OPEN_PATHS = ("/", "/healthz", "/readyz")
_SELF_GUARDED = ("/api/v1/", "/assets/")
_NEEDS_NO_ROOM = re.compile(r"/api/v1/(?:session|keys.*|studies/\w+/(?:pause|cancel|shares))")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_log = logging.getLogger("greenroom.web")


def create_app(service: Service) -> Flask:
    app = Flask("greenroom", static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST_BYTES
    app.url_map.merge_slashes = False
    app.register_blueprint(blueprint(service))
    app.register_error_handler(Exception, _explain)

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


def keep_room(app: Flask, reserve: Reserve, home: Path) -> None:
    """On a full disk the server is not ready, and takes on nothing new."""

    @app.before_request
    def refuse_new_work() -> tuple[Response, int] | None:
        frees = request.method == "DELETE" or _NEEDS_NO_ROOM.fullmatch(request.path)
        is_harmless = frees or only_reads()
        if reserve.balance() or (is_harmless and request.path != "/readyz"):
            return None
        return jsonify(message=reserve.refusal), 503 if is_harmless else 507

    @app.errorhandler(Exception)
    def explain(error: Exception) -> tuple[Response, int]:
        if not isinstance(error, HTTPException | Refusal) and full_disk(error, home):
            return jsonify(message=reserve.refusal), 507
        return _explain(error)


def guard(app: Flask, auth: Auth, audit: Audit) -> None:
    """For an application on a port. The workbench's routes each say who may use them."""

    @app.before_request
    def admit() -> None:
        if request.path in _OPEN_PATHS or request.path.startswith(_SELF_GUARDED):
            return
        if (caller := auth.caller(request, from_a_page=False)) is None:
            raise Unauthorized("The key is missing. Give one as api_key.")
        reads, g.project = only_reads(), caller.project
        needed, address = Access.VIEWER if reads else Access.ANALYST, request.remote_addr or ""
        if not caller.role.covers(Access.ADMIN if request.path == "/metrics" else needed):
            audit.log_seldom(caller.name, "was refused", _zep_target(), address)
            raise Forbidden(f"A key with the role {caller.role} may not do this.")
        if request.blueprint == "zep":
            action = "read" if reads else "deleted" if request.method == "DELETE" else "wrote"
            log = audit.log if action == "deleted" else audit.log_seldom
            log(caller.name, f"{action} by the Zep API", _zep_target(), address)

    @app.after_request
    def harden(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers["Cache-Control"] = "no-cache" if request.endpoint == "page" else "no-store"
        return response


def _zep_target() -> str:
    try:
        body = request.get_json(force=True, silent=True)
    except RecursionError:
        body = None
    named = [request.view_args or {}, body if isinstance(body, dict) else {}]
    graph = next((given["graph_id"] for given in named if "graph_id" in given), None)
    # Episodes are asked for one by one, which would fill the log.
    # And the id of a user or a thread must not outlast them.
    is_named = request.method == "DELETE" and not {"user_id", "thread_id"} & named[0].keys()
    place = request.path if is_named else str(request.url_rule)
    return graph.encode(errors="replace").decode() if isinstance(graph, str) else place


async def _searchable(service: Service) -> None:
    await (await service.store.backends.database()).incarnation()
    await service.store.embedding()


def _explain(error: Exception) -> tuple[Response, int]:
    if isinstance(error, Refusal):
        message, status = str(error), error.status
    elif isinstance(error, HTTPException):
        message, status = error.description or error.name, error.code or 500
    elif isinstance(error, GreenroomError):
        message, status = str(error), 503
    else:
        # Only its kind and place: its message could quote a document.
        where = traceback.extract_tb(error.__traceback__)[-1]
        message, status = f"An internal error ({type(error).__name__}).", 500
        _log.error("%s At %s:%s.", message, where.filename, where.lineno)
    response = jsonify(message=message)
    if request.path.startswith("/api/v4/"):
        code = HTTP_STATUS_CODES.get(status, "").lower().replace(" ", "_")
        response = jsonify(error={"code": code, "message": message}, message=message)
    if isinstance(error, TooManyRequests):
        response.retry_after = error.retry_after
    return response, status
