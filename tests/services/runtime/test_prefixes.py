import random

from greenroom._runtime.embedded.prefixes import Prefixes


class Cells:
    """What llama.cpp's cache would hold after the same calls."""

    def __init__(self, slots):
        self.held = {slot: [] for slot in range(slots)}

    def share(self, source, target, length):
        self.held[target] += self.held[source][:length]

    def cut(self, slot, length):
        del self.held[slot][length:]


def evaluate(prefixes, cells, prompt):
    slot, cached = prefixes.begin(prompt)
    assert cells.held[slot] == prompt[:cached]
    cells.held[slot] += prompt[cached:]
    prefixes.extend(slot, prompt[cached:])
    return slot, cached


def test_the_cache_always_holds_exactly_the_prefix_that_is_skipped():
    draw, cells = random.Random(0), Cells(4)
    prefixes = Prefixes(cells, 4)
    for _ in range(500):
        prompt = draw.choices((1, 2), k=draw.randint(1, 8))
        slot, cached = evaluate(prefixes, cells, prompt)
        assert cached < len(prompt)
        if draw.random() < 0.2:
            prefixes.shed(slot)
            assert cells.held[slot] == prompt


def test_personas_outlive_feeds_when_room_is_needed():
    cells = Cells(8)
    prefixes = Prefixes(cells, 8)
    personas = [[0] * 50 + [agent] * 50 for agent in (1, 2, 3)]
    slots = [evaluate(prefixes, cells, persona + [9] * 100)[0] for persona in personas]
    for _ in range(6):
        prefixes.shed(slots[-1])
    assert [evaluate(prefixes, cells, [*persona, 7])[1] for persona in personas] == [100] * 3
