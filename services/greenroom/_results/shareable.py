"""A copy of a finished study with nothing private in it. What is not named here is left out."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TypeVar

from greenroom._results.confidential import Parted
from greenroom._results.notes import Disclosures, Notebook, Outline
from greenroom._results.record import StudyRecord
from greenroom._runtime.stored import FINISHED, Aliases, Provenance, Readership
from greenroom._spec.plan import Given, Plan, PlannedEvent
from greenroom_adapters.graph.gate import Counts
from greenroom_adapters.graph.ontology import Ontology
from greenroom_adapters.store.opening import create_study
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.advice.advising import Annex, Findings
from greenroom_simulation.advice.conflicts import Conflict, Source
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Agent, Stance
from greenroom_simulation.cast.profile import CastRules, Profile
from greenroom_simulation.knowledge import Document, Entity, Fact, Knowledge, Passage, Role
from greenroom_simulation.population.totals import Headcount
from greenroom_simulation.pretest.reactions import NO_DRAFT

_P = TypeVar("_P", bound=Profile)
_WITHHELD = "(withheld)"
_AS_THEY_ARE: dict[str, type] = {
    "provenance": Provenance,
    "brief": Brief,
    "cast": Aliases,
    "readership": Readership,
    "headcount": Headcount,
}


def write_shareable(whole: StudyStore, folder: Path) -> None:
    plan, given = whole.get("plan", Plan), whole.get("given", Given)
    with create_study(folder) as copy:
        for name, kind in _AS_THEY_ARE.items():
            if (part := whole.find(name, kind)) is not None:
                copy.put(name, part)
        copy.put_all(Document, (d for d in whole.all(Document) if d.role is not Role.PRIVATE))
        copy.put_all(Agent, (replace(a, secrets=(), documents=()) for a in whole.all(Agent)))
        copy.put_ties(whole.ties())
        copy.put_population(whole.population())
        copy.calls.bill_as(whole.calls)
        for draft in (NO_DRAFT, *plan.pretested):
            for agent, reaction in whole.reactions_to(draft).items():
                copy.put_reaction(draft, agent, reaction)
        if advice := whole.find("advice", Findings):
            copy.put("advice", replace(advice, annex=_sealed(advice.annex)))
        if not plan.is_pretest:
            played = _copy_debate(whole, copy)
            plan = replace(plan, variants={name: played[name] for name in plan.variants})
        if given.ontology:
            given = replace(given, ontology=given.ontology.used_by(copy.knowledge()))
        if proposed := whole.find("segments", CastRules):
            copy.put("segments", _as_cast(proposed, copy))
        cast = replace(_as_cast(plan.cast, copy), stakeholders=_discreet(plan.cast.stakeholders))
        copy.put("plan", replace(plan, cast=cast))
        public = list(map(_without_secrets, given.public))
        copy.put("given", replace(given, stakeholders=_discreet(given.stakeholders), public=public))
        copy.put("state", FINISHED)


def _copy_debate(whole: StudyStore, copy: StudyStore) -> dict[str, list[PlannedEvent]]:
    """Returns the variants."""
    parted = Parted(StudyRecord.read(whole))
    record, journals = parted.shareable, whole.runs()
    _copy_knowledge(record.knowledge, whole.get("ontology", Ontology), copy)
    copy.inject(*record.injections)
    for history in chain(record.histories, *record.leaning.values()):
        copy.copy_run(journals[history.run], history.events)
    written, kept = Notebook(whole), Notebook(copy)
    kept.keep_disclosures(Disclosures([]))
    is_screened = record.disclosures is not None  # If not, the analyst read the whole study.
    if outline := written.outline():
        items = [item if is_screened else replace(item, focus="") for item in outline.items]
        kept.keep_outline(Outline(items, outline.weightiest))
        for topic, notes in parted.notes(written.sections()).items():
            kept.keep_section(topic, notes if is_screened else replace(notes, steps=[]))
    return record.plan.variants


def _copy_knowledge(knowledge: Knowledge, ontology: Ontology, copy: StudyStore) -> None:
    nodes = len(knowledge.entities)
    copy.put_all(Passage, knowledge.passages)
    copy.put_all(Entity, knowledge.entities)
    copy.put_all(Fact, knowledge.facts)
    copy.put("counts", Counts(nodes, nodes, len(knowledge.facts)))
    copy.put("ontology", ontology.used_by(knowledge))


def _as_cast(rules: CastRules, copy: StudyStore) -> CastRules:
    """A segment's shares of stances may be the very figures of a private poll."""
    found = defaultdict[str, dict[Stance, float]](dict)
    for name, stance, count in copy.browser.public():
        found[name][stance] = count
    return replace(rules, segments=tuple(replace(s, stances=found[s.name]) for s in rules.segments))


def _sealed(annex: Annex) -> Annex:
    """The recommendation still has to know which drafts have a conflict, and how grave."""
    source = Source(_WITHHELD, _WITHHELD, private=True)
    conflicts = {
        draft: [
            Conflict(0, _WITHHELD, grade, source, "") for grade in sorted({c.severity for c in own})
        ]
        for draft, own in annex.conflicts.items()
    }
    return Annex(conflicts, {draft: [_WITHHELD] for draft in annex.unchecked}, {}, [])


def _discreet(profiles: Mapping[str, Profile]) -> dict[str, Profile]:
    return {name: _without_secrets(profile) for name, profile in profiles.items()}


def _without_secrets(profile: _P) -> _P:
    return replace(profile, secrets=None)
