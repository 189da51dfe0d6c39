"""A study of a game, such as the commons: what it refuses, and the defaults that it brings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from greenroom._spec.plan import Plan
from greenroom._spec.study_file import StudyFile, VariantEntry
from greenroom._spec.typed import keys, validated
from greenroom_adapters.store.bodies import adapter
from greenroom_simulation.arenas.registry import GAMES, StudyRules
from greenroom_simulation.cast.profile import Row, Segment
from greenroom_simulation.cast.public import rows_of
from greenroom_simulation.errors import BadInput
from greenroom_simulation.rules import GameRules
from greenroom_simulation.text import nearest, one_line

_OF_A_DEBATE = (
    "proposition", "announcement", "opening_posts", "poll_every", "sensitivity", "archetypes",
    "audience", "people", "pretest_only", "ontology", "network",
)  # fmt: skip
_MEMORIES = 10


def with_game_defaults(file: StudyFile) -> StudyFile:
    """A study of anything else is left as it is."""
    for name, variant in file.variants.items():
        for unused in (g for g in GAMES if getattr(variant, g) and g not in file.platforms):
            raise BadInput(
                f"In the variant {name}, `{unused}` does nothing unless it is the platform."
            )
    if not (games := [name for name in file.platforms if name in GAMES]):
        return file
    if len({*file.platforms}) > 1:
        raise BadInput(
            f"The {games[0]} is a world of its own. Make it the only one of `platforms`."
        )
    game: GameRules = getattr(file, games[0])
    if idle := list(_idle(file, game)):
        raise BadInput(
            "\n".join(f"The {games[0]} has no use for {what}. Leave it out." for what in idle)
        )
    sections = {f"`{games[0]}`": game}
    sections |= {f"The variant {n}": r.game for n, r in changed_rules(file).items() if r.game}
    for where, rules in sections.items():
        if mistakes := list(rules.mistakes()):
            raise BadInput(
                "\n".join(f"{where}: {m}{'' if m[-1] == '?' else '.'}" for m in mistakes)
            )
    # Passing a fact on in the same words is no fault here.
    mind = replace(
        file.mind,
        repetition=1,
        memories=_MEMORIES if file.mind.memories is None else file.mind.memories,
    )
    rounds = file.rounds or (None if file.hours else game.rounds)
    return replace(file, open_question=True, clock=game.clock, mind=mind, rounds=rounds)


def changed_rules(file: StudyFile) -> dict[str, StudyRules]:
    """By variant, of those that change any."""
    name, found = str(file.platforms[0]), {}
    for variant, entry in file.variants.items():
        if (game := file.rules.game) and (changes := _plain(getattr(entry, name))):
            own = validated(type(game), _merged(_plain(game), changes), f"The variant {variant}")
            if own.in_force() == game.in_force():
                raise BadInput(f"The variant {variant} changes no rule that is in force.")
            found[variant] = replace(file.rules, **{name: own})  # type: ignore[arg-type]
    return found


def changes_of(plan: Plan, variant: str) -> dict[str, Any]:
    """The keys that a variant's entry in a study file needs, for its rules."""
    usual, own = plan.rules.game, plan.rules_of(variant).game
    if own is None or own == usual:
        return {}
    name = str(plan.rules.platforms[0])
    return {name: validated(keys(VariantEntry)[name], _apart(_plain(usual), _plain(own)), variant)}


def players(file: StudyFile, rows: Sequence[Row]) -> list[Row]:
    """The cast's outline: that of its file, or else the segments, led by those whom it names."""
    game, changed = file.rules.game, (rules.game for rules in changed_rules(file).values())
    assert game is not None
    named = {one_line(n).casefold(): n for own in (game, *changed) if own for n in own.names}
    size = len(rows) or file.agents or max(len(named), game.agents)
    if not max(len(named), 2) <= size <= game.most_agents:
        raise BadInput(
            f"This study takes {max(len(named), 2)} to {game.most_agents} agents, not {size:,}."
        )
    if not rows:
        drawn = rows_of(file.cast.segments or [Segment(game.segment)], size)
        return [replace(row, name=name) for row, name in zip_longest(drawn, named.values())]
    if file.agents is not None:
        raise BadInput("This study lists its cast, so it cannot be given a number of `agents`.")
    if any(row.stakeholder or row.secrets for row in rows):
        raise BadInput(
            f"{file.cast.file}: the {file.platforms[0]} has no stakeholders, and no secrets."
        )
    listed = {one_line(row.name).casefold(): row.name for row in rows if row.name}
    for key in (key for key in named if key not in listed):
        meant = f" Did you mean {nearest(named[key], listed.values())}?" if listed else ""
        raise BadInput(f"The study names {named[key]}, who is not in {file.cast.file}.{meant}")
    return [replace(row, segment=row.segment or game.segment) for row in rows]


def _idle(file: StudyFile, game: GameRules) -> Iterator[str]:
    usual = StudyFile()
    yield from (f"`{key}`" for key in _OF_A_DEBATE if getattr(file, key) != getattr(usual, key))
    if file.clock not in (usual.clock, game.clock):
        yield "a `clock`, since it has its own"
    if file.mind.impulses:
        yield "`impulses`"
    if file.cast.stakeholders or file.cast.most_stakeholders:
        yield "a stakeholder"
    if any(entry.private for entry in file.documents):
        yield "a private document"
    if not all(event.news for own in file.variants.values() for event, _ in file.events_of(own)):
        yield "any event but `news`"


def _plain(section: object) -> Any:
    return adapter(type(section)).dump_python(section, mode="json", exclude_none=True)


def _merged(under: object, over: object) -> object:
    """`{}` takes away all that was there."""
    if isinstance(under, dict) and isinstance(over, dict) and over:
        return under | {key: _merged(under.get(key), value) for key, value in over.items()}
    return over


def _apart(under: object, over: object) -> object:
    if isinstance(under, dict) and isinstance(over, dict):
        return {
            k: _apart(under.get(k), value) for k, value in over.items() if value != under.get(k)
        }
    return over
