"""Agents for the people and bodies that the documents name.

A persona draws on public passages only. It is spoken from in every turn, so anything private in
it would leak by accident; secrets reach their holders through recall, marked as secrets.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import STAKEHOLDERS, Agent, Stance
from greenroom_simulation.knowledge import Entity, Knowledge
from greenroom_simulation.model import Prompt, Question, Reply
from greenroom_simulation.schemas import one_of, record, string
from greenroom_simulation.text import bullets, one_line, shorten, unsupported, within

_ACTIVITY = 0.9
_GROUNDING_TOKENS = 260
_BIO_TOKENS = 130
_STANCES = {"supports": Stance.FOR, "opposes": Stance.AGAINST, "undecided": Stance.UNDECIDED}
_VOICES = {
    Stance.FOR: ("calm and official", "confident, giving one figure", "warm and reassuring"),
    Stance.AGAINST: ("firm, making one demand", "indignant", "grave, warning of the harm"),
    Stance.UNDECIDED: ("measured and factual", "cautious, asking for details"),
}


@dataclass(frozen=True)
class Part:
    """A stakeholder as the graph has it, before the model gives it a persona."""

    name: str
    known_as: frozenset[str]
    """The study file's names for it."""
    about: tuple[str, ...]
    nearby: tuple[str, ...]
    """What is said of its neighbours in the graph."""
    neighbours: tuple[int, ...]
    """Their places in the cast."""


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
        chosen.setdefault(entity if entity and entity.public else name.casefold(), []).append(name)
    speakers = [e for e in knowledge.entities if e.speaks and e.public and e not in chosen]
    for entity in sorted(speakers, key=centrality, reverse=True)[: max(0, places - len(chosen))]:
        chosen[entity] = []

    by_id = {entity.id: entity for entity in knowledge.entities}
    place = {who.id: index for index, who in enumerate(chosen) if isinstance(who, Entity)}

    def part(who: Entity | str, names: list[str]) -> Part:
        if isinstance(who, str):
            about = knowledge.public_sentences_naming(who)
            return Part(names[0], frozenset(names), tuple(about), (), ())
        closest = [other for other, _ in links[who.id].most_common()]
        about = knowledge.public_sentences(who)
        nearby = [s for other in closest[:2] for s in knowledge.public_sentences(by_id[other])[:1]]
        return Part(
            who.name,
            frozenset(names),
            tuple(about),
            tuple(sentence for sentence in dict.fromkeys(nearby) if sentence not in about),
            tuple(place[other] for other in closest if other in place),
        )

    return [part(who, names) for who, names in chosen.items()]


def persona(id: int, part: Part, brief: Brief) -> Question[Agent]:
    about = [shorten(sentence, _BIO_TOKENS - 2) for sentence in part.about]
    grounding = bullets(within([*part.nearby[:1], *about, *part.nearby[1:]], _GROUNDING_TOKENS))

    def read(reply: Reply) -> Agent:
        stance = _STANCES[reply["verdict"]]
        role = one_line(reply["position"]).replace("_", " ")
        return Agent(
            id=id,
            name=part.name,
            stakeholder=True,
            segment=STAKEHOLDERS,
            role=role,
            bio=" ".join(within([s for s in about if s not in brief.facts] or about, _BIO_TOKENS)),
            stance=stance,
            reason="",
            voice=_VOICES[stance][id % len(_VOICES[stance])],
            activity=_ACTIVITY,
            follows=part.neighbours,
        )

    return Question(
        Prompt(
            "stakeholder",
            part.name,
            "You describe the people and organisations in a news story. Answer in JSON.\n\n"
            f"The story: {' '.join(brief.facts[:1])}",
            f"What is known about {part.name}:\n{grounding}\n\n"
            f"Say in a few words what {part.name} is asking for or doing. Then say whether "
            f'{part.name} supports or opposes this view: "{brief.proposition}"',
        ),
        record(position=string(100), verdict=one_of(_STANCES)),
        100,
        read,
    )
