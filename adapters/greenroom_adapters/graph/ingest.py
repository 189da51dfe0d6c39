"""Building a document graph: passages are extracted side by side, and written in order."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count, pairwise

from greenroom_adapters.graph.database import Database
from greenroom_adapters.graph.details import Mention, glossary
from greenroom_adapters.graph.documents import DocumentGraph, Finding
from greenroom_adapters.graph.extraction import Extraction, extract, named
from greenroom_adapters.graph.gate import EMPTY, Counts, pass_gate
from greenroom_adapters.graph.mentions import most_names
from greenroom_adapters.graph.names import EntityResolver, fullest_first
from greenroom_adapters.graph.ontology import Ontology, phrase
from greenroom_simulation.errors import GateFailed, GraphLost, NoUsableReply
from greenroom_simulation.knowledge import Entity, Fact, Passage
from greenroom_simulation.model import Model
from greenroom_simulation.progress import Progress, counted
from greenroom_simulation.tasks import together
from greenroom_simulation.text import shorten

TRIAL_PASSAGES = 6
_WINDOW = 64


async def try_out(model: Model, passages: Sequence[Passage]) -> None:
    """Fail before a long text is paid for, if its likeliest passages give no names.

    They are from end to end, since a book may open with scenery. Their replies are used again.
    """
    if (total := len(passages)) <= TRIAL_PASSAGES:
        return
    cuts = (total * n // TRIAL_PASSAGES for n in range(TRIAL_PASSAGES + 1))
    trial = [max(passages[a:b], key=lambda p: most_names(p.text) or 0) for a, b in pairwise(cuts)]
    failed = invented = 0
    for passage in trial:
        try:
            names, dropped = await named(model, Ontology((), ()), passage, unnamed=True)
        except NoUsableReply:
            failed += 1
            continue
        if names:
            return
        invented += len(dropped)
    origin = _origin(trial, total)
    raise GateFailed(f"{EMPTY}: {origin} gave {Counts(0, 0, 0)}.\n{_why_empty(failed, invented)}")


@dataclass
class Ingest:
    model: Model
    ontology: Ontology
    database: Database
    graph: DocumentGraph
    progress: Progress
    _entities: dict[int, Entity] = field(default_factory=dict)
    _invented: int = 0
    _failed: int = 0

    def __post_init__(self) -> None:
        self._resolver = EntityResolver(count().__next__, self.model)

    async def run(self, passages: Sequence[Passage]) -> Counts:
        _, is_whole = await glossary(self.model, self.ontology)
        if not is_whole:
            self.progress.say(
                "The ontology's longest descriptions are shortened, to fit the model."
            )
        self.progress.stage("Knowledge graph", len(passages))
        for window, start in enumerate(range(0, len(passages), _WINDOW), 1):
            await self._add(passages[start : start + _WINDOW])
            # Counting takes longer as the graph grows, so it is done ever less often.
            if window.bit_count() == 1 and self._entities:
                await self._gate(passages[: start + _WINDOW], len(passages))
        counts = await self._gate(passages, len(passages))
        if self._invented:
            self.progress.say(
                f"Names that the model gave, and could not find in the text: {self._invented}. "
                "They are left out."
            )
        return counts

    async def _add(self, passages: Sequence[Passage]) -> None:
        found = await together(counted(self._extract(p), self.progress) for p in passages)
        read = zip(passages, found, strict=True)
        await self.graph.add([await self._registered(*each) for each in read])

    async def _extract(self, passage: Passage) -> Extraction:
        try:
            return await extract(
                self.model, self.graph.embedder, self.ontology, passage, unnamed=True
            )
        except NoUsableReply as failure:
            self._failed += 1
            self.progress.say(f"Passage {passage.id} of {passage.cite()} is left out. {failure}")
            return Extraction({})

    async def _registered(self, passage: Passage, extraction: Extraction) -> Finding:
        self._invented += len(extraction.dropped)
        self._resolver.turn_page()
        ids = {
            name: await self._meet(name, extraction.entities[name], passage)
            for name in fullest_first(extraction.entities)
        }
        facts = [
            Fact(
                ids[r.source],
                f"no longer {phrase(r.name)}" if r.ended else phrase(r.name),
                ids[r.target],
                r.sentence,
                passage.id,
            )
            for r in extraction.relations
            if ids[r.source] != ids[r.target]
        ]
        entities = [self._entities[id] for id in dict.fromkeys(ids.values())]
        return Finding(passage, entities, facts)

    async def _meet(self, text: str, mention: Mention, passage: Passage) -> int:
        id, type = await self._resolver.meet(text, mention, passage), mention.type
        new = Entity(id, text, type.name, type.speaks, passage.public, (), ())
        entity = self._entities.get(id, new)
        # A fuller name from a confidential passage would put that passage's words in public.
        fuller = self._resolver.names[id].text == text and (passage.public or not entity.public)
        aliases = tuple(dict.fromkeys((*entity.aliases, text)))
        self._entities[id] = replace(entity, name=text if fuller else entity.name, aliases=aliases)
        return id

    async def _gate(self, read: Sequence[Passage], total: int) -> Counts:
        cause = _why_empty(self._failed, self._invented)
        if self._entities:
            cause = "Entities were written, but FalkorDB does not hold them. Check its log."
        counts = await pass_gate(self.database, self.graph.id, _origin(read, total), cause)
        if counts.nodes < len(self._entities):
            raise GraphLost(f"The graph {self.graph.id} has lost entities. Check FalkorDB's log.")
        return counts


def _origin(read: Sequence[Passage], total: int) -> str:
    share = f"{len(read)} of {total}" if len(read) < total else str(total)
    documents = shorten(", ".join(dict.fromkeys(passage.document for passage in read)), 300)
    return f"{share} {'passage' if total == 1 else 'passages'} of {documents}"


def _why_empty(failed: int, invented: int) -> str:
    if failed:
        cause = f"The model gave no usable reply for {failed} of them."
    elif invented:
        cause = f"The model gave {invented} names, and none of them is in the text."
    else:
        cause = "The model found nobody and nothing in the text. It may be too weak."
    return f"{cause} See the text with `greenroom read`; test the model with `greenroom smoke`."
