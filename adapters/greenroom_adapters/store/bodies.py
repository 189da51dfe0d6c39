"""Dataclasses to and from the JSON that the journal stores."""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def dump(value: object) -> str:
    kind: type = type(value)
    return _adapter(kind).dump_json(value).decode()


def load(kind: type[T], body: str) -> T:
    hashable: type = kind
    value: T = _adapter(hashable).validate_json(body)
    return value
