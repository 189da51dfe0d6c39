"""From what the user typed to a `StudySpec`. Mistakes are found here, before anything starts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from greenroom._spec.audience import described, sampled, segmented
from greenroom._spec.checks import check, segment_names
from greenroom._spec.drafts import Drafts, refuse_versions
from greenroom._spec.events import plan_event, plan_post
from greenroom._spec.games import changed_rules, players, with_game_defaults
from greenroom._spec.plan import Given, Plan, StudySpec, Variants
from greenroom._spec.resolver import InputResolver, OnDisk
from greenroom._spec.study_file import (
    DocumentEntry,
    StudyFile,
    read_study_file,
    with_options,
)
from greenroom_adapters.documents.prose import clean
from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.graph.mentions import overlooked
from greenroom_simulation.cast.agent import STAKEHOLDERS
from greenroom_simulation.cast.audience import Audience
from greenroom_simulation.cast.casting import AUTHOR, SMALLEST_PUBLIC
from greenroom_simulation.cast.profile import Profile, Row
from greenroom_simulation.errors import BadInput
from greenroom_simulation.knowledge import Document, Role
from greenroom_simulation.text import bare_name, spelling

_AGENTS = 24
_HOURS = 72
_MISSPELT = 0.88


def gather(
    inputs: Sequence[Path],
    text: str | None,
    options: Mapping[str, object],
    reader: Reader,
    drafts: Drafts | None = None,
    people: int | None = None,
) -> StudySpec:
    """`drafts` is None for a command that takes none. `people` is as for `assemble`."""
    if not (inputs or drafts) and text is None:
        raise BadInput('Give documents, a folder, a study file (.yaml), --draft, or --text "...".')
    if any(path.suffix.lower() in (".yaml", ".yml") for path in inputs):
        if len(inputs) > 1 or text is not None or drafts:
            raise BadInput("A study file stands alone. List the documents and drafts inside it.")
        file = read_study_file(inputs[0], reader)
        return assemble(with_options(file, options), OnDisk(inputs[0].parent, reader), (), people)
    file = StudyFile(documents=tuple(DocumentEntry(str(path)) for path in inputs))
    file = drafts.added_to(file) if drafts else file
    typed = [] if text is None else [Document("--text", clean(text, "--text"))]
    study = assemble(with_options(file, options), OnDisk(Path(), reader), typed, people)
    if drafts is not None:
        refuse_versions([document for document in study.documents if document.role is Role.PUBLIC])
    return study


def assemble(
    file: StudyFile,
    resolver: InputResolver,
    typed: Sequence[Document] = (),
    people: int | None = None,
) -> StudySpec:
    """`people` is the size of a pretest on its own, where the file gives none."""
    file = with_game_defaults(file)
    for entry in file.documents:
        resolver.add_all(entry)
    opening = [plan_post(post) for post in file.opening_posts]
    variants = {
        name: opening
        + [
            plan_event(event, resolver.announcement, is_draft)
            for event, is_draft in file.events_of(variant)
        ]
        for name, variant in file.variants.items()
    }
    documents = [*resolver.documents, *typed]
    documents += _typed_drafts(variants, documents)
    rows = resolver.cast(file.cast.file) if file.cast.file else []
    rows = players(file, rows) if file.rules.game else rows
    given = Given(
        _named(file, rows, documents, variants),
        [row for row in rows if not row.stakeholder],
        resolver.edges(file.network.edges) if file.network.edges else None,
        resolver.ontology(file.ontology) if file.ontology else None,
    )
    audience = _audience(file, resolver, given)
    if file.rules.game:
        agents, places = len(rows), 0
    elif file.pretest_only:
        agents, places = given.public_size or file.people or people or _AGENTS, 0
    else:
        agents, places = _size(file, given, fixed=any(row.stakeholder for row in rows))
    if audience.people:
        named = 0 if file.pretest_only else _count(given)
        public, places = _with_table(file, len(audience.people), agents, places, named)
        audience, agents = sampled(audience, public), public + max(places, named)
    given = replace(given, audience=replace(audience, segments=()))
    plan = Plan(
        question=file.question,
        proposition=file.proposition,
        open_question=file.open_question,
        language=file.language,
        agents=agents,
        places=places,
        rounds=file.rounds or file.clock.rounds(file.hours or _HOURS),
        poll_every=file.poll_every,
        seed=file.seed,
        replicates=file.replicates,
        variants=variants,
        rules=file.rules,
        cast=replace(file.cast, segments=audience.segments or file.cast.segments),
        token_budget=file.token_budget,
        sensitivity=file.sensitivity,
        people=file.people or (people if file.pretest_only else None),
        archetypes=file.archetypes,
        changed_rules=changed_rules(file),
    )
    if file.pretest_only:
        plan = replace(plan, rounds=0, sensitivity=False, archetypes=None)
    check(plan, given, documents)
    return StudySpec(plan, given, documents)


def _audience(file: StudyFile, resolver: InputResolver, given: Given) -> Audience:
    if (entry := file.audience) is None:
        return Audience()
    if file.cast.segments or given.public:
        raise BadInput("The public is given twice: as an `audience`, and under `cast`. Keep one.")
    whole = resolver.audience(entry.file) if entry.file else described(entry.description or "")
    return segmented(whole, entry.segment_by)


def _with_table(
    file: StudyFile, rows: int, agents: int, places: int, named: int
) -> tuple[int, int]:
    """The size of the public, and the stakeholders' places. A small table is cast whole."""
    if file.cast.most_stakeholders is None and rows <= agents - max(named, places // 2):
        places = min(places, rows, agents - rows)
    if (public := min(rows, agents - max(places, named))) < 1:
        raise BadInput(f"{agents} agents leave no room for the audience. Give more.")
    return public, places


def _count(given: Given) -> int:
    return len({bare_name(name).casefold() for name in given.stakeholders})


def _typed_drafts(variants: Variants, documents: Sequence[Document]) -> list[Document]:
    """With no background, the graph is built from the drafts, even those typed in place."""
    if any(document.role is Role.PUBLIC for document in documents):
        return []
    read = {document.text for document in documents}
    names = {e.text: name for name, own in variants.items() for e in own if e.is_draft}
    return [Document(n, text, Role.ANNOUNCEMENT) for text, n in names.items() if text not in read]


def _named(
    file: StudyFile,
    rows: Sequence[Row],
    documents: Sequence[Document],
    variants: Variants,
) -> dict[str, Profile]:
    """The stakeholders of the cast file, and whoever else the study file names."""
    listed = {row.name.casefold(): row for row in rows if row.name}
    insiders = [*file.cast.stakeholders, *(name for d in documents for name in d.holders)]
    for name in insiders:
        if name.casefold() in listed and not listed[name.casefold()].stakeholder:
            raise BadInput(f"{name} must be marked as a stakeholder in {file.cast.file}.")
    named: dict[str, Profile] = {
        row.name: Profile(**row.given())  # type: ignore[arg-type]
        for row in rows
        if row.stakeholder and row.name
    }
    speakers = [name for events in variants.values() for event in events for name in event.names]
    authors = {e.names[0] for events in variants.values() for e in events if e.is_draft}
    segments = {STAKEHOLDERS.casefold(), *segment_names(file.cast, rows)}
    for name in speakers:
        if name.casefold() in segments and name.casefold() not in listed:
            raise BadInput(f"{name} is a segment, not an agent. Give it as `segment`.")
    for name in [*insiders, *(name for name in speakers if name.casefold() not in listed)]:
        profile = file.cast.stakeholders.get(name, Profile())
        if not (name == AUTHOR or name.casefold() in listed or profile.bio):
            _check_spelling(name, documents, is_author=name in authors)
        earlier = named.get(name, Profile())
        named[name] = Profile(**earlier.given() | profile.given())  # type: ignore[arg-type]
    return named


def _check_spelling(name: str, documents: Sequence[Document], *, is_author: bool) -> None:
    """An author need not be named, since a draft may well say only "we"."""
    if any(spelling(name, document.text) for document in documents):
        return
    names = [found for document in documents for found in overlooked((), document.text)]
    if meant := get_close_matches(name, names, 1, _MISSPELT):
        raise BadInput(f"The study names {name}, but no document does. Did you mean {meant[0]}?")
    if not is_author:
        raise BadInput(f"The study names {name}, but no document does. Check the spelling.")


def _size(file: StudyFile, given: Given, *, fixed: bool) -> tuple[int, int]:
    """The cast's size, and its places for the graph's stakeholders: none if a file has them."""
    named = _count(given)
    most, public = 0 if fixed else file.cast.most_stakeholders, len(given.public)
    if public:
        if file.agents is not None:
            raise BadInput(
                f"{file.cast.file} sets the size of the public. Leave `agents` out, and set the "
                "number of stakeholders with `most_stakeholders`."
            )
        places = min(public, _AGENTS // 2) if most is None else most
        return public + max(named, places), places
    agents = file.agents or max(_AGENTS, 2 * named)
    least = SMALLEST_PUBLIC if most is None else 0
    if agents < named + least:
        raise BadInput(
            f"{agents} agents are too few: the study file names {named}"
            + (f", and the public needs {least} more." if least else ".")
        )
    usual = min(agents // 2, agents - least, file.archetypes or agents)
    return agents, usual if most is None else min(most, agents)
