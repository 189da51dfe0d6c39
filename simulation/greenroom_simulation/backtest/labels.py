"""Putting a survey's answers in order, where their words are not ones that Greenroom knows."""

from collections.abc import Sequence

from greenroom_simulation.model import Prompt, Question
from greenroom_simulation.schemas import as_key, one_of, record
from greenroom_simulation.text import bullets, quoted

MEANINGS = {
    "strongly disagree": -1,
    "disagree": -1,
    "neither, or no answer": 0,
    "agree": 1,
    "strongly agree": 1,
    "not about agreeing": None,
}
"""Each with its vote."""


def ordered(statement: str, labels: Sequence[str]) -> Question[dict[str, str]]:
    """It gives each label's meaning."""
    fields = {label: as_key(f"{place}. {label} means") for place, label in enumerate(labels, 1)}
    task = (
        f"A survey has items such as {quoted(statement)}. People chose among these answers, in no "
        f"order:\n{bullets(map(quoted, labels))}\n\nPlace each on a scale of agreement. Support, "
        "approval and yes count as agreeing. An answer that gives a frequency, an amount or a fact "
        "about the person is not about agreeing."
    )
    return Question(
        Prompt("answer_labels", "", "You read surveys in any language. Answer in JSON.", task),
        record(**dict.fromkeys(fields.values(), one_of(MEANINGS))),
        20 + sum(20 + len(field.encode()) for field in fields.values()),
        lambda reply: {label: reply[field] for label, field in fields.items()},
    )
