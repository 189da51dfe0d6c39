"""`python -m tests.manual.reference` writes docs/reference.md from the code."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin, get_type_hints

import yaml

from greenroom._runtime.settings import Settings
from greenroom._server.api.mounting import ROUTES
from greenroom._server.api.openapi import openapi
from greenroom._spec.study_file import StudyFile
from tests.manual import zep_calls
from tests.support.surface import commands

PAGE = Path(__file__).parents[2] / "docs/reference.md"
MEANINGS = yaml.safe_load(Path(__file__).with_name("meanings.yaml").read_text())
OPENING = """# Reference

`python -m tests.manual.reference` makes this page from the code, and a test checks that it is
current.

[Commands](#commands) · [Settings](#settings) · [Study keys](#study-keys)
· [Routes](#routes) · [Zep calls](#zep-calls)

## Commands

With `--json`, a command prints one object. Progress goes to standard error.
`greenroom --version` gives the version.

| Exit status | Meaning |
|---|---|
| 0 | Done |
| 2 | Bad input or settings, such as a draft that is too long for the model |
| 3 | A gate failed: the graph is empty, schemas are not enforced, or the model does not fit |
| 4 | A service is unreachable |
| 1 | Anything else, such as a spent budget, a full disk or too many unusable replies |
| 130 | Stopped with Ctrl-C |"""
WORDS = {bool: "yes or no", int: "whole number", float: "number", datetime: "date and time"}
LIMITS = {"ge": "from", "gt": "above", "le": "to", "lt": "below"}


def table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(
        "| " + " | ".join(c.replace("|", "\\|") for c in line) + " |" for line in lines
    )


def shown(value):
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return ", ".join(map(shown, value))
    if isinstance(value, dict):
        return ", ".join(f"{key} {amount}" for key, amount in value.items())
    if isinstance(value, int | float):
        return f"{value:g}"
    return "" if value in (None, "") or is_dataclass(value) else f"`{value}`"


def described(section, name, default):
    """Its default, and its meaning."""
    meaning = MEANINGS[section][name]
    return [shown(default), meaning] if isinstance(meaning, str) else [meaning[1], meaning[0]]


def command_sections():
    for name, command in commands().items():
        rows = []
        for each in command.params:
            is_option = each.param_type_name == "option"
            takes = f" {each.metavar}" if is_option and each.metavar else ""
            word = ", ".join(each.opts) + takes if is_option else each.metavar or each.name.upper()
            said = each.help or ("A study's folder." if word == "DIR" else "")
            if is_option and each.default not in (None, False) and "default" not in said:
                said += f" [default: {each.default}]"
            rows.append([f"`{word}`", said.strip()])
        yield f"### {name}\n\n{' '.join(inspect.cleandoc(command.help).split())}"
        if rows:
            yield table(["Takes", "Meaning"], rows)


def settings_section():
    yield (
        "## Settings\n\nEach is an environment variable, or a line of "
        "[a `.env` file](operating.md#the-env-file). Give 1 or 0 for yes or no. `SSL_CERT_FILE` "
        "names [private certificate authorities](operating.md#private-certificate-authorities)."
    )
    rows = [
        [
            f"`GREENROOM_{name.upper()}`",
            *described("settings", name, None if field.default_factory else field.default),
        ]
        for name, field in Settings.model_fields.items()
    ]
    yield table(["Variable", "Default", "Meaning"], rows)


def sections(kind=StudyFile, place=(), found=None):
    """Each kind of section, with the place where a study file first has it."""
    found = {} if found is None else found
    if not is_dataclass(kind):
        for inner in get_args(kind):
            sections(inner, place, found)
    elif kind not in found and not kind.__name__.endswith("Changes"):
        found[kind] = ".".join(place)
        hints = get_type_hints(kind)
        for field in fields(kind):
            sections(hints[field.name], (*place, field.name), found)
    return found


def in_words(kind, places):
    origin, inner = get_origin(kind), get_args(kind)
    if origin is Annotated:
        bounds = {w: getattr(b, n) for b in inner[1:] for n, w in LIMITS.items() if hasattr(b, n)}
        said = [f"{word} {value:,}" for word, value in bounds.items() if value < 10**9]
        most = [b.max_length for b in inner[1:] if getattr(b, "max_length", None)]
        return " ".join([in_words(inner[0], places), *said, *(f"(up to {n:,})" for n in most[-1:])])
    if origin in (Union, UnionType):
        return in_words(next(each for each in inner if each is not NoneType), places)
    if origin is tuple:
        return f"list of {in_words(inner[0], places)}"
    if origin in (dict, Mapping):
        key = in_words(inner[0], places)
        return f"{in_words(inner[1], places)}, by {'name' if key.startswith('text') else key}"
    if is_dataclass(kind) and kind not in places:
        return "section"
    if is_dataclass(kind):
        return f"[section](#{re.sub(r'[.]', '', places[kind])})"
    if origin is Literal or issubclass(kind, StrEnum):
        return " / ".join(f"`{option}`" for option in (inner or kind))
    return WORDS.get(kind, "text")


def study_sections():
    yield (
        "## Study keys\n\nThese are the keys of [a study file](debate.md#the-study-file). A share "
        "may be written as `0.3` or `30%`, and a list of one needs no brackets."
    )
    for kind, place in (places := sections()).items():
        hints, rows = get_type_hints(kind, include_extras=True), []
        for field in fields(kind):
            default = field.default if field.default_factory is MISSING else field.default_factory()
            usual, meaning = described(
                kind.__name__, field.name, None if default is MISSING else default
            )
            usual = "required" if default is MISSING else usual
            rows.append([f"`{field.name}`", in_words(hints[field.name], places), usual, meaning])
        if place:
            yield f"### `{place}`"
        yield table(["Key", "Is", "Default", "Meaning"], rows)


def route_section():
    yield (
        "## Routes\n\nThese are under `/api/v1`. [The API](operating.md#the-api) has their "
        "conventions, and `/api/v1/openapi.json` their parameters and fields."
    )
    paths = {re.sub(r"^/api/v1", "", path): own for path, own in openapi()["paths"].items()}
    rows = [
        [f"`{route.method} {route.path}`", paths[route.path][route.method.lower()]["summary"]]
        for route in sorted(ROUTES, key=lambda route: route.path)
    ]
    yield table(["Route", "Does"], rows)


def page():
    parts = [OPENING, *command_sections(), *settings_section(), *study_sections()]
    return "\n\n".join([*parts, *route_section(), zep_calls.section()])


if __name__ == "__main__":
    PAGE.write_text(page())
