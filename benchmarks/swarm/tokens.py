"""What a run's prompts cost a server, with and without a prefix cache like vLLM's."""

import math
from collections import OrderedDict
from collections.abc import Sequence
from functools import cache
from itertools import chain

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.swarm.server import Asked
from greenroom._runtime.embedded.launch import DEFAULT_MODEL

_BLOCK = 16


@cache
def _tokenizer() -> Tokenizer:
    return Tokenizer.from_file(hf_hub_download(DEFAULT_MODEL, "tokenizer.json"))


@cache
def _tokens(piece: str) -> list[int]:
    return _tokenizer().encode(piece).ids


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
