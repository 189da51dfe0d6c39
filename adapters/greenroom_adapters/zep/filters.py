"""Search filters. They are applied to records here, so no caller's text becomes part of a query.

A filter on one kind of record reaches the others through the graph: an edge has a label if either
end has it, a node has an edge type if one of its edges has it, and an episode has what it mentions.
"""

import operator
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_adapters.zep.fields import Body, Time
from greenroom_adapters.zep.journal.records import Records
from greenroom_adapters.zep.replies import labels

_Operator = Literal["=", "<>", ">", "<", ">=", "<=", "IS NULL", "is_null", "IS NOT NULL"]
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<>": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
    ">=": operator.ge,
    "<=": operator.le,
    "CONTAINS": operator.contains,
    "IN": lambda held, wanted: held in (wanted.split(",") if isinstance(wanted, str) else wanted),
}


def _needs_no_value(comparison: str) -> bool:
    return comparison.upper().endswith("NULL")


def _compare(held: object, comparison: str, wanted: object) -> bool:
    if _needs_no_value(comparison):
        return (held is None) == (comparison != "IS NOT NULL")
    try:
        return held is not None and _COMPARISONS[comparison](held, wanted)
    except TypeError:  # Values of different types are neither more nor less than each other.
        return False


class _Date(Body):
    comparison_operator: _Operator
    date: Time | None = None

    @model_validator(mode="before")
    @classmethod
    def _blank(cls, given: Any) -> Any:
        """Client 3.13 demands a date even with IS NULL, so its callers send an empty one."""
        return given | {"date": given.get("date") or None} if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _has_date(self) -> Self:
        if self.date is None and not _needs_no_value(self.comparison_operator):
            raise ValueError("needs a date")
        return self


class _NamedDate(_Date):
    field: Literal["created_at", "valid_at", "invalid_at", "expired_at"]

    def passes(self, record: Record) -> bool:
        return _compare(getattr(record, self.field, None), self.comparison_operator, self.date)


class _Property(Body):
    comparison_operator: _Operator | Literal["CONTAINS", "IN"]
    property_name: str
    property_value: Any = None

    @model_validator(mode="after")
    def _has_value(self) -> Self:
        if self.property_value is None and not _needs_no_value(self.comparison_operator):
            raise ValueError("needs a property_value")
        return self

    def passes(self, values: Mapping[str, Any]) -> bool:
        return _compare(
            values.get(self.property_name), self.comparison_operator, self.property_value
        )


class Group(Body):
    type: Literal["and", "or"]
    filters: list[_Property] = Field([], max_length=100)
    groups: list["Group"] = Field([], max_length=100)

    def passes(self, values: Mapping[str, Any]) -> bool:
        parts: list[_Property | Group] = [*self.filters, *self.groups]
        return (all if self.type == "and" else any)(part.passes(values) for part in parts)


def _within(time: datetime | None, alternatives: list[list[_Date]]) -> bool:
    return not alternatives or any(
        all(_compare(time, limit.comparison_operator, limit.date) for limit in limits)
        for limits in alternatives
    )


class Filters(Body):
    node_labels: set[str] = Field(default_factory=set)
    exclude_node_labels: set[str] = Field(default_factory=set)
    edge_types: set[str] = Field(default_factory=set)
    exclude_edge_types: set[str] = Field(default_factory=set)
    edge_uuids: set[str] = Field(default_factory=set)
    source_node_uuids: set[str] = Field(default_factory=set)
    target_node_uuids: set[str] = Field(default_factory=set)
    connected_node_uuids: set[str] = Field(default_factory=set)
    episode_uuids: set[str] = Field(default_factory=set)
    created_at: list[list[_Date]] = Field([], max_length=100)
    valid_at: list[list[_Date]] = Field([], max_length=100)
    invalid_at: list[list[_Date]] = Field([], max_length=100)
    expired_at: list[list[_Date]] = Field([], max_length=100)
    dates: list[list[_NamedDate]] = Field([], max_length=100)
    """Version 4's, whose alternatives may mix the four times."""
    property_filters: list[_Property] = Field([], max_length=100)
    episode_metadata_filters: Group | None = None

    def passes(self, record: Record, records: Records) -> bool:
        return (
            _within(record.created_at, self.created_at)
            and any(all(date.passes(record) for date in dates) for dates in self.dates or [[]])
            and all(wanted.passes(_properties(record)) for wanted in self.property_filters)
            and self._by_nodes(record, records)
            and self._by_edges(record, records)
            and self._by_episodes(record, records)
        )

    def _by_nodes(self, record: Record, records: Records) -> bool:
        if not (self.node_labels or self.exclude_node_labels):
            return True
        if isinstance(record, Node):
            uuids: Iterable[str] = [record.uuid]
        else:
            uuids = record.nodes if isinstance(record, Episode) else (record.source, record.target)
        held = {label for node in records.find_all(Node, uuids) for label in labels(node)}
        is_wanted = bool(held & self.node_labels) or not self.node_labels
        return is_wanted and not held & self.exclude_node_labels

    def _by_edges(self, record: Record, records: Records) -> bool:
        demanding = any(
            (self.edge_types, self.edge_uuids, self.valid_at, self.invalid_at, self.expired_at)
        ) or any((self.source_node_uuids, self.target_node_uuids, self.connected_node_uuids))
        if not (demanding or self.exclude_edge_types):
            return True
        if isinstance(record, Edge):
            edges = [record]
        elif isinstance(record, Node):
            edges = records.edges_at(record.uuid)
        else:
            edges = list(records.find_all(Edge, record.edges))
        return any(map(self._edge_passes, edges)) or not (edges or demanding)

    def _edge_passes(self, edge: Edge) -> bool:
        return (
            edge.name in (self.edge_types or {edge.name})
            and edge.name not in self.exclude_edge_types
            and edge.uuid in (self.edge_uuids or {edge.uuid})
            and edge.source in (self.source_node_uuids or {edge.source})
            and edge.target in (self.target_node_uuids or {edge.target})
            and bool({edge.source, edge.target} & (self.connected_node_uuids or {edge.source}))
            and _within(edge.valid_at, self.valid_at)
            and _within(edge.invalid_at, self.invalid_at)
            and _within(edge.expired_at, self.expired_at)
        )

    def _by_episodes(self, record: Record, records: Records) -> bool:
        wanted = self.episode_metadata_filters
        if not (wanted or self.episode_uuids):
            return True
        if isinstance(record, Episode):
            episodes = [record]
        elif isinstance(record, Node):
            episodes = records.episodes_naming(record.uuid)
        else:
            episodes = list(records.find_all(Episode, record.episodes))
        return any(
            episode.uuid in (self.episode_uuids or {episode.uuid})
            and (not wanted or wanted.passes(episode.metadata))
            for episode in episodes
        )


def _properties(record: Record) -> Mapping[str, Any]:
    if isinstance(record, Episode):
        return record.metadata
    return {"name": record.name} | record.attributes
