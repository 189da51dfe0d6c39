"""From an event as the user wrote it to one that a run can play."""

from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

from greenroom._spec.plan import Plan, PlannedEvent
from greenroom._spec.study_file import EventEntry, OpeningPost
from greenroom._spec.typed import parse_yaml
from greenroom_adapters.documents.files import located
from greenroom_adapters.documents.prose import clean
from greenroom_adapters.documents.reader import Reader
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.errors import BadInput
from greenroom_simulation.events import Origin
from greenroom_simulation.scheduled import Choice, ScheduledEvent, pool
from greenroom_simulation.text import nearest


def plan_post(post: OpeningPost) -> PlannedEvent:
    text, names = clean(post.text, "An opening post"), (post.author,) if post.author else ()
    return PlannedEvent(
        0, Origin.OPENING, text, names, segment=post.segment, platform=post.platform
    )


def plan_event(
    event: EventEntry, read: Callable[[str], str], is_draft: bool = False
) -> PlannedEvent:
    """`read` gives an announcement's text."""
    typed = event.text or event.news or event.rumour
    text = clean(typed, "An event") if typed else read(event.announcement or "")
    if not event.rumour:
        origin, names = (Origin.STATEMENT, (event.author,)) if event.author else (Origin.NEWS, ())
        return PlannedEvent(
            event.round, origin, text, names, platform=event.platform, is_draft=is_draft
        )
    rule = " ".join(event.to).casefold().replace("-", "_").replace(" ", "_") or Choice.RANDOM
    if rule in tuple(Choice):
        chosen = (), Choice(rule), event.count or 1, event.segment
        return PlannedEvent(event.round, Origin.RUMOUR, text, *chosen, event.platform)
    if close := get_close_matches(rule, Choice, 1, cutoff=0.8):
        raise BadInput(f"A rumour cannot go to `{event.to[0]}`. Did you mean `{close[0]}`?")
    if event.count or event.segment:
        raise BadInput(
            f"A rumour to {', '.join(event.to)} takes no `count` or `segment`. Those go with "
            f"one of: {', '.join(Choice)}."
        )
    return PlannedEvent(event.round, Origin.RUMOUR, text, event.to, platform=event.platform)


def typed_event(text: str, round: int | None, reader: Reader) -> PlannedEvent:
    """One event from the command line: as in a study file, or plain text for a piece of news."""
    if text.lstrip().startswith("{"):
        entry = parse_yaml(text, EventEntry, "--event", **({"round": round} if round else {}))
    elif round is None:
        raise BadInput("Give --at, the round in which the event happens.")
    else:
        entry = EventEntry(round, news=clean(text, "--event"))
    if entry.round < (round or 0):
        raise BadInput(f"--event is for round {entry.round}, which is before --at {round}.")
    return plan_event(entry, lambda path: reader.document(located(Path(), path)).text)


def check_event(event: PlannedEvent, plan: Plan, variant: str) -> None:
    platforms = plan.rules.open_platforms
    if event.round > plan.rounds:
        raise BadInput(
            f"The variant {variant} has an event in round {event.round}, but the study ends after "
            f"round {plan.rounds}."
        )
    if plan.rules.game and event.origin is not Origin.NEWS:
        raise BadInput(f"The {plan.rules.platforms[0]} takes no event but news.")
    if event.platform not in (None, *platforms):
        raise BadInput(f"An event is for the {event.platform}, where this study cannot post.")
    if event.origin in (Origin.RUMOUR, Origin.OPENING) and not platforms:
        raise BadInput(f"Each {event.origin} needs a platform that agents can post on.")


class Roster:
    """The cast by name, in any letter case, with the study file's own names for stakeholders."""

    def __init__(
        self, agents: Sequence[Agent], aliases: Mapping[str, int], has_followers: bool = False
    ) -> None:
        self._agents = agents
        self._cast = "who is played" if has_followers else "in the cast"
        self._of_them = " that the model plays" if has_followers else ""
        names = {**{agent.name: agent.id for agent in agents}, **aliases}
        self._ids = {name.casefold(): id for name, id in names.items()}

    def id(self, name: str) -> int:
        if name.casefold() not in self._ids:
            meant = nearest(name, (agent.name for agent in self._agents))
            raise BadInput(f"Nobody {self._cast} is called {name}. Did you mean {meant}?")
        return self._ids[name.casefold()]

    def event(self, event: PlannedEvent) -> ScheduledEvent:
        if event.origin is not Origin.NEWS and not event.names:
            there = len(pool(self._agents, event.segment))
            if there < event.count:
                segments = ", ".join(dict.fromkeys(agent.segment for agent in self._agents))
                raise BadInput(
                    f"The {event.origin} of round {event.round} needs {event.count} from "
                    f"{event.segment or 'the public'}, which has {there}{self._of_them}. "
                    f"The segments are: {segments}."
                )
        agents = tuple(dict.fromkeys(map(self.id, event.names)))
        chosen = event.choice, event.count, event.segment
        return ScheduledEvent(
            event.round, event.origin, event.text, agents, *chosen, event.platform
        )
