"""Which token sequences stay in the key-value cache.

Agents take turns, so a cache of the last prompt alone would lose each persona just before it is
needed again. This keeps many sequences, which share the cells of their common prefixes.
"""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Protocol

_TRIM_TOKENS = 32


class Cells(Protocol):
    def share(self, source: int, target: int, length: int) -> None:
        """Make the first `length` tokens of one sequence the start of another, at no cost."""

    def cut(self, slot: int, length: int) -> None:
        """Keep only the first `length` tokens of a sequence."""


class Prefixes:
    def __init__(self, cells: Cells, slots: int) -> None:
        self._cells = cells
        # Least recently used first; the last is the one being written.
        self._held: OrderedDict[int, list[int]] = OrderedDict((slot, []) for slot in range(slots))

    def begin(self, prompt: Sequence[int]) -> tuple[int, int]:
        """Take a slot for a prompt. Returns it, with how many of the tokens it holds already."""
        # The last token is always evaluated, since its logits are needed.
        wanted = prompt[:-1]
        source = max(self._held, key=lambda slot: _common(self._held[slot], wanted))
        length = _common(self._held[source], wanted)
        slot = next(iter(self._held))
        if slot == source:
            self._cut(slot, length)
        else:
            self._cut(slot, 0)
            self._cells.share(source, slot, length)
            self._held[slot] = self._held[source][:length]
        self._held.move_to_end(slot)
        return slot, length

    def extend(self, slot: int, tokens: Sequence[int]) -> None:
        self._held[slot].extend(tokens)

    def length(self, slot: int) -> int:
        return len(self._held[slot])

    def shed(self, busy: int) -> bool:
        """Shorten the longest idle sequence, which drops feeds and spares personas.

        False if there is nothing left to drop.
        """
        idle = [slot for slot in self._held if slot != busy and self._held[slot]]
        if idle:
            longest = max(idle, key=lambda slot: len(self._held[slot]))
            self._cut(longest, max(0, len(self._held[longest]) - _TRIM_TOKENS))
        return bool(idle)

    def forget(self) -> None:
        for slot in self._held:
            self._cut(slot, 0)

    def _cut(self, slot: int, length: int) -> None:
        self._cells.cut(slot, length)
        del self._held[slot][length:]


def _common(one: Sequence[int], other: Sequence[int]) -> int:
    differences = (i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
