"""What a run's prompts cost a server, with and without a prefix cache like vLLM's."""

import math
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from greenroom._runtime.embedded.launch import DEFAULT_MODEL

SMALL_CACHE = 100_000
_BLOCK = 16


@dataclass(frozen=True)
class Asked:
    purpose: str
    pieces: tuple[str, ...]
    """The prompt, as the tokenizer's chat template lays it out."""
    reply: str


def piece(role: str, content: str | None = None) -> str:
    """One message. With no content, the opening of the reply."""
    opening = f"<|start_of_role|>{role}<|end_of_role|>"
    return opening if content is None else f"{opening}{content}<|end_of_text|>\n"


@cache
def _tokenizer() -> Tokenizer:
    return Tokenizer.from_file(hf_hub_download(DEFAULT_MODEL, "tokenizer.json"))


@cache
def _tokens(piece: str) -> list[int]:
    return _tokenizer().encode(piece).ids


def count(text: str) -> int:
    return len(_tokenizer().encode(text))


def length(asked: Asked) -> int:
    return sum(len(_tokens(piece)) for piece in asked.pieces)


def uncached(requests: Sequence[Asked], capacity: float = math.inf) -> list[int]:
    """For each request in order of arrival. Whole blocks are kept, and the least recently used go
    first, a prompt's end before its beginning.
    """
    held: OrderedDict[int, None] = OrderedDict()
    missed = []
    for asked in requests:
        tokens, blocks, key = tuple(chain.from_iterable(map(_tokens, asked.pieces))), [], 0
        for end in range(_BLOCK, len(tokens), _BLOCK):
            blocks.append(key := hash((key, tokens[end - _BLOCK : end])))
        hits = next((n for n, block in enumerate(blocks) if block not in held), len(blocks))
        missed.append(len(tokens) - _BLOCK * hits)
        for block in reversed(blocks):
            held[block] = None
            held.move_to_end(block)
        while len(held) * _BLOCK > capacity:
            held.popitem(last=False)
    return missed
