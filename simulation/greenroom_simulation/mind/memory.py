"""The writing half of the memory loop: documents and actions become facts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from greenroom_simulation.actions import REFLECT
from greenroom_simulation.events import Decision, Event, Origin
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Embedder, Vector
from greenroom_simulation.society import Society
from greenroom_simulation.text import quoted, sentences

READ = "read"
SECRET = "secret"
UNFORGETTABLE = 0.9
"""A fact this important is never folded into a reflection."""
_EXCERPT_BYTES = 360
"""About as much as a sentence embedder reads."""
_EXPECTED_AT_ONCE = 64
_NO_VECTOR = np.zeros(0, np.float32)


@dataclass(frozen=True, slots=True)
class RunFact:
    """One edge of a run's graph. It says who could know it, so recall needs nothing else."""

    id: int
    round: int
    kind: str
    """An action, `READ` (known to all) or `SECRET` (known to `actor` alone)."""
    sentence: str
    importance: float
    vector: Vector = field(compare=False)
    actor: int | None = None
    addressee: int | None = None
    post: int | None = None
    """The post that it created, or else the one that it is about."""
    seen: tuple[int, ...] = ()
    told: tuple[int, ...] = ()
    """Those who learn of it without having to see it in a feed."""
    folded: int = 0
    """How many of its actor's oldest memories a reflection replaces."""


class RunGraph(Protocol):
    async def add(self, facts: Sequence[RunFact]) -> None:
        """All of them, or an error."""


_Note = tuple[str | None, RunFact]
"""What to embed, if anything, and a fact that has yet to get its id and that vector."""


class Memory:
    def __init__(self, society: Society, passages: Sequence[Passage], embedder: Embedder) -> None:
        self._society = society
        self._passages = passages
        self._embedder = embedder
        self.count = 0
        self._expected: list[str] = []

    async def begin(self) -> list[RunFact]:
        """What is known before the first round. An announcement is not."""
        notes: list[_Note] = []
        if not self._society.brief.whole:
            public = _excerpts(passage for passage in self._passages if passage.public)
            notes += ((text, RunFact(0, 0, READ, text, 0.5, _NO_VECTOR)) for text in public)
        for agent in self._society.agents:
            if agent.secrets or agent.documents:
                known = _excerpts(p for p in self._passages if p.document in agent.documents)
                notes += (
                    (text, RunFact(0, 0, SECRET, text, 1.0, _NO_VECTOR, agent.id))
                    for text in (*agent.secrets, *known)
                )
        return await self._facts(notes)

    async def expect(self, decision: Decision) -> None:
        """Embed its text while others are still deciding, so that the next round need not wait."""
        if decision.text and decision.kind.importance:
            self._expected.append(decision.text)
        if len(self._expected) >= _EXPECTED_AT_ONCE:
            texts, self._expected = self._expected, []
            await self._embedder.embed(texts)

    async def record(self, events: Sequence[Event]) -> list[RunFact]:
        """With no model call. A like has the vector of its post, which the embedder has cached."""
        self._expected = []
        return await self._facts(list(map(self._note, events)))

    def _note(self, event: Event) -> _Note:
        society, kind = self._society, event.kind
        about = event if event.text or event.post is not None else society.target(event)
        sentence = society.headline(event)
        if event.withheld:
            sentence += " (the platform withheld it)"
        if about is None or (about is not event and kind.aim == "agent"):
            sentence += "."
        else:
            sentence += f": {quoted(event.text) if about is event else society.words_of(about)}"
        importance = 1.0 if event.is_notice or event.origin is Origin.RUMOUR else kind.importance
        fact = RunFact(
            id=0,
            round=event.round,
            kind=event.action,
            sentence=event.text if kind is REFLECT else sentence,
            # Every prompt holds the releases, so nobody need remember them.
            importance=0 if event.void or event.origin.is_release else importance,
            vector=_NO_VECTOR,
            actor=event.agent,
            addressee=event.addressee,
            post=about.post if about else None,
            seen=event.seen,
            told=event.informs,
            folded=event.folded,
        )
        if not (fact.importance or event.post):  # It is neither remembered, nor a cue in a feed.
            return None, fact
        return about.text if about and about.text else sentence, fact

    async def _facts(self, notes: Sequence[_Note]) -> list[RunFact]:
        gists = [gist for gist, _ in notes if gist is not None]
        made = iter(await self._embedder.embed(gists) if gists else ())
        first, self.count = self.count, self.count + len(notes)
        return [
            replace(fact, id=id, vector=_NO_VECTOR if gist is None else next(made))
            for id, (gist, fact) in enumerate(notes, first)
        ]


def _excerpts(passages: Iterable[Passage]) -> list[str]:
    """All of their text, a few sentences at a time, so that "he says" stays with who he is."""
    lines = (line for passage in passages for line in passage.text.splitlines())
    return list(dict.fromkeys(excerpt for line in lines for excerpt in _joined(sentences(line))))


def _joined(parts: Iterable[str]) -> Iterator[str]:
    held = ""
    for part in parts:
        if held and len(f"{held} {part}".encode()) > _EXCERPT_BYTES:
            yield held
            held = ""
        held = f"{held} {part}".lstrip()
    if held:
        yield held
