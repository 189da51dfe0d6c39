"""What the analyst needs of a study or a pretest, and the tools that the two share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from greenroom._results.notes import Evidence
from greenroom._spec.plan import Plan
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.model import Reply
from greenroom_simulation.schemas import Schema, one_of, record, string

WRITE, INTERVIEW = "write", "interview"
FOUND = 5
_QUERY_CHARACTERS, _QUESTION_CHARACTERS = 60, 240
_MEMBERS = 8

Releases = Mapping[str, Sequence[str]]
"""The texts of each variant's statements and news."""


class Sources(Protocol):
    plan: Plan
    brief: Brief
    releases: Releases
    menu: str

    def schema(self, *, may_write: bool) -> Schema: ...

    async def use(self, call: Reply) -> list[Evidence]:
        """The best first."""

    def start(self, question: str) -> list[Evidence]:
        """What a conversation begins from: the verdict, and the words that match."""


def tool_schema(
    searches: Iterable[str],
    topics: Iterable[str],
    agents: Iterable[str],
    variants: Iterable[str],
    *,
    may_write: bool,
) -> Schema:
    calls = [
        record(tool=one_of(searches), words=string(_QUERY_CHARACTERS)),
        record(tool=one_of(["metrics"]), of=one_of(topics)),
    ]
    if agents := list(agents):
        question = string(_QUESTION_CHARACTERS, 10)
        whom = {"agent": one_of(agents), "variant": one_of(variants)}
        calls.append(record(tool=one_of([INTERVIEW]), **whom, question=question))
    if may_write:
        calls.append(record(tool=one_of([WRITE])))
    return record(call={"anyOf": calls})


def typical(public: Iterable[Agent]) -> list[Agent]:
    """One for each segment and side, or a few of those."""
    members: dict[object, Agent] = {}
    for agent in public:
        members.setdefault((agent.segment, agent.stance.side), agent)
    return [*members.values()][:: -(-len(members) // _MEMBERS) or 1]
