"""What Greenroom offers to programs, as lines that a later version must still give."""

import inspect
from dataclasses import fields, is_dataclass
from typing import get_args

import typer.main

import greenroom.study
from greenroom._cli import app
from greenroom._runtime.settings import Settings
from greenroom._server.api.mounting import ROUTES
from greenroom._server.api.openapi import openapi
from greenroom._spec.study_file import StudyFile
from greenroom._spec.typed import keys
from greenroom_adapters.zep.http import VERSIONS


def commands(command=None, name="greenroom"):
    command = command or typer.main.get_command(app)
    if not hasattr(command, "commands"):
        return {name: command}
    inner = (commands(each, f"{name} {word}") for word, each in command.commands.items())
    return {name: each for found in inner for name, each in found.items()}


def options(command):
    every = (word for each in command.params for word in (*each.opts, *each.secondary_opts))
    return [word for word in every if word.startswith("-")]


def variables():
    return [f"GREENROOM_{name.upper()}" for name in Settings.model_fields]


def _keys(kind, place):
    for name, inner in keys(kind).items() if is_dataclass(kind) else ():
        yield f"{place} {name}"
        yield from _keys(inner, f"{place} {name}")
    for inner in get_args(kind):
        yield from _keys(inner, place)


def _python():
    for name in greenroom.study.__all__:
        yield (place := f"greenroom.study.{name}")
        kind = getattr(greenroom.study, name)
        yield from (f"{place}.{f.name}" for f in (fields(kind) if is_dataclass(kind) else ()))
        for method, function in vars(kind).items():
            if inspect.isfunction(function) and not method.startswith("_"):
                for n, each in enumerate(inspect.signature(function).parameters.values()):
                    position = "by name" if each.kind is each.KEYWORD_ONLY else n
                    yield f"{place}.{method}: {each.name}, {position}"


def _fields(document):
    """Each route's parameters, and the fields of all that it takes and gives, by their type."""
    shared, met = document["components"]["schemas"], set()

    def walk(schema):
        if isinstance(schema, dict) and "$ref" in schema:
            if (name := schema["$ref"].rpartition("/")[2]) not in met:
                met.add(name)
                for field, inner in shared[name].get("properties", {}).items():
                    yield f"{name.partition('-')[0]}.{field}"
                    yield from walk(None if field == "blocks" else inner)
        elif isinstance(schema, dict | list):
            for inner in schema.values() if isinstance(schema, dict) else schema:
                yield from walk(inner)

    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            yield from (f"{method.upper()} {path} {p['name']}" for p in operation["parameters"])
            yield from walk(operation)


def surface():
    return {
        *commands(),
        *(f"{name} {word}" for name, command in commands().items() for word in options(command)),
        *variables(),
        *_keys(StudyFile, "study file:"),
        *(f"/api/v1: {route.method} {route.path}" for route in ROUTES),
        *(f"/api/v1: {field}" for field in _fields(openapi())),
        *(f"/api/{version}: {route}" for version, routes in VERSIONS.items() for route in routes),
        *_python(),
    }
