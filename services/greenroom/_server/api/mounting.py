"""The workbench's routes and pages, on an application."""

import re
from functools import partial
from importlib import import_module
from pathlib import Path

from flask import Blueprint, Flask, Response, jsonify, request, send_from_directory

from greenroom._server.api.routing import PREFIX, ROUTES
from greenroom._server.auth import Auth
from greenroom._server.workbench.workbench import Workbench
from greenroom_simulation.errors import BadInput, GreenroomError, Missing, Unreachable, Untimely

_PAGES = Path(__file__).parents[1] / "pages"
_TOPICS = (
    "access studies drafts review control streams runs agents results advice questions system "
    "openapi"
)
_STATUSES = {Missing: 404, Untimely: 409, BadInput: 400, Unreachable: 503, GreenroomError: 409}

for _topic in _TOPICS.split():
    import_module(f"greenroom._server.api.{_topic}")


def mount(app: Flask, workbench: Workbench, auth: Auth) -> None:
    api = Blueprint("workbench", __name__, url_prefix=PREFIX)
    for route in ROUTES:
        serve, path = partial(route.serve, workbench, auth), re.sub(r"{(\w+)}", r"<\1>", route.path)
        api.add_url_rule(path, route.handler.__name__, serve, methods=[route.method])

    @api.before_request
    def allow_uploads() -> None:
        request.max_content_length = workbench.settings.upload_mb * 10**6

    @api.errorhandler(GreenroomError)
    def explain(error: GreenroomError) -> tuple[Response, int]:
        status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
        return jsonify(message=str(error)), status

    app.register_blueprint(api)

    @app.get("/")
    @app.get("/assets/<path:name>")
    def page(name: str = "index.html") -> Response:
        return send_from_directory(_PAGES, name)
