"""From passages to a graph that has passed the gate."""

import hashlib
import secrets
import shutil
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from greenroom._runtime.identity import adopt_embedder
from greenroom._runtime.settings import Settings
from greenroom._runtime.stack import open_stack
from greenroom._spec.plan import StudySpec
from greenroom_adapters.documents.passages import split
from greenroom_adapters.endpoint import Refused
from greenroom_adapters.graph.documents import DocumentGraph
from greenroom_adapters.graph.gate import EMPTY, Counts
from greenroom_adapters.graph.ingest import Ingest, try_out
from greenroom_adapters.graph.ontology import Ontology, design_ontology
from greenroom_adapters.store.opening import create_study, open_study
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.errors import (
    BadInput,
    GateFailed,
    GreenroomError,
    NoUsableReply,
    Paused,
    Unreachable,
)
from greenroom_simulation.knowledge import Passage
from greenroom_simulation.model import Model
from greenroom_simulation.progress import Progress, counted
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.rules import Stage

T = TypeVar("T")


@dataclass(frozen=True)
class BuiltGraph:
    id: str
    counts: Counts


def new_graph_id(namespace: str) -> str:
    """No hyphen: Graphiti's full-text search finds nothing in a graph whose id has one."""
    return f"{namespace}_{secrets.token_hex(6)}"


async def before_the_graph(reading: Awaitable[T], progress: Progress) -> T:
    """A model that finds nothing on first reading has failed the gate already."""
    try:
        return await counted(reading, progress)
    except NoUsableReply as failure:
        raise GateFailed(f"{EMPTY}: {Counts(0, 0, 0)}.\n{failure}") from failure


async def ontology_for(
    study: StudySpec, passages: Sequence[Passage], model: Model, progress: Progress
) -> Ontology:
    if study.given.ontology is None:
        return await before_the_graph(design_ontology(model, passages, progress), progress)
    progress.step()
    return study.given.ontology


async def ingest_only(study: StudySpec, settings: Settings, progress: Progress) -> BuiltGraph:
    stages = study.plan.rules.models
    named = [stages[stage] for stage in (Stage.READING, Stage.GRAPH) if stage in stages]
    progress.stage("Starting", 1)
    async with open_stack(settings, progress) as stack:
        database = await stack.database(settings.home)
        models = await counted(stack.models(polls=False, named=named), progress)
        # The same text and models find the same journal, so the same command resumes.
        work = hashlib.sha256(repr((models.names, stack.embedding_model)).encode())
        for document in study.documents:
            work.update(document.text.encode())
        with _journal(settings.home / "ingests" / work.hexdigest()[:24], progress) as store:
            await adopt_embedder(models.embedder, store)
            embedder = models.embedder_for(store.calls)
            router = ModelRouter(models.guided(store.calls, seed=0), stages)
            model = router.of(Stage.GRAPH)
            passages = split(study.documents, model.tier.passage_bytes)
            graph = DocumentGraph(database, store.get("graph", str), embedder)
            await database.delete(graph.id)
            progress.stage("Reading", 1)
            await try_out(model, passages)
            ontology = await ontology_for(study, passages, router.of(Stage.READING), progress)
            try:
                counts = await Ingest(model, ontology, database, graph, progress).run(passages)
            except GateFailed:
                await database.delete(graph.id)
                raise
    return BuiltGraph(graph.id, counts)


@contextmanager
def _journal(folder: Path, progress: Progress) -> Iterator[StudyStore]:
    """It outlives an interruption or a server's fault."""
    if folder.exists():
        progress.say("Resuming where this ingest stopped. No reply is paid for twice.")
    else:
        with create_study(folder) as store:
            store.put("graph", new_graph_id("ingest"))
    with open_study(folder) as store:
        try:
            yield store
        except (BadInput, Paused, Refused, Unreachable) as error:
            error.add_note("What was read is kept. Run the same command to go on.")
            raise
        except GreenroomError:
            shutil.rmtree(folder)
            raise
        shutil.rmtree(folder)
