"""Fitting whole pieces of text into a budget of the model's own tokens."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from greenroom_simulation.model import Tokenizer
from greenroom_simulation.text import estimate_tokens
from greenroom_simulation.tier import Tier

FRAME = 100
"""For the chat template, and the note that a retry carries."""
_JOINT = 3
"""For a bullet and a line break."""


@dataclass(frozen=True)
class Estimator:
    """The `Tokenizer` for where no model is at hand."""

    tier: Tier

    async def count(self, text: str) -> int:
        return estimate_tokens(text)


async def size(model: Tokenizer, pieces: Iterable[str]) -> int:
    return sum([await model.count(piece) + _JOINT for piece in pieces])


async def leading(model: Tokenizer, pieces: Sequence[str], room: int) -> Sequence[str]:
    """The first pieces that fit. No token is shorter than a byte, which spares most counting."""
    if sum(len(piece.encode()) + _JOINT for piece in pieces) <= room:
        return pieces
    for place, piece in enumerate(pieces):
        room -= await size(model, [piece])
        if room < 0:
            return pieces[:place]
    return pieces


async def fits(model: Tokenizer, pieces: Sequence[str], room: int) -> bool:
    return len(await leading(model, pieces, room)) == len(pieces)


async def packed(model: Tokenizer, pieces: Sequence[str], room: int) -> list[Sequence[str]]:
    """All of the pieces, in order, in groups that fit. One that is too large stands alone."""
    groups = []
    while pieces:
        count = len(await leading(model, pieces[:room], room)) or 1
        groups.append(pieces[:count])
        pieces = pieces[count:]
    return groups


def reply_tokens(characters: int) -> int:
    """For a reply of so many characters, in any script: one that runs out is asked for again."""
    return 80 + characters
