"""Writing a study, and what it would cost."""

import math
from dataclasses import dataclass
from typing import IO, Annotated

from annotated_types import MaxLen

from greenroom._pipeline.estimate import Costs, estimate, time_for
from greenroom._server.api.routing import route, steering
from greenroom._server.workbench.drafts import DraftFolder, Upload, Use
from greenroom._server.workbench.workbench import Workbench
from greenroom._spec.plan import Study
from greenroom._spec.study_file import StudyFile
from greenroom_adapters.documents.passages import split
from greenroom_adapters.server_db.studies import Entry
from greenroom_simulation.errors import BadInput
from greenroom_simulation.sections import Section, Text

_EMBEDDED_TOKENS_A_SECOND = 53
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
def draft(bench: Workbench, study: Entry) -> Drafted:
    """The draft, with its estimate or else what it lacks."""
    written, problem, cost = _folder(bench, study).read(), None, None
    try:
        cost = _estimate(bench, bench.steering(study).drafted())
    except BadInput as refusal:
        problem = str(refusal)
    variants, uploads = list(written.study.variants), list(written.uploads)
    return Drafted(written.study, variants, written.revision, uploads, problem, cost)


@steering("PUT /studies/{study}/draft", "edited")
def write_draft(bench: Workbench, study: Entry, query: Replacing, body: StudyFile) -> Drafted:
    """Replace the draft's study file.

    It has the keys of a study file, and each path in it is the name of an upload.
    Give the `revision` that you read, and it is refused if the draft has changed since.
    """
    bench.steering(study).redraft(lambda folder: folder.rewrite(body, query.revision))
    return draft(bench, study)


@steering("PUT /studies/{study}/upload", "edited")
def add_upload(bench: Workbench, study: Entry, query: Uploading, upload: IO[bytes]) -> Drafted:
    """Read a file into the draft, in place of any of that name.

    The name is only a label, whose suffix says what kind of file it is.
    """
    bench.steering(study).redraft(DraftFolder.read)
    parsed = _folder(bench, study).parse(query.name, query.use, upload, query.encoding)
    bench.steering(study).redraft(lambda folder: folder.keep(query.name, *parsed))
    return draft(bench, study)


@route("GET /studies/{study}/upload")
def read_upload(bench: Workbench, study: Entry, query: Named) -> Extract:
    """An uploaded document's text, exactly as it would be ingested."""
    if (document := _folder(bench, study).content(query.name).document) is None:
        raise BadInput(f"{query.name} is not a document.")
    return Extract(document.text)


@steering("DELETE /studies/{study}/upload", "edited")
def remove_upload(bench: Workbench, study: Entry, query: Named) -> Drafted:
    """Take a file out of the draft."""
    bench.steering(study).redraft(lambda folder: folder.discard(query.name))
    return draft(bench, study)


def _folder(bench: Workbench, entry: Entry) -> DraftFolder:
    return DraftFolder(bench.library.places(entry).side)


def _estimate(bench: Workbench, study: Study) -> Estimate:
    costs = estimate(study, split(study.documents))
    return Estimate(costs.stages, costs.total, *_time(bench, study, costs))


def _time(bench: Workbench, study: Study, costs: Costs) -> tuple[int | None, str]:
    if seconds := time_for(study, costs, bench.settings, lambda notice: None):
        return seconds, "At the rate that the load test measured."
    finished, _ = bench.register.studies.page(None, "", "finished", 0, 10)
    rates = (entry.standing.tokens_a_second for entry in finished)
    rate, basis = next(filter(None, rates), None), "At the pace of the last study on this server."
    if not (rate or bench.settings.llm_url):
        rate, basis = _EMBEDDED_TOKENS_A_SECOND, "At the small model's usual pace on two CPU cores."
    if not rate:
        return None, "A time needs one finished study, or an admin's load test."
    return math.ceil((costs.total.prompt_tokens + costs.total.reply_tokens) / rate), basis
