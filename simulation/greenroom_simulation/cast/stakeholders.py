"""Agents for the people and bodies that the documents name.

A persona draws on public passages only. It is spoken from in every turn, so anything private in
it would leak by accident; secrets reach their holders through recall, marked as secrets.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.knowledge import Entity, Knowledge
from greenroom_simulation.mind.prompts import history, shared_prompt
from greenroom_simulation.model import Prompt, Question, Reply
from greenroom_simulation.schemas import one_of, record, string
from greenroom_simulation.text import bare_name, quoted, whole_sentences
from greenroom_simulation.tier import Tier
from greenroom_simulation.tokens import reply_tokens

UNGRAPHED = "named in the study file"
_SUBJECT_CHARACTERS = 20
_GOAL_CHARACTERS, _VOICE_CHARACTERS = 120, 60
_LOUDNESS = ("loud", "ordinary", "quiet")


class Standing(StrEnum):
    OPPONENT = "opponent"
    PRESS = "press"
    AUTHOR = "insider"
    SUPPORTER = "supporter"
    OTHER = "onlooker"
    NOBODY = "no single voice"


_QUEUES = {
    Standing.OPPONENT: (0, 1),
    Standing.PRESS: (0.5, 4),
    Standing.AUTHOR: (-1, 2.5),
    Standing.SUPPORTER: (1.6, 2),
    Standing.OTHER: (1.7, 2),
}
"""When the first of each role is cast, and how long each further one waits."""
_AUTHORS_VOICES = 2
"""A further one comes after everyone else."""


@dataclass(frozen=True)
class Part:
    """A stakeholder as the graph has it, before the model gives it a persona."""

    name: str
    type: str
    known_as: frozenset[str]
    """The study file's names for it."""
    about: tuple[str, ...]
    """What is said of it, starting with the sentences that open with its name."""
    entity: int | None = None
    neighbours: tuple[str, ...] = ()
    """The names of those closest to it in the graph."""

    def bio(self, tier: Tier) -> str:
        return " ".join(self.about[: tier.bio_sentences])


@dataclass(frozen=True)
class Position:
    role: Standing
    stance: Stance
    loudness: int = 0
    """0 is the loudest."""


def candidates(knowledge: Knowledge, required: Mapping[str, str], most: int) -> list[Part]:
    """Those whom the study names, and up to `most` of the most central public speakers.

    `required` has the name to look for, by the study's name for it.
    """
    links: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for fact in knowledge.public_facts():
        links[fact.source][fact.target] += 1
        links[fact.target][fact.source] += 1

    def centrality(entity: Entity) -> tuple[int, int]:
        return len(links[entity.id]), len(knowledge.public_sentences(entity))

    chosen: dict[Entity | str, list[str]] = {}
    for alias, name in required.items():
        entity = knowledge.named(name)
        who = entity if entity and entity.public else bare_name(name).casefold()
        chosen.setdefault(who, []).append(alias)
    speakers = [e for e in knowledge.entities if e.speaks and e.public and e not in chosen]
    for entity in sorted(speakers, key=centrality, reverse=True)[:most]:
        chosen[entity] = []
    names = {entity.id: entity.name for entity in knowledge.entities}

    def opens(sentence: str, who: Entity) -> bool:
        return any(0 <= sentence.find(name) <= _SUBJECT_CHARACTERS for name in who.aliases)

    def part(who: Entity | str, aliases: list[str]) -> Part:
        if isinstance(who, str):
            about = tuple(knowledge.public_sentences_naming(who))
            return Part(_capitalised(required[aliases[0]]), UNGRAPHED, frozenset(aliases), about)
        about = tuple(sorted(knowledge.public_sentences(who), key=lambda s: not opens(s, who)))
        closest = tuple(names[other] for other, _ in links[who.id].most_common())
        return Part(_capitalised(who.name), who.type, frozenset(aliases), about, who.id, closest)

    return [part(who, aliases) for who, aliases in chosen.items()]


def _capitalised(name: str) -> str:
    return name[0].upper() + name[1:] if name.islower() else name


def position_of(part: Part, brief: Brief, tier: Tier) -> Question[Position]:
    def read(reply: Reply) -> Position:
        loudness = _LOUDNESS.index(reply["voice"])
        return Position(Standing(reply["role"]), Stance(reply["stance"]), loudness)

    task = (
        f"{part.name}. {part.bio(tier)}\n\nPlay no character now. What is the `role` of "
        f"{part.name}, as regards {brief.author}? An {Standing.OPPONENT} criticises it. The "
        f"{Standing.PRESS} reports on it. An {Standing.AUTHOR} is part of it, or works for it. A "
        f"{Standing.SUPPORTER} backs it from outside. An {Standing.OTHER} has taken no "
        f"side. A place, a thing or a crowd has {Standing.NOBODY}. Is its `voice` in this debate "
        f"loud, ordinary or quiet? What is its likely `stance` on the view "
        f"{quoted(brief.issue or '')}: {', '.join(Stance)}?"
    )
    schema = record(role=one_of(Standing), voice=one_of(_LOUDNESS), stance=one_of(Stance))
    return Question(Prompt("position", part.name, shared_prompt(brief), task), schema, 60, read)


def loyal(position: Position, brief: Brief, *, is_author: bool) -> Position:
    """An author stands by its own statement, and its own people do not break with it."""
    if not brief.author_side:
        return position
    if is_author:
        firmly = Stance.STRONGLY_AGAINST if brief.is_reversed else Stance.STRONGLY_FOR
        return Position(Standing.AUTHOR, firmly)
    if position.role is Standing.AUTHOR and brief.side(position.stance) < 1:
        return replace(position, stance=Stance.AGAINST if brief.is_reversed else Stance.FOR)
    return position


def choose(positions: Mapping[Part, Position], places: int) -> list[Part]:
    """All whom the study names, and then each side in turn, its loudest first."""
    chosen = [part for part in positions if part.known_as]
    counts = Counter(positions[part].role for part in chosen)
    turns = {}
    for part in sorted(positions, key=lambda part: positions[part].loudness):
        if not part.known_as and (role := positions[part].role) is not Standing.NOBODY:
            first, wait = _QUEUES[role]
            is_surplus = role is Standing.AUTHOR and counts[role] >= _AUTHORS_VOICES
            turns[part] = is_surplus, first + wait * counts[role]
            counts[role] += 1
    return chosen + sorted(turns, key=turns.__getitem__)[: max(0, places - len(chosen))]


def persona_of(agent: Agent, brief: Brief, tier: Tier) -> Question[Agent]:
    """It fills in what the agent lacks."""
    longest = tier.thought * 2 // 3
    sizes = {"stake": longest, "reason": longest, "goal": _GOAL_CHARACTERS}
    sizes["voice"] = _VOICE_CHARACTERS

    def read(reply: Reply) -> Agent:
        stake, reason, goal, voice = (whole_sentences(reply[f], size) for f, size in sizes.items())
        return replace(
            agent,
            stake=agent.stake or stake,
            reason=agent.reason or reason,
            goal=agent.goal or goal,
            voice=agent.voice or voice.rstrip("."),
        )

    lines = [f"You are {agent.name}. {agent.bio}".rstrip()]
    reason = "as your `reason`, what is on your mind"
    if brief.issue:
        lines.append(f"At the start, {history(agent.stance, brief)}")
        reason = "your `reason` for that"
    lines.append(
        f"In the first person, and in one or two short sentences of at most {longest} characters "
        f"each, give your `stake`, which is what you stand to gain or lose, and {reason}. Then in "
        "a few words give your `goal`, as the interest that you are there to serve, and your "
        "`voice`, as your usual manner of writing."
    )
    return Question(
        Prompt("stakeholder", agent.name, shared_prompt(brief), "\n".join(lines), 0.3),
        record(**{field: string(size, 4) for field, size in sizes.items()}),
        reply_tokens(sum(sizes.values())),
        read,
    )
