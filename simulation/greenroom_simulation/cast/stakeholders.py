"""Agents for the people and bodies that the documents name.

A persona draws on public passages only. It is spoken from in every turn, so anything private in
it would leak by accident; secrets reach their holders through recall, marked as secrets.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Stance
from greenroom_simulation.knowledge import Entity, Knowledge
from greenroom_simulation.mind.prompts import (
    checked_reason,
    describe_stance,
    reason_request,
    world_prompt,
)
from greenroom_simulation.model import Model, Prompt, Question, Reply
from greenroom_simulation.polls import agreement
from greenroom_simulation.schemas import record, string
from greenroom_simulation.tasks import together
from greenroom_simulation.text import bare_name, first_sentence, shorten, spelling, within

UNGRAPHED = "named in the study file"
_GROUNDING_TOKENS = 260
_BIO_TOKENS = 130
_SUBJECT_CHARACTERS = 20
_REASON_CHARACTERS = 240
_MIDDLE = (0.25, 0.65)
_UNDECIDED_MARGIN = 0.03
_REASON_TOKENS = 150
_GOAL_CHARACTERS = 120


@dataclass(frozen=True)
class Part:
    """A stakeholder as the graph has it, before the model gives it a persona."""

    name: str
    role: str
    known_as: frozenset[str]
    """The study file's names for it."""
    about: tuple[str, ...]
    """What is said of it, starting with the sentences that open with its name."""
    nearby: tuple[str, ...]
    """What is said of its neighbours in the graph."""
    entity: int | None = None
    neighbours: tuple[str, ...] = ()
    """The names of those closest to it in the graph."""
    leads: tuple[int, ...] = ()
    """The places of the bodies that it heads."""

    @property
    def bio(self) -> str:
        known = [*self.about[:2], *self.nearby[:1], *self.about[2:]]
        return " ".join(within((shorten(s, _BIO_TOKENS - 4) for s in known), _BIO_TOKENS))


def choose_parts(knowledge: Knowledge, required: Sequence[str], places: int) -> list[Part]:
    """Those whom the study names, and then the most central speakers that are known in public."""
    links: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for fact in knowledge.public_facts():
        links[fact.source][fact.target] += 1
        links[fact.target][fact.source] += 1

    def centrality(entity: Entity) -> tuple[int, int]:
        return len(links[entity.id]), len(knowledge.public_sentences(entity))

    chosen: dict[Entity | str, list[str]] = {}
    for name in required:
        entity = knowledge.named(name)
        chosen.setdefault(
            entity if entity and entity.public else bare_name(name).casefold(), []
        ).append(name)
    speakers = [e for e in knowledge.entities if e.speaks and e.public and e not in chosen]
    for entity in sorted(speakers, key=centrality, reverse=True)[: max(0, places - len(chosen))]:
        chosen[entity] = []

    headships = [fact for fact in knowledge.public_facts() if fact.relation == "leads"]
    by_id = {entity.id: entity for entity in knowledge.entities}
    place = {who.id: index for index, who in enumerate(chosen) if isinstance(who, Entity)}

    def opens(sentence: str, who: Entity) -> bool:
        return any(0 <= sentence.find(name) <= _SUBJECT_CHARACTERS for name in who.aliases)

    def part(who: Entity | str, names: list[str]) -> Part:
        if isinstance(who, str):
            about = knowledge.public_sentences_naming(who)
            return Part(names[0], UNGRAPHED, frozenset(names), tuple(about), ())
        closest = [other for other, _ in links[who.id].most_common()]
        about = sorted(knowledge.public_sentences(who), key=lambda s: not opens(s, who))
        nearby = [s for other in closest[:2] for s in knowledge.public_sentences(by_id[other])[:1]]
        return Part(
            who.name,
            who.type,
            frozenset(names),
            tuple(about),
            tuple(sentence for sentence in dict.fromkeys(nearby) if sentence not in about),
            who.id,
            tuple(by_id[other].name for other in closest),
            tuple(place[f.target] for f in headships if f.source == who.id and f.target in place),
        )

    return [part(who, names) for who, names in chosen.items()]


def deciders(parts: Sequence[Part], brief: Brief) -> set[int]:
    """The places of whoever made the decision, with their head or the body that they head."""
    who = brief.decided_by or ""
    named = {
        place
        for place, part in enumerate(parts)
        if spelling(part.name, who) or spelling(bare_name(who), part.name)
    }
    bodies = named.union(*(parts[place].leads for place in named))
    return bodies | {place for place, part in enumerate(parts) if bodies.intersection(part.leads)}


async def leaning(model: Model, part: Part, reading: str, brief: Brief) -> float:
    """The probability that it agrees with the proposition, given the public documents."""
    if brief.decided_by is not None:
        # Shown the whole document, a small model gives everyone the document's own mood.
        said = " ".join(within(part.about, _GROUNDING_TOKENS))
        news = Prompt(
            "stance",
            part.name,
            f'A decision has been announced: "{brief.proposition}" Answer in JSON.',
            said,
        )
        return fmean(
            await together(
                [
                    agreement(model, news, f"\nDoes {part.name} {{}} with the decision?"),
                    agreement(
                        model,
                        news,
                        f"\nIs {part.name} {{}} about the decision?",
                        ("happy", "unhappy"),
                    ),
                ]
            )
        )
    unread = [sentence for sentence in (*part.about, *part.nearby) if sentence not in reading]
    grounding = "".join(f"{sentence}\n" for sentence in within(unread, _GROUNDING_TOKENS))
    prompt = Prompt("stance", part.name, reading, f'{grounding}Statement: "{brief.proposition}"')
    return await agreement(model, prompt, f"\nDoes {part.name} {{}} with the statement?")


def stances(leanings: Sequence[float]) -> list[Stance]:
    """A small model ranks well but is not calibrated, so the line is drawn near the mean."""
    line = min(max(fmean(leanings), _MIDDLE[0]), _MIDDLE[1]) if leanings else 0.5

    def stance(leaning: float) -> Stance:
        if abs(leaning - line) < _UNDECIDED_MARGIN:
            return Stance.UNDECIDED
        return Stance.FOR if leaning > line else Stance.AGAINST

    return [stance(leaning) for leaning in leanings]


def persona(part: Part, bio: str, stance: Stance, brief: Brief) -> Question[tuple[str, str]]:
    """Its reason, and its goal if there is no stance to deal one by."""
    field, request = reason_request(stance, brief)
    fields = {field: string(_REASON_CHARACTERS, 15)}
    if brief.proposition is None:
        fields["my_goal"] = string(_GOAL_CHARACTERS)
        request += " Then say in a few words what your goal is."

    def read(reply: Reply) -> tuple[str, str]:
        reason = shorten(first_sentence(reply[field], _REASON_CHARACTERS), _REASON_TOKENS)
        checked_reason(reason, stance, brief)
        return reason, first_sentence(reply["my_goal"], _GOAL_CHARACTERS) if len(reply) > 1 else ""

    lines = [
        f"You are {part.name}. {shorten(bio, _GROUNDING_TOKENS)}",
        describe_stance(stance, brief),
        request,
    ]
    return Question(
        Prompt("stakeholder", part.name, world_prompt(brief), "\n".join(filter(None, lines)), 0.3),
        record(**fields),
        220,
        read,
    )
