"""What sends a sentence of the analyst's back."""

import re
from collections.abc import Sequence

from greenroom._results.analyst.claims import problems
from greenroom._results.notes import Evidence, Point
from greenroom_simulation.text import overlap, stems, word_pairs

_COPIED, _COPIED_PAIRS = 0.7, 6
_RANKS = re.compile(
    r"\b(?:wins?|won|winner|better|best|worse|worst|beats?|outperform\w*|superior|prefer\w*|"
    r"(?:more|less|most) (?:effective|successful)|"
    r"(?:rais|increas|lower|reduc|gain|los)\w* (?:\w+ )?support)\b",
    re.IGNORECASE,
)
_HEADCOUNT = re.compile(
    r"\b(?:majority|overwhelming(?:ly)?|unanimous(?:ly)?|consensus|(?:almost|nearly) (?:all|every)"
    r"\w*|most (?:of the )?(?:people|public|agents|members|residents|customers))\b",
    re.IGNORECASE,
)


def faults(
    point: Point, shown: Sequence[Evidence], given: str, variants: Sequence[str]
) -> list[str]:
    """`given` is what the team itself said, whose names may be used too."""
    known = " ".join([given, *variants, *(e.source + _words_of(e) for e in shown)])
    # Of a byline, only the round and the replicate are figures of the debate's.
    when = " ".join(re.findall(r"\b(?:round|replicate) \d+", point.evidence.source))
    found = problems(point.text, when + _words_of(point.evidence), known)
    if _picks_a_variant(point.text, variants):
        found.append("a verdict on a variant")
    if point.evidence.kind != "metric" and _HEADCOUNT.search(point.text):
        found.append("a claim of how many think so")
    said = (evidence.text for evidence in shown if evidence.kind in ("post", "interview"))
    long = len(word_pairs(point.text)) >= _COPIED_PAIRS
    if long and any(overlap(point.text, text) > _COPIED for text in said):
        found.append("an agent's words in place of your own")
    return found


def _words_of(evidence: Evidence) -> str:
    """The analyst may not cite an interview for a figure or a name: it is in no transcript."""
    return "" if evidence.kind == "interview" else f". {evidence.text}"


def _picks_a_variant(sentence: str, variants: Sequence[str]) -> bool:
    """By its name in any form, or by "variant". A short name such as A must be as it was typed."""

    def is_named(variant: str) -> bool:
        if len(variant) > 3:
            return bool(stems(variant)) and stems(variant) <= stems(sentence)
        return (
            re.search(
                rf"(?<=\W){re.escape(variant)}(?!\w)|^{re.escape(variant)} (?:is|wins)", sentence
            )
            is not None
        )

    named = "variant" in sentence or any(map(is_named, variants))
    return len(variants) > 1 and named and _RANKS.search(sentence) is not None
