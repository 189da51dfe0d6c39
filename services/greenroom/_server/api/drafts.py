"""Writing a study, and what it would cost."""

import math
from dataclasses import dataclass, replace
from typing import IO, Annotated, Literal

from annotated_types import MaxLen
from pydantic import StringConstraints

from greenroom._pipeline.estimate import Costs, estimate, on_archetypes, time_for
from greenroom._runtime.stack import likely_tier
from greenroom._server.api.routing import Replacing, owner_route, route
from greenroom._server.workbench import form
from greenroom._server.workbench.draft import Draft, Privacy, Upload, Use
from greenroom._server.workbench.drafts import DraftFolder
from greenroom._server.workbench.workbench import Workbench
from greenroom._spec.fit import Fit
from greenroom._spec.plan import StudySpec
from greenroom._spec.study_file import StudyFile
from greenroom_adapters.server_db.studies import Entry
from greenroom_simulation.errors import BadInput
from greenroom_simulation.sections import Section, Text

_EMBEDDED_TOKENS_A_SECOND = 15
"""The demo's, in docs/performance.md."""


@dataclass(frozen=True)
class Estimate(Costs):
    seconds: int | None
    basis: str
    """What the time rests on, or why there is none."""


@dataclass(frozen=True)
class Drafted:
    study: StudyFile
    variants: list[str]
    """In order, for a client whose objects lose it. The first is what others are set against."""
    revision: str
    """Of the study file."""
    uploads: list[Upload]
    problem: str | None
    """What stops it from starting."""
    estimate: Estimate | None
    fields: dict[str, str]
    """As a page shows them, valid or not."""
    variant_keys: list[str]
    title: str


@dataclass(frozen=True)
class Named(Section):
    name: Annotated[Text, MaxLen(255)]


@dataclass(frozen=True)
class Uploading(Named):
    use: Use = "document"
    encoding: Annotated[Text, MaxLen(40)] | None = None
    role: Literal[Privacy, "draft"] | None = None
    """With one, it joins the study at once. A draft becomes a variant's text."""


@dataclass(frozen=True)
class Placing(Section):
    role: Privacy
    known_to: Annotated[str, MaxLen(2000)] = ""


@dataclass(frozen=True)
class Typing(Section):
    changes: dict[Annotated[str, StringConstraints(pattern=form.FIELD)], str]
    seen: dict[str, str]
    """What each of those fields held when this page last heard."""
    typist: Annotated[Text, MaxLen(64)]
    """Anything that tells this page from others."""


@dataclass(frozen=True)
class Extract:
    text: str


@route("GET /studies/{study}/draft")
def draft(workbench: Workbench, study: Entry) -> Drafted:
    """The draft, with its estimate or else what it lacks."""
    written, problem, cost = workbench.places(study).draft.read(), None, None
    file = written.study
    try:
        file = written.file()
        cost = _estimate(workbench, workbench.lifecycle(study).drafted())
    except BadInput as refusal:
        problem = str(refusal)
    return Drafted(
        file,
        list(file.variants),
        written.revision,
        _with_roles(written),
        problem,
        cost,
        written.fields,
        form.variant_keys(written.fields),
        written.title,
    )


def _with_roles(written: Draft) -> list[Upload]:
    """Those that the study file lists have theirs from there."""
    listed = {entry.path: entry.private or () for entry in written.study.documents}
    if written.study.audience:
        listed[written.study.audience.file or ""] = ()
    return [
        replace(
            u, role="private" if listed[u.name] else "public", known_to="; ".join(listed[u.name])
        )
        if u.name in listed and not u.role
        else u
        for u in written.uploads
    ]


@owner_route("PATCH /studies/{study}/draft", "edited")
def type_in_draft(workbench: Workbench, study: Entry, body: Typing) -> Drafted:
    """Change some of its `fields`, as a page does.

    One that someone else has changed meanwhile is left as it is, which the answer shows.
    """
    workbench.lifecycle(study).redraft(lambda f: f.type_in(body.changes, body.seen, body.typist))
    return draft(workbench, study)


@owner_route("PUT /studies/{study}/draft", "edited")
def write_draft(workbench: Workbench, study: Entry, query: Replacing, body: StudyFile) -> Drafted:
    """Replace the draft's study file.

    It has the keys of a study file, and each path in it is the name of an upload.
    Give the `revision` that you read, and it is refused if the draft has changed since.
    """
    workbench.lifecycle(study).redraft(lambda folder: folder.rewrite(body, query.revision))
    return draft(workbench, study)


@owner_route("PUT /studies/{study}/upload", "edited")
def add_upload(workbench: Workbench, study: Entry, query: Uploading, upload: IO[bytes]) -> Drafted:
    """Read a file into the draft, in place of any of that name unless it has a `role`.

    The name is only a label, whose suffix says what kind of file it is.
    """
    workbench.lifecycle(study).redraft(DraftFolder.read)
    if query.role and query.use != "document" and (query.role, query.use) != ("public", "audience"):
        raise BadInput("Only a document takes that role.")
    places = workbench.places(study)
    content, notices = places.draft.parse(query.name, query.use, upload, query.encoding)

    def add(folder: DraftFolder) -> Draft:
        if query.role != "draft":
            return folder.keep(query.name, content, notices, query.role)
        assert content.document
        return folder.add_variant(query.name, content.document.text, notices)

    workbench.lifecycle(study).redraft(add)
    return draft(workbench, study)


@owner_route("PATCH /studies/{study}/upload", "edited")
def place_upload(workbench: Workbench, study: Entry, query: Named, body: Placing) -> Drafted:
    """Say whether a document is public or private."""
    workbench.lifecycle(study).redraft(lambda f: f.set_role(query.name, body.role, body.known_to))
    return draft(workbench, study)


@route("GET /studies/{study}/upload")
def read_upload(workbench: Workbench, study: Entry, query: Named) -> Extract:
    """An uploaded document's text, exactly as it would be ingested."""
    if (document := workbench.places(study).draft.content(query.name).document) is None:
        raise BadInput(f"{query.name} is not a document.")
    return Extract(document.text)


@owner_route("DELETE /studies/{study}/upload", "edited")
def remove_upload(workbench: Workbench, study: Entry, query: Named) -> Drafted:
    """Take a file out of the draft."""
    workbench.lifecycle(study).redraft(lambda folder: folder.discard(query.name))
    return draft(workbench, study)


def _estimate(workbench: Workbench, study: StudySpec) -> Estimate:
    tier = likely_tier(workbench.settings)
    costs = estimate(study, tier)
    seconds, basis = _time(workbench, study, costs)
    if warning := Fit.of(study).warning(tier):
        basis = f"{basis} {warning}"
    if advice := on_archetypes(study, tier, costs):
        basis = f"{basis} {advice}"
    return Estimate(costs.stages, costs.total, costs.tier, seconds, basis)


def _time(workbench: Workbench, study: StudySpec, costs: Costs) -> tuple[int | None, str]:
    if seconds := time_for(study, costs, workbench.settings, lambda notice: None):
        return seconds, "At the rate that the load test measured."
    finished, _ = workbench.server_db.studies.page(None, "", "finished", 0, 10)
    rates = (entry.standing.tokens_a_second for entry in finished)
    rate, basis = next(filter(None, rates), None), "At the pace of the last study on this server."
    tokens = costs.total.prompt_tokens + costs.total.reply_tokens
    if not (rate or workbench.settings.llm_url):
        tokens = costs.total.fresh_tokens
        rate, basis = _EMBEDDED_TOKENS_A_SECOND, "At the small model's usual pace on two CPU cores."
    if not rate:
        return None, "A time needs one finished study, or an admin's load test."
    return math.ceil(tokens / rate), basis
