"""A study whose runs have all been played, read back from its journal."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from greenroom._results.notes import Chronicle, Disclosures, Notebook
from greenroom._results.pretest.record import PretestRecord
from greenroom._results.translation import _
from greenroom._runtime.stored import (
    Provenance,
    require_debate,
    require_played,
    stored_plan,
    stored_scene,
)
from greenroom._spec.plan import Injection, Plan
from greenroom_adapters.graph.gate import Counts
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.analysis.comparison import Comparison, align, compare
from greenroom_simulation.analysis.history import History
from greenroom_simulation.analysis.scores import Scores, by_variant, compare_scores
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.cast.leaning import Lean
from greenroom_simulation.knowledge import Document, Knowledge
from greenroom_simulation.scene import Run, Scene


@dataclass(frozen=True)
class StudyRecord:
    provenance: Provenance
    plan: Plan
    documents: list[Document]
    knowledge: Knowledge
    scene: Scene
    injections: list[Injection]
    counts: Counts
    histories: list[History]
    """With the public as assumed."""
    is_outdated: bool
    """Whether its polls were taken as format 1 took them."""
    pretest: PretestRecord | None
    leaning: dict[Lean, list[History]]
    """With a friendlier or a more hostile public."""
    disclosures: Disclosures | None
    """None until a model has looked for them."""
    chronicle: Chronicle

    @classmethod
    def read(cls, store: StudyStore) -> Self:
        require_debate(store)
        require_played(store)
        plan, scene, journals = stored_plan(store), stored_scene(store), store.runs()

        def under(lean: Lean) -> list[History]:
            runs = (run for run in plan.runs if run.lean is lean)
            found = [journals[run].history(scene) for run in runs]
            align(found)
            return found

        return cls(
            provenance=store.get("provenance", Provenance),
            plan=plan,
            documents=store.all(Document),
            knowledge=store.knowledge(),
            scene=scene,
            injections=store.injections(Injection),
            counts=store.get("counts", Counts) if plan.has_graph else Counts(0, 0, 0),
            histories=under(Lean.ASSUMED),
            is_outdated=any(journal.is_outdated() for journal in journals.values()),
            pretest=PretestRecord.find(store),
            leaning={lean: under(lean) for lean in plan.leans if lean is not Lean.ASSUMED},
            disclosures=Notebook(store).disclosures(),
            chronicle=Notebook(store).chronicle(),
        )

    @cached_property
    def comparisons(self) -> dict[Lean, Comparison]:
        """Empty with one variant, or with neither polls nor a game."""
        if self.plan.rules.game and len(self.scores) > 1:
            parents = {i.variant: i.parent for i in self.injections if i.variant and i.parent}
            found = compare_scores(self.scores, parents, self.plan.replicates, self.plan.looks)
            return {Lean.ASSUMED: found}
        every = {Lean.ASSUMED: self.histories, **self.leaning}
        is_compared = self.plan.polls and len(self.plan.variants) > 1
        return (
            {lean: compare(every[lean], self.plan.looks) for lean in self.plan.leans}
            if is_compared
            else {}
        )

    @cached_property
    def scores(self) -> dict[str, Scores]:
        """Of a game, by variant."""
        return by_variant(self.histories)

    @property
    def comparison(self) -> Comparison | None:
        return self.comparisons.get(Lean.ASSUMED)

    @cached_property
    def featured(self) -> list[History]:
        """The first replicate of each variant, which the report tells."""
        return [history for history in self.histories if history.run.replicate == 1]

    def secrets_of(self, agent: Agent) -> tuple[str, ...]:
        """Those that are confidential. In an open question they are the story, and so are not."""
        return () if self.plan.open_question else agent.secrets

    def is_insider(self, agent: Agent) -> bool:
        return bool(agent.documents or self.secrets_of(agent))

    def replicates(self, variant: str) -> list[History]:
        return [history for history in self.histories if history.run.variant == variant]

    def name_of(self, run: Run) -> str:
        return (
            run.variant
            if self.plan.replicates == 1
            else _("{}, replicate {}", run.variant, run.replicate)
        )

    def within(self, run: Run) -> str:
        """What to add to a byline, if there are other runs."""
        return _(", in {}", self.name_of(run)) if len(self.histories) > 1 else ""
