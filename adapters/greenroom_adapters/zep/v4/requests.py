"""Version 4's arguments, as the operations take them."""

from collections.abc import Iterable
from typing import Any, ClassVar, Literal

from pydantic import ConfigDict, Field

from greenroom_adapters.zep.errors import Refusal
from greenroom_adapters.zep.fields import Body, Count
from greenroom_adapters.zep.operations.paging import Direction, Page, paged
from greenroom_adapters.zep.replies import Json

_OPERATORS = {"eq": "=", "ne": "<>", "gt": ">", "lt": "<", "gte": ">=", "lte": "<="}
_OPERATORS |= {"in": "IN", "contains": "CONTAINS", "is_not_null": "IS NOT NULL"}


class Given(Body):
    """What it does not take itself is passed on to an operation, which checks it."""

    model_config = ConfigDict(extra="allow")
    unsupported: ClassVar[tuple[str, ...]] = ("content_policy", "entity_type_hierarchy")

    def passed(self, **renamed: str) -> Json:
        return rename(self.model_extra or {}, **renamed)


class Paging(Body):
    page_size: Count = 50
    cursor: str = ""
    order: Direction = "desc"
    order_by: str = "created_at"

    def page(self, items: Iterable[Json], *orders: str) -> Json:
        if (by := self.order_by) not in ("created_at", "uuid", *orders):
            raise Refusal(f"order_by: this list cannot be ordered by {by}.")
        items = list(items)
        found = paged(
            items, lambda i: (i[by] or "", i["uuid"]), self.order, self.cursor, self.page_size
        )
        return listed(found) | {"total_size": len(items)}

    def in_turn(self, items: list[Json]) -> Json:
        """For what has an order of its own, from the first by default."""
        if self.order_by != "created_at":
            raise Refusal(f"order_by: this list cannot be ordered by {self.order_by}.")
        order = self.order if "order" in self.model_fields_set else "asc"
        found = paged(
            enumerate(items), lambda i: (f"{i[0]:09}", ""), order, self.cursor, self.page_size
        )
        rows = [item for _, item in found.items]
        return {"items": rows, "next_cursor": found.next_cursor, "total_size": len(items)}


class _Comparison(Body):
    operator: str
    field: str | None = None
    property_name: str | None = None
    value: Any = None

    @property
    def translated(self) -> Json:
        operator = {"comparison_operator": _OPERATORS.get(self.operator, self.operator)}
        if self.field:
            return operator | {"field": self.field, "date": self.value}
        return operator | {"property_name": self.property_name, "property_value": self.value}


class _Group(Body):
    type: Literal["and", "or"] = "and"
    filters: list[_Comparison] = Field(default_factory=list)
    groups: list["_Group"] = Field(default_factory=list)

    @property
    def translated(self) -> Json:
        return {
            "type": self.type,
            "filters": [each.translated for each in self.filters],
            "groups": [each.translated for each in self.groups],
        }


class _AllOf(Body):
    all_of: list[_Comparison]


class _AnyOf(Body):
    any_of: list[_AllOf] = Field(default_factory=list)


class Filters(Given):
    unsupported = ("content_policy_violated",)
    property_filters: list[_Comparison] = Field(default_factory=list)
    metadata_filters: _Group | None = None
    date_filters: _AnyOf = Field(default_factory=_AnyOf)

    @property
    def translated(self) -> Json:
        own = {
            "property_filters": [each.translated for each in self.property_filters],
            "episode_metadata_filters": self.metadata_filters and self.metadata_filters.translated,
            "dates": [[d.translated for d in group.all_of] for group in self.date_filters.any_of],
        }
        return self.passed() | {name: value for name, value in own.items() if value}


class Filtered(Given):
    filters: Filters = Field(default_factory=Filters)


class Query(Filtered):
    """A list or a search of records."""

    unsupported = ("filter_low_quality_results",)
    page_size: Count = 50


def rename(given: Json, /, **renamed: str) -> Json:
    return {renamed.get(name, name): value for name, value in given.items()}


def listed(page: Page[Json]) -> Json:
    return {"items": page.items, "next_cursor": page.next_cursor}
