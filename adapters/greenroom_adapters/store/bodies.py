"""Dataclasses to and from the JSON that the journal stores."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def dump(value: object) -> str:
    return adapter(type(value)).dump_json(value).decode()


def load(kind: type[T], body: str) -> T:
    value: T = adapter(kind).validate_json(body)
    return value
