"""The lives of the public, in a bounded number of calls: members who are alike share one."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.cast.public import apportion
from greenroom_simulation.errors import GreenroomError
from greenroom_simulation.mind.prompts import history, shared_prompt
from greenroom_simulation.model import Prompt, Question, Reply
from greenroom_simulation.schemas import record, string
from greenroom_simulation.text import one_line, whole_sentences
from greenroom_simulation.tier import Tier
from greenroom_simulation.tokens import reply_tokens


@dataclass(frozen=True)
class Persona:
    like: Agent
    """The member for whom it was written."""
    occupation: str
    """One that the model made up, for members who were given none."""
    life: str
    stake: str
    reason: str


@dataclass(frozen=True)
class Outline:
    """A persona that is to be written."""

    like: Agent
    is_shared: bool = False
    any_job: bool = False
    """Whether it must suit members who were given different jobs."""


def outlines(members: Sequence[Agent], most: int) -> list[Outline]:
    """One for everyone who lacks a life, or else `most` that can be shared."""
    lacking = [member for member in members if not member.reason]
    if len(lacking) <= most:
        return list(map(Outline, lacking))
    groups: defaultdict[tuple[str, Stance], list[Agent]] = defaultdict(list)
    for member in lacking:
        groups[member.segment, member.stance].append(member)
    if len(groups) > most:  # The smallest groups share a life that has only their stance.
        largest = sorted(groups, key=lambda key: -len(groups[key]))[: most - len(Stance)]
        rest: defaultdict[Stance, list[Agent]] = defaultdict(list)
        for key, group in groups.items():
            if key not in largest:
                rest[key[1]] += [replace(member, segment="", bio="") for member in group]
        sharing = [*(groups[key] for key in largest), *rest.values()]
        return [outline for group in sharing for outline in _shared(group, 1)]
    extra = apportion({key: len(group) - 1 for key, group in groups.items()}, most - len(groups))
    return [outline for key, group in groups.items() for outline in _shared(group, 1 + extra[key])]


def _shared(group: Sequence[Agent], lives: int) -> Iterator[Outline]:
    """Written without what sets the group's members apart, unless each has a life of its own."""
    bios, jobs = ({getattr(member, name) for member in group} for name in ("bio", "occupation"))
    is_shared = lives < len(group)
    by_age = sorted(group, key=lambda member: member.age or 0)
    for place in range(lives):
        member = by_age[(2 * place + 1) * len(group) // (2 * lives)]
        like = replace(member, bio="") if is_shared and len(bios) > 1 else member
        yield Outline(like, is_shared, is_shared and len(jobs) > 1)


def persona_of(outline: Outline, brief: Brief, tier: Tier) -> Question[Persona]:
    member, longest = outline.like, tier.thought * 2 // 3
    needs_job = not (outline.any_job or member.occupation)

    def read(reply: Reply) -> Persona:
        occupation = one_line(reply["job"]).rstrip(".,") if needs_job else ""
        texts = (whole_sentences(reply[field], longest) for field in ("life", "stake", "reason"))
        return Persona(member, occupation, *texts)

    known = [] if outline.is_shared else [f"You are {member.name}."]
    known.append(f"You are {member.age}.")
    if member.segment:
        known.append(f"Your group: {member.segment}.")
    if member.occupation and not outline.any_job:
        known.append(f"Your job: {member.occupation}.")
    known.append(member.bio)
    asked = ["your `job`, in a few words"] if needs_job else []
    asked += [
        "your `life`: your home, household, money and habits, where they bear on this",
        "your `stake`: what you yourself stand to gain or lose",
    ]
    if brief.issue:
        known.append(f"At the start, {history(member.stance, brief)}")
        asked.append("your `reason` for that, from your own experience")
    else:
        asked.append("as your `reason`, what is on your mind")
    task = (
        f"Make yourself one particular person. Give {'; '.join(asked)}. Write each in the first "
        f"person, in one or two short sentences of at most {longest} characters. Do not give your "
        "name or your age."
    )
    fields = {"job": string(40)} if needs_job else {}
    fields |= {field: string(longest, 15) for field in ("life", "stake", "reason")}
    user = f"{' '.join(filter(None, known))}\n{task}"
    prompt = Prompt("life", str(member.id), shared_prompt(brief), user, temperature=0.8)
    return Question(prompt, record(**fields), reply_tokens(3 * longest), read)


def with_personas(
    members: Sequence[Agent], personas: Sequence[Persona], segment_bios: Collection[str]
) -> Iterator[Agent]:
    """Each member has its own, or the nearest in age of its group, stance or side."""
    shared: defaultdict[object, list[Persona]] = defaultdict(list)
    for persona in personas:
        for key in _likenesses(persona.like):
            shared[key].append(persona)
    for member in members:
        if member.reason:
            yield member
            continue
        keys = [*_likenesses(member)[:2], ("", member.stance), *_likenesses(member)[2:]]
        found = next((shared[key] for key in keys if key in shared), None)
        if found is None:
            raise GreenroomError("Stopping: the model could not write a public. Use a larger one.")
        persona = _nearest_in_age(member, found)
        has_own_bio = member.bio and member.bio not in segment_bios
        yield replace(
            member,
            occupation=member.occupation or persona.occupation,
            bio=member.bio if has_own_bio else f"{member.bio} {persona.life}".lstrip(),
            stake=member.stake or persona.stake,
            reason=persona.reason,
        )


def _nearest_in_age(member: Agent, personas: Sequence[Persona]) -> Persona:
    gaps = [abs((persona.like.age or 0) - (member.age or 0)) for persona in personas]
    least = min(gaps)
    nearest = [persona for persona, gap in zip(personas, gaps, strict=True) if gap == least]
    return nearest[member.id % len(nearest)]


def _likenesses(member: Agent) -> tuple[object, ...]:
    return f"agent {member.id}", (member.segment, member.stance), member.stance, member.stance.side
