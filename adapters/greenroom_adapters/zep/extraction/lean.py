"""The extraction that studies use, whose facts are the episode's own sentences."""

from collections.abc import Mapping, Sequence

from greenroom_adapters.graph.changes import Changes
from greenroom_adapters.graph.contradictions import Case, superseded, suspects
from greenroom_adapters.graph.extraction import extract
from greenroom_adapters.graph.merge import Merge
from greenroom_adapters.zep.errors import NotFound
from greenroom_adapters.zep.extraction.reading import Merging, Reading
from greenroom_simulation.model import Embedder, Model
from greenroom_simulation.tasks import together


async def read(reading: Reading, embedder: Embedder) -> Merging:
    model, ontology = reading.model, reading.ontology
    found = await together(extract(model, embedder, ontology, part) for part in reading.passages)

    async def merging(changes: Changes, known: Mapping[str, str]) -> None:
        merge = Merge(changes, ontology, model, known)
        for passage, extraction in zip(reading.passages, found, strict=True):
            await merge.add(passage, extraction, typed_only=reading.strict)
        fresh = [edge for edge in changes.edges.values() if not changes.held.edge(edge.uuid)]
        await supersede(changes, suspects(fresh, changes.held), model)

    return merging


async def supersede(changes: Changes, cases: Sequence[Case], model: Model) -> None:
    def name(uuid: str) -> str:
        if node := changes.node(uuid):
            return node.name
        raise NotFound("A node was deleted while its facts were compared.")

    for edge in await superseded(cases, name, model, changes.now):
        changes.end(edge)
