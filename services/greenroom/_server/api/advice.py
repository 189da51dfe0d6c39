"""Advice on a study's drafts, and the briefing."""

from dataclasses import replace
from io import BytesIO
from typing import Literal

from flask import Response, send_file

from greenroom._results.advice import Advice
from greenroom._results.briefing.content import Briefing
from greenroom._runtime.stored import as_last_finished
from greenroom._server.api.results import latest_pretest
from greenroom._server.api.routing import owner_route, route
from greenroom._server.api.studies import Study, shown
from greenroom._server.workbench.messages import Advising
from greenroom._server.workbench.workbench import Workbench
from greenroom_adapters.server_db.keys import Access
from greenroom_adapters.server_db.studies import Entry
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.errors import Missing, Untimely

_Format = Literal["docx", "pdf"]


@owner_route("POST /studies/{study}/advice", "ran")
def advise(workbench: Workbench, study: Entry, body: Advising) -> Study:
    """Queue a finished study or pretest for advice. It is `finished` again once that is there."""
    workbench.lifecycle(study).advise(body)
    return shown(workbench, study)


@route("GET /studies/{study}/advice")
def advice(workbench: Workbench, study: Entry, store: StudyStore) -> Advice:
    """Mark-up, gaps, tested rewrites and press questions, and for the owner the conflicts."""
    if (found := Advice.of(latest_pretest(store))) is None:
        raise Untimely("It has no advice yet.")
    return found if workbench.owns(study) else replace(found, confidential=None)


@route("GET /studies/{study}/briefing/{format}", audit="exported", media="*/*")
def briefing(workbench: Workbench, study: Entry, format: _Format) -> Response:
    """A few pages to send on. They hold nothing that only a private document does."""
    return _sent(workbench, study, f"briefing.{format}")


@route("GET /studies/{study}/annex/{format}", Access.ANALYST, "exported", owner=True, media="*/*")
def annex(workbench: Workbench, study: Entry, format: _Format) -> Response:
    """The briefing's confidential annex."""
    return _sent(workbench, study, f"confidential-annex.{format}")


def _sent(workbench: Workbench, study: Entry, file: str) -> Response:
    from greenroom._results.briefing.files import briefing_files  # Slow to import.

    if study.state != "finished" and not workbench.lifecycle(study).has_result():
        raise Untimely("This study has not finished.")
    with workbench.journal(study) as store, as_last_finished(store) as finished:
        paper = Briefing.read(finished)
    for name, content in briefing_files(paper, file.rpartition(".")[2]):
        if name == file:
            return send_file(BytesIO(content), as_attachment=True, download_name=name)
    raise Missing("Nothing in this study calls for an annex.")
