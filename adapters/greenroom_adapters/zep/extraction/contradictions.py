"""Finding the facts that a later one supersedes. They are dated and kept, never removed.

Code picks the suspects and the model judges them, so most episodes cost no call here.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from greenroom_adapters.graph.details import UNTYPED
from greenroom_adapters.graph.ontology import phrase
from greenroom_adapters.graph.records import Edge
from greenroom_adapters.graph.tenses import marks_change
from greenroom_adapters.zep.errors import NotFound
from greenroom_adapters.zep.extraction.changes import Changes
from greenroom_adapters.zep.journal.records import Records
from greenroom_simulation.model import Model, Prompt, Question, Reply
from greenroom_simulation.schemas import as_key, one_of, record
from greenroom_simulation.tasks import together
from greenroom_simulation.text import figures, one_line

_LATEST_OF_A_PAIR = 4
_CASES_A_CALL = 4
# Relations in which a new target, or a new source, may well take the place of the last.
_ONE_TARGET = re.compile(r"works (?:for|at)|employed|lives|resides|located|based|married|owned")
_ONE_SOURCE = re.compile(r"leads|heads|chairs|\b(?:ceo|head|mayor|president) of|married")


@dataclass(frozen=True)
class Case:
    earlier: Edge
    later: Edge

    @property
    def evident(self) -> bool:
        """The later one says in so many words that the earlier has ended."""
        same = {(e.source, e.name, e.target) for e in (self.earlier, self.later)}
        return len(same) == 1 and self.later.invalid_at is not None and not self.later.valid_at


def suspects(fresh: Sequence[Edge], held: Records) -> list[Case]:
    """Episodes can arrive out of order, so the fresh fact may be the earlier of the two."""
    cases = (
        in_order(old, new)
        for place, new in enumerate(fresh)
        for old in _rivals(new, held, fresh[:place])
        if old.fact != new.fact
    )
    return [case for case in cases if case.earlier.invalid_at is None]


def in_order(old: Edge, new: Edge) -> Case:
    """By the dates that the facts state if both state one, and else by when they were told."""
    one, other = (None if edge.valid_at == edge.told_at else edge.valid_at for edge in (old, new))
    precedes = one <= other if one and other else old.told_at <= new.told_at
    return Case(old, new) if precedes else Case(new, old)


def ended(earlier: Edge, later: Edge, now: datetime) -> Edge:
    when = later.valid_at or later.invalid_at or later.told_at
    when = max(when, earlier.valid_at or when)
    return replace(
        earlier,
        invalid_at=min(when, earlier.invalid_at or when),
        expired_at=now,
        superseded_by=tuple(dict.fromkeys((*earlier.superseded_by, later.uuid))),
        stated_end=earlier.stated_end if earlier.superseded_by else earlier.invalid_at,
    )


def _rivals(new: Edge, held: Records, just_told: Sequence[Edge]) -> Iterator[Edge]:
    ends = {new.source, new.target}
    beside = [old for old in reversed(just_told) if ends & {old.source, old.target}]
    # Within one episode, facts are taken to stand together unless the sentence says otherwise.
    beside = beside if marks_change(new.fact) else []
    pair = [
        *(old for old in beside if {old.source, old.target} == ends),
        *held.between(new.source, new.target),
    ]
    yield from [old for old in pair if not old.expired_at][:_LATEST_OF_A_PAIR]
    if new.name != UNTYPED and new.invalid_at is None:
        alike = (old for old in beside if old.name == new.name)
        one_end = (o for o in alike if (o.source == new.source) != (o.target == new.target))
        for old in (*one_end, *held.sharing_an_end(new)):
            usually = _ONE_TARGET if old.source == new.source else _ONE_SOURCE
            if usually.search(phrase(new.name)) or marks_change(new.fact):
                yield old


async def supersede(changes: Changes, cases: Sequence[Case], model: Model) -> None:
    """End each earlier fact that the later one has put an end to."""
    doubtful = [case for case in cases if not case.evident]
    verdicts = await together(
        model.ask(_verdicts(doubtful[start : start + _CASES_A_CALL], changes))
        for start in range(0, len(doubtful), _CASES_A_CALL)
    )
    states: dict[str, Edge] = {}
    for case in [*(c for found in verdicts for c in found), *(c for c in cases if c.evident)]:
        earlier = states.get(case.earlier.uuid, case.earlier)
        states[earlier.uuid] = ended(earlier, case.later, changes.now)
    for edge in states.values():
        changes.end(edge)


def _verdicts(cases: Sequence[Case], changes: Changes) -> Question[list[Case]]:
    """Asked if a fact still holds, a small model always says no. It can finish a sentence."""

    def name(uuid: str) -> str:
        if node := changes.node(uuid):
            return node.name
        raise NotFound("A node was deleted while its facts were compared.")

    def options(case: Case) -> list[str]:
        """The first says that the earlier fact stands."""
        old = case.earlier
        if old.source == old.target:
            return ["The earlier one still holds", "The earlier one no longer holds"]
        verb = "is related to" if old.name == UNTYPED else phrase(old.name)
        source, rest = name(old.source), f"{verb} {name(old.target)}"
        before, after = figures(old.fact), figures(case.later.fact)
        verdicts = [f"{source} still {rest}", f"{source} no longer {rest}"]
        if before - after and after - before:
            verdicts.append(f"{source} {rest}, with a corrected figure")
        return verdicts

    def read(reply: Reply) -> list[Case]:
        return [case for field, case in fields.items() if reply[field] != options(case)[0]]

    fields = {
        as_key(f"{n}. After “{one_line(case.later.fact)}”") if cases[1:] else "now": case
        for n, case in enumerate(cases, 1)
    }
    listing = "\n\n".join(
        f'Earlier: "{one_line(c.earlier.fact)}"\nLater: "{one_line(c.later.fact)}"' for c in cases
    )
    return Question(
        Prompt(
            "contradictions",
            "",
            "You keep a record of facts up to date. Answer in JSON.",
            f"{listing}\nWhat is true now?",
        ),
        record(**{field: one_of(options(case)) for field, case in fields.items()}),
        20 + sum(60 + len(field) for field in fields),
        read,
    )
