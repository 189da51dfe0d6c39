"""Drafts that are given on the command line, and drafts that are given as documents by mistake."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from greenroom._spec.study_file import (
    MOST_VARIANTS,
    AnnouncementEntry,
    DocumentEntry,
    StudyFile,
    VariantEntry,
)
from greenroom_simulation.cast.casting import AUTHOR
from greenroom_simulation.errors import BadInput
from greenroom_simulation.knowledge import Document
from greenroom_simulation.text import one_line, sentences, word_pairs, words

_MOST_COMPARED = 30
_ALIKE = 0.4
"""The share of their pairs of words that two versions have in common."""
_TELLING_WORDS = 8


@dataclass(frozen=True)
class Drafts:
    files: Sequence[Path] = ()
    private: Sequence[Path] = ()
    author: str | None = None

    def __bool__(self) -> bool:
        return bool(self.files or self.private or self.author is not None)

    def added_to(self, file: StudyFile) -> StudyFile:
        author = AUTHOR if self.author is None else one_line(self.author)
        if not words(author):
            raise BadInput("--author is empty.")
        if not self.files:
            raise BadInput("--author and --private go with --draft.")
        if len(self.files) > MOST_VARIANTS:
            raise BadInput(f"A study can compare {MOST_VARIANTS} drafts.")
        variants: dict[str, VariantEntry] = {}
        for path in self.files:
            if (name := one_line(path.stem) or path.name) in variants:
                raise BadInput(f"Two drafts are called {name}. Give their files different names.")
            variants[name] = VariantEntry(announcement=str(path))
        private = (DocumentEntry(str(path), (author,)) for path in self.private)
        return replace(
            file,
            documents=(*file.documents, *private),
            announcement=AnnouncementEntry(author),
            variants=variants,
        )


def refuse_versions(documents: Sequence[Document]) -> None:
    """Merged into one world, two drafts would give a result that is true of neither."""
    for one, other in combinations(documents[:_MOST_COMPARED], 2):
        if _are_versions(one.text, other.text):
            options = " ".join(f"--draft {shlex.quote(d.name)}" for d in (one, other))
            raise BadInput(
                f"{one.name} and {other.name} look like versions of one text. To compare them, "
                f"give each as a draft: {options}. If both are background, list them under "
                "`documents` in a study file."
            )


def _are_versions(one: str, other: str) -> bool:
    ours, theirs = word_pairs(one), word_pairs(other)
    if len(ours & theirs) > _ALIKE * max(len(ours), len(theirs)):
        return True
    openings = [_opening(one), _opening(other)]
    return openings[0] == openings[1] != []


def _opening(text: str) -> list[str]:
    """The words of the first sentence that is more than a heading."""
    found = (words(sentence) for line in text.splitlines() for sentence in sentences(line))
    return next((sentence for sentence in found if len(sentence) >= _TELLING_WORDS), [])
