"""From a request to its operation, and back."""

import asyncio
import hashlib
import re
from collections.abc import Coroutine
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

from flask import Blueprint, Response, g, jsonify, request
from pydantic import ValidationError
from pydantic_core import from_json

from greenroom_adapters import loop
from greenroom_adapters.zep import routes
from greenroom_adapters.zep.errors import Refusal, Unsupported
from greenroom_adapters.zep.fields import Body
from greenroom_adapters.zep.operations.paging import Page
from greenroom_adapters.zep.service import Operation, Service
from greenroom_adapters.zep.v4 import routes as routes_4
from greenroom_simulation.errors import Unreachable

VERSIONS = {"v2": routes.ROUTES, "v4": routes_4.ROUTES}
# The last would otherwise be read as a graph's id.
_ELSEWHERE = ("v2/<path:rest>", "v4/<path:rest>", "v2/graph/observation/<rest>")
_READING = re.compile(
    r".*/(?:list|lookup|search(?:/\w+)?|context|subgraph|neighbors|(?:graph|user)/<[\w:]+>)"
)
_DEADLINE_SECONDS = 55  # The client gives up after 60.


def blueprint(service: Service) -> Blueprint:
    """A guard may set `g.project`."""
    api = Blueprint("zep", __name__, url_prefix="/api")
    for version, table in VERSIONS.items():
        for number, (route, (operation, body)) in enumerate(table.items()):
            method, path = route.split()
            view = partial(_serve, service, operation, body)
            api.add_url_rule(f"/{version}/{path}", f"{version}_{number}", view, methods=[method])
    methods = ["GET", "POST", "PUT", "PATCH", "DELETE"]
    for path in _ELSEWHERE:
        api.add_url_rule(f"/{path}", "elsewhere", _unsupported, methods=methods)
    return api


def only_reads() -> bool:
    """Lists and searches are posted."""
    is_query = request.blueprint == "zep" and _READING.fullmatch(str(request.url_rule))
    return request.method in ("GET", "HEAD") or (request.method == "POST" and bool(is_query))


def _serve(
    service: Service, operation: Operation, body: type[Body] | None, **path: str
) -> Response:
    service = replace(service, project=g.get("project", service.project))
    method, once = request.method, _once()

    async def work() -> Any:
        if method == "DELETE":
            service.memo.forget(service.project)
        return await operation(service, *([asked] if body else []), **path)

    try:
        asked = (body or Body).model_validate(_given())
        job = service.memo.once(service.project, once, work) if once else work()
        result = loop.run(job if request.path.endswith("/clone") else _in_time(job))
    except ValidationError as invalid:
        raise Refusal(" ".join(map(_problem, invalid.errors()[:5]))) from None
    if not isinstance(result, Page):
        return jsonify(result)
    response = jsonify(result.items)
    if result.next_cursor:
        response.headers["Zep-Next-Cursor"] = result.next_cursor
    return response


def _once() -> bytes | None:
    """What a write that is sent again has in common with the first. Client 4 retries by itself."""
    if only_reads() or not (key := request.headers.get("Idempotency-Key")):
        return None
    line = f"{key} {request.method} {request.full_path} ".encode(errors="replace")
    return hashlib.sha256(line + request.get_data()).digest()


async def _in_time(job: Coroutine[Any, Any, Any]) -> Any:
    """Or requests that wait for one stuck service would take up every thread."""
    try:
        return await asyncio.wait_for(job, _DEADLINE_SECONDS)
    except TimeoutError:
        raise Unreachable(
            f"No result in {_DEADLINE_SECONDS} s. A model or FalkorDB is starting, busy or stuck."
        ) from None


def _given() -> dict[str, Any]:
    try:
        given = from_json(request.get_data().strip() or b"{}", allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(f"The body is not JSON: {error}.") from None
    if not isinstance(given, dict):
        raise Refusal("The body must be a JSON object.")
    return given | {name: value for name, value in request.args.items() if value}


def _problem(fault: Any) -> str:
    unknown = fault["type"] == "extra_forbidden"
    problem = "no such argument" if unknown else fault["msg"].removeprefix("Value error, ")
    return f"{'.'.join(map(str, fault['loc']))[:200] or 'The request'}: {problem}."


def _unsupported(rest: str) -> NoReturn:
    raise Unsupported(f"{request.method} {request.path}")
