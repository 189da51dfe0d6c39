"""Choosing an extractor, and the steps that are the same under either."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Literal

from greenroom_adapters.embedding_caches import CachedEmbedder, LazyEmbedder
from greenroom_adapters.graph.declared import Declared, applicable
from greenroom_adapters.graph.ontology import Ontology
from greenroom_adapters.graph.records import TRIPLE, Episode, Node, Record
from greenroom_adapters.zep.episodes import passages, text_of
from greenroom_adapters.zep.extraction import graphiti, lean
from greenroom_adapters.zep.extraction.changes import Changes
from greenroom_adapters.zep.extraction.reading import Reading
from greenroom_adapters.zep.extraction.statements import keep_every_sentence
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.jobs import Job
from greenroom_adapters.zep.journal.settings import INSTRUCTIONS, ONTOLOGY
from greenroom_adapters.zep.speakers import names_of_user, speaker, user_node
from greenroom_adapters.zep.store import Store
from greenroom_simulation.model import Model

_KEPT_ONTOLOGIES = 64
_EARLIER = 4

Plan = Callable[[], Awaitable[list[Record]]]
"""Gives an episode and all that it changes, as the graph stands now. It writes nothing."""


class Extractor:
    def __init__(self, store: Store, chosen: Literal["lean", "graphiti"] | None) -> None:
        """Unless one is `chosen`, it goes by the model's tier."""
        self._store = store
        self._journal = store.journal
        self._chosen = chosen
        self._embedder = CachedEmbedder(LazyEmbedder(store.backends.embedder))
        self._ontologies: dict[Declared, Ontology] = {}
        self._sorting = asyncio.Lock()

    async def read(self, job: Job, graph: Graph, episode: Episode, model: Model) -> Plan:
        """Do the work that does not depend on the graph, which episodes can do side by side."""
        journal, rules = self._journal, self._rules(graph)
        graph, declared, instructions = rules
        ontology = replace(await self._applicable(declared, model), instructions=instructions)
        parts = passages(text_of(episode, speaker(graph, episode)), model.tier)
        earlier = [text_of(e, speaker(graph, e)) for e in self._earlier(job, graph, episode)]
        reading = Reading(
            self._store, model, graph, episode, parts, earlier, declared, ontology, bool(job.strict)
        )
        by_tier = "lean" if graph.stays_lean or model.tier.name == "compact" else "graphiti"
        is_lean = (self._chosen or by_tier) == "lean"
        merging = await (lean.read(reading, self._embedder) if is_lean else graphiti.read(reading))

        async def plan() -> list[Record]:
            if self._rules(graph) != rules:
                return await (await self.read(job, graph, episode, model))()
            changes = Changes(journal.records, episode)
            if graph.profile:
                changes.mention(user := user_node(journal, graph))
                changes.known = dict.fromkeys(names_of_user(graph, episode), user.uuid)
                changes.names |= changes.known
            await merging(changes)
            keep_every_sentence(changes, reading, paraphrased=not is_lean)
            if graph.profile and graph.profile.disable_default_ontology and not declared.types:
                for uuid in changes.nodes.keys() - changes.known.values():
                    held = journal.records.find(Node, uuid)
                    types = held.types if held else ()
                    changes.nodes[uuid] = replace(changes.nodes[uuid], types=types)
            return changes.records()

        return plan

    def _rules(self, graph: Graph) -> tuple[Graph, Declared, tuple[str, ...]]:
        settings = self._journal.settings
        instructions = tuple(settings.get(INSTRUCTIONS, graph).values())
        return self._journal.graphs.numbered(graph.id), settings.get(ONTOLOGY, graph), instructions

    def _earlier(self, job: Job, graph: Graph, episode: Episode) -> list[Episode]:
        records = self._journal.records
        if episode.part_of:
            return records.received_in(graph, episode.part_of, _EARLIER, before=episode.uuid)
        before = (records.get(Episode, j.episode) for j in self._journal.jobs.preceding(job, 2))
        return [other for other in before if not other.part_of and other.source != TRIPLE]

    async def _applicable(self, declared: Declared, model: Model) -> Ontology:
        if declared in self._ontologies:
            return self._ontologies[declared]
        async with self._sorting:
            if declared not in self._ontologies:
                if len(self._ontologies) == _KEPT_ONTOLOGIES:
                    del self._ontologies[next(iter(self._ontologies))]
                self._ontologies[declared] = await applicable(declared, model)
            return self._ontologies[declared]
