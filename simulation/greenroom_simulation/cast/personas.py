"""Giving the public its voice, in a bounded number of calls: members who are alike share a life."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.cast.public import apportion
from greenroom_simulation.errors import GreenroomError
from greenroom_simulation.mind.prompts import (
    checked_reason,
    describe_stance,
    reason_request,
    world_prompt,
)
from greenroom_simulation.model import Prompt, Question, Reply
from greenroom_simulation.schemas import record, string
from greenroom_simulation.text import first_sentence, one_line, shorten

_SENTENCE_CHARACTERS = 240
_REASON_TOKENS = 150
_BIO_TOKENS = 200
_NAME_A_JOB = "Name your job in one or two words."


@dataclass(frozen=True)
class Life:
    like: Agent
    """The member for whom it was written."""
    occupation: str
    """One that the model made up, for members who were given none."""
    reason: str


@dataclass(frozen=True)
class Voice:
    """A life that is to be written."""

    like: Agent
    any_job: bool = False
    """Whether it must suit members who were given different jobs."""


def to_voice(members: Sequence[Agent], most: int) -> list[Voice]:
    """One for everyone who lacks a life, or else `most` that can be shared."""
    mute = [member for member in members if not member.reason]
    if len(mute) <= most:
        return list(map(Voice, mute))
    groups: defaultdict[tuple[str, Stance], list[Agent]] = defaultdict(list)
    for member in mute:
        groups[member.segment, member.stance].append(member)
    if len(groups) > most:  # The smallest groups share a life that has only their stance.
        largest = sorted(groups, key=lambda key: -len(groups[key]))[: most - len(Stance)]
        rest: defaultdict[Stance, list[Agent]] = defaultdict(list)
        for key, group in groups.items():
            if key not in largest:
                rest[key[1]] += [replace(member, segment="", bio="") for member in group]
        sharing = [*(groups[key] for key in largest), *rest.values()]
        return [voice for group in sharing for voice in _shared(group, 1)]
    extra = apportion({key: len(group) - 1 for key, group in groups.items()}, most - len(groups))
    return [voice for key, group in groups.items() for voice in _shared(group, 1 + extra[key])]


def _shared(group: Sequence[Agent], lives: int) -> Iterator[Voice]:
    """Written without what sets the group's members apart, unless each has a life of its own."""
    bios, jobs = ({getattr(member, name) for member in group} for name in ("bio", "occupation"))
    is_shared = lives < len(group)
    for member in group[:lives]:
        like = replace(member, bio="") if is_shared and len(bios) > 1 else member
        yield Voice(like, is_shared and len(jobs) > 1)


def life(voice: Voice, brief: Brief) -> Question[Life]:
    member, needs_job = voice.like, not (voice.any_job or voice.like.occupation)
    field, request = reason_request(member.stance, brief)
    fields = {"my_job": string(40)} if needs_job else {}

    def read(reply: Reply) -> Life:
        occupation = one_line(reply["my_job"]).rstrip(".,") if needs_job else ""
        reason = shorten(first_sentence(reply[field], _SENTENCE_CHARACTERS), _REASON_TOKENS)
        return Life(member, occupation, checked_reason(reason, member.stance, brief))

    lines = [
        member.segment and f"You belong to this group: {member.segment}.",
        f"You are {member.age}.",
        shorten(member.bio, _BIO_TOKENS),
        describe_stance(member.stance, brief),
    ]
    job = _NAME_A_JOB if needs_job else f"Your job: {member.occupation}."
    task = request if voice.any_job else f"{job} {request} Make it about your own life."
    return Question(
        Prompt(
            "life",
            str(member.id),
            world_prompt(brief),
            f"{' '.join(filter(None, lines))}\n{task}",
            temperature=0.7,
        ),
        record(**fields, **{field: string(_SENTENCE_CHARACTERS, 15)}),
        180,
        read,
    )


def voiced(members: Sequence[Agent], lives: Sequence[Life]) -> Iterator[Agent]:
    """Each member has its own life, or shares one of its group, stance or side, in that order."""
    shared: defaultdict[object, list[Life]] = defaultdict(list)
    for lived in lives:
        for key in _likenesses(lived.like):
            shared[key].append(lived)
    turns = {key: cycle(group) for key, group in shared.items()}
    for member in members:
        if member.reason:
            yield member
            continue
        keys = [*_likenesses(member)[:2], ("", member.stance), *_likenesses(member)[2:]]
        found = next((turns[key] for key in keys if key in turns), None)
        if found is None:
            raise GreenroomError("Stopping: the model could not write a public. Use a larger one.")
        lived = next(found)
        yield replace(member, occupation=member.occupation or lived.occupation, reason=lived.reason)


def _likenesses(member: Agent) -> tuple[object, ...]:
    return f"agent {member.id}", (member.segment, member.stance), member.stance, member.stance.side
