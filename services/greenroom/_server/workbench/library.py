"""How a study comes to be on the server: drafted, duplicated, imported, or run by the command."""

import secrets
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import IO

from greenroom._runtime.settings import Settings
from greenroom._runtime.stored import Aliases, State, stored_plan, stored_study
from greenroom._server.workbench import archives, copies
from greenroom._server.workbench.draft import TITLE_CHARACTERS, Draft
from greenroom._server.workbench.drafts import DraftFolder
from greenroom._server.workbench.history import History, restore
from greenroom._server.workbench.places import STUDIES, Places
from greenroom._server.workbench.queue import Queue
from greenroom._spec.plan import Plan, StudySpec
from greenroom_adapters.locks import is_held
from greenroom_adapters.server_db.connection import FOLDER, ServerDatabase
from greenroom_adapters.server_db.keys import FIRST_ADMIN
from greenroom_adapters.server_db.studies import Entry, Phase, Standing
from greenroom_adapters.store.opening import FILE, open_study
from greenroom_simulation.errors import GreenroomError
from greenroom_simulation.knowledge import Document, Role
from greenroom_simulation.text import one_line, shorten

_MOST_TITLES = 1000


class Library:
    def __init__(self, server_db: ServerDatabase, settings: Settings, queue: Queue) -> None:
        self._server_db = server_db
        self._settings = settings
        self._queue = queue
        self._adding = threading.Lock()

    def places(self, entry: Entry) -> Places:
        return Places.of(self._settings.home, entry)

    def blank(self, owner: str, token: str | None) -> Entry:
        return self._drafted(owner, token, lambda folder: folder.write(Draft()))

    def example(self, owner: str, token: str | None) -> Entry:
        return self._drafted(owner, token, lambda f: copies.draft_from(copies.example(), f))

    def duplicate(self, places: Places, owner: str, token: str | None, *, debate: bool) -> Entry:
        """With any edits of its review, and without its branches and injected events."""

        def write(folder: DraftFolder) -> Draft:
            if places.has_begun:
                with places.journal() as store:
                    study = stored_study(store)
                    planned = StudySpec(store.get("plan", Plan), study.given, study.documents)
                copies.draft_from(planned, folder)
            else:
                shutil.copytree(places.side, folder.path, dirs_exist_ok=True)
            draft = replace(folder.read(), copy="")
            draft = replace(draft, typed=draft.typed | copies.DEBATE) if debate else draft
            mark = self._mark(owner, draft.title, " (debate)" if debate else " (copy)")
            return folder.write(replace(draft, copy=mark))

        return self._drafted(owner, token, write)

    def imported(self, source: IO[bytes], owner: str, token: str | None) -> Entry:
        def make(entry: Entry, side: Path) -> tuple[Entry, History]:
            history = archives.unpack(source, side / "imported", self._settings.upload_mb * 10**6)
            entry = _as_it_stands(replace(entry, title=history.title), side / "imported")
            entry = replace(entry, title=entry.title + self._mark(owner, entry.title, ""))
            if history.is_cancelled and entry.state != "queued":
                entry = replace(entry, state="cancelled", reason="")
            return entry, history

        return self._added(owner, token, make)

    def adopt(self) -> None:
        """What `greenroom run` has left in the folder of studies becomes the admins'."""
        root = self._settings.home / STUDIES
        with self._adding:
            known = self._server_db.studies.folders()
            for folder in sorted(root.iterdir()) if root.is_dir() else ():
                if folder.name not in known and _can_be_adopted(folder):
                    entry = Entry(_new_id(), folder.name, folder.name, FIRST_ADMIN)
                    self._enter(_as_it_stands(entry, folder), None, History())

    def retitle(self, entry: Entry) -> None:
        """Before others see it. Format 1 could name a study after a private document."""
        places = self.places(entry)
        with suppress(GreenroomError):
            if places.has_begun:
                with places.journal() as store:
                    names = [d.name for d in store.all(Document) if d.role is Role.PRIVATE]
            else:
                names = list(places.draft.read().private)
            if entry.title in map(one_line, names):
                self._server_db.studies.change(entry.id, title="Untitled study")

    def sweep(self) -> None:
        """Remove what a killed server had half made."""
        ids = set(self._server_db.studies.folders().values())
        for side in (self._settings.home / FOLDER).iterdir():
            if side.is_dir() and side.name not in ids and not (side / "draft.json").exists():
                shutil.rmtree(side)

    def _mark(self, owner: str, title: str, first: str) -> str:
        """What tells a title from the owner's others."""
        entries, _ = self._server_db.studies.page(owner, "", None, 0, _MOST_TITLES)
        titles = {entry.title for entry in entries}
        marks = chain([first], (f" (copy {n})" for n in count(2)))
        return next(mark for mark in marks if title + mark not in titles)

    def _drafted(
        self, owner: str, token: str | None, write: Callable[[DraftFolder], Draft]
    ) -> Entry:
        def make(entry: Entry, side: Path) -> tuple[Entry, History]:
            return replace(entry, title=write(DraftFolder(side)).title), History()

        return self._added(owner, token, make)

    def _added(
        self, owner: str, token: str | None, make: Callable[[Entry, Path], tuple[Entry, History]]
    ) -> Entry:
        """The same token gives the same study, however the two requests overlap."""
        studies, id = self._server_db.studies, _new_id()
        if made := studies.made_with(owner, token):
            return made
        places = self.places(entry := Entry(id, id, "", owner))
        places.side.mkdir(mode=0o700)
        try:
            entry, history = make(entry, places.side)
            with self._adding:
                if made := studies.made_with(owner, token):
                    return made
                if (places.side / "imported").exists():
                    places.study.parent.mkdir(mode=0o700, exist_ok=True)
                    (places.side / "imported").rename(places.study)
                self._enter(entry, token, history)
            return entry
        finally:
            if studies.find(id) is None:
                shutil.rmtree(places.side)

    def _enter(self, entry: Entry, token: str | None, history: History) -> None:
        with self._server_db.transaction():
            self._server_db.studies.add(entry, token)
            restore(self._server_db, entry, history)
            if entry.state == "queued":
                self._server_db.jobs.add("digest", entry.id, entry.owner)
        self._queue.wake()


def _new_id() -> str:
    return secrets.token_hex(8)


def _can_be_adopted(folder: Path) -> bool:
    """A hidden one is still being made."""
    plain = folder.name.isprintable() and not (folder.name.startswith(".") or folder.is_symlink())
    return plain and (folder / FILE).is_file() and not is_held(folder)


def _as_it_stands(entry: Entry, folder: Path) -> Entry:
    try:
        with open_study(folder, reading=True) as store:
            state, question = store.get("state", State), store.get("plan", Plan).question
            names = (d.name for d in store.all(Document) if d.role is not Role.PRIVATE)
            title = question or entry.title or next(names, "Imported study")
            uncast, unplayed = store.find("cast", Aliases) is None, not store.runs()
            spent, plan = store.calls.spending(), stored_plan(store)
            standing = Standing(
                rounds_played=store.rounds_played(),
                rounds=plan.rounds * len(plan.runs),
                tokens=spent.prompt_tokens + spent.reply_tokens,
            )
    except GreenroomError as error:
        return replace(entry, state="failed", reason=str(error))
    entry = replace(entry, title=shorten(one_line(title), TITLE_CHARACTERS), standing=standing)
    if state.name == "finished":
        return replace(entry, state="queued")
    if unplayed and not uncast:
        return replace(entry, state="review")
    phase: Phase = "failed" if state.name == "failed" else "paused"
    return replace(entry, state=phase, reason=state.reason)
