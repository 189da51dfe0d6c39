"""What a study's owner can make it do. Asked twice, each does nothing the second time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass

from greenroom._pipeline.advising import check_advisable
from greenroom._runtime.settings import Settings
from greenroom._runtime.stack import likely_tier
from greenroom._runtime.stored import (
    ALREADY_INJECTED,
    FINISHED,
    Ending,
    State,
    abandon_additions,
    add_drafts,
    add_injections,
    aimed,
    branch_of,
    check_injections,
    is_pending,
    known_variant,
    set_budget,
    stored_plan,
    stored_study,
)
from greenroom._server.workbench.digesting import latest_edition
from greenroom._server.workbench.draft import Draft
from greenroom._server.workbench.drafts import DraftFolder
from greenroom._server.workbench.messages import Advising
from greenroom._server.workbench.places import Places
from greenroom._server.workbench.queue import Queue
from greenroom._spec.plan import Injection, PlannedEvent, StudySpec
from greenroom._spec.pretest import with_drafts
from greenroom_adapters.server_db.connection import ServerDatabase
from greenroom_adapters.server_db.jobs import QUESTIONS, WRITING, Kind
from greenroom_adapters.server_db.studies import Entry, Phase
from greenroom_adapters.store import inbox
from greenroom_adapters.store.bodies import dump
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.errors import BadInput, GreenroomError, Missing, Untimely

_UNDER_WAY: tuple[Phase, ...] = ("queued", "running")
_AT_REST: tuple[Phase, ...] = ("review", "paused", "failed")
_UNFINISHED = (*_UNDER_WAY, *_AT_REST)
_STARTED: tuple[Phase, ...] = (*_UNFINISHED, "finished")
_ANSWER_SECONDS = 3


@dataclass(frozen=True)
class Lifecycle:
    server_db: ServerDatabase
    settings: Settings
    queue: Queue
    id: str
    places: Places

    def drafted(self) -> StudySpec:
        study = self.places.draft.study(likely_tier(self.settings).people)
        if study.models and not self.settings.llm_url:
            raise BadInput("This server has one model, so a study may not name any.")
        return study

    def redraft(self, change: Callable[[DraftFolder], Draft]) -> None:
        with self._held("changed", ["draft"]):
            draft = change(self.places.draft)
            self.server_db.studies.change(self.id, title=draft.title)

    def start(self, *, review: bool) -> None:
        with self._held("started", ["draft", *_STARTED]) as entry:
            if entry.state == "draft":
                self.drafted()
                self._enqueue(entry, "play", reviewing=review)

    def pause(self) -> None:
        with self._held("paused", _STARTED) as entry:
            if entry.state in _UNDER_WAY:
                self._withdraw("paused", WRITING)

    def cancel(self) -> None:
        """A study that once finished loses only what has been added to it since."""
        with self._held("cancelled", [*_STARTED, "cancelled"]) as entry:
            if entry.state == "finished" or self._has("digest"):
                return
            if not (self.has_additions() or self._has_finished()):
                self._withdraw("cancelled", WRITING)
                return
            with self._writing() as store:
                abandon_additions(store)
            self._requeue(entry, "digest")

    def has_additions(self) -> bool:
        """Since it finished."""
        with suppress(GreenroomError), self.places.journal() as store:
            return store.find("ending", Ending) is not None
        return False

    def has_result(self) -> bool:
        """It may since have been given a branch, a draft, or a request for advice."""
        return latest_edition(self.places.digest) is not None

    def _has_finished(self) -> bool:
        """Advice may be under way."""
        with suppress(GreenroomError), self.places.journal() as store:
            return store.get("state", State) == FINISHED
        return False

    def resume(self, token_budget: int | None) -> None:
        with self._held("resumed", _STARTED) as entry:
            if entry.state in _AT_REST:
                if token_budget:
                    with self._writing() as store:
                        set_budget(store, token_budget)
                self._enqueue(entry, "play", reviewing=entry.reviewing and entry.state != "review")

    def delete(self, who: str) -> None:
        with self.queue.holding(self.id):
            if not self._has("erase"):
                self._entry()
                self._withdraw("deleting", (*WRITING, *QUESTIONS))
                self.server_db.jobs.add("erase", self.id, who)

    def digest_again(self) -> None:
        with self.queue.holding(self.id):
            if (entry := self._entry()).state == "finished":
                self._enqueue(entry, "digest", reviewing=False)

    def revise(self, change: Callable[[StudyStore], bool]) -> None:
        """`change` says whether the graph and the cast have to be built again."""
        with self._held("edited", _AT_REST) as entry:
            with self._writing() as store:
                if store.runs():
                    raise Untimely("Its rounds have begun. Duplicate the study to change it.")
                rebuild = change(store)
                store.drop("readership")
                store.drop_reactions()
                if rebuild:
                    store.drop("cast")
                    store.drop("counts")
            for name in ("cast.csv", "played.csv"):
                (self.places.study / name).unlink(missing_ok=True)
            if rebuild:
                for name in ("ties.csv", "followers.csv", "ontology.yaml", "graph.json"):
                    (self.places.study / name).unlink(missing_ok=True)
                self._enqueue(entry, "play", reviewing=True)

    def add_draft(self, name: str, text: str, *, advise: bool) -> None:
        """To a pretest. One that had finished is queued again."""
        with self._held("given a draft", _STARTED) as entry:
            with self.places.journal() as store:
                study = stored_study(store)
            if with_drafts(study, {name: text}).plan == study.plan:
                return
            with self._writing() as store:
                add_drafts(store, {name: text})
            if entry.state not in _AT_REST:
                self._requeue(entry, "play", dump(Advising(name)) if advise else "")

    def advise(self, wanted: Advising) -> None:
        with self._held("advised on", _STARTED) as entry:
            with self.places.journal() as store:
                if store.get("state", State) != FINISHED:
                    raise Untimely("Advice is for a study or a pretest that has finished.")
                check_advisable(store, wanted.draft)
            if not any(t.request == dump(wanted) for t in self.server_db.jobs.waiting(self.id)):
                self._requeue(entry, "play", dump(wanted))

    def inject(self, injection: Injection) -> str:
        with self._held("given an event", _UNFINISHED) as entry:
            with self.places.journal() as store:
                if (injection := aimed(store, injection)) in store.injections(Injection):
                    return ALREADY_INJECTED
                if injection.variant:
                    known_variant(stored_plan(store), injection.variant)
                check_injections(store, [injection])
            standing = self.queue.standing_of(self.id)
            if entry.state == "running" and standing and standing.stage == "Debate":
                with suppress(Untimely):  # It is waiting out an outage, or has just ended.
                    return inbox.send(self.places.study, dump(injection), _ANSWER_SECONDS)
            self._add([injection])
            return f"The {injection.event.origin} is journalled for round {injection.event.round}."

    def withdraw(self, injection: Injection) -> None:
        with self._held("changed", _UNFINISHED), self._writing() as store:
            if not is_pending(store, injection):
                raise Untimely("That event has been played, so it cannot be withdrawn.")
            store.withdraw(injection)

    def branch(self, name: str, parent: str | None, events: Sequence[PlannedEvent]) -> None:
        """A study that is under way takes it up at once, and one that is paused when it resumes."""
        with self._held("branched", _STARTED):
            with self.places.journal() as store:
                there = [i for i in store.injections(Injection) if i.variant == name]
                is_there = [i.event for i in there[: len(events)]] == list(events)
                first = next(iter(stored_plan(store).variants))
                if is_there and there[0].parent == (parent or first):
                    return
                injections = branch_of(store, events, parent, name)
            self._add(injections)

    def _add(self, injections: Sequence[Injection]) -> None:
        with self._writing() as store:
            if injections[0] in store.injections(Injection):
                return
            # Only now is it sure not to finish meanwhile.
            if store.get("state", State) == FINISHED and not injections[0].parent:
                raise Untimely("The study has finished meanwhile. Add a branch for this event.")
            if (entry := self._entry()).state == "finished" or self._has("digest"):
                self._requeue(entry, "play")
            add_injections(store, injections)

    def _writing(self) -> AbstractContextManager[StudyStore]:
        if self.places.has_begun:
            self.queue.stop(self.id, WRITING, wait=True)
        return self.places.journal(reading=False)

    @contextmanager
    def _held(self, done: str, states: Collection[Phase]) -> Iterator[Entry]:
        with self.queue.holding(self.id):
            if (entry := self._entry()).state not in states:
                raise Untimely(f"A study cannot be {done} while its state is `{entry.state}`.")
            yield entry

    def _entry(self) -> Entry:
        if (entry := self.server_db.studies.find(self.id)) is None:
            raise Missing("There is no such study.")
        return entry

    def _has(self, kind: Kind) -> bool:
        return any(task.kind == kind for task in self.server_db.jobs.waiting(self.id))

    def _enqueue(self, entry: Entry, kind: Kind, *, reviewing: bool, request: str = "") -> None:
        with self.server_db.transaction():
            self.server_db.studies.change(self.id, state="queued", reason="", reviewing=reviewing)
            self.server_db.jobs.add(kind, self.id, entry.owner, request)

    def _requeue(self, entry: Entry, kind: Kind, request: str = "") -> None:
        """In place of whatever it was doing."""
        self._withdraw("paused", WRITING)
        self._enqueue(entry, kind, reviewing=False, request=request)

    def _withdraw(self, state: Phase, kinds: Collection[Kind]) -> None:
        with self.server_db.transaction():
            for task in self.server_db.jobs.waiting(self.id):
                if task.kind in kinds:
                    self.server_db.jobs.remove(task.id)
            self.server_db.studies.change(self.id, state=state, reason="")
        self.queue.stop(self.id, kinds, wait=False)
