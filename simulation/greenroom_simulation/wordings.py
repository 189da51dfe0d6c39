"""How each measure is worded. A debate's polls use one wording, and a pretest several.

A question is the same before a draft is out and after. Anger names the author and what it said, or
it would measure anger at the event.
"""

from collections.abc import Iterable
from dataclasses import replace

from greenroom_simulation.brief import Brief
from greenroom_simulation.model import Model, Prompt
from greenroom_simulation.readings import Measure, Scale, level, numbered
from greenroom_simulation.text import quoted


def _in_words(question: str, *points: str) -> Scale:
    return Scale(f"{question} Answer {', '.join(points[:-1])} or {points[-1]}.", points)


def _likely(question: str) -> Scale:
    return _in_words(question, "no", "doubtful", "maybe", "probably", "yes")


def _degree(question: str) -> Scale:
    return _in_words(question, "not", "slightly", "partly", "mostly", "fully")


def _share(would: str) -> Scale:
    question = f"Of nine people like you, how many would {would}? Answer with a number from 0 to 9."
    return Scale(question, tuple("0123456789"))


_STATEMENT = "Statement: {proposition}\n"


def _of_statement(scale: Scale) -> Scale:
    return replace(scale, question=_STATEMENT + scale.question)


POLLED = 3
"""The wording of a debate's polls. The `compact` tier's pretest uses the first two."""
FIRST_RESERVED = 4
"""From here on, the wordings of support test rewrites, and so are used for nothing else."""
_WORDINGS = {
    Measure.SUPPORT: (
        _of_statement(_likely("Do you agree with it?")),
        _of_statement(_share("agree with it")),
        _of_statement(_degree("How far do you agree with it?")),
        numbered(
            "How far do you agree with this statement? {proposition}",
            "strongly disagree",
            "strongly agree",
        ),
        _of_statement(_likely("If it came to a vote, would you vote for it?")),
        _of_statement(_share("back it")),
        _of_statement(_degree("How convinced are you that it is right?")),
        _of_statement(numbered("Where do you stand on it?", "firmly against", "firmly for")),
    ),
    Measure.TRUST: (
        _likely("Can {author} be trusted?"),
        _share("trust {author}"),
        _degree("How confident are you that {author} will do the right thing?"),
        numbered("How far do you trust {author}?", "not at all", "completely"),
    ),
    Measure.BELIEF: (
        _likely("Is {author} telling the truth on this matter?"),
        _share("believe what {author} says on this matter"),
        _degree("How honest do you find {author} on this matter?"),
        numbered(
            "How much of what {author} says on this matter do you believe?",
            "none of it",
            "all of it",
        ),
    ),
    Measure.ANGER: (
        _likely("Are you angry at the way that {author} has spoken on this matter?"),
        _share("be angry with {author} over what it has said"),
        _degree("How offended are you by what {author} has said?"),
        numbered(
            "How angry are you with {author}, over what it has said and how it has said it?",
            "not at all angry",
            "furious",
        ),
    ),
    Measure.ACTION: (
        _likely("Will you complain or protest against {author} over this?"),
        _share("sign a petition against {author} over this"),
        _degree("How ready are you to campaign against {author} over this?"),
        numbered(
            "How likely are you to act against {author} over this, such as to complain, sign a "
            "petition or protest?",
            "certainly not",
            "certainly",
        ),
    ),
}


def scale_of(
    measure: Measure, proposition: str, author: str | None, wording: int = POLLED
) -> Scale:
    scale = _WORDINGS[measure][wording % len(_WORDINGS[measure])]
    question = scale.question.format(proposition=quoted(proposition), author=author)
    return replace(scale, question=question)


def agreement(statement: str) -> Scale:
    return scale_of(Measure.SUPPORT, statement, None)


def measures_for(brief: Brief, name: str) -> list[Measure]:
    """Those that the agent of that name is asked. The author is not asked about itself."""
    return [Measure.SUPPORT] if brief.author in (None, name) else list(Measure)


async def take_levels(
    model: Model, person: Prompt, brief: Brief, measures: Iterable[Measure], wording: int = POLLED
) -> dict[Measure, float]:
    """Each from 0 to 1. Support is turned, so that more is better for the author."""
    assert brief.proposition is not None, "a study with an open question takes no readings"
    levels = {}
    for measure in measures:
        is_support = measure is Measure.SUPPORT
        asked = person if is_support else replace(person, purpose=f"{person.purpose}_{measure}")
        found = await level(
            model, asked, scale_of(measure, brief.proposition, brief.author, wording)
        )
        levels[measure] = 1 - found if is_support and brief.is_reversed else found
    return levels
