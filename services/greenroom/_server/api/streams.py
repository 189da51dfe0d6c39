"""A study's progress as server-sent events."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass

from flask import Response, request

from greenroom._server.api.routing import route
from greenroom._server.api.studies import shown
from greenroom._server.workbench.questions import Count
from greenroom._server.workbench.workbench import Workbench
from greenroom._spec.typed import validated
from greenroom_adapters.server_db.studies import Entry
from greenroom_adapters.store.bodies import dump
from greenroom_simulation.sections import Section

MOST_STREAMS = 16
"""Each holds a thread. Any more are answered and closed at once, and so they poll."""
_LONGEST_SECONDS = 20
"""After which the client reconnects, and its key is checked again."""
_EVERY_SECONDS = 0.3
_BATCH = 200
_streams = threading.BoundedSemaphore(MOST_STREAMS)


@dataclass(frozen=True)
class Since(Section):
    after: Count | None = None


@route("GET /studies/{study}/events", media="text/event-stream")
def events(workbench: Workbench, study: Entry, query: Since) -> Response:
    """Follow a study.

    A `study` event is its whole state, and a `notice` is a line of its log. The stream ends often.
    Reconnect with `Last-Event-ID` or `after`, as a browser does, and no notice is missed.
    """
    last = request.headers.get("Last-Event-ID")
    after = validated(Since, {"after": last}, "Last-Event-ID").after if last else query.after
    stream = _stream(workbench, study.id, after)
    return Response(stream, mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})


def _stream(workbench: Workbench, id: str, after: int | None) -> Iterator[str]:
    studies, told = workbench.server_db.studies, None
    held, deadline = _streams.acquire(blocking=False), time.monotonic() + _LONGEST_SECONDS
    try:
        while entry := studies.find(id, workbench.caller.seen_by):
            study = shown(workbench, entry)  # First, so that no notice before it is left out.
            while not study.is_screened and (notices := studies.notices(id, after, _BATCH)):
                after = notices[-1].id
                yield "".join(f"id: {n.id}\nevent: notice\ndata: {dump(n)}\n\n" for n in notices)
            # A comment is written too, since only a write shows that the client has gone.
            yield f"event: study\ndata: {dump(study)}\n\n" if study != told else ":\n\n"
            told, active = study, study.state in ("queued", "running")
            if not (held and active and time.monotonic() < deadline):
                yield f"retry: {100 if held and active else 2000}\n\n"
                return
            time.sleep(_EVERY_SECONDS)
    finally:
        if held:
            _streams.release()
