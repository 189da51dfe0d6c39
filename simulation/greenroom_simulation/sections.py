"""The pieces from which settings are declared. Whoever reads a user's file enforces them."""

from dataclasses import fields, is_dataclass, make_dataclass
from typing import Annotated, Any, ClassVar, get_args, get_origin, get_type_hints

from annotated_types import Ge, Le, MinLen

Share = Annotated[float, Ge(0), Le(1)]
Signed = Annotated[float, Ge(-1), Le(1)]
Weight = Annotated[float, Ge(0), Le(1_000_000)]
Text = Annotated[str, MinLen(1)]


class Section:
    __slots__ = ()
    __pydantic_config__: ClassVar = {"extra": "forbid", "str_strip_whitespace": True}


def changes_to(kind: Any) -> Any:
    """The same type, with every key of every section in it optional. A list stays whole."""
    inner = get_args(kind)
    if get_origin(kind) is Annotated:
        return Annotated[changes_to(inner[0]), *inner[1:]]
    if get_origin(kind) is dict:
        return dict[inner[0], changes_to(inner[1])]  # type: ignore[misc,valid-type]
    if not (is_dataclass(kind) and isinstance(kind, type)):
        return kind
    hints = get_type_hints(kind, include_extras=True)
    keys = [(key.name, changes_to(hints[key.name]) | None, None) for key in fields(kind)]
    return make_dataclass(f"{kind.__name__}Changes", keys, bases=(Section,), frozen=True)
