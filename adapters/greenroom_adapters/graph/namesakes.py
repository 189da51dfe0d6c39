"""Asking whether a name stands for a person who is already known."""

from collections.abc import Sequence

from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Model, Prompt, Question, Reply
from greenroom_simulation.schemas import one_of, record, string
from greenroom_simulation.text import one_line, quoted

GUIDANCE = (
    "A surname or a full name with a title or an honorific, in any language, stands for the person "
    "of that name. Different given names are different people. Two mentions of one name are one "
    "person, unless what is said of them tells them apart."
)
_NOBODY = "someone else"


async def identified(
    model: Model, name: str, passage: Passage, people: Sequence[tuple[str, str]]
) -> tuple[int | None, str | None]:
    """`people` are names, with what is known. It gives the place of one, and the better name."""
    if not model.tier.checks_extraction:
        return await model.ask(_same_person(name, passage, people))
    # A small model takes everyone for someone else, but it can tell a title from a name.
    title, bare = await model.ask(_taken_apart(name))
    known = [await model.ask(_taken_apart(other)) for other, _ in people]
    fitting = [
        place
        for place, (its_title, other) in enumerate(known)
        if other == bare
        or (title and _is_surname(bare, other))
        or (its_title and _is_surname(other, bare))
    ]
    titled = [place for place in fitting if title and title in " ".join(people[place])]
    if len(chosen := fitting if len(fitting) == 1 else titled) != 1:
        return None, None
    fullest = max(known[chosen[0]][1], bare, key=len)
    return chosen[0], fullest if len(fullest) > 1 else name


def _is_surname(short: str, full: str) -> bool:
    return full.endswith(f" {short}") or (
        len(short) < 3 and " " not in full and full.startswith(short)
    )


def _taken_apart(name: str) -> Question[tuple[str, str]]:
    """Its title, and the rest. A title comes first only as a word of its own."""

    def read(reply: Reply) -> tuple[str, str]:
        title = reply["title"].strip()
        rest = name.removesuffix(title).removeprefix(f"{title} ").strip()
        return (title, rest) if title and rest not in ("", name) else ("", name)

    task = (
        f"Split {quoted(name)} into the family name, the given name, and any title or honorific. "
        'Use "" for a part that is not there.'
    )
    return Question(
        Prompt("name_parts", name, "You take names apart. Answer in JSON.", task),
        record(**dict.fromkeys(("title", "family_name", "given_name"), string(20, 0))),
        100,
        read,
    )


def _same_person(
    name: str, passage: Passage, people: Sequence[tuple[str, str]]
) -> Question[tuple[int | None, str | None]]:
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
