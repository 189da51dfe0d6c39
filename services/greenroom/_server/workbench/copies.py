"""A draft that would give a study again: a duplicate, or the example."""

from dataclasses import fields, replace
from pathlib import Path

from greenroom._server.workbench.draft import Draft
from greenroom._server.workbench.drafts import Content, DraftFolder
from greenroom._spec.audience import AudienceEntry
from greenroom._spec.games import changes_of
from greenroom._spec.inputs import gather
from greenroom._spec.plan import PlannedEvent, StudySpec
from greenroom._spec.study_file import (
    DocumentEntry,
    EventEntry,
    OpeningPost,
    StudyFile,
    VariantEntry,
)
from greenroom_adapters.documents.reader import Reader
from greenroom_simulation.arenas.registry import StudyRules
from greenroom_simulation.cast.audience import Audience
from greenroom_simulation.cast.casting import AUTHOR
from greenroom_simulation.cast.profile import Profile, Row
from greenroom_simulation.events import Origin
from greenroom_simulation.knowledge import Role

_EXAMPLE = Path(__file__).with_name("example") / "apology.yaml"
"""In a checkout its files are links into `examples`, and a wheel holds copies."""
_FIRST_LOOK = {"agents": 10, "rounds": 4, "replicates": 3}
DEBATE = {"kind": "study", "agents": "60", "rounds": "9", "minutes": "480", "replicates": "5"}
"""The fields that take a pretest on into a debate of the usual size."""
_CAST, _TIES, _ONTOLOGY = "The cast", "The ties", "The ontology"
_AUDIENCE = "The audience"


def example() -> StudySpec:
    return gather([_EXAMPLE], None, _FIRST_LOOK, Reader(lambda notice: None))


def draft_from(study: StudySpec, folder: DraftFolder) -> Draft:
    """An announcement becomes its statement's text, so that it can be edited."""
    plan, given = study.plan, study.given
    documents = [document for document in study.documents if document.role is not Role.ANNOUNCEMENT]
    fixed = bool(plan.cast.file and not plan.places)
    listed = given.stakeholders if fixed else {}
    rows = [*(_stakeholder(name, profile) for name, profile in listed.items()), *given.public]
    named = {
        n: p for n, p in given.stakeholders.items() if p.given() or n in plan.cast.stakeholders
    }
    network = replace(plan.rules.network, edges=_TIES if given.edges else None)
    rules = replace(plan.rules, network=network)
    first = next(iter(plan.variants.values()))
    # As a variant's own, a statement would count as a draft.
    shared = [event for event in first if event.origin is Origin.STATEMENT and not event.is_draft]
    shared = [event for event in shared if all(event in own for own in plan.variants.values())]
    file = StudyFile(
        **{field.name: getattr(rules, field.name) for field in fields(StudyRules)},
        documents=tuple(DocumentEntry(d.name, d.holders or None) for d in documents),
        question=plan.question,
        proposition=plan.proposition,
        open_question=plan.open_question,
        language=plan.language,
        agents=None if given.public or plan.is_pretest else plan.agents,
        archetypes=plan.archetypes,
        people=plan.people,
        audience=_audience(given.audience),
        pretest_only=plan.is_pretest,
        rounds=plan.rounds or None,
        poll_every=plan.poll_every,
        seed=plan.seed,
        replicates=plan.replicates,
        token_budget=plan.token_budget,
        sensitivity=plan.sensitivity,
        ontology=_ONTOLOGY if given.ontology else None,
        cast=replace(plan.cast, file=_CAST if rows else None, stakeholders={} if fixed else named),
        opening_posts=tuple(
            OpeningPost(e.text, next(iter(e.names), None), e.segment, e.platform)
            for e in first
            if e.origin is Origin.OPENING
        ),
        events=tuple(map(_entry, shared)),
        variants={
            name: VariantEntry(
                tuple(
                    _entry(e) for e in events if e.origin is not Origin.OPENING and e not in shared
                ),
                **changes_of(plan, name),
            )
            for name, events in plan.variants.items()
        },
    )
    contents = {document.name: Content(document) for document in documents} | {
        _CAST: Content(cast=rows or None),
        _TIES: Content(ties=given.edges or None),
        _ONTOLOGY: Content(ontology=given.ontology),
        _AUDIENCE: Content(audience=given.audience if given.audience.people else None),
    }
    folder.write(Draft(file))
    for name, content in contents.items():
        if content != Content():
            # It goes to whoever is later named as the author.
            is_authors = content.document and content.document.holders == (AUTHOR,)
            folder.keep(name, content, [], "private" if is_authors else None)
    return folder.read()


def _audience(audience: Audience) -> AudienceEntry | None:
    if audience.description:
        return AudienceEntry(description=audience.description)
    return AudienceEntry(_AUDIENCE) if audience.people else None


def _stakeholder(name: str, profile: Profile) -> Row:
    return Row(name=name, stakeholder=True, **profile.given())  # type: ignore[arg-type]


def _entry(event: PlannedEvent) -> EventEntry:
    round, text, platform = event.round, event.text, event.platform
    if event.origin is Origin.STATEMENT:
        return EventEntry(round, event.names[0], text, platform=platform)
    if event.origin is Origin.NEWS:
        return EventEntry(round, news=text, platform=platform)
    if event.names:
        return EventEntry(round, rumour=text, to=event.names, platform=platform)
    whom = {"to": (event.choice,), "count": event.count, "segment": event.segment}
    return EventEntry(round, rumour=text, platform=platform, **whom)  # type: ignore[arg-type]
