"""An episode's data as passages that extraction can read."""

import json
import re
from collections.abc import Iterator
from typing import Any

from greenroom_adapters.documents.passages import split
from greenroom_adapters.documents.prose import clean
from greenroom_adapters.graph.records import Episode
from greenroom_simulation.knowledge import Document, Passage
from greenroom_simulation.text import sentences, words
from greenroom_simulation.tier import Tier

_LEAST_CHARACTERS = 700
_LEAD_CHARACTERS = 60
_SPEAKER = re.compile(r"\n(?=[^\n:：]{1,60}[:：])")
_LEAD = re.compile(r"[^:：]{1,60}(?:: |：)(?=\s*\S)")
_QUOTES = (("「", "」"), ("『", "』"), ("“", "”"), ("«", "»"))
_LONGEST_QUOTATION = 2000


def text_of(episode: Episode, speaker: str | None = None) -> str:
    """In a message, each sentence opens with who said it."""
    if episode.source == "json":
        text = "\n\n".join(_objects(json.loads(episode.content), ""))
    else:
        text = _SPEAKER.sub("\n\n", episode.content)
    text = clean(text, "The episode") if words(text) else ""
    return "\n\n".join(_attributed(text, speaker)) if episode.source == "message" else text


def whole_sentences(text: str) -> Iterator[str]:
    """A quotation stays with the sentence that gives it, since its words may be another's."""
    for line in text.splitlines():
        held, start = "", 0
        for sentence in sentences(line):
            end = line.index(sentence, start + len(held)) + len(sentence)
            held = line[start:end]
            if not _is_quoting(held) or len(held) > _LONGEST_QUOTATION:
                yield held.strip()
                held, start = "", end
        if held:
            yield held.strip()


def _is_quoting(text: str) -> bool:
    unclosed = (text.count(opener) > text.count(closer) for opener, closer in _QUOTES)
    return any(unclosed) or text.count('"') % 2 == 1


def _attributed(text: str, speaker: str | None) -> Iterator[str]:
    """With no `speaker`, lines name their own, as in "Ada: Hello."."""
    lead = f"{speaker}: " if speaker else ""
    for line in text.splitlines():
        if not speaker and (named := _LEAD.match(line)) and (not lead or _is_a_name(named[0])):
            lead, line = named[0], line[named.end() :]
        for sentence in whole_sentences(line):
            yield lead + sentence


def _is_a_name(lead: str) -> bool:
    """Unlike "Here is my plan"."""
    return not any(word.islower() for word in lead.partition("(")[0].split()[1:])


def passages(text: str, tier: Tier) -> list[Passage]:
    """Cut by characters, not tokens, so that an episode costs the same calls in any script."""
    if not text:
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
    if isinstance(value, list):
        return ", ".join(map(_plain, value))
    return "" if value is None else str(value)
