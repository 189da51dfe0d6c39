"""Building a document graph: passages are extracted side by side, and written in order."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from greenroom_adapters.graph.database import Database
from greenroom_adapters.graph.documents import DocumentGraph
from greenroom_adapters.graph.extraction import Extraction, extract
from greenroom_adapters.graph.gate import Counts, pass_gate
from greenroom_adapters.graph.names import Register, fullest_first
from greenroom_adapters.graph.ontology import Ontology, phrase
from greenroom_simulation.errors import GraphLost, NoUsableReply
from greenroom_simulation.knowledge import Fact, Passage
from greenroom_simulation.model import Model
from greenroom_simulation.progress import Progress, counted
from greenroom_simulation.tasks import together

FIRST_PASSAGES = 6
"""The gate is first tried after these, so that a long document fails early."""
_WINDOW = 64


@dataclass
class Ingest:
    model: Model
    ontology: Ontology
    database: Database
    graph: DocumentGraph
    progress: Progress
    _register: Register = field(default_factory=Register)
    _invented: int = 0
    _failed: int = 0

    async def run(self, passages: Sequence[Passage]) -> Counts:
        self.progress.stage("Knowledge graph", len(passages))
        await self._add(passages[:FIRST_PASSAGES])
        counts = await self._gate(passages[:FIRST_PASSAGES], len(passages))
        for start in range(FIRST_PASSAGES, len(passages), _WINDOW):
            await self._add(passages[start : start + _WINDOW])
            counts = await self._gate(passages[: start + _WINDOW], len(passages))
        return counts

    async def _add(self, passages: Sequence[Passage]) -> None:
        found = await together(counted(self._extract(p), self.progress) for p in passages)
        for passage, extraction in zip(passages, found, strict=True):
            await self._write(passage, extraction)

    async def _extract(self, passage: Passage) -> Extraction:
        try:
            return await extract(self.model, self.graph.embedder, self.ontology, passage)
        except NoUsableReply as failure:
            self._failed += 1
            self.progress.say(f"Passage {passage.id} of {passage.document} is left out. {failure}")
            return Extraction({})

    async def _write(self, passage: Passage, extraction: Extraction) -> None:
        self._invented += extraction.invented
        ids = {
            name: self._register.meet(name, extraction.entities[name], passage).id
            for name in fullest_first(extraction.entities)
        }
        facts = [
            Fact(
                ids[r.source],
                "no longer " * r.ended + phrase(r.name),
                ids[r.target],
                r.sentence,
                passage.id,
            )
            for r in extraction.relations
            if ids[r.source] != ids[r.target]
        ]
        entities = [self._register.entities[id] for id in dict.fromkeys(ids.values())]
        await self.graph.add(passage, entities, facts)

    async def _gate(self, read: Sequence[Passage], total: int) -> Counts:
        share = f"the first {len(read)} of {total}" if len(read) < total else str(total)
        documents = ", ".join(dict.fromkeys(passage.document for passage in read))
        origin = f"{share} passage{'s' * (total != 1)} of {documents}"
        counts = await pass_gate(self.database, self.graph.id, origin, self._likely_cause())
        if counts.nodes < len(self._register.entities):
            raise GraphLost(f"The graph {self.graph.id} has lost entities. Check FalkorDB's log.")
        return counts

    def _likely_cause(self) -> str:
        if self._register.entities:
            return "Entities were written, but FalkorDB does not hold them. Check its log."
        if self._failed:
            cause = f"The model gave no usable reply for {self._failed} of them."
        elif self._invented:
            cause = f"The model gave {self._invented} names, and none of them is in the text."
        else:
            cause = "The model found no names: either the text has none, or the model is too weak."
        return f"{cause} See the text with `greenroom read`; test the model with `greenroom smoke`."
