"""The words by which a text is found.

FalkorDB's own tokeniser cannot split Chinese, and its query language trips on punctuation. So both
texts and queries are reduced to plain ASCII terms here.
"""

import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from graphiti_core.driver.falkordb import STOPWORDS

from greenroom_simulation.text import words

PROPERTY = "greenroom_terms"
_LONGEST_TERM = 40
_QUERY_TERMS = 96
_FIRST_UNSPACED = "\u0e00"
_COMMON = frozenset(
    [*STOPWORDS, "s", "who", "what", "which", "does", "do", "did", "has", "have", "about"]
)


def indexed(text: str) -> str:
    return " ".join(_terms(text))


def query(text: str) -> str | None:
    """Matches any of the text's terms. None if it has none."""
    terms = list(dict.fromkeys(_terms(text)))[:_QUERY_TERMS]
    return f"@{PROPERTY}:({'|'.join(terms)})" if terms else None


def _terms(text: str) -> Iterator[str]:
    found = words(unicodedata.normalize("NFKC", text))
    # In scripts without spaces a word is one character, so neighbours are indexed in pairs too.
    pairs = (
        a + b
        for a, b in pairwise(found)
        if all(len(c) == 1 and c >= _FIRST_UNSPACED for c in (a, b))
    )
    for word in (*pairs, *found):
        if word not in _COMMON:
            word = word[:_LONGEST_TERM]
            yield word if word.isascii() and word.isalpha() else f"x{word.encode().hex()}"
