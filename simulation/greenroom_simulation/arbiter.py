"""Turning decisions into events, with no model and no regard to when they arrived."""

from collections.abc import Iterable
from dataclasses import replace

from greenroom_simulation.events import Decision, Event
from greenroom_simulation.world import World


def arbitrate(world: World, decisions: Iterable[Decision]) -> list[Event]:
    ordered = sorted(decisions, key=lambda decision: decision.actor)
    for decision in ordered:
        if decision.target is not None and decision.target not in decision.seen:
            raise ValueError(
                f"Agent {decision.agent} acted on post {decision.target}, which it never saw."
            )
    checked = [replace(d, withheld=True) if is_withheld(world, d) else d for d in ordered]
    for arena in world.arenas.values():
        checked = arena.resolve(checked)
    return numbered(world, checked)


def is_withheld(world: World, decision: Decision) -> bool:
    return decision.kind.writes and world.blocks(decision.text)


def numbered(world: World, events: Iterable[Event]) -> list[Event]:
    """With the next ids given to those that create a post."""
    given, last = [], len(world.posts)
    for event in events:
        if event.kind.writes and not event.withheld:
            event = replace(event, post=(last := last + 1))
        given.append(event)
    return given
