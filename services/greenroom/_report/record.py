"""A finished study, read back from its journal."""

from dataclasses import dataclass
from typing import Self

from greenroom._plan import Injection, Plan
from greenroom._stored import Provenance, stored_plan, stored_scene
from greenroom_adapters.graph.gate import Counts
from greenroom_adapters.store.calls import Spending
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.analysis.commentary import Commentary
from greenroom_simulation.analysis.history import History
from greenroom_simulation.knowledge import Document
from greenroom_simulation.scene import Run, Scene


def commentary_part(run: Run) -> str:
    return f"commentary on {run.variant}"


@dataclass(frozen=True)
class StudyRecord:
    provenance: Provenance
    plan: Plan
    documents: list[Document]
    scene: Scene
    injections: list[Injection]
    counts: Counts
    histories: list[History]
    featured: list[tuple[History, Commentary]]
    """The first replicate of each variant, which the report tells in full."""
    spending: Spending
    failures: dict[str, int]

    @classmethod
    def read(cls, store: StudyStore) -> Self:
        plan = stored_plan(store)
        comments = {
            run: store.get(commentary_part(run), Commentary)
            for run in plan.runs
            if run.replicate == 1
        }
        scene, runs = stored_scene(store), store.runs()
        histories = [History(r, scene, runs[r].events(), runs[r].readings()) for r in plan.runs]
        return cls(
            provenance=store.get("provenance", Provenance),
            plan=plan,
            documents=store.all(Document),
            scene=scene,
            injections=store.injections(Injection),
            counts=store.get("counts", Counts),
            histories=histories,
            featured=[(h, comments[h.run]) for h in histories if h.run in comments],
            spending=store.calls.spending(),
            failures=store.calls.failures(),
        )
