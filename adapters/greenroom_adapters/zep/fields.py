"""The parts that requests are made of, with their limits."""

import json
import re
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from greenroom_adapters.zep.errors import Unsupported

_AMBIGUOUS = re.compile(
    r"[?#]|%[0-9a-fA-F]{2}|(?:^|/)\.{0,2}(?:/|$)|^list-all$|/(?:warm|retry)$"
    r"|^(?:node|edge|episodes|observation)/"
)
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
            if body.get(name) not in (None, "", []):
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
