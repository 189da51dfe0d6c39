"""The writing half of the memory loop: documents and actions become facts in the run's graph."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from greenroom_simulation.events import Action, Event, Statement, headline
from greenroom_simulation.knowledge import Passage, Role
from greenroom_simulation.model import Embedder, Vector
from greenroom_simulation.text import estimate_tokens, sentences, shorten
from greenroom_simulation.world import World

READ = "read"
SECRET = "secret"
_BACKGROUND_SENTENCES = 200
_QUOTED_TOKENS = 80
_SENTENCE_TOKENS = 120
_IMPORTANCE = {
    Action.POST: 0.7,
    Action.REPLY: 0.8,
    Action.QUOTE: 0.8,
    Action.REPOST: 0.4,
    Action.LIKE: 0.3,
    Action.FOLLOW: 0.3,
    Action.DO_NOTHING: 0.0,
}


@dataclass(frozen=True)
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


class RunGraph(Protocol):
    async def add(self, facts: Sequence[RunFact]) -> None: ...

    async def since(self, id: int) -> list[RunFact]:
        """The facts from this id on, in order."""


class Memory:
    def __init__(
        self, world: World, passages: Sequence[Passage], graph: RunGraph, embedder: Embedder
    ) -> None:
        self._world = world
        self._passages = passages
        self._graph = graph
        self._embedder = embedder
        self._count = 0

    async def begin(self) -> None:
        """Record what is known before the first round. An announcement is not."""
        public = _sentences(p for p in self._passages if p.role is Role.PUBLIC)
        background = [s for s in public if s not in self._world.brief.facts]
        stride = -(-len(background) // _BACKGROUND_SENTENCES) or 1
        await self._add_knowledge(READ, background[::stride], 0.5)
        for agent in self._world.agents:
            secrets = _sentences(p for p in self._passages if p.document in agent.secrets)
            await self._add_knowledge(SECRET, secrets, 1.0, agent.id)

    async def release(self, statements: Iterable[Statement]) -> None:
        """A memory of a post holds only its beginning, so a longer one is also read in full."""
        released = [
            sentence
            for statement in statements
            if statement.document or estimate_tokens(statement.text) > _QUOTED_TOKENS
            for line in statement.text.splitlines()
            for sentence in sentences(line)
        ]
        await self._add_knowledge(READ, released, 0.9)

    async def record(self, events: Sequence[Event]) -> None:
        """With no model call. A like has the vector of its post, which the embedder has cached."""
        about = [self._subject(event) for event in events]
        texts = [post.text if post else self._world.brief.proposition for post in about]
        vectors = await self._embedder.embed(texts)
        await self._add(map(self._fact, events, about, vectors))

    def _subject(self, event: Event) -> Event | None:
        if event.post is not None:
            return event
        return None if event.target is None else self._world.post(event.target)

    def _fact(self, event: Event, about: Event | None, vector: Vector) -> RunFact:
        agents = self._world.agents
        addressee = None if event.addressee is None else agents[event.addressee].name
        sentence = headline(agents[event.agent].name, event.action, addressee)
        quoted = about if event.action is not Action.FOLLOW else None
        return RunFact(
            id=0,
            round=event.round,
            kind=event.action.value,
            sentence=sentence + (f': "{shorten(quoted.text, _QUOTED_TOKENS)}"' if quoted else "."),
            importance=1.0 if event.scheduled else _IMPORTANCE[event.action],
            vector=vector,
            actor=event.agent,
            addressee=event.addressee,
            post=about.post if about else None,
            seen=event.seen,
        )

    async def _add_knowledge(
        self, kind: str, sentences: Sequence[str], importance: float, holder: int | None = None
    ) -> None:
        vectors = await self._embedder.embed(sentences)
        await self._add(
            RunFact(0, self._world.round, kind, shorten(s, _SENTENCE_TOKENS), importance, v, holder)
            for s, v in zip(sentences, vectors, strict=True)
        )

    async def _add(self, facts: Iterable[RunFact]) -> None:
        numbered = [replace(fact, id=id) for id, fact in enumerate(facts, self._count)]
        self._count += len(numbered)
        if numbered:
            await self._graph.add(numbered)


def _sentences(passages: Iterable[Passage]) -> list[str]:
    return list(dict.fromkeys(sentence for passage in passages for sentence in passage.sentences))
