"""`/api/v2`: which operation each path runs."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, NoReturn

from flask import Blueprint, Response, jsonify, request
from pydantic import ValidationError
from pydantic_core import from_json

from greenroom_adapters import loop
from greenroom_adapters.graph.records import Edge, Episode, Node
from greenroom_adapters.zep.errors import Refusal, Unsupported
from greenroom_adapters.zep.fields import Body
from greenroom_adapters.zep.operations import (
    adding,
    batches,
    editing,
    graphs,
    ontologies,
    reading,
    search,
    triples,
)
from greenroom_adapters.zep.service import Service
from greenroom_simulation.errors import Unreachable

_Operation = Callable[..., Coroutine[Any, Any, Any]]

ROUTES: dict[str, tuple[_Operation, type[Body] | None]] = {
    "POST graph/create": (graphs.create, graphs.Create),
    "GET graph/list-all": (graphs.list_all, graphs.Listing),
    "POST graph/clone": (graphs.clone, graphs.Clone),
    "GET graph/<path:graph_id>": (graphs.get, None),
    "PATCH graph/<path:graph_id>": (graphs.update, graphs.Update),
    "DELETE graph/<path:graph_id>": (graphs.delete, None),
    "GET graph/<path:graph_id>/warm": (graphs.warm, None),
    "PUT entity-types": (ontologies.put, ontologies.Setting),
    "GET entity-types": (ontologies.get, ontologies.OntologyQuery),
    "POST graph": (adding.add, adding.One),
    "POST graph-batch": (adding.add_batch, adding.Several),
    "POST graph/add-fact-triple": (triples.add, triples.Triple),
    "POST graph/search": (search.search, search.Search),
    "POST graph/node/graph/<path:graph_id>": (partial(reading.page, Node), reading.Listing),
    "GET graph/node/<uuid>": (partial(reading.get, Node), None),
    "PATCH graph/node/<uuid>": (editing.update_node, editing.NodeUpdate),
    "DELETE graph/node/<uuid>": (editing.delete_node, None),
    "GET graph/node/<uuid>/entity-edges": (reading.edges_at, None),
    "GET graph/node/<uuid>/episodes": (reading.episodes_naming, None),
    "POST graph/edge/graph/<path:graph_id>": (partial(reading.page, Edge), reading.Listing),
    "GET graph/edge/<uuid>": (partial(reading.get, Edge), None),
    "PATCH graph/edge/<uuid>": (editing.update_edge, editing.EdgeUpdate),
    "DELETE graph/edge/<uuid>": (editing.delete_edge, None),
    "GET graph/episodes/graph/<path:graph_id>": (reading.episodes, reading.Latest),
    "GET graph/episodes/<uuid>": (partial(reading.get, Episode), None),
    "PATCH graph/episodes/<uuid>": (editing.update_episode, editing.EpisodeUpdate),
    "DELETE graph/episodes/<uuid>": (editing.delete_episode, None),
    "GET graph/episodes/<uuid>/mentions": (reading.mentions, None),
    "POST batches": (batches.create, batches.Create),
    "GET batches": (batches.list_all, batches.Listing),
    "GET batches/<uuid>": (batches.get, None),
    "DELETE batches/<uuid>": (batches.delete, None),
    "POST batches/<uuid>/items": (batches.add, batches.Items),
    "GET batches/<uuid>/items": (batches.list_items, batches.ItemListing),
    "POST batches/<uuid>/process": (batches.process, None),
    "GET tasks/<uuid>": (batches.task, None),
    # Greenroom's own.
    "POST graph/episodes/<uuid>/retry": (adding.retry, None),
    "POST graph/episodes/graph/<path:graph_id>/retry": (adding.retry_all, None),
}
# The last two would otherwise be read as a graph's id.
_ELSEWHERE = ("<path:rest>", "graph/episodes/user/<path:rest>", "graph/observation/<rest>")
_DEADLINE_SECONDS = 55  # The client gives up after 60.


def blueprint(service: Service) -> Blueprint:
    api = Blueprint("zep", __name__, url_prefix="/api/v2")
    for number, (route, (operation, body)) in enumerate(ROUTES.items()):
        method, path = route.split()
        api.add_url_rule(
            f"/{path}", str(number), partial(_serve, service, operation, body), methods=[method]
        )
    for path in _ELSEWHERE:
        api.add_url_rule(
            f"/{path}", "elsewhere", _unsupported, methods=["GET", "POST", "PUT", "PATCH", "DELETE"]
        )
    return api


def _serve(
    service: Service, operation: _Operation, body: type[Body] | None, **path: str
) -> Response:
    asked = _validated(body or Body)
    job = operation(service, *([asked] if body else []), **path)
    result = loop.run(job if operation is graphs.clone else _in_time(job))
    if not isinstance(result, reading.Page):
        return jsonify(result)
    response = jsonify(result.items)
    if result.next_cursor:
        response.headers["Zep-Next-Cursor"] = result.next_cursor
    return response


async def _in_time(job: Coroutine[Any, Any, Any]) -> Any:
    """Or requests that wait for one stuck service would take up every thread."""
    try:
        return await asyncio.wait_for(job, _DEADLINE_SECONDS)
    except TimeoutError:
        raise Unreachable(
            f"No result in {_DEADLINE_SECONDS} s. A model or FalkorDB is starting, busy or stuck."
        ) from None


def _validated(body: type[Body]) -> Body:
    try:
        given = from_json(request.get_data().strip() or b"{}", allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(f"The body is not JSON: {error}.") from None
    if not isinstance(given, dict):
        raise Refusal("The body must be a JSON object.")
    try:
        return body.model_validate(given | {k: v for k, v in request.args.items() if v})
    except ValidationError as invalid:
        problems = []
        for fault in invalid.errors()[:5]:
            unknown = fault["type"] == "extra_forbidden"
            problem = "no such argument" if unknown else fault["msg"].removeprefix("Value error, ")
            problems.append(
                f"{'.'.join(map(str, fault['loc']))[:200] or 'The request'}: {problem}."
            )
        raise Refusal(" ".join(problems)) from None


def _unsupported(rest: str) -> NoReturn:
    raise Unsupported(f"{request.method} {request.path}. It serves graphs, batches and tasks")
