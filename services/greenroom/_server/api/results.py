"""What a finished study found."""

from dataclasses import dataclass
from typing import Annotated, TypeVar

from annotated_types import MaxLen
from flask import Response, send_file

from greenroom._results.pretest.record import PretestRecord
from greenroom._results.pretest.result import Pretest
from greenroom._runtime.stored import as_last_finished, stored_plan
from greenroom._server.api.control import NewDraft
from greenroom._server.api.routing import Page, Paging, route, sliced
from greenroom._server.api.runs import OneRun, run_id
from greenroom._server.workbench import archives
from greenroom._server.workbench.digesting import Network, Report, edition, latest_edition
from greenroom._server.workbench.workbench import Workbench
from greenroom_adapters.server_db.studies import Entry
from greenroom_adapters.store.digest import digested
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.errors import Missing, Untimely

T = TypeVar("T")
_FileName = Annotated[str, MaxLen(100)]


@dataclass(frozen=True)
class Output:
    file: str
    bytes: int


def from_digest(
    workbench: Workbench, study: Entry, store: StudyStore, name: str, kind: type[T]
) -> T | None:
    """While a branch plays, it is of the study as that last finished."""
    stem = latest_edition(path := workbench.places(study).digest)
    if study.state != "finished" and stem is None:
        raise Untimely("This study has not finished.")
    if study.state == "finished" and stem != edition(store):
        workbench.lifecycle(study).digest_again()
        raise Untimely("Its pages are being prepared. Try again in a moment.")
    return digested(path, f"{stem} {name}", kind)


def _required(part: T | None) -> T:
    if part is None:
        raise Untimely("That run has yet to be played.")
    return part


@route("GET /studies/{study}/report")
def report(workbench: Workbench, study: Entry, store: StudyStore) -> Report:
    """The comparison, and the report as blocks."""
    return _required(from_digest(workbench, study, store, "report", Report))


@route("GET /studies/{study}/pretest")
def pretest(store: StudyStore) -> Pretest:
    """The first reactions to its drafts, and the verdict. A study has them before its debate."""
    if (record := latest_pretest(store)) is None:
        raise Untimely("It has no drafts, or its readers have yet to read them.")
    return Pretest.of(record)


def latest_pretest(store: StudyStore) -> PretestRecord | None:
    """While a further draft is being read, it is of the others."""
    if record := PretestRecord.find(store):
        return record
    with as_last_finished(store) as earlier:
        return PretestRecord.find(earlier)


@route("GET /studies/{study}/pretest/drafts")
def pretested(store: StudyStore) -> list[NewDraft]:
    """The texts whose first reactions are taken, in the order that they were given."""
    return [NewDraft(name, text) for name, text in stored_plan(store).pretested.items()]


@route("GET /studies/{study}/network")
def network(workbench: Workbench, study: Entry, store: StudyStore, query: OneRun) -> Network:
    """Who responded to whom in each round, among the 120 most connected agents of a run."""
    name = f"network {run_id(store, query)}"
    return _required(from_digest(workbench, study, store, name, Network))


@route("GET /studies/{study}/outputs")
def outputs(workbench: Workbench, study: Entry, query: Paging) -> Page[Output]:
    """The files of its folder."""
    files = archives.outputs(workbench.places(study))
    return sliced([Output(path.name, path.stat().st_size) for path in files], query)


@route("GET /studies/{study}/outputs/{file}", audit="exported", media="*/*")
def output(workbench: Workbench, study: Entry, file: _FileName) -> Response:
    """One of them, such as report.html, to save."""
    for path in archives.outputs(workbench.places(study)):
        if path.name == file:
            return send_file(path.absolute(), as_attachment=True, conditional=False)
    raise Missing("The study has no such file.")


@route("GET /studies/{study}/pictures/{file}", media="image/svg+xml")
def picture(workbench: Workbench, study: Entry, file: _FileName) -> Response:
    """One of the report's pictures."""
    return output(workbench, study, file if file.endswith(".svg") else "")
