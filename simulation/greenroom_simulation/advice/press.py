"""The hardest questions that the press would ask about a draft."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from greenroom_simulation.advice.conflicts import Source
from greenroom_simulation.advice.editor import HOW_TO_JUDGE_AN_ANSWER, Answered, Editor
from greenroom_simulation.model import Reply
from greenroom_simulation.schemas import array, one_of, record, string
from greenroom_simulation.text import bullets, finished, has_words, one_line, quoted
from greenroom_simulation.tokens import leading, reply_tokens

QUESTIONS, _PRIVATE_QUESTIONS = 10, 5
_ATTEMPTS, _CHARACTERS, _ASKER_CHARACTERS = 2, 260, 60
_LABEL = re.compile(r"([a-z]+(?:_[a-z]+)*)(?:_\d+)?")


@dataclass(frozen=True)
class PressQuestion:
    text: str
    asker: str
    """Who might ask it. Nobody has."""
    rests_on: str
    """A sentence of the draft or of a document, word for word."""
    answered: Answered
    sentence: str | None
    """The one of the draft's that answers it, in whole or in part."""
    simulated: bool = True


@dataclass(frozen=True)
class _Proposed:
    text: str
    asker: str
    rests_on: str


async def public_questions(editor: Editor, doubts: Sequence[str]) -> list[PressQuestion]:
    """The hardest first. `doubts` are what readers and critics have said."""
    shown = await leading(editor.model, list(map(quoted, doubts)), editor.room // 2)
    lead = f"What readers and critics say:\n{bullets(shown)}\n\n" if shown else ""
    grounds = editor.background | {str(n): text for n, text in editor.draft.sentences.items()}
    return await _questions(editor, lead, grounds, QUESTIONS, "")


async def private_questions(editor: Editor, sources: Sequence[Source]) -> list[PressQuestion]:
    """Those that a reporter could ask who had seen these passages. Give the chief first."""
    passages = list(dict.fromkeys(source.passage for source in sources if source.private))
    if not (shown := await leading(editor.model, passages, editor.room)):
        return []
    if len(shown) < len(passages):
        editor.work.limit("The annex's press questions draw on only a part of the papers.")
    grounds = {f"P{number}": passage for number, passage in enumerate(shown, 1)}
    lines = "\n".join(f"[{label}] {passage}" for label, passage in grounds.items())
    lead = f"Suppose that the press has obtained the author's private papers:\n{lines}\n\n"
    count = min(_PRIVATE_QUESTIONS, len(grounds))
    return await _questions(editor, lead, grounds, count, "\n".join(shown))


async def _questions(
    editor: Editor, lead: str, grounds: Mapping[str, str], count: int, private: str
) -> list[PressQuestion]:
    def read(reply: Reply) -> list[_Proposed]:
        found = []
        for entry in reply["questions"]:
            text, asker = finished(entry["question"], _CHARACTERS), _asker(entry["asker"])
            if has_words(text) and not editor.unfounded(f"{text}\n{asker}", private):
                found.append(_Proposed(text, asker, grounds[entry["rests_on"]]))
        return found

    kept: dict[str, PressQuestion] = {}
    tried: dict[str, None] = {}
    for attempt in range(_ATTEMPTS):
        if not (wanted := count - len(kept)):
            break
        earlier = (
            f"You have these already, so find others:\n{bullets(tried)}\n\n" if attempt else ""
        )
        user = (
            f"{lead}{earlier}The draft is published today. Give the {wanted} hardest questions "
            "that the press would put to its author, the hardest first, and no two alike. For "
            "each, give the label of the sentence that it rests on, who would ask it (a reporter "
            "who is named above, or a kind of reporter), and the question, in one or two short "
            "sentences and without labels."
        )
        question = record(
            rests_on=one_of(grounds),
            asker=string(_ASKER_CHARACTERS),
            question=string(_CHARACTERS, 10),
        )
        schema, room = record(questions=array(question, wanted, wanted)), reply_tokens(120 * wanted)
        found = await editor.ask("press", user, schema, room, read, 0.5) or []
        new = list({each.text: each for each in found if each.text not in tried}.values())
        tried |= dict.fromkeys(each.text for each in new)
        checked = await editor.work.each(
            new, lambda each: _checked(editor, each, lead if private else "")
        )
        kept |= {each.text: each for own in checked for each in own or ()}
    return list(kept.values())


def _asker(written: str) -> str:
    """A model may give a kind of reporter as a label, which would be taken for a made-up handle."""
    label = _LABEL.fullmatch(asker := one_line(written))
    return label[1].replace("_", " ") if label else asker


async def _checked(editor: Editor, proposed: _Proposed, lead: str) -> list[PressQuestion] | None:
    def read(reply: Reply) -> list[PressQuestion]:
        if reply["premise"] != "sound":
            return []
        answer = editor.answer_in(reply)
        return [PressQuestion(proposed.text, proposed.asker, proposed.rests_on, *answer)]

    user = (
        f"{lead}{quoted(proposed.asker)} asks: {quoted(proposed.text)}\nIt is said to rest on: "
        f"{quoted(proposed.rests_on)}\nIts premise is `sound` if that sentence is a fair ground "
        "for it, and every person and fact that it names is in what you were shown. Otherwise it "
        f"is `made up`. {HOW_TO_JUDGE_AN_ANSWER}"
    )
    schema = record(premise=one_of(["sound", "made up"]), **editor.answer_fields)
    return await editor.ask("press_check", user, schema, 80, read)
