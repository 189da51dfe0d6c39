"""Every budget that depends on the model, and every concession to a small one."""

import re
from dataclasses import dataclass
from typing import Literal

TierName = Literal["full", "compact"]

SHORT_CONTEXT = 8192
"""Below this, any model is `compact`."""
TURN_TOKENS = 2400
"""About what a turn of the `full` tier takes beside the shared prefix, with its reply."""
_SMALL_MODELS = re.compile(r"smollm|granite.?3[.\d]*[\W_]+2b", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Tier:
    name: TierName
    context: int

    # In the model's tokens.
    background: int
    """Public documents are shown whole up to this size, and as a briefing beyond it."""
    part: int
    """How much of a long text one prompt reads."""
    least_room: int
    """What the background and the drafts must leave for an agent's own prompt and its reply."""
    evidence: int
    """The most that the analyst reads for one section."""

    # In characters of a reply.
    thought: int
    """An agent's thinking, a reflection, or one part of a life."""
    longest_post: int
    """Where a platform would allow more."""
    answer: int
    """In an interview."""
    point: int
    """One of the analyst's."""

    # Counts.
    feed: int
    memories: int
    secrets: int
    """The excerpts of its private documents that come to an agent's mind."""
    excerpts: int
    """The same of the public ones, where there is a briefing."""
    bio_sentences: int
    segments: int
    passage_bytes: int
    pairs_a_call: int
    tones_a_call: int
    analyst_items: int
    """The posts, and the figures, that the analyst starts a section with."""
    analyst_steps: int
    analyst_points: int
    analyst_sections: int
    """Those that it may add of its own."""
    people: int
    """In a pretest, unless the study says."""
    wordings: int
    comments: int
    """The readers who also say in their own words what they made of each draft."""
    markers: int
    """For advice: the readers who mark up each draft."""
    marks: int
    """The sentences that each of them may mark."""
    removals: int
    """The sentences of each draft that are taken out, one at a time, to measure their effect."""
    gaps: int
    rewrites: int
    edits: int
    """In one rewrite."""

    # Concessions. docs/method.md says what goes wrong without each.
    draws_impulses: bool = False
    """Dice narrow the actions on offer."""
    checks_extraction: bool = False
    """The list of names is bounded by the text's capitals, and each link comes with a guess."""
    screens_conflicts: bool = False
    """A sentence and a passage are first compared with nothing else in sight."""


def tier_for(model: str, context: int, chosen: TierName | None = None) -> Tier:
    is_small = context < SHORT_CONTEXT or _SMALL_MODELS.search(model)
    name = chosen or ("compact" if is_small else "full")
    return _compact(context) if name == "compact" else _full(context)


def _full(context: int) -> Tier:
    return Tier(
        name="full",
        context=context,
        background=context // 4,
        part=context // 2,
        least_room=min(context // 2, max(context // 8, TURN_TOKENS)),
        evidence=context // 3,
        thought=600,
        longest_post=1200,
        answer=1200,
        point=800,
        feed=8,
        memories=10,
        secrets=12,
        excerpts=4,
        bio_sentences=8,
        segments=8,
        passage_bytes=min(2400, context // 3),
        pairs_a_call=40,
        tones_a_call=16,
        analyst_items=10,
        analyst_steps=3,
        analyst_points=3,
        analyst_sections=2,
        people=200,
        wordings=4,
        comments=12,
        markers=48,
        marks=12,
        removals=4,
        gaps=10,
        rewrites=3,
        edits=12,
    )


def _compact(context: int) -> Tier:
    """On a laptop each token read takes a thirtieth of a second, and each written a ninth."""
    return Tier(
        name="compact",
        context=context,
        background=min(context // 4, 2000),
        part=min(context // 2, 4000),
        least_room=min(context * 3 // 5, 1500),
        evidence=min(context // 3, 1200),
        thought=200,
        longest_post=280,
        answer=420,
        point=320,
        feed=3,
        memories=2,
        secrets=2,
        excerpts=1,
        bio_sentences=2,
        segments=4,
        passage_bytes=500,
        pairs_a_call=10,
        tones_a_call=4,
        analyst_items=3,
        analyst_steps=1,
        analyst_points=1,
        analyst_sections=0,
        people=6,
        wordings=2,
        comments=2,
        markers=3,
        marks=3,
        removals=1,
        gaps=4,
        rewrites=1,
        edits=4,
        draws_impulses=True,
        checks_extraction=True,
        screens_conflicts=True,
    )
