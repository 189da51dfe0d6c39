"""The writing half of the memory loop: documents and actions become facts in the run's graph."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from greenroom_simulation.events import SILENT, Action, Event
from greenroom_simulation.knowledge import Passage, Role
from greenroom_simulation.model import Embedder, Vector
from greenroom_simulation.society import Society
from greenroom_simulation.text import quoted, sentences, shorten

READ = "read"
SECRET = "secret"
UNFORGETTABLE = 0.9
"""A fact this important is never folded into a reflection."""
_BACKGROUND_SENTENCES = 200
_QUOTED_TOKENS = 80
_SENTENCE_TOKENS = 120
_IMPORTANCE = {
    **dict.fromkeys((Action.MEET, Action.DISCLOSE, Action.REFLECT), 1.0),
    **dict.fromkeys((Action.REPLY, Action.QUOTE, Action.COMMENT), 0.8),
    Action.POST: 0.7,
    **dict.fromkeys((Action.REPOST, Action.UNFOLLOW, Action.MUTE), 0.4),
    **dict.fromkeys((Action.LIKE, Action.FOLLOW, Action.UPVOTE, Action.DOWNVOTE), 0.3),
    Action.SEARCH: 0.2,
    **dict.fromkeys((Action.DO_NOTHING, Action.SET_GOAL), 0.0),
}
_UNQUOTED = SILENT | {Action.FOLLOW}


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


class RunGraph(Protocol):
    async def add(self, facts: Sequence[RunFact]) -> None: ...

    async def between(self, first: int, end: int) -> list[RunFact]:
        """The facts with ids from `first` up to `end`, in order. All of them, or an error."""


@dataclass(frozen=True)
class _Note:
    """A fact that has yet to get its id, and the vector of `gist`."""

    gist: str
    round: int
    kind: str
    sentence: str
    importance: float
    actor: int | None = None
    addressee: int | None = None
    post: int | None = None
    seen: tuple[int, ...] = ()
    told: tuple[int, ...] = ()


class Memory:
    def __init__(
        self, society: Society, passages: Sequence[Passage], graph: RunGraph, embedder: Embedder
    ) -> None:
        self._society = society
        self._passages = passages
        self._graph = graph
        self._embedder = embedder
        self.count = 0
        self._fetched = 0

    async def begin(self) -> None:
        """Record what is known before the first round. An announcement is not."""
        public = _sentences(p for p in self._passages if p.role is Role.PUBLIC)
        background = [s for s in public if s not in self._society.brief.facts]
        stride = -(-len(background) // _BACKGROUND_SENTENCES) or 1
        notes = [_Note(s, 0, READ, shorten(s, _SENTENCE_TOKENS), 0.5) for s in background[::stride]]
        for agent in self._society.agents:
            if agent.secrets or agent.documents:
                known = _sentences(p for p in self._passages if p.document in agent.documents)
                notes += (
                    _Note(s, 0, SECRET, shorten(s, _SENTENCE_TOKENS), 1.0, agent.id)
                    for s in (*agent.secrets, *known)
                )
        await self._add(notes)

    async def record(self, events: Sequence[Event]) -> None:
        """With no model call. A like has the vector of its post, which the embedder has cached."""
        await self._add([note for event in events for note in self._notes(event)])

    async def fetch(self) -> list[RunFact]:
        """From the graph itself, what has been recorded since the last fetch."""
        first, self._fetched = self._fetched, self.count
        return await self._graph.between(first, self.count)

    def _notes(self, event: Event) -> Iterator[_Note]:
        society = self._society
        about = event if event.text else society.target(event)
        sentence = society.headline(event) + " (the platform withheld it)" * event.withheld
        if about is None or event.action in _UNQUOTED:
            sentence += "."
        else:
            sentence += f": {quoted(about.text, _QUOTED_TOKENS)}"
        importance = 1.0 if event.is_notice or event.told else _IMPORTANCE[event.action]
        if event.meeting and event.meeting.met_with is None:  # It came to nothing.
            importance = 0
        yield _Note(
            about.text if about else sentence,
            event.round,
            event.action.value,
            event.text if event.action is Action.REFLECT else sentence,
            importance,
            event.agent,
            event.addressee,
            about.post if about else None,
            event.seen,
            event.informs,
        )
        if event.is_notice:  # A memory of a post holds only its beginning.
            for said in (s for line in event.text.splitlines() for s in sentences(line)):
                line = f"{society.scene.name(event)} said: {quoted(said, _SENTENCE_TOKENS)}"
                yield _Note(said, event.round, READ, line, 0.9)

    async def _add(self, notes: Sequence[_Note]) -> None:
        if notes:
            vectors = await self._embedder.embed([note.gist for note in notes])
            await self._graph.add(
                [
                    RunFact(
                        *(id, n.round, n.kind, n.sentence, n.importance, vector),
                        *(n.actor, n.addressee, n.post, n.seen, n.told),
                    )
                    for id, (n, vector) in enumerate(zip(notes, vectors, strict=True), self.count)
                ]
            )
            self.count += len(notes)


def _sentences(passages: Iterable[Passage]) -> list[str]:
    return list(dict.fromkeys(sentence for passage in passages for sentence in passage.sentences))
