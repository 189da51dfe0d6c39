"""A study that has yet to start: a study file, its uploads, and what a page has typed."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Literal

from greenroom._server.workbench import form
from greenroom._spec.audience import AudienceEntry
from greenroom._spec.study_file import DocumentEntry, StudyFile
from greenroom_adapters.store.bodies import dump
from greenroom_simulation.errors import BadInput
from greenroom_simulation.text import one_line, shorten

Use = Literal["document", "cast", "ties", "ontology", "audience"]
Privacy = Literal["public", "private"]

TITLE_CHARACTERS = 300


@dataclass(frozen=True)
class Upload:
    name: str
    use: Use
    characters: int = 0
    pages: int = 0
    opening: str = ""
    notices: tuple[str, ...] = ()
    """What was assumed or skipped in reading it."""
    role: Privacy | None = None
    """With one, it is in the study without being listed. With none, it has to be listed."""
    known_to: str = ""
    """Who knows a private one, with semicolons between them. By default, the drafts' author."""


@dataclass(frozen=True)
class Draft:
    study: StudyFile = field(default_factory=StudyFile)
    uploads: tuple[Upload, ...] = ()
    typed: dict[str, str] = field(default_factory=dict)
    """The fields that a page has changed since `study` was written."""
    typists: dict[str, str] = field(default_factory=dict)
    """The page that last changed each."""
    copy: str = ""
    """What tells a duplicate's title from its original's."""

    @property
    def fields(self) -> dict[str, str]:
        return form.fields_of(self.study, self.typed)

    @property
    def private(self) -> set[str]:
        listed = {entry.path for entry in self.study.documents if entry.private}
        return listed | {upload.name for upload in self.uploads if upload.role == "private"}

    @property
    def unplaced(self) -> list[str]:
        """The documents that nobody has said to be public or private."""
        study = self.study
        events = (event for own in study.variants.values() for event, _ in study.events_of(own))
        listed = {*(entry.path for entry in study.documents), *(e.announcement for e in events)}
        return [
            u.name for u in self.uploads if u.use == "document" and not (u.role or u.name in listed)
        ]

    @property
    def title(self) -> str:
        fields = self.fields
        named = [fields.get(f"variant/{key}/name", "") for key in form.variant_keys(fields)]
        is_comparison = self.study.pretest_only or fields["kind"] == "pretest"
        drafts = " or ".join(named) if is_comparison else ""
        public = {e.path for e in self.study.documents} | {u.name for u in self.uploads if u.role}
        public |= {entry.announcement or "" for entry in self.study.variants.values()}
        names = (upload.name for upload in self.uploads if upload.name in public - self.private)
        title = one_line(fields["question"]) or one_line(drafts or next(names, "New study"))
        return shorten(title, TITLE_CHARACTERS) + self.copy

    def file(self) -> StudyFile:
        """With what has been typed, and with the uploads that have a role."""
        study = form.with_typed(self.study, self.typed)
        drafts = (
            e for own in study.variants.values() for e, is_draft in study.events_of(own) if is_draft
        )
        authors = {event.author for event in drafts if event.author}
        author = tuple(authors) if len(authors) == 1 else ()
        entries = {entry.path: entry for entry in study.documents}
        for upload in self.uploads:
            names = tuple(filter(None, map(one_line, upload.known_to.split(";")))) or author
            if upload.role == "private" and not names:
                raise BadInput(f"Say who knows {upload.name}, which is private.")
            if upload.role and upload.use == "audience":
                study = replace(study, audience=AudienceEntry(upload.name))
            elif upload.role:
                entries[upload.name] = DocumentEntry(
                    upload.name, names if upload.role == "private" else None
                )
        if "audience" in self.typed or (study.audience and study.audience != self.study.audience):
            study = replace(study, cast=replace(study.cast, segments=()))
        return replace(study, documents=tuple(entries.values()))

    @property
    def revision(self) -> str:
        return hashlib.sha256((dump(self.study) + dump(self.typed)).encode()).hexdigest()[:16]
