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
    reason: str


def to_voice(members: Sequence[Agent], most: int) -> list[Agent]:
    """Those for whom a life is written: everyone who lacks one, or else `most` stand-ins."""
    mute = [member for member in members if not member.reason]
    if len(mute) <= most:
        return mute
    groups: defaultdict[tuple[str, Stance], list[Agent]] = defaultdict(list)
    for member in mute:
        groups[member.segment, member.stance].append(member)
    if len(groups) > most:  # The smallest groups share a life that has only their stance.
        largest = sorted(groups, key=lambda key: -len(groups[key]))[: most - len(Stance)]
        rest = {key[1]: group[0] for key, group in groups.items() if key not in largest}
        blanks = [replace(m, segment="", bio="", occupation="") for m in rest.values()]
        return [groups[key][0] for key in largest] + blanks
    extra = apportion({key: len(group) - 1 for key, group in groups.items()}, most - len(groups))
    # Written for nobody in particular, since others will share it.
    varied = {key for key, group in groups.items() if len({m.bio for m in group}) > 1}
    return [
        replace(member, bio="") if key in varied else member
        for key, group in groups.items()
        for member in group[: 1 + extra[key]]
    ]


def life(member: Agent, brief: Brief) -> Question[Life]:
    field, request = reason_request(member.stance, brief)
    fields = {} if member.occupation else {"my_job": string(40)}

    def read(reply: Reply) -> Life:
        occupation = member.occupation or one_line(reply["my_job"]).rstrip(".,")
        reason = shorten(first_sentence(reply[field], _SENTENCE_CHARACTERS), _REASON_TOKENS)
        return Life(member, occupation, checked_reason(reason, member.stance, brief))

    lines = [
        member.segment and f"You belong to this group: {member.segment}.",
        f"You are {member.age}.",
        shorten(member.bio, _BIO_TOKENS),
        describe_stance(member.stance, brief),
    ]
    job = f"Your job: {member.occupation}." if member.occupation else _NAME_A_JOB
    return Question(
        Prompt(
            "life",
            str(member.id),
            world_prompt(brief),
            f"{' '.join(filter(None, lines))}\n{job} {request} Make it about your own life.",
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
