"""Writing a study, and what it would cost."""

import math
from dataclasses import dataclass
from typing import IO, Annotated

from annotated_types import MaxLen

from greenroom._pipeline.estimate import Costs, estimate, time_for
from greenroom._runtime.stack import likely_tier
from greenroom._server.api.routing import owner_route, route
from greenroom._server.workbench.drafts import DraftFolder, Upload, Use
from greenroom._server.workbench.workbench import Workbench
from greenroom._spec.fit import Fit
from greenroom._spec.plan import StudySpec
from greenroom._spec.study_file import StudyFile
from greenroom_adapters.server_db.studies import Entry
from greenroom_simulation.errors import BadInput
from greenroom_simulation.sections import Section, Text

_EMBEDDED_TOKENS_A_SECOND = 15
"""The demo's, in docs/figures.md."""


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


@dataclass(frozen=True)
class Replacing(Section):
    revision: Annotated[str, MaxLen(64)] | None = None


@dataclass(frozen=True)
class Named(Section):
    name: Annotated[Text, MaxLen(255)]


@dataclass(frozen=True)
class Uploading(Named):
    use: Use = "document"
    encoding: Annotated[Text, MaxLen(40)] | None = None


@dataclass(frozen=True)
class Extract:
    text: str


@route("GET /studies/{study}/draft")
def draft(workbench: Workbench, study: Entry) -> Drafted:
    """The draft, with its estimate or else what it lacks."""
    written, problem, cost = _folder(workbench, study).read(), None, None
    try:
        cost = _estimate(workbench, workbench.lifecycle(study).drafted())
    except BadInput as refusal:
        problem = str(refusal)
    variants, uploads = list(written.study.variants), list(written.uploads)
    return Drafted(written.study, variants, written.revision, uploads, problem, cost)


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
    """Read a file into the draft, in place of any of that name.

    The name is only a label, whose suffix says what kind of file it is.
    """
    workbench.lifecycle(study).redraft(DraftFolder.read)
    parsed = _folder(workbench, study).parse(query.name, query.use, upload, query.encoding)
    workbench.lifecycle(study).redraft(lambda folder: folder.keep(query.name, *parsed))
    return draft(workbench, study)


@route("GET /studies/{study}/upload")
def read_upload(workbench: Workbench, study: Entry, query: Named) -> Extract:
    """An uploaded document's text, exactly as it would be ingested."""
    if (document := _folder(workbench, study).content(query.name).document) is None:
        raise BadInput(f"{query.name} is not a document.")
    return Extract(document.text)


@owner_route("DELETE /studies/{study}/upload", "edited")
def remove_upload(workbench: Workbench, study: Entry, query: Named) -> Drafted:
    """Take a file out of the draft."""
    workbench.lifecycle(study).redraft(lambda folder: folder.discard(query.name))
    return draft(workbench, study)


def _folder(workbench: Workbench, entry: Entry) -> DraftFolder:
    return DraftFolder(workbench.places(entry).side)


def _estimate(workbench: Workbench, study: StudySpec) -> Estimate:
    costs = estimate(study, workbench.settings)
    seconds, basis = _time(workbench, study, costs)
    if warning := Fit.of(study).warning(likely_tier(workbench.settings)):
        basis = f"{basis} {warning}"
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
