"""The context block: what a graph knows that bears on a query, as text for a prompt."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import MAXYEAR, MINYEAR, datetime
from itertools import islice, zip_longest
from zoneinfo import ZoneInfo

from greenroom_adapters.graph.records import Edge, Episode, Node, Record
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.settings import ONTOLOGY
from greenroom_adapters.zep.ranking import KINDS, Search, ranked
from greenroom_adapters.zep.replies import Json, shown
from greenroom_adapters.zep.service import Service
from greenroom_adapters.zep.speakers import speaker, uuid_of_user
from greenroom_adapters.zep.summaries import summarised_user
from greenroom_adapters.zep.templates import SCOPES, SUMMARY, VARIABLE, Variable, variables
from greenroom_simulation.tasks import together
from greenroom_simulation.text import one_line, shorten

QUERY_MESSAGES = 4
_LONGEST_BLOCK, _THREAD_BLOCK, _EPISODE_CHARACTERS = 50_000, 8000, 600
_HEADINGS = {
    SUMMARY: ("USER_SUMMARY", "Who the user is."),
    "edges": ("FACTS", "Facts, each with the dates from which and until which it holds."),
    "entities": ("ENTITIES", "People and things that may matter."),
    "episodes": ("EPISODES", "What was received, in its own words."),
}

_Line = tuple[str, Record | None]


@dataclass(frozen=True)
class Block:
    text: str
    results: Json
    """The records in it, by scope."""
    truncated: bool


async def for_query(
    service: Service, graph: Graph, asked: Search, template: str | None = None
) -> Block:
    wanted = [Variable("edges", 50), Variable("entities"), Variable("episodes", 5)]
    return await _block(service, graph, asked, template, wanted)


async def for_thread(
    service: Service, graph: Graph, messages: Sequence[Episode], template: str | None = None
) -> str:
    """By its last messages. For a thread with none, it has the latest facts."""
    query = " ".join(message.content[:2000] for message in messages[-QUERY_MESSAGES:][::-1])
    asked = Search(query=query, max_characters=_LONGEST_BLOCK if template else _THREAD_BLOCK)
    wanted = [Variable(SUMMARY), Variable("edges", 20), Variable("entities", 8)]
    return (await _block(service, graph, asked, template, wanted)).text


async def _block(
    service: Service, graph: Graph, asked: Search, template: str | None, wanted: list[Variable]
) -> Block:
    """Each variable's best line comes before any one's second, for as long as there is room."""
    wanted = variables(template) if template else wanted
    has_summary = Variable(SUMMARY) in wanted
    offered = await together(
        _lines(service, graph, asked, variable, has_summary) for variable in wanted
    )
    chosen: list[list[str]] = [[] for _ in wanted]
    results: Json = {scope: [] for scope in KINDS}

    def text() -> str:
        filled = ("\n".join(lines) for lines in chosen)
        if template:
            return VARIABLE.sub(lambda _: next(filled), template)
        sections = zip((_HEADINGS[variable.name] for variable in wanted), filled, strict=True)
        return "\n\n".join(f"# {what}\n<{tag}>\n{s}\n</{tag}>" for (tag, what), s in sections if s)

    for rank in zip_longest(*offered):
        for variable, lines, offer in zip(wanted, chosen, rank, strict=True):
            if offer is None:
                continue
            line, record = offer
            lines.append(line)
            if len(text()) > min(asked.max_characters, _LONGEST_BLOCK):
                lines.pop()
            elif record and service.journal.records.find(type(record), record.uuid):
                results[SCOPES[variable.name]].append(shown(service.journal, record))
    return Block(text(), results, sum(map(len, chosen)) < sum(map(len, offered)))


async def _lines(
    service: Service, graph: Graph, asked: Search, variable: Variable, has_summary: bool
) -> list[_Line]:
    if variable.name == SUMMARY:
        user = graph.profile and await summarised_user(service, graph)
        return [(_as_text(f"{user.name}. {user.summary}"), None)] if user else []
    shown_apart = uuid_of_user(graph) if has_summary else None
    scope, filters, records = SCOPES[variable.name], asked.search_filters, service.journal.records
    if variable.types:
        kind = "edge_types" if scope == "edges" else "node_labels"
        filters = filters.model_copy(update={kind: _spellings(service, graph, variable.types)})
    if asked.query.strip():
        changes = {"scope": scope, "limit": variable.limit, "search_filters": filters}
        found = [r for r, _ in (await ranked(service, graph, asked.model_copy(update=changes)))[1]]
    else:
        latest = records.scan(graph, KINDS[scope], "created_at", descending=True)
        found = list(islice((r for r in latest if filters.passes(r, records)), variable.limit))
    return [
        (f"- {_as_text(line)}", record)
        for record in found
        if record.uuid != shown_apart
        and (line := _described(graph, record, variable.with_attributes))
    ]


def _spellings(service: Service, graph: Graph, types: Sequence[str]) -> set[str]:
    """A template's types are in any case."""
    declared, folded = service.journal.settings.get(ONTOLOGY, graph), {t.casefold() for t in types}
    names = [*(type.name for type in declared.types), *(type.name for type in declared.relations)]
    usual = {spelt for type in types for spelt in (type, type.title(), type.upper())}
    return usual | {name for name in names if name.casefold() in folded}


def _described(graph: Graph, record: Record, with_attributes: bool) -> str:
    def day(time: datetime) -> str:
        zone = graph.time_zone if MINYEAR < time.year < MAXYEAR else None
        return time.astimezone(ZoneInfo(zone or "UTC")).date().isoformat()

    if isinstance(record, Edge):
        since = day(record.valid_at) if record.valid_at else "date unknown"
        until = day(record.invalid_at) if record.invalid_at else "now"
        text = f"{record.fact} ({since} to {until})"
    elif isinstance(record, Node):
        text = record.summary and f"{record.name}: {record.summary}"
        text = text or (record.name if record.types else "")
    else:
        said = ": ".join(filter(None, [speaker(graph, record), record.content]))
        text = f"{day(record.created_at)}: {shorten(said, _EPISODE_CHARACTERS)}"
    values = record.metadata if isinstance(record, Episode) else record.attributes
    if with_attributes and values:
        return f"{text} {json.dumps(values, ensure_ascii=False)}"
    return text


def _as_text(line: str) -> str:
    """So that it can neither begin a line nor close a section."""
    return one_line(line).replace("</", "< /")
