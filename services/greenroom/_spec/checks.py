"""The mistakes in a study that no single key shows."""

from collections.abc import Iterator, Sequence

from greenroom._spec.events import check_event
from greenroom._spec.plan import Given, Plan, PlannedEvent
from greenroom._spec.study_file import MOST_PRETESTED, MOST_ROUNDS
from greenroom_simulation.arenas.registry import ARENAS, StudyRules
from greenroom_simulation.cast.agent import STAKEHOLDERS
from greenroom_simulation.cast.profile import CastRules, Row
from greenroom_simulation.errors import BadInput
from greenroom_simulation.knowledge import Document, Role
from greenroom_simulation.rules import Rules
from greenroom_simulation.text import nearest

_DRAWING = ("shape", "degree", "rewiring", "homophily", "stakeholders_followed")


def segment_names(cast: CastRules, rows: Sequence[Row]) -> set[str]:
    """Those known before there is a cast, in lower case."""
    names = (*(segment.name for segment in cast.segments), *(row.segment for row in rows))
    return {name.casefold() for name in names if name}


def check(plan: Plan, given: Given, documents: Sequence[Document]) -> None:
    is_asked = plan.question or plan.rules.game
    if plan.open_question and (plan.proposition or plan.poll_every or not is_asked):
        raise BadInput("`open_question` needs a `question`, and no `proposition` or `poll_every`.")
    check_sensitivity(plan)
    polled = not (plan.proposition or plan.open_question)
    is_unknown = all(document.role is not Role.PUBLIC for document in documents)
    if polled and is_unknown and not plan.first_drafts:
        raise BadInput(
            "No document is public, so there is nothing to draw the poll from without giving a "
            "secret away. Add a public document, a draft, or a `proposition`."
        )
    if plan.rounds > MOST_ROUNDS:
        raise BadInput(f"That makes {plan.rounds:,} rounds, and the most is {MOST_ROUNDS:,}.")
    if len(segment_names(plan.cast, ())) < len(plan.cast.segments):
        raise BadInput("Two segments have the same name.")
    if plan.is_pretest:
        check_pretest(plan)
    else:
        _check_debate(plan, given)


def check_pretest(plan: Plan) -> None:
    if not plan.pretested:
        raise BadInput("A pretest needs a draft, and cannot have an `open_question`.")
    if len(plan.pretested) > MOST_PRETESTED:
        raise BadInput(f"A pretest takes {MOST_PRETESTED} drafts, not {len(plan.pretested)}.")


def _check_debate(plan: Plan, given: Given) -> None:
    check_stakeholders(plan.rules, max(plan.places, len(given.stakeholders)))
    if idle := list(_idle(plan.rules)):
        raise BadInput("\n".join(f"`{key}` does nothing {why}." for key, why in idle))
    segments = segment_names(plan.cast, given.public)
    segments |= {person.segment.casefold() for person in given.audience.people}
    if plan.archetypes:
        _check_archetypes(plan, plan.archetypes, len(segments))
    impulses, rules = plan.rules.mind.impulses, plan.rules
    speechless = impulses and not impulses.write and set(rules.platforms) <= {*rules.open_platforms}
    for variant, events in plan.variants.items():
        if speechless and not events:
            raise BadInput(
                f"With `write: 0`, nobody has anything to answer in the variant {variant}. "
                "Add an opening post."
            )
        for event in events:
            check_event(event, plan, variant)
            _check_audience(event, plan, segments)


def _check_archetypes(plan: Plan, archetypes: int, segments: int) -> None:
    if archetypes >= plan.agents:
        raise BadInput(
            f"{archetypes:,} archetypes are to stand for {plan.agents:,} agents. Give more "
            "agents, or no archetypes."
        )
    if archetypes < segments:
        raise BadInput(f"Each of the {segments:,} segments needs an archetype. Give more.")
    if not plan.rules.open_platforms:
        raise BadInput("Archetypes need a platform that the public can post on.")


def check_stakeholders(rules: Rules, stakeholders: int) -> None:
    for platform in rules.platforms:
        if stakeholders < (least := ARENAS[platform].least_stakeholders):
            raise BadInput(f"The {platform} needs {least} stakeholders. Name them under `cast`.")


def check_sensitivity(plan: Plan) -> None:
    if plan.sensitivity and (plan.open_question or len(plan.variants) < 2):
        raise BadInput(
            "`sensitivity` tests whether a winner holds, so it needs polls and two variants."
        )


def _idle(rules: Rules) -> Iterator[tuple[str, str]]:
    """The settings that were changed, but that another one switches off."""
    usual, network = StudyRules(), rules.network
    for platform in ARENAS:
        if platform not in rules.platforms and getattr(rules, platform) != getattr(usual, platform):
            yield platform, "unless it is among the `platforms`"
    conditions = (
        (
            "without `exposure: linear_threshold`",
            ["threshold"],
            network.exposure != "linear_threshold",
        ),
        ("without `edges`", ["mutual"], not network.edges),
        ("with `edges`", _DRAWING, bool(network.edges)),
        ("in a `scale_free` network", ["rewiring"], network.shape == "scale_free"),
    )
    for why, keys, is_off in conditions:
        if is_off:
            yield from ((k, why) for k in keys if getattr(network, k) != getattr(usual.network, k))


def _check_audience(event: PlannedEvent, plan: Plan, segments: set[str]) -> None:
    if event.count > plan.agents:
        raise BadInput(f"A rumour is for {event.count} agents, but there are {plan.agents}.")
    if plan.archetypes and event.count > plan.archetypes:
        raise BadInput(
            f"A rumour is for {event.count:,} agents. It is told to those who are played, and "
            f"there are {plan.archetypes:,} archetypes."
        )
    known = {STAKEHOLDERS.casefold(), *segments}
    if segments and event.segment and event.segment.casefold() not in known:
        meant = nearest(event.segment, known)
        raise BadInput(f"There is no segment {event.segment}. Did you mean `{meant}`?")
