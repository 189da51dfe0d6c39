"""An episode's data as passages that extraction can read."""

import json
import re
from collections.abc import Iterator
from typing import Any

from greenroom_adapters.documents.passages import split
from greenroom_adapters.documents.prose import clean
from greenroom_adapters.graph.records import Episode
from greenroom_simulation.knowledge import Document, Passage
from greenroom_simulation.text import words
from greenroom_simulation.tier import Tier

_LEAST_CHARACTERS = 700
_LEAD_CHARACTERS = 60
_SPEAKER = re.compile(r"\n(?=[^\n:：]{1,60}[:：])")


def text_of(episode: Episode) -> str:
    if episode.source == "json":
        text = "\n\n".join(_objects(json.loads(episode.content), ""))
    else:
        text = _SPEAKER.sub("\n\n", episode.content)
    return clean(text, "The episode") if words(text) else ""


def passages(episode: Episode, tier: Tier) -> list[Passage]:
    """Cut by characters, not tokens, so that an episode costs the same calls in any script."""
    if not (text := text_of(episode)):
        return []
    characters = max(tier.passage_bytes, _LEAST_CHARACTERS)
    size = min(characters * len(text.encode()) // len(text), tier.context * 2 // 5)
    return split([Document("episode", text)], size)


def _objects(value: Any, lead: str) -> Iterator[str]:
    """One line an object, which opens with its parent's first field, to relate the two."""
    if not _is_nested(value):
        yield lead + _plain(value)
    elif isinstance(value, list):
        for item in value:
            yield from _objects(item, lead)
    else:
        nested = {key: item for key, item in value.items() if _is_nested(item)}
        fields = [
            f"{k}: {_plain(v)}" for k, v in value.items() if k not in nested and v is not None
        ]
        if fields:
            yield lead + "; ".join(fields)
        for key, item in nested.items():
            # Cut short, because every child repeats it.
            parent = f"{fields[0][:_LEAD_CHARACTERS]}; " if fields else lead[:_LEAD_CHARACTERS]
            yield from _objects(item, f"{parent}{key[:_LEAD_CHARACTERS]}: ")


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(_is_nested, value)))


def _plain(value: Any) -> str:
    return (
        ", ".join(map(_plain, value))
        if isinstance(value, list)
        else ""
        if value is None
        else str(value)
    )
