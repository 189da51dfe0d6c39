"""What every agent is told, and what polls ask. Both come from the public documents alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from greenroom_simulation.errors import GreenroomError, NoUsableReply
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Model, Prompt, Question, Rejected, Reply
from greenroom_simulation.schemas import record, string
from greenroom_simulation.text import (
    estimate_tokens,
    first_sentence,
    one_line,
    sentences,
    shorten,
    unsupported,
    within,
    words,
)

_EXCERPT_TOKENS = 6000
_RESERVED_TOKENS = 900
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


def reading_prompt(passages: Sequence[Passage], context: int) -> str:
    """The passages, or an even sample of them, as a prefix that several questions share."""
    budget = min(_EXCERPT_TOKENS, context - _RESERVED_TOKENS)
    stride = math.ceil(sum(estimate_tokens(passage.text) + 2 for passage in passages) / budget)
    excerpt = within((passage.text for passage in passages[:: stride or 1]), budget)
    return "Read this document, then answer in JSON.\n\n" + "\n\n".join(excerpt)


async def write_brief(
    model: Model, passages: Sequence[Passage], question: str | None, proposition: str | None
) -> Brief:
    public = [passage for passage in passages if passage.public]
    if not public:
        assert proposition is not None, "a study with no public document must give a proposition"
        return Brief((), proposition)
    reading = reading_prompt(public, model.context)
    # Where something is confidential, the team's question is likely to mention it.
    question = question if len(public) == len(passages) else None
    facts = await model.ask(_world_facts(reading, public, *_OF_A_DECISION))
    if proposition:
        return Brief(facts, proposition)
    try:
        return Brief(facts, *await model.ask(_proposition(reading, question)))
    except NoUsableReply as failure:
        raise GreenroomError(
            f"{failure}\nOr say yourself what polls should ask, as `proposition` in a study file."
        ) from failure


async def write_open_brief(model: Model, passages: Sequence[Passage]) -> Brief:
    public = [passage for passage in passages if passage.public]
    if not public:
        return Brief((), None)
    reading = reading_prompt(public, model.context)
    return Brief(await model.ask(_world_facts(reading, public, *_OF_A_STORY)), None)


def _world_facts(
    reading: str, passages: Sequence[Passage], ask: str, fields: Sequence[str]
) -> Question[tuple[str, ...]]:
    # Whatever someone is quoted as saying is that speaker's case, not a neutral fact.
    reported = [
        sentence
        for passage in passages
        for sentence in passage.sentences
        if not any(mark in sentence for mark in _QUOTES)
    ] or [sentence for passage in passages for sentence in passage.sentences]

    def read(reply: Reply) -> tuple[str, ...]:
        # A paraphrase can swap two figures, so each claim gives way to the sentence behind it.
        claims = [claim for text in reply.values() for claim in sentences(one_line(text))[:2]]
        sources = dict.fromkeys(s for claim in claims for s in _sources_of(claim, reported))
        if not sources:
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
