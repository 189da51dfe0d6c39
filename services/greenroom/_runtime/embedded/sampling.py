"""Choosing the next token."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_CANDIDATES = 64


@dataclass(frozen=True)
class Sampling:
    max_tokens: int
    temperature: float
    top_p: float
    seed: int | None


def likeliest(logits: NDArray[np.float32]) -> dict[int, float]:
    logprobs = logits - logits.max()
    logprobs -= np.log(np.exp(logprobs).sum())
    top = np.argpartition(-logprobs, _CANDIDATES)[:_CANDIDATES]
    ranked = sorted(top[np.isfinite(logprobs[top])], key=lambda token: (-logprobs[token], token))
    return {int(token): float(logprobs[token]) for token in ranked}


def sample(
    candidates: dict[int, float], sampling: Sampling, random: np.random.Generator, vocabulary: int
) -> int:
    """By the Gumbel-max trick, with noise that belongs to a token and not to its rank.

    Logits vary a little with the cache's layout, and two near-equal tokens that swapped ranks
    would otherwise give another reply for the same seed.
    """
    tokens, logprobs = np.array(list(candidates)), np.array(list(candidates.values()))
    if sampling.temperature == 0:
        return int(tokens[0])
    scores = (logprobs - logprobs[0]) / sampling.temperature
    mass = np.cumsum(np.exp(scores))
    kept = np.searchsorted(mass, sampling.top_p * mass[-1]) + 1
    noise = -np.log(-np.log(random.random(vocabulary)[tokens]))
    return int(tokens[np.argmax((scores + noise)[:kept])])
