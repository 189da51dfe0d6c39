"""Checking the names that a model lists against the passage that it read."""

import re
from collections.abc import Collection
from itertools import dropwhile

from greenroom_simulation.knowledge import Passage
from greenroom_simulation.text import bare_name, spelling, words

_CAPITALISED = re.compile(r"\b[A-Z][\w'’&-]*(?: [A-Z][\w'’&-]*)*")
_WITH_OF = re.compile(rf"{_CAPITALISED.pattern}(?: of [A-Z]\w+\b(?! [A-Z]))?")
_CLAUSE = re.compile(r"(?: (?!(?:of|the|for|and|de|la|van|der|von)\b)[a-z]+){2,} [A-Z].*")
_PREPOSITION = re.compile(r"^(?:In|On|At|By|For|From|Since|Until|After|Before|During|Last|Next) ")
_APPOSITION = re.compile(r", (?!(?:and|et|e|y|und)\b)[a-z]+ .*")


def as_written(name: str, text: str) -> str | None:
    """The name as the text has it, if it does, with no title, article or possessive."""
    return spelling(bare_name(name), text)


def proper_part(name: str, text: str) -> str:
    """Where a text uses capitals, words without one at either end are not part of a name."""
    if text.islower():
        return name if words(name) else ""
    name = _CLAUSE.sub("", name)  # Two names and the words between them are not one.
    name = _APPOSITION.sub("", name)
    kept = [*dropwhile(str.islower, reversed([*dropwhile(str.islower, name.split())]))][::-1]
    return " ".join(kept) if any(not word.isdigit() for word in words(" ".join(kept))) else ""


def stands_alone(name: str, others: Collection[str], text: str) -> bool:
    """Whether the name occurs other than as a part of a longer one."""
    for other in sorted(others, key=len, reverse=True):
        if other != name and name in other:
            text = text.replace(other, "|")
    return name in text and spelling(name, text) is not None


def only_opens_sentences(name: str, passage: Passage) -> bool:
    """If so, its capital letter is no sign that it is a name."""
    return (
        name.isalpha()
        and name.istitle()
        and not any(name in sentence.lstrip("\"'“‘(")[1:] for sentence in passage.sentences)
    )


def overlooked(names: Collection[str], text: str) -> list[str]:
    """Runs of capitalised words that are not among the names."""
    runs = (
        bare_name(_PREPOSITION.sub("", run))
        for line in text.splitlines()
        if not _is_heading(line)
        for run in _WITH_OF.findall(line)
    )
    unlisted = (run for run in runs if " " in run and not any(run in n or n in run for n in names))
    return list(dict.fromkeys(unlisted))


def most_names(text: str) -> int | None:
    """A bound on how many names a text holds, if its script marks them with capitals."""
    cased = sum(letter.isascii() for letter in text) > 0.9 * len(text) and not text.islower()
    return len({*map(bare_name, _CAPITALISED.findall(text))}) + 1 if cased else None


def _is_heading(line: str) -> bool:
    return line[-1:] not in '.!?"”' and all(w[0].isupper() for w in line.split() if len(w) > 3)
