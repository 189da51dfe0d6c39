"""Whether a hyphen at the end of a line belongs to the word."""

import re
from functools import cache, cached_property
from typing import Any

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_ENDINGS = ("ing", "ed", "er", "ers", "ment", "ness", "able", "less", "ship", "ion", "ions")


class Hyphens:
    def __init__(self, text: str) -> None:
        self._text = text
        self._written = set(_WORD.findall(text.casefold()))

    def belongs(self, before: str, after: str) -> bool:
        """By how the document spells it elsewhere, or else by a dictionary of its language."""
        head, tail = _WORD.findall(before[-60:]), _WORD.match(after)
        if not (head and tail and before[-1].isalpha()):
            return True
        first, second = head[-1].rpartition("-")[2], tail[0].partition("-")[0]
        whole = (first + second).casefold()
        if f"{head[-1]}-{tail[0]}".casefold() in self._written:
            return True
        if whole in self._written:
            return False
        if second[0].isupper() and not first.isupper():
            return True
        known = self._dictionary
        if whole in known or second in _ENDINGS:
            return False
        # Two letters, or three and a capital, are a word in the dictionary by mere chance.
        short = len(second) < 3 or len(first) < 3 + first.istitle()
        return not short and first.casefold() in known and second.casefold() in known

    @cached_property
    def _dictionary(self) -> Any:
        from greenroom_adapters.documents.language import detect

        language = detect(self._text)
        return _words_of(language.code if language else "en")


@cache
def _words_of(language: str) -> Any:
    from spellchecker import SpellChecker

    return SpellChecker(language) if language in SpellChecker.languages() else ()
