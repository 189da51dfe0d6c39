"""A finished study, read back from its journal."""

from dataclasses import dataclass
from typing import Self

from greenroom._plan import Plan
from greenroom_adapters.graph.gate import Counts
from greenroom_adapters.graph.ontology import Ontology
from greenroom_adapters.store.calls import Spending
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.analysis.commentary import Commentary
from greenroom_simulation.analysis.history import History
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.knowledge import Document, Knowledge
from greenroom_simulation.world import Run


@dataclass(frozen=True)
class Provenance:
    version: str
    model: str
    embedding_model: str
    graph: str


def commentary_part(run: Run) -> str:
    return f"commentary on {run.variant}"


@dataclass(frozen=True)
class StudyRecord:
    provenance: Provenance
    plan: Plan
    documents: list[Document]
    brief: Brief
    ontology: Ontology
    counts: Counts
    knowledge: Knowledge
    agents: list[Agent]
    histories: list[History]
    featured: list[tuple[History, Commentary]]
    """The first replicate of each variant, which the report tells in full."""
    spending: Spending
    failures: dict[str, int]

    @classmethod
    def read(cls, store: StudyStore) -> Self:
        plan, agents = store.get("plan", Plan), store.all(Agent)
        # The commentary is written last, so a study that has it is whole.
        comments = {
            run: store.get(commentary_part(run), Commentary)
            for run in plan.runs
            if run.replicate == 1
        }
        histories = [History(j.run, agents, j.events(), j.readings()) for j in store.runs()]
        return cls(
            provenance=store.get("provenance", Provenance),
            plan=plan,
            documents=store.all(Document),
            brief=store.get("brief", Brief),
            ontology=store.get("ontology", Ontology),
            counts=store.get("counts", Counts),
            knowledge=store.knowledge(),
            agents=agents,
            histories=histories,
            featured=[(h, comments[h.run]) for h in histories if h.run in comments],
            spending=store.calls.spending(),
            failures=store.calls.failures(),
        )
