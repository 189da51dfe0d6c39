"""The graph's facts over time: those of the documents, and the ties, sides and goals of a run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from greenroom_simulation.actions import SET_GOAL
from greenroom_simulation.analysis.history import Camp, History
from greenroom_simulation.knowledge import Fact, Knowledge

_ENDED = "no longer "
_SIDES = {Camp.OPPONENTS: "opposes", Camp.UNDECIDED: "is undecided on", Camp.SUPPORTERS: "supports"}


@dataclass(frozen=True)
class Dated:
    sentence: str
    since: str
    until: str | None = None
    """When a later fact superseded it. None while it is current."""


def superseded(facts: Sequence[Fact]) -> set[Fact]:
    """Those that a later sentence says no longer hold."""
    ended = {
        (fact.source, fact.relation.removeprefix(_ENDED), fact.target): fact
        for fact in facts
        if fact.relation.startswith(_ENDED)
    }
    return {
        fact
        for fact in facts
        if (later := ended.get((fact.source, fact.relation, fact.target)))
        and later.passage >= fact.passage
        and later.sentence != fact.sentence
    }


def of_documents(knowledge: Knowledge) -> list[Dated]:
    """The public ones alone, since a report is passed around."""
    facts = knowledge.public_facts()
    over = superseded(facts)
    dated: dict[str, Dated] = {}
    for fact in facts:
        if fact in over or fact.sentence not in dated:
            source = knowledge.passages[fact.passage].cite(fact.sentence)
            until = "a later passage" if fact in over else None
            dated[fact.sentence] = Dated(fact.sentence, source, until)
    return list(dated.values())


def of_run(history: History) -> list[Dated]:
    dated: list[Dated] = []
    latest: dict[object, int] = {}
    for subject, round, sentence in _changes(history):
        if subject in latest:
            if dated[latest[subject]].sentence == sentence:
                continue
            dated[latest[subject]] = replace(dated[latest[subject]], until=f"round {round}")
        latest[subject] = len(dated)
        dated.append(Dated(sentence, f"round {round}"))
    return dated


def _changes(history: History) -> Iterator[tuple[object, int, str]]:
    """What each is about, its round, and what holds from then on. For one subject, in order."""
    agents = history.agents
    what = history.scene.brief.author if history.scene.brief.is_reversed else "the proposition"
    for round, poll in history.polls.items():
        for id, support in poll.items():
            yield id, round, f"{agents[id].name} {_SIDES[Camp.of(support)]} {what}."
    for event in history.events:
        if event.kind.tie and event.addressee is not None:
            pair = event.actor, event.addressee
            yield (
                pair,
                event.round,
                f"{agents[pair[0]].name} {event.kind.tie} {agents[pair[1]].name}.",
            )
        elif (
            history.scene.rules.game
            and event.platform
            and event.post is None
            and event.kind.importance
        ):
            yield object(), event.round, f"{history.headline(event)}."
        elif event.kind is SET_GOAL:
            yield (
                (event.actor, "goal"),
                event.round,
                f"The goal of {agents[event.actor].name} (simulated): {event.text}",
            )
