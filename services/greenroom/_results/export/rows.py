"""A study as flat records. Whatever a model may have written has `simulated` beside it."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from greenroom._results.record import StudyRecord
from greenroom._results.wording import rounded
from greenroom_simulation.actions import ARRIVE
from greenroom_simulation.analysis.history import History
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Event
from greenroom_simulation.readings import Measure

Row = dict[str, Any]
_OF_A_GAME = ("zone", "good", "amount", "destination", "intent", "vote")


def actions(record: StudyRecord) -> Iterator[Row]:
    for history in record.histories:
        for number, event in history.numbered():
            ruled = _ruled(history, event, number) if record.plan.rules.game else {}
            yield _action(history, event) | ruled


def _ruled(history: History, event: Event, number: int) -> Row:
    told = " | ".join(history.agents[id].name for id in event.told)
    details = {key: event.details.get(key) for key in _OF_A_GAME}
    return {"number": number, "what": history.headline(event), "told": told or None} | details


def scores(record: StudyRecord) -> Iterator[Row]:
    for variant, found in record.scores.items() if record.plan.rules.game else ():
        for replicate, score in (pair for own in found.values() for pair in own.items()):
            which = {"variant": variant, "replicate": replicate, "score": score.name}
            yield which | {"value": rounded(score.value), "simulated": True}


def agents(cast: Iterable[Agent]) -> Iterator[Row]:
    columns = ["name", "handle", "stakeholder", "segment", "occupation", "age", "stance", "reason"]
    columns += ["stake", "weight", "bio", "model"]
    for agent in cast:
        yield {column: getattr(agent, column) for column in columns} | {"simulated": True}


def newcomers(record: StudyRecord) -> Iterator[Row]:
    """Each run of a game has its own."""
    for history in record.histories:
        for event in (event for event in history.events if event.kind is ARRIVE):
            agent, before = (history.agents[id] for id in (event.actor, event.addressee or 0))
            who = {"name": agent.name, "succeeds": before.name, "segment": agent.segment}
            yield _when(history, event.round) | who | {"model": agent.model, "simulated": True}


def polls(record: StudyRecord) -> Iterator[Row]:
    for history in record.histories:
        for round, poll in history.polls.items():
            for agent in map(history.agents.__getitem__, poll):
                levels = {
                    m: history.levels.get(m, {}).get(round, {}).get(agent.id) for m in Measure
                }
                who = {"agent": agent.name, "segment": agent.segment}
                yield _when(history, round) | who | rounded(levels) | {"simulated": True}


def population(record: StudyRecord) -> Iterator[Row]:
    """With archetypes, each segment's means over everyone in it."""
    public = record.scene.headcount.public if record.scene.headcount else {}
    for history in record.histories:
        levels = history.totals.levels if history.totals else {}
        for round, poll in levels.get(Measure.SUPPORT, {}).items():
            for segment in poll:
                people, played = sum(public[segment]), len(history.segments[segment])
                who = {"segment": segment, "people": people, "played": played}
                means = {m: levels.get(m, {}).get(round, {}).get(segment) for m in Measure}
                yield _when(history, round) | who | rounded(means) | {"simulated": True}


def differences(record: StudyRecord) -> Iterator[Row]:
    for lean, comparison in record.comparisons.items():
        yield from ({"public": lean, **rounded(asdict(found))} for found in comparison.differences)


def _when(history: History, round: int) -> Row:
    return {"variant": history.run.variant, "replicate": history.run.replicate, "round": round}


def _action(history: History, event: Event) -> Row:
    def name(agent: int | None) -> str | None:
        return None if agent is None else history.agents[agent].name

    masked = event.pseudonymous and event.agent is not None
    return _when(history, event.round) | {
        "agent": name(event.agent),
        "platform": event.platform,
        "action": event.kind.exported_as.format(name=event.action, **event.details),
        "target": name(event.addressee) if event.kind.aim == "agent" else event.target,
        "text": None if event.withheld else event.text or None,
        "post": event.post,
        "origin": event.origin,
        "handle": history.scene.name(event) if masked else None,
        "view": event.view,
        "tone": history.tones.get(event.post or 0),
        "withheld": event.withheld,
        "confidential": event.confidential,
        "simulated": not event.scheduled,
    }
