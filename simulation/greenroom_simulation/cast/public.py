"""The synthetic public. Code draws each member's stance, because a model left to itself writes a
crowd that agrees; the model supplies the segments and each member's circumstances.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from faker import Faker

from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.chance import chance, seed_for
from greenroom_simulation.model import Prompt, Question, Rejected, Reply
from greenroom_simulation.prompts import describe_stance, reason_request, world_prompt
from greenroom_simulation.schemas import array, record, string
from greenroom_simulation.text import first_sentence, one_line, words

MOST_LIVES = 60
"""Beyond this many members, lives are shared, so that a large public costs no more calls."""

# Dealt in opposing pairs, each within one segment, so that no group starts out leaning one way.
_STANCES = (
    *(Stance.STRONGLY_AGAINST, Stance.STRONGLY_FOR),
    *(Stance.AGAINST, Stance.FOR),
    *(Stance.UNDECIDED, Stance.UNDECIDED),
    *(Stance.STRONGLY_FOR, Stance.STRONGLY_AGAINST),
    *(Stance.FOR, Stance.AGAINST),
)
_VOICES = (
    "blunt, in short sentences",
    "heartfelt, speaking of your family",
    "witty and dry",
    "slangy and informal",
    "thrifty, counting the cost",
    "passionate and direct",
    "pointed, asking one question",
)
_SEGMENTS = 4  # Shares no factor with the pairs or the voices, so every mix comes up.
_SEGMENT_CHARACTERS = 60
_SENTENCE_CHARACTERS = 240


@dataclass(frozen=True)
class Life:
    segment: str
    stance: Stance
    bio: str
    reason: str


def segments(brief: Brief, stakeholders: Collection[str]) -> Question[list[str]]:
    taken = {name.casefold() for name in stakeholders}

    def read(reply: Reply) -> list[str]:
        named = (one_line(group["people"]).strip(" ,.") for group in reply["groups"])
        kept = {n.casefold(): n[0].upper() + n[1:] for n in named if words(n) and "{" not in n}
        found = [name for key, name in kept.items() if key not in taken]
        if len(found) < 2:
            raise Rejected("it needs different groups of ordinary people")
        return found

    return Question(
        Prompt(
            "segments",
            "",
            world_prompt(brief),
            f'The debate is about this view: "{brief.proposition}"\n'
            "Which ordinary people would feel this most in their daily lives? Name four different "
            "groups, in two to four words each. Do not group people by race or religion.",
        ),
        record(groups=array(record(people=string(_SEGMENT_CHARACTERS)), _SEGMENTS, _SEGMENTS)),
        120,
        read,
    )


def life(index: int, groups: Sequence[str], brief: Brief) -> Question[Life]:
    segment, stance = groups[index // 2 % len(groups)], _STANCES[index % len(_STANCES)]
    field, request = reason_request(stance)

    def read(reply: Reply) -> Life:
        bio = f"Your group: {segment}. Your job: {one_line(reply['my_job']).rstrip('.,')}."
        return Life(segment, stance, bio, first_sentence(reply[field], _SENTENCE_CHARACTERS))

    return Question(
        Prompt(
            "life",
            str(index),
            world_prompt(brief),
            f"You belong to this group: {segment}. {describe_stance(stance, brief)}\n"
            f"Name your job in one or two words. {request} Make it about your own life.",
            temperature=0.7,
        ),
        record(**{"my_job": string(40), field: string(_SENTENCE_CHARACTERS, 15)}),
        180,
        read,
    )


def draw_public(
    lives: Sequence[Life], stakeholders: Sequence[Agent], size: int, seed: int
) -> list[Agent]:
    first, total = len(stakeholders), len(stakeholders) + size
    names = _names(size, {agent.name for agent in stakeholders}, seed)

    def member(index: int) -> Agent:
        id, lived = first + index, lives[index % len(lives)]
        random = chance(seed, "member", index)
        follows = random.sample(range(first), min(first, 2))
        follows += random.sample(range(first, total), min(size, 3))
        return Agent(
            id=id,
            name=names[index],
            stakeholder=False,
            segment=lived.segment,
            role=lived.segment,
            bio=lived.bio,
            stance=lived.stance,
            reason=lived.reason,
            voice=_VOICES[(index + seed) % len(_VOICES)],
            activity=random.uniform(0.5, 0.9),
            follows=tuple(sorted(set(follows) - {id})),
        )

    return [member(index) for index in range(size)]


def _names(count: int, taken: set[str], seed: int) -> list[str]:
    """A given name and an initial, which cannot be mistaken for a person in the documents."""
    faker = Faker("en_US")
    faker.seed_instance(seed_for(seed, "names"))
    names = []
    for index in range(count):
        name = f"{faker.first_name()} {faker.last_name()[0]}"
        names.append(f"{name}{index}" if name in taken else name)
        taken.add(name)
    return names
