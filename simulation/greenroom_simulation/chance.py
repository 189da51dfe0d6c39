"""Randomness that depends on what it is for, never on the order in which it is asked for."""

import hashlib
import random


def seed_for(*purpose: object) -> int:
    """A seed of 31 bits, which every model server accepts."""
    digest = hashlib.blake2b(repr(purpose).encode(), digest_size=4).digest()
    return int.from_bytes(digest) >> 1


def uniform(*purpose: object) -> float:
    """One draw from 0 to 1, for a tenth of what a generator costs to set up."""
    return seed_for(*purpose) / 2**31


def chance(*purpose: object) -> random.Random:
    return random.Random(repr(purpose))
