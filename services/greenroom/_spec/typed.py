"""Reading what people type into typed settings, with the line of each mistake."""

import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import yaml
from pydantic import ValidationError

from greenroom._spec.yaml_nodes import composed, pairs
from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.store.bodies import adapter
from greenroom_simulation.errors import BadInput
from greenroom_simulation.text import nearest

T = TypeVar("T")
Place = tuple[str | int, ...]

FORMAT_VERSION = 2
_MOST_PROBLEMS = 10
_LARGEST_BYTES = 1_000_000
# "1,500" could be either, so it is left to be refused.
_DECIMAL_COMMA = re.compile(r"(?<=\b0),|,(?!\d{3}\b)")
_PLAINER = {
    "dataclass_type": "needs keys with values, and not a plain value",
    "bool_parsing": "takes yes or no",
}
_NEVER_BLANK = ("private",)
"""Left blank, it would publish a document."""


def read_yaml(path: Path, kind: type[T], reader: Reader) -> T:
    return parse_yaml(reader.text(path, _LARGEST_BYTES), kind, str(path))


def parse_yaml(text: str, kind: type[T], path: str, **defaults: object) -> T:
    """Every value is read as text until its type says otherwise, so that `no` is not False."""
    root = composed(text, path)
    if not isinstance(root, yaml.MappingNode):
        raise BadInput(f"{path} needs keys with values, such as `{next(iter(keys(kind)))}: ...`.")
    if "version" in keys(kind):
        _require_known_version(root, path)
    walk = _Walk(path)
    content = defaults | walk.mapping(root, kind, ())
    if walk.problems:
        raise BadInput("\n".join(walk.problems[:_MOST_PROBLEMS]))
    return validated(kind, content, path, walk.lines)


def _require_known_version(root: yaml.MappingNode, path: str) -> None:
    """First, or a later format's keys would be reported as mistakes."""
    for key, value in pairs(root):
        given = re.fullmatch(r"version ([0-9]{1,9})", _loosely(f"{_text(key)} {_text(value)}"))
        if given and int(given[1]) > FORMAT_VERSION:
            raise BadInput(f"{path} is written for a newer Greenroom. Upgrade to run it.")


def _text(node: yaml.Node) -> str:
    return node.value if isinstance(node, yaml.ScalarNode) else "?"


def validated(kind: type[T], content: object, source: str, lines: Mapping[Place, int] = {}) -> T:
    try:
        value: T = adapter(kind).validate_python(content)
    except ValidationError as invalid:
        problems: dict[str, None] = {}
        # A list that is short only because its items failed is not worth a line of its own.
        errors = [e for e in invalid.errors() if "after validation" not in e["msg"]]
        for error in (errors or invalid.errors())[:_MOST_PROBLEMS]:
            place = error["loc"]
            known = [place[:n] for n in range(len(place), 0, -1) if place[:n] in lines]
            where = f"{source}, line {lines[known[0]]}" if known else source
            problem = error["msg"].removeprefix("Value error, ").replace("Tuple", "List")
            problems[_problem(where, place, _PLAINER.get(error["type"], problem))] = None
        raise BadInput("\n".join(problems)) from None
    return value


def scalar(text: str, kind: Any) -> object:
    """One value, allowing for letter case in a choice, a decimal comma and a per cent sign.

    A choice that does not exist is a `LookupError` that names the nearest.
    """
    kind = _bare(kind)
    if kind is float:
        text = _DECIMAL_COMMA.sub(".", text.replace("−", "-"))
        percent = re.fullmatch(r"(-?\d+(?:\.\d+)?)\s*%", text)
        return float(percent[1]) / 100 if percent else text
    if kind is datetime and not re.match(r"\d{4}-\d\d-\d\d", text):  # A number would pass as 1970.
        raise LookupError("needs a date and a time, such as 2030-01-07 09:00.")
    if options := _options(kind):
        if found := next((o for o in options if _loosely(o) == _loosely(text)), None):
            return found
        raise LookupError(f"no such choice as `{text}`. Did you mean `{nearest(text, options)}`?")
    return text


def keys(kind: Any) -> dict[str, Any]:
    """A section's keys, with their types."""
    hints = get_type_hints(kind)
    return {field.name: _bare(hints[field.name]) for field in fields(kind)}


class _Walk:
    def __init__(self, path: str) -> None:
        self._path = path
        self.lines: dict[Place, int] = {}
        self.problems: list[str] = []

    def value(self, node: yaml.Node, kind: Any, place: Place) -> object:
        self.lines.setdefault(place, node.start_mark.line + 1)
        kind = _bare(kind)
        if get_origin(kind) is tuple and not isinstance(node, yaml.MappingNode):
            # One item needs no brackets.
            items = node.value if isinstance(node, yaml.SequenceNode) else [node]
            item, kept = get_args(kind)[0], [] if _is_blank(node) else items
            return [self.value(each, item, (*place, n)) for n, each in enumerate(kept)]
        keyed = is_dataclass(kind) or get_origin(kind) in (dict, Mapping)
        if keyed and (isinstance(node, yaml.MappingNode) or _is_blank(node)):
            return self.mapping(node, kind, place)
        if not isinstance(node, yaml.ScalarNode):
            self._note(place, "this is not the place for a list, or for keys of its own.")
            return None
        try:
            return scalar(node.value, kind)
        except LookupError as unknown:
            self._note(place, str(unknown))
            return None

    def mapping(self, node: yaml.Node, kind: Any, place: Place) -> dict[str, object]:
        known = keys(kind) if is_dataclass(kind) else None
        if known is None and (options := _options(get_args(kind)[0])):
            known = dict.fromkeys(options, get_args(kind)[1])
        content: dict[str, object] = {}
        met = set()
        for key, value in [] if _is_blank(node) else pairs(node):
            name = _text(key)
            name = next((k for k in known or () if _loosely(k) == _loosely(name)), name)
            here = (*place, name)
            self.lines[here] = key.start_mark.line + 1
            if name in met:
                self._note(here, "given twice.")
            elif known is None:
                content[name] = self.value(value, get_args(kind)[1], here)
            elif name not in known and _is_cut_off(key, value, node):
                self._note(here, "no such key. Text with a comma in it needs quotation marks.")
            elif name not in known:
                self._note(here, f"no such key. Did you mean `{nearest(name, known)}`?")
            elif not _is_blank(value) or name in _NEVER_BLANK:
                content[name] = self.value(value, known[name], here)
            met.add(name)
        return content

    def _note(self, place: Place, problem: str) -> None:
        self.problems.append(_problem(f"{self._path}, line {self.lines[place]}", place, problem))


def _is_cut_off(key: yaml.Node, value: yaml.Node, within: yaml.Node) -> bool:
    """Between braces a comma ends a text, and the rest of it becomes a key with no colon."""
    in_braces = isinstance(within, yaml.MappingNode) and bool(within.flow_style)
    return in_braces and _is_blank(value) and " " in _text(key)


def _problem(where: str, place: Place, problem: str) -> str:
    steps = " > ".join(f"item {p + 1}" if isinstance(p, int) else p for p in place)
    said = ": ".join(filter(None, [steps, problem if problem[-1] in ".?" else f"{problem}."]))
    return f"--{steps.replace('_', '-')}: {problem}." if where == "--" else f"{where}: {said}"


def _bare(kind: Any) -> Any:
    if get_origin(kind) in (Union, UnionType):
        return next(option for option in get_args(kind) if option is not NoneType)
    return kind


def _options(kind: Any) -> list[str]:
    if isinstance(kind, type) and issubclass(kind, StrEnum):
        return [option.value for option in kind]
    return list(get_args(kind)) if get_origin(kind) is Literal else []


def _loosely(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name.strip().casefold())


def _is_blank(node: yaml.Node) -> bool:
    plain = isinstance(node, yaml.ScalarNode) and not node.style
    return plain and node.value.lower() in ("", "~", "null")
