"""A pretest whose readers have all been asked, read back from its journal."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from greenroom._runtime.credentials import Credentials
from greenroom._runtime.stored import Provenance, Readership, stored_study
from greenroom._spec.plan import StudySpec
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.advice.advising import Findings
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.errors import BadInput
from greenroom_simulation.pretest.effects import Reactions
from greenroom_simulation.pretest.reactions import NO_DRAFT, readers_among
from greenroom_simulation.pretest.verdict import Verdict, judge
from greenroom_simulation.queries.snapshot import AfterReading
from greenroom_simulation.readings import Measure


@dataclass(frozen=True)
class ReaderComment:
    draft: str
    agent: str
    segment: str
    text: str
    sentence: str
    """The one that struck the reader most, as the draft has it."""
    simulated: bool = True


@dataclass(frozen=True)
class PretestRecord:
    provenance: Provenance
    study: StudySpec
    brief: Brief
    readers: list[Agent]
    reactions: Reactions
    credentials: list[Credentials]
    advice: Findings | None
    """None if there is none, or a draft has been added since."""

    @classmethod
    def find(cls, store: StudyStore) -> Self | None:
        """None for a study that has none, or has yet to finish it."""
        if (readership := store.find("readership", Readership)) is None:
            return None
        study, advice = stored_study(store), store.find("advice", Findings)
        drafts = study.plan.pretested
        if advice and advice.markup.keys() != drafts.keys():
            advice = None
        return cls(
            provenance=store.get("provenance", Provenance),
            study=study,
            brief=store.get("brief", Brief),
            readers=readers_among(store.all(Agent), readership.people),
            reactions={name: store.reactions_to(name) for name in (NO_DRAFT, *drafts)},
            credentials=readership.credentials,
            advice=advice,
        )

    @classmethod
    def read(cls, store: StudyStore) -> Self:
        if (record := cls.find(store)) is None:
            raise BadInput(
                "This pretest has readers still to ask. Wait for it, or resume it first."
            )
        return record

    @property
    def drafts(self) -> dict[str, str]:
        return self.study.plan.pretested

    @property
    def error(self) -> float:
        return max(each.error for each in self.credentials)

    @property
    def passed_gate(self) -> bool:
        return not any(each.faults for each in self.credentials)

    @cached_property
    def verdict(self) -> Verdict:
        return judge(self.readers, self.reactions, self.error, passed_gate=self.passed_gate)

    @property
    def wordings(self) -> int:
        every = (reaction for own in self.reactions.values() for reaction in own.values())
        return max(len(reaction.levels[Measure.SUPPORT]) for reaction in every)

    def viewpoint(self, draft: str) -> AfterReading:
        own = self.reactions[draft]
        said = {id: reaction.comment for id, reaction in own.items() if reaction.comment}
        return AfterReading(self.brief, self.drafts.get(draft, NO_DRAFT), said)

    @cached_property
    def comments(self) -> list[ReaderComment]:
        return [
            ReaderComment(draft, reader.name, reader.segment, comment.text, comment.sentence)
            for draft, own in self.reactions.items()
            for reader in self.readers
            if reader.id in own and (comment := own[reader.id].comment)
        ]
