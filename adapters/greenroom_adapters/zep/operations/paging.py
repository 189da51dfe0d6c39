"""A cursor is a place in an order, so pages neither repeat nor skip as a list changes."""

import base64
import json
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from pydantic import TypeAdapter

from greenroom_adapters.zep.errors import Refusal

T = TypeVar("T")
Direction = Literal["asc", "desc"]

_PLACE = TypeAdapter(tuple[str, str])


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    next_cursor: str | None


def encoded(*parts: str) -> str:
    return base64.urlsafe_b64encode(json.dumps(parts).encode()).decode()


def decoded(shape: TypeAdapter[T], cursor: str) -> T:
    try:
        return shape.validate_json(base64.urlsafe_b64decode(cursor))
    except ValueError:
        raise Refusal("cursor: it is not one that an earlier page gave.") from None


def paged(
    items: Iterable[T],
    place: Callable[[T], tuple[str, str]],
    direction: Direction,
    cursor: str,
    size: int,
) -> Page[T]:
    """For a list that is at hand. No two items may have one place."""
    rest = beyond(items, place, direction, decoded(_PLACE, cursor) if cursor else None)
    return Page(rest[:size], encoded(*place(rest[size - 1])) if rest[size:] else None)


def beyond(
    items: Iterable[T],
    place: Callable[[T], tuple[str, str]],
    direction: Direction,
    last: tuple[str, str] | None,
) -> list[T]:
    is_further = operator.lt if direction == "desc" else operator.gt
    rest = (item for item in items if last is None or is_further(place(item), last))
    return sorted(rest, key=place, reverse=direction == "desc")
