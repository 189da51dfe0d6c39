"""Asking whether a name stands for a person who is already known."""

from collections.abc import Sequence

from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Prompt, Question, Reply
from greenroom_simulation.schemas import one_of, record
from greenroom_simulation.text import one_line, quoted

GUIDANCE = (
    "A surname or a full name with a title or an honorific, in any language, stands for the person "
    "of that name. Different given names are different people. Two mentions of one name are one "
    "person, unless what is said of them tells them apart."
)
_NOBODY = "someone else"


def same_person(
    name: str, passage: Passage, people: Sequence[tuple[str, str]]
) -> Question[tuple[int | None, str | None]]:
    """`people` are names, with what is known. It gives the place of one, and the better name."""
    options = [f"{n}. {one_line(known)}" for n, (known, _) in enumerate(people, 1)]
    listed = (f"{o}: {one_line(about)}" for o, (_, about) in zip(options, people, strict=True))

    def read(reply: Reply) -> tuple[int | None, str | None]:
        if reply["person"] == _NOBODY:
            return None, None
        place = options.index(reply["person"])
        return place, reply["name"] if reply["name"] in (name, people[place][0]) else None

    user = (
        "Known people:\n{}\n\nText:\n{}\n\nWho is {} in the text? If it is none of the known "
        'people, or could be several, say "{}". Then give their fullest name with no title.'
    ).format("\n".join(listed), passage.text, quoted(name), _NOBODY)
    names = dict.fromkeys([*(known for known, _ in people), name])
    return Question(
        Prompt("same_person", name, f"You tell people apart. {GUIDANCE} Answer in JSON.", user),
        record(person=one_of([*options, _NOBODY]), name=one_of(names)),
        40 + 2 * max(len(known.encode()) for known in names),
        read,
    )
