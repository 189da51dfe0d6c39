"""The parts that requests are made of, with their limits."""

import json
import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, TypeVar
from zoneinfo import available_timezones

from pydantic import AfterValidator, AliasChoices, BaseModel, ConfigDict, Field, model_validator

from greenroom_adapters.zep.errors import Unsupported

T = TypeVar("T")

_AMBIGUOUS = re.compile(
    r"[?#]|%[0-9a-fA-F]{2}|(?:^|/)\.{0,2}(?:/|$)|^list-all$|/(?:warm|retry)$"
    r"|^(?:node|edge|episodes|observation|documents)/"
)
_zones = cache(available_timezones)
_MOST_KEYS = 50
_MAP_CHARACTERS = 20_000


class Body(BaseModel):
    """An argument is honoured or refused, never ignored. A null is an absent argument."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    unsupported: ClassVar[tuple[str, ...]] = ()
    clearable: ClassVar[tuple[str, ...]] = ()
    """Those for which a null does mean something."""

    @model_validator(mode="before")
    @classmethod
    def _given(cls, body: Any) -> Any:
        if not isinstance(body, dict):
            return body
        for name in cls.unsupported:
            if body.get(name) not in (None, "", [], {}, False):
                raise Unsupported(f"the argument {name}")
        return {
            k: v
            for k, v in body.items()
            if (v is not None or k in cls.clearable) and k not in cls.unsupported
        }


def _utc(time: datetime) -> datetime:
    try:
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("is out of range") from None


def _not_blank(text: str) -> str:
    if not text.replace("\0", "").strip():
        raise ValueError("must not be blank")
    return text


def _addressable(id: str) -> str:
    """The client puts an id into a path as it is, so deleting "a?2" would delete "a"."""
    if _AMBIGUOUS.search(id) or not id.isprintable():
        raise ValueError("would be misread in a URL; avoid ?, #, %, control characters and slashes")
    return id


def _zone(name: str) -> str:
    if name not in _zones():
        raise ValueError("is not an IANA time zone, such as Europe/Rome")
    return name


def _one_part(id: str) -> str:
    if "/" in id:
        raise ValueError("must not have a slash")
    return id


def bounded(values: dict[str, Any]) -> dict[str, Any]:
    if (
        len(values) > _MOST_KEYS
        or len(json.dumps(values, allow_nan=False, ensure_ascii=False)) > _MAP_CHARACTERS
    ):
        raise ValueError(f"may have {_MOST_KEYS} keys and {_MAP_CHARACTERS:,} characters at most")
    return values


Time = Annotated[datetime, AfterValidator(_utc)]
Name = Annotated[str, Field(max_length=500), AfterValidator(_not_blank)]
GraphId = Annotated[Name, AfterValidator(_addressable)]
Prose = Annotated[str, Field(max_length=10_000)]
Sentence = Annotated[Prose, AfterValidator(_not_blank)]
Data = Annotated[str, Field(max_length=50_000), AfterValidator(_not_blank)]
Values = Annotated[dict[str, Any], AfterValidator(bounded)]
Count = Annotated[int, Field(ge=1, lt=2**31)]
Offset = Annotated[int, Field(ge=0, lt=2**62)]
Id = Annotated[GraphId, AfterValidator(_one_part)]
Zone = Annotated[str, AfterValidator(_zone)]
Role = Literal["norole", "system", "assistant", "user", "function", "tool"]
Ids = Annotated[list[Name], Field(max_length=1000)]


class Addressed(Body):
    graph_id: Name | None = None
    user_id: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _unless_empty(cls, body: Any) -> Any:
        if not isinstance(body, dict):
            return body
        return {k: v for k, v in body.items() if v != "" or k not in ("graph_id", "user_id")}

    @property
    def address(self) -> dict[str, str]:
        return self.model_dump(include={"graph_id", "user_id"}, exclude_none=True)


class Owned(Body):
    """A setting of some graphs and users or, with neither, of the project."""

    graph_ids: Ids = Field(default_factory=list)
    user_ids: Ids = Field(default_factory=list)


class Numbered(Body):
    """A list that is paged by number."""

    page_number: Count = Field(1, validation_alias=AliasChoices("pageNumber", "page_number"))
    page_size: Count | None = Field(None, validation_alias=AliasChoices("pageSize", "page_size"))
    asc: bool = False

    def page(self, items: Sequence[T], by: Callable[[T], str | None]) -> list[T]:
        ordered = sorted(items, key=lambda item: by(item) or "")[:: 1 if self.asc else -1]
        size = self.page_size or len(ordered)
        return ordered[(self.page_number - 1) * size :][:size]
