"""The pieces from which settings are declared. Whoever reads a user's file enforces them."""

from typing import Annotated, ClassVar

from annotated_types import Ge, Le, MinLen

Share = Annotated[float, Ge(0), Le(1)]
Signed = Annotated[float, Ge(-1), Le(1)]
Weight = Annotated[float, Ge(0), Le(1_000_000)]
Text = Annotated[str, MinLen(1)]


class Section:
    __slots__ = ()
    __pydantic_config__: ClassVar = {"extra": "forbid", "str_strip_whitespace": True}
