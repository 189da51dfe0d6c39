"""Starting, stopping and steering a study."""

from dataclasses import dataclass
from typing import Annotated, NoReturn

from annotated_types import Ge, Le, Len, MaxLen

from greenroom._runtime.stored import is_pending
from greenroom._server.api.routing import Revision, owner_route, revision_of, route
from greenroom._server.api.studies import Study, shown
from greenroom._server.workbench.workbench import Workbench
from greenroom._spec.events import plan_event
from greenroom._spec.plan import Injection
from greenroom._spec.study_file import EventEntry
from greenroom_adapters.documents.prose import clean
from greenroom_adapters.server_db.studies import Entry
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.errors import BadInput
from greenroom_simulation.events import Origin
from greenroom_simulation.sections import Section, Text
from greenroom_simulation.text import one_line


@dataclass(frozen=True)
class Starting(Section):
    review: bool = False


@dataclass(frozen=True)
class Resuming(Section):
    token_budget: Annotated[int, Ge(1), Le(10**15)] | None = None


@dataclass(frozen=True)
class Injecting(Section):
    event: EventEntry
    variant: Text | None = None


@dataclass(frozen=True)
class Branching(Section):
    name: Annotated[Text, MaxLen(80)]
    events: Annotated[tuple[EventEntry, ...], Len(1, 20)]
    variant: Text | None = None


@dataclass(frozen=True)
class NewDraft(Section):
    name: Annotated[Text, MaxLen(80)]
    text: Text


@dataclass(frozen=True)
class Retesting(Section):
    advise: bool = False
    """Whether advice on the new draft follows."""


@dataclass(frozen=True)
class Pending:
    id: str
    variant: str | None
    """Null is every variant."""
    round: int
    origin: Origin
    text: str


@dataclass(frozen=True)
class Injected:
    message: str


@owner_route("POST /studies/{study}/start", "ran")
def start(workbench: Workbench, study: Entry, body: Starting) -> Study:
    """Put a draft in the queue.

    With `review` it stops once it has its graph and its cast.
    """
    workbench.lifecycle(study).start(review=body.review)
    return shown(workbench, study)


@owner_route("POST /studies/{study}/pause", "paused")
def pause(workbench: Workbench, study: Entry) -> Study:
    """Stop it for now. No reply is lost."""
    workbench.lifecycle(study).pause()
    return shown(workbench, study)


@owner_route("POST /studies/{study}/resume", "ran")
def resume(workbench: Workbench, study: Entry, body: Resuming) -> Study:
    """Go on from a pause, a review or a failure."""
    workbench.lifecycle(study).resume(body.token_budget)
    return shown(workbench, study)


@owner_route("POST /studies/{study}/cancel", "cancelled")
def cancel(workbench: Workbench, study: Entry) -> Study:
    """Stop it for good. What it has played can still be read.

    One that had finished before it was branched loses its new branches, and is finished again.
    """
    workbench.lifecycle(study).cancel()
    return shown(workbench, study)


@owner_route("POST /studies/{study}/injections", "injected an event")
def inject(workbench: Workbench, study: Entry, body: Injecting) -> Injected:
    """Add an event to one variant, or to all. A run that is past its round forks there."""
    injection = Injection(plan_event(body.event, _no_file), body.variant)
    return Injected(workbench.lifecycle(study).inject(injection))


@route("GET /studies/{study}/injections")
def pending(store: StudyStore) -> list[Pending]:
    """The injected events that no run has played yet."""
    return [
        Pending(revision_of(i), i.variant, i.event.round, i.event.origin, i.event.text)
        for i in store.injections(Injection)
        if is_pending(store, i)
    ]


@owner_route("DELETE /studies/{study}/injections/{event}", "withdrew an event")
def withdraw(workbench: Workbench, study: Entry, event: Revision) -> list[Pending]:
    """Take back one of those."""
    with workbench.journal(study) as store:
        found = [each for each in store.injections(Injection) if revision_of(each) == event]
    for injection in found:
        workbench.lifecycle(study).withdraw(injection)
    with workbench.journal(study) as store:
        return pending(store)


@owner_route("POST /studies/{study}/branches", "branched")
def branch(workbench: Workbench, study: Entry, body: Branching) -> Study:
    """Add a variant that shares the rounds of `variant` up to its first event."""
    events = [plan_event(event, _no_file) for event in body.events]
    workbench.lifecycle(study).branch(body.name, body.variant, events)
    return shown(workbench, study)


@owner_route("POST /studies/{study}/pretest/drafts", "added a draft")
def add_draft(workbench: Workbench, study: Entry, query: Retesting, body: NewDraft) -> Study:
    """Test one more draft on a pretest's people. Only it is paid for."""
    if not (name := one_line(body.name)):
        raise BadInput("The draft needs a name.")
    workbench.lifecycle(study).add_draft(name, clean(body.text, "The draft"), advise=query.advise)
    return shown(workbench, study)


def _no_file(_: str) -> NoReturn:
    raise BadInput("Give the statement itself, as `text`.")
