"""What polls ask, whose side that is, and who the author is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from greenroom_simulation.brief import Brief
from greenroom_simulation.errors import GreenroomError, NoUsableReply
from greenroom_simulation.mind.prompts import shared_prompt
from greenroom_simulation.model import Model, Prompt, Question, Rejected, Reply
from greenroom_simulation.readings import Options, take_reading
from greenroom_simulation.schemas import record, string
from greenroom_simulation.text import figures, first_sentence, one_line, quoted, tagged, words
from greenroom_simulation.tokens import FRAME, packed

_DECISION_CHARACTERS = 180
_TASK_TOKENS = 400


@dataclass(frozen=True)
class Framing:
    """What a study says itself."""

    drafts: Sequence[str] = ()
    """The first of each variant."""
    author: str | None = None
    author_side: int = 0
    """If the study gives the author a stance."""
    proposition: str | None = None


async def framed(model: Model, brief: Brief, given: Framing) -> Brief:
    """The brief with its proposition, author and side. The team's question plays no part, since
    agents come to see these.
    """
    author, proposition, side = given.author, given.proposition, 0
    has_text = bool(brief.facts or given.drafts)
    if not proposition or (has_text and not author):
        who, decision = await _decision(model, brief, given)
        author = author or who
        if not proposition:
            proposition, side = f"{author[0].upper()}{author[1:]} is right to {decision}.", 1
            brief = replace(brief, translation=await _translated(model, brief, proposition))
    if author and given.drafts and not side:
        side = given.author_side or await _side(model, brief, author, proposition, given.drafts[0])
    return replace(brief, proposition=proposition, author=author, author_side=side)


async def _decision(model: Model, brief: Brief, given: Framing) -> tuple[str, str]:
    room = model.tier.context - FRAME - _TASK_TOKENS - await model.count(shared_prompt(brief))
    drafts = given.drafts
    try:
        while len(groups := await packed(model, drafts, room)) > 1:
            found = [await model.ask(decision_in(brief, group, given)) for group in groups]
            drafts = [f"{who} has decided to {decision}." for who, decision in found]
        return await model.ask(decision_in(brief, drafts, given))
    except NoUsableReply as failure:
        if given.proposition:
            raise
        raise GreenroomError(
            f"{failure}\nOr say yourself what polls should ask, as `proposition` in a study file."
        ) from failure


def decision_in(brief: Brief, drafts: Sequence[str], given: Framing) -> Question[tuple[str, str]]:
    """The model names the decision and code words the statement, so it is always a judgement."""
    background = "\n".join(brief.facts)
    known = [figures(f"{background}\n{draft}") for draft in given.drafts or [""]]

    def read(reply: Reply) -> tuple[str, str]:
        # Where a server allows no space after a colon, a model may open its text with ", ".
        who, decided = (one_line(reply[field]).lstrip(", ") for field in ("who", "decided_to"))
        who, decision = (
            who.rstrip(".,"),
            first_sentence(decided, _DECISION_CHARACTERS).rstrip(".。"),
        )
        decision = decision.removeprefix("to ").removeprefix("To ")
        if not words(who) or len(words(decision)) < 2 or decision.endswith("…"):
            raise Rejected("it did not name the decision in a few words")
        if not all(figures(decision) <= held for held in known):
            raise Rejected("it had a figure that not every text has")
        return who, decision[0].lower() + decision[1:]

    if drafts:
        texts = "\n".join(tagged("draft", draft) for draft in drafts)
        task = (
            f"{texts}\n\nEach draft announces or defends the same decision. Who is speaking "
            "(`who`), and what have they decided to do (`decided_to`)? Give only what holds for "
            "every draft, and none of the reasons, promises or spin of any one."
        )
    else:
        task = "Who made the main decision here (`who`), and what to do (`decided_to`)?"
    task += (
        ' Write in English, in at most twelve plain and neutral words that can follow "decided '
        'to". Copy names as the text writes them. If it has no name for whoever decided, say what '
        "kind of body that is."
    )
    schema = record(who=string(80), decided_to=string(_DECISION_CHARACTERS))
    return Question(Prompt("proposition", "", shared_prompt(brief), task), schema, 200, read)


async def _translated(model: Model, brief: Brief, proposition: str) -> str | None:
    """With none, the report shows the English."""

    def read(reply: Reply) -> str:
        if not words(text := one_line(reply["statement"])) or figures(text) != figures(proposition):
            raise Rejected("it did not have the same figures")
        return text

    if brief.language is None:
        return None
    task = f"Play no character now. Put this into {brief.language}, as `statement`:\n{proposition}"
    prompt = Prompt("translation", "", shared_prompt(brief), task)
    try:
        return await model.ask(Question(prompt, record(statement=string(300)), 300, read))
    except NoUsableReply:
        return None


async def _side(model: Model, brief: Brief, author: str, proposition: str, said: str) -> int:
    system = shared_prompt(brief, ((author, said),))
    question = f"Would {author} want the public to agree or to disagree with this statement? "
    options = Options(question + quoted(proposition), ("agree", "disagree"))
    shares = await take_reading(model, Prompt("author_side", "", system, ""), options)
    return 1 if shares["agree"] >= shares["disagree"] else -1
