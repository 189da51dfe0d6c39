"""Readers mark up a draft, sentence by sentence, and say what it leaves them asking."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from greenroom_simulation.advice.editor import Editor
from greenroom_simulation.advice.panels import Panel, Shift, shares_of
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.mind.prompts import character
from greenroom_simulation.model import Question, Reply
from greenroom_simulation.pretest.reactions import reader_prompt
from greenroom_simulation.rules import Stage
from greenroom_simulation.schemas import array, integer, one_of, record, string
from greenroom_simulation.text import has_words, whole_sentences
from greenroom_simulation.tokens import reply_tokens

_CHARACTERS, _DOUBTS = 200, 3


class Feeling(StrEnum):
    REASSURED = "reassured"
    ANGERED = "angered"
    CONFUSED = "confused"
    DISBELIEVED = "disbelieved"


@dataclass(frozen=True)
class Voice:
    agent: str
    segment: str
    text: str
    simulated: bool = True


@dataclass(frozen=True)
class Marking:
    """All the readers who had one response to one sentence."""

    response: Feeling
    share: float
    """Of the readers, by weight, from 0 to 1."""
    segments: dict[str, float]
    voices: list[Voice]


@dataclass(frozen=True)
class MarkedSentence:
    number: int
    text: str
    markings: list[Marking]
    """The commonest first."""
    removal: list[Shift] | None = None
    """What taking it out does, with support first. None where that was not measured."""

    @property
    def harm(self) -> Marking | None:
        """The commonest response that is against it."""
        return next((m for m in self.markings if m.response is not Feeling.REASSURED), None)

    @property
    def weight(self) -> float:
        """A sentence that does harm matters more, since it is the one to change."""
        return sum(m.share / (2 if m.response is Feeling.REASSURED else 1) for m in self.markings)


@dataclass(frozen=True)
class Reading:
    reader: Agent
    marks: Mapping[tuple[int, Feeling], str]
    """By sentence and response, the reader's words."""
    doubts: Sequence[str]
    """Its questions and objections."""


async def read_closely(editor: Editor, panel: Panel) -> list[Reading]:
    async def read(reader: Agent) -> Reading | None:
        model = panel.router.of(Stage.POLLS, reader)
        return await editor.work.ask(model, _question(editor, reader, model.tier.marks))

    return list(filter(None, await editor.work.each(panel.readers, read)))


def marked(editor: Editor, readings: Sequence[Reading]) -> list[MarkedSentence]:
    everyone = [reading.reader for reading in readings]

    def marking(key: tuple[int, Feeling]) -> Marking | None:
        if not (own := [reading for reading in readings if key in reading.marks]):
            return None
        share, segments = shares_of([reading.reader for reading in own], everyone)
        voices = [Voice(r.reader.name, r.reader.segment, r.marks[key]) for r in own if r.marks[key]]
        return Marking(key[1], share, segments, voices)

    def markings(number: int) -> list[Marking]:
        found = filter(None, (marking((number, response)) for response in Feeling))
        return sorted(found, key=lambda each: -each.share)

    return [MarkedSentence(n, text, markings(n)) for n, text in editor.draft.sentences.items()]


async def with_removals(
    editor: Editor, panel: Panel, sentences: Sequence[MarkedSentence]
) -> list[MarkedSentence]:
    """The few that matter most are each taken out, and the draft is read without them."""
    ranked = sorted((s for s in sentences if s.markings), key=lambda s: -s.weight)
    chosen, draft = ranked[: editor.model.tier.removals] if sentences[1:] else [], editor.draft
    removals = {
        s.number: await panel.compare(draft.text, draft.changed({s.number: ""}), len(chosen))
        for s in chosen
    }
    return [replace(s, removal=removals.get(s.number) or None) for s in sentences]


def _question(editor: Editor, reader: Agent, most: int) -> Question[Reading]:
    draft, who = editor.draft, character(reader, editor.brief)
    most, doubts = min(most, len(draft.spans)), min(_DOUBTS, most)

    def own_words(text: str) -> str:
        """Nobody is quoted on a figure or a name that they made up."""
        said = whole_sentences(text, _CHARACTERS)
        return said if has_words(said) and not editor.unfounded(said, who) else ""

    def read(reply: Reply) -> Reading:
        marks = {
            (mark["sentence"], Feeling(mark["response"])): own_words(mark["my_words"])
            for mark in reply["marks"]
        }
        return Reading(reader, marks, list(filter(None, map(own_words, reply["unanswered"]))))

    task = (
        "You have just read Release 1, whose sentences are numbered here. In a private survey, "
        f"mark those that did something to you, up to {most}, the strongest first. For each, say "
        "why in one sentence of your own, and whether it reassured, angered or confused you, or "
        f"you disbelieved it. Then give up to {doubts} questions or objections of your own that "
        "it leaves unanswered, one sentence each. Use no numbers of sentences in your words."
    )
    mark = record(
        sentence=integer(1, len(draft.spans)),
        my_words=string(_CHARACTERS, 5),
        response=one_of(Feeling),
    )
    schema = record(marks=array(mark, most, 1), unanswered=array(string(_CHARACTERS, 5), doubts))
    prompt = reader_prompt(editor.brief, reader, draft.shown, task)
    prompt = replace(prompt, purpose="markup", temperature=0.5)
    return Question(prompt, schema, reply_tokens(_CHARACTERS * (most + doubts) // 2), read)
