"""`greenroom ingest` on a book and on ten times as much, with a model that answers at once."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from random import Random

from faker import Faker

from benchmarks.swarm import watch
from benchmarks.swarm.server import Server
from benchmarks.swarm.workload import prose
from benchmarks.verdict import verdict
from tests.support.command import GREENROOM, environment

_CHAPTERS, _CHAPTER_CHARACTERS = 80, 8750
_NEW_NAMES = 6
"""In each chapter."""
_BATCH = 64
_UNITS = ("calls", "prompt characters", "ms")
_VERBS = ("wrote to", "quarrelled with", "went to see", "lent a boat to", "spoke of")


@dataclass(frozen=True)
class Ingested:
    passages: int
    run: watch.Watched
    first: tuple[float, float, float]
    """What a passage costs in the first tenth, in each of the units."""
    last: tuple[float, float, float]


def chapters(count: int) -> Iterator[str]:
    """New names keep coming, and a few of the first are on every page, as in a novel."""
    random, faker, names = Random(0), Faker("en_US"), []
    faker.seed_instance(0)
    for number in range(1, count + 1):
        names += [f"{faker.first_name()} {faker.last_name()}" for _ in range(_NEW_NAMES)]
        fame = list(accumulate(1 / rank for rank in range(1, len(names) + 1)))
        text = f"Chapter {number}"
        while len(text) < _CHAPTER_CHARACTERS:
            known, other = random.choices(names, cum_weights=fame, k=2)
            pairs = (known, other), (random.choice(names[-_NEW_NAMES:]), known)
            told = " ".join(f"At last {a} {random.choice(_VERBS)} {b}." for a, b in pairs)
            text += f"\n\n{prose(random, 180)} {told} {prose(random, 140)}"
        yield text


def ingested(count: int) -> Ingested:
    server = Server(keeps_log=True)
    with tempfile.TemporaryDirectory() as folder, server.running():
        for number, text in enumerate(chapters(count), 1):
            Path(folder, "book", f"{number}.txt").parent.mkdir(exist_ok=True)
            Path(folder, "book", f"{number}.txt").write_text(text)
        settings = environment(llm_url=server.url, embed_url=server.url, home=Path(folder, "home"))
        run = watch.watched_command([GREENROOM, "ingest", "book"], folder, settings, server)
    log = server.log[max(n for n, call in enumerate(server.log) if call[1] == "ontology") + 1 :]
    # Passages are read in batches, each of which is written before the next is asked for.
    starts = [n for n, call in enumerate(log) if call[1] == "entities"][::_BATCH]
    tenth = max(len(starts) // 10, 2)

    def cost(start: int, end: int) -> tuple[float, float, float]:
        passages = sum(call[1] == "entities" for call in log[start:end])
        totals = end - start, sum(c[2] for c in log[start:end]), (log[end][0] - log[start][0]) * 1e3
        return tuple(total / passages for total in totals)

    first, last = cost(starts[1], starts[1 + tenth]), cost(starts[-1 - tenth], starts[-1])
    return Ingested(server.calls["entities"], run, first, last)


def main() -> dict[str, bool]:
    book, shelf = ingested(_CHAPTERS), ingested(10 * _CHAPTERS)
    results = {}
    for each in (book, shelf):
        for unit, first, last in zip(_UNITS, each.first, each.last, strict=True):
            figures = f"{each.passages:,} passages: {first:.1f} {unit} each, and {last:.1f} at last"
            results[f"{figures} (within 1.3 times)"] = last <= 1.3 * first
    times = f"{book.run.seconds:.0f} s, and {shelf.run.seconds:.0f} s for ten times the text"
    sizes = f"{book.run.memory / 1e6:.0f} MB, and {shelf.run.memory / 1e6:.0f} MB"
    return results | {
        f"{times} (within 12 times)": shelf.run.seconds <= 12 * book.run.seconds,
        f"{sizes} with FalkorDB (within 3 times)": shelf.run.memory <= 3 * book.run.memory,
    }


if __name__ == "__main__":
    verdict(main())
