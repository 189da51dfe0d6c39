"""What every agent is told, and what polls ask. Both come from the public documents alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from greenroom_simulation.errors import GreenroomError, NoUsableReply
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Model, Prompt, Question, Rejected, Reply
from greenroom_simulation.parts import ask_each, parts, prefix
from greenroom_simulation.progress import Progress
from greenroom_simulation.schemas import record, string
from greenroom_simulation.text import (
    first_sentence,
    one_line,
    sentences,
    shorten,
    unsupported,
    within,
    words,
)

_Task = tuple[str, Sequence[str]]
"""A question, and the fields of its answer."""

_FACTS_TOKENS = 300
_FACT_CHARACTERS = 260
_DECISION_CHARACTERS = 180
_SUPPORTED_SHARE = 0.6
_RETOLD_SHARE, _RETOLD_WORDS = 0.75, 6
_QUOTES = '"“”«»「'
_OF_A_DECISION = (
    "What is being done, why, and what are the effects?",
    ("what_is_happening", "why", "benefit", "drawback"),
)
_OF_A_STORY = (
    "What has happened, what is at stake, and how do things stand at the end?",
    ("what_happened", "what_is_at_stake", "what_is_unknown", "how_things_stand"),
)


@dataclass(frozen=True)
class Brief:
    facts: tuple[str, ...]
    proposition: str | None
    """None in a study with an open question, which has no polls."""
    decided_by: str | None = None
    """Who made the decision, if the proposition is Greenroom's own: that the decision is right."""
    language: str | None = None
    """What agents are told to write in. None where all is in English, as the prompts are."""


async def write_brief(
    model: Model,
    passages: Sequence[Passage],
    question: str | None,
    proposition: str | None,
    progress: Progress,
) -> Brief:
    public = [passage.text for passage in passages if passage.public]
    if not public:
        assert proposition is not None, "a study with no public document must give a proposition"
        return Brief((), proposition)
    gist = await _gist(model, public, _OF_A_DECISION, progress)
    # Where something is confidential, the team's question is likely to mention it.
    question = question if len(public) == len(passages) else None
    facts = await model.ask(_world_facts(gist, _OF_A_DECISION))
    if proposition:
        return Brief(facts, proposition)
    try:
        return Brief(facts, *await model.ask(_proposition(prefix(gist), question)))
    except NoUsableReply as failure:
        raise GreenroomError(
            f"{failure}\nOr say yourself what polls should ask, as `proposition` in a study file."
        ) from failure


async def write_open_brief(model: Model, passages: Sequence[Passage], progress: Progress) -> Brief:
    public = [passage.text for passage in passages if passage.public]
    if not public:
        return Brief((), None)
    gist = await _gist(model, public, _OF_A_STORY, progress)
    return Brief(await model.ask(_world_facts(gist, _OF_A_STORY)), None)


async def _gist(
    model: Model, texts: Sequence[str], task: _Task, progress: Progress
) -> Sequence[str]:
    """A text too long for one prompt gives way to each part's facts, until those fit."""
    while len(cut := parts(texts, model.context)) > 1:
        asking = partial(_world_facts, task=task, may_have_none=True)
        found = await ask_each(model, cut, asking, progress)
        if not (texts := list(dict.fromkeys(fact for facts in found for fact in facts))):
            raise NoUsableReply("None of the model's facts is in the document. Use a larger one.")
    return texts


def _world_facts(
    texts: Sequence[str], task: _Task, may_have_none: bool = False
) -> Question[tuple[str, ...]]:
    reading, (ask, fields) = prefix(texts), task
    every = [s for text in texts for line in text.splitlines() for s in sentences(line)]
    # Whatever someone is quoted as saying is that speaker's case, not a neutral fact.
    reported = [s for s in every if not any(mark in s for mark in _QUOTES)] or every

    def read(reply: Reply) -> tuple[str, ...]:
        # A paraphrase can swap two figures, so each claim gives way to the sentence behind it.
        claims = [claim for text in reply.values() for claim in sentences(one_line(text))[:2]]
        sources = dict.fromkeys(s for claim in claims for s in _sources_of(claim, reported))
        if not (sources or may_have_none):
            raise Rejected("none of its facts is in the document")
        return tuple(within((shorten(s, _FACTS_TOKENS // 2) for s in sources), _FACTS_TOKENS))

    fact = string(_FACT_CHARACTERS, 10)
    return Question(
        Prompt(
            "world_facts",
            "",
            reading,
            f"{ask} Copy the facts from the document, one sentence each, leaving out opinions.",
        ),
        record(**dict.fromkeys(fields, fact)),
        400,
        read,
    )


def _sources_of(claim: str, candidates: Sequence[str]) -> list[str]:
    """The sentence that it comes from, or else those that it runs together."""
    claimed = set(words(claim))

    def shared(sentence: str) -> int:
        return len(claimed.intersection(words(sentence)))

    best = max(candidates, key=shared)
    if claimed and shared(best) >= _SUPPORTED_SHARE * len(claimed):
        return [best]
    return [
        s for s in candidates if shared(s) >= max(_RETOLD_SHARE * len({*words(s)}), _RETOLD_WORDS)
    ]


def _proposition(reading: str, question: str | None) -> Question[tuple[str, str]]:
    """The model names the decision and code words the statement, so it is always a judgement."""

    def read(reply: Reply) -> tuple[str, str]:
        decision = first_sentence(reply["decided_to"], _DECISION_CHARACTERS).removeprefix("to ")
        if len(words(decision)) < 2 or decision.endswith("…"):
            raise Rejected("it did not name the decision in a few words")
        if unsupported(decision, reading):
            raise Rejected("it had a name or a figure that is not in the document")
        return f"It is right to {decision[0].lower()}{decision[1:].rstrip('.。')}.", one_line(
            reply["who"]
        )

    concern = f"We want to know: {shorten(question, 150)}\n" if question else ""
    return Question(
        Prompt(
            "proposition",
            "",
            reading,
            f"{concern}Who made the main decision in this document, and what did they decide to "
            "do? Use at most ten words.",
        ),
        record(who=string(60), decided_to=string(_DECISION_CHARACTERS)),
        120,
        read,
    )
