"""The OpenAPI document, made from the routes."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from inspect import getdoc
from typing import Any

from flask import Response
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from greenroom._server.api.routing import IDEMPOTENCY, PREFIX, ROUTES, Route, route
from greenroom._server.auth import COOKIE, CSRF_HEADER
from greenroom_adapters.store.bodies import adapter

_STRING = {"type": "string"}
_BINARY = {"type": "string", "format": "binary"}
_ABOUT = (
    "An error has a `message`. A list has `items`, and a `next` to give as `cursor`. "
    f"A page that has signed in sends the {CSRF_HEADER} of `GET /session` with each change."
)


@dataclass(frozen=True)
class Error:
    message: str


class _Schemas(GenerateJsonSchema):
    def datetime_schema(self, schema: object) -> dict[str, Any]:
        """Not `date-time`, which would need an offset."""
        return {"type": "string", "examples": ["2030-01-07T09:00:00"]}


@route("GET /openapi.json", None)
def openapi() -> dict[str, Any]:
    """This document."""
    return _document()


@cache
def _document() -> dict[str, Any]:
    wanted: list[tuple[Any, JsonSchemaMode, TypeAdapter[Any]]] = [
        ("error", "serialization", adapter(Error)),
        *(
            ((place, name), "serialization" if name == "return" else "validation", adapter(kind))
            for place, each in enumerate(ROUTES)
            for name, kind in each.hints.items()
            if name in ("query", "body", "return", *each.parts) and name != "study"
            if kind is not Response
        ),
    ]
    found, shared = TypeAdapter.json_schemas(
        wanted, ref_template="#/components/schemas/{model}", schema_generator=_Schemas
    )
    schemas = {key: schema for (key, _), schema in found.items()}
    error = _content("application/json", schemas["error"], "An error")
    paths: dict[str, dict[str, Any]] = {}
    for place, each in enumerate(ROUTES):
        own = {key[1]: schema for key, schema in schemas.items() if key[0] == place}
        operation = _operation(each, own, shared["$defs"])
        operation["responses"]["default"] = error
        paths.setdefault(each.path, {})[each.method.lower()] = operation
    ways = {
        "key": {"type": "http", "scheme": "bearer"},
        "session": {"type": "apiKey", "in": "cookie", "name": COOKIE},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Greenroom", "version": version("greenroom"), "description": _ABOUT},
        "servers": [{"url": PREFIX}],
        "paths": paths,
        "components": {"schemas": shared["$defs"], "securitySchemes": ways},
    }


def _operation(route: Route, schemas: dict[str, Any], shared: dict[str, Any]) -> dict[str, Any]:
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": schemas.get(name, _STRING)}
        for name in route.parts
    ]
    if "query" in schemas:
        query = shared[schemas["query"]["$ref"].rpartition("/")[2]]
        parameters += [
            {"name": name, "in": "query", "required": name in query.get("required", ())}
            | {"schema": schema.get("anyOf", [schema])[0]}  # Less its null.
            for name, schema in query["properties"].items()
        ]
    if "token" in route.hints:
        parameters.append({"name": IDEMPOTENCY, "in": "header", "schema": _STRING})
    summary, _, more = (getdoc(route.handler) or "").partition("\n\n")
    owning = ", and to own the study" if route.owner else ""
    needs = f"Needs the role {route.role}{owning}." if route.role else ""
    operation = {
        "operationId": route.handler.__name__,
        "tags": [route.handler.__module__.rpartition(".")[2]],
        "summary": summary,
        "description": f"{more} {needs}".strip(),
        "security": [{"key": []}, {"session": []}] if route.role else [],
        "parameters": parameters,
        "responses": {str(route.status): _content(route.media, schemas.get("return", {}), "Done")},
    }
    if "body" in schemas:
        operation["requestBody"] = _content("application/json", schemas["body"], "The request")
    elif "upload" in route.hints:
        operation["requestBody"] = _content("application/octet-stream", _BINARY, "The file")
    return operation


def _content(media: str, schema: dict[str, Any], description: str) -> dict[str, Any]:
    return {"description": description, "content": {media: {"schema": schema}}}
