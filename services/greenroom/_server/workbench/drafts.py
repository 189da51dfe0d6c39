"""Where a draft and its uploads are kept. Each path in its study file is the name of an upload.

An upload is read at once, and only what was read is kept.
"""

import hashlib
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import IO, TypeVar, get_args

from greenroom._server.workbench import form
from greenroom._server.workbench.draft import Draft, Privacy, Upload, Use
from greenroom._server.workbench.draft_formats import marked, migrated
from greenroom._spec.cast_file import Edge
from greenroom._spec.inputs import assemble
from greenroom._spec.plan import StudySpec
from greenroom._spec.resolver import Found, InputResolver, OnDisk
from greenroom._spec.study_file import DocumentEntry, StudyFile, checked
from greenroom_adapters.disk import write_whole
from greenroom_adapters.documents import limits
from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.graph.ontology import Ontology
from greenroom_adapters.store.bodies import dump, load
from greenroom_simulation.cast.audience import Audience
from greenroom_simulation.cast.profile import Row
from greenroom_simulation.errors import BadInput, Missing, Untimely
from greenroom_simulation.knowledge import Document, Role

T = TypeVar("T")

_FILE = "draft.json"
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,9}\Z")
_UNNAMED = re.compile(r"\s*|Draft \d+")
_OPENING_CHARACTERS = 300
_MOST_FIELDS = 5000


@dataclass(frozen=True)
class Content:
    document: Document | None = None
    cast: list[Row] | None = None
    ties: list[Edge] | None = None
    ontology: Ontology | None = None
    audience: Audience | None = None


@dataclass(frozen=True)
class DraftFolder:
    path: Path

    def read(self) -> Draft:
        try:
            return load(Draft, migrated((self.path / _FILE).read_text(encoding="utf-8")))
        except FileNotFoundError:
            raise Untimely(
                "This study was not drafted here. Duplicate it to get a draft."
            ) from None

    def write(self, draft: Draft) -> Draft:
        self.path.mkdir(mode=0o700, exist_ok=True)
        write_whole(self.path / _FILE, marked(dump(draft)))
        return draft

    def rewrite(self, study: StudyFile, revision: str | None) -> Draft:
        """A page left open on an older revision could otherwise make a private document public."""
        before, private = self.read(), {e.path: e.private for e in study.documents if e.private}
        uploads = tuple(
            replace(u, role="private", known_to="; ".join(private[u.name]))
            if u.role and u.name in private
            else u
            for u in before.uploads
        )
        draft = Draft(study, uploads, copy=before.copy)
        if revision not in (None, before.revision) and draft.revision != before.revision:
            raise Untimely("This draft has been changed elsewhere. Reload it to go on.")
        return self.write(draft)

    def type_in(self, changes: form.Fields, seen: form.Fields, typist: str) -> Draft:
        """A field that another page has changed since it was `seen` is left as it is."""
        draft = self.read()
        now = draft.fields
        taken = {
            name: text
            for name, text in changes.items()
            if draft.typists.get(name) == typist or now.get(name, "") == seen.get(name, "")
        }
        typed, typists = draft.typed | taken, draft.typists | dict.fromkeys(taken, typist)
        if len(typed) > _MOST_FIELDS:
            raise BadInput("This draft has had too many variants. Begin a new one.")
        return self.write(replace(draft, typed=typed, typists=typists))

    def add_variant(self, file: str, text: str, notices: list[str]) -> Draft:
        """In the place of a blank one, if there is any. The same file is not added twice."""
        draft = self.read()
        fields, keys = draft.fields, form.variant_keys(draft.fields)
        texts = {key: fields.get(f"variant/{key}/text", "").strip() for key in keys}
        if text in texts.values():
            return draft
        key = next((key for key in keys if not texts[key]), secrets.token_hex(8))
        taken = [fields.get(f"variant/{other}/name", "") for other in keys if other != key]
        typed = fields.get(f"variant/{key}/name", "")
        own = {
            "name": _unused(_SUFFIX.sub("", file), taken) if _UNNAMED.fullmatch(typed) else typed,
            "text": text,
            "notices": " ".join(notices),
        }
        added = {f"variant/{key}/{part}": value for part, value in own.items()}
        typists = draft.typists | dict.fromkeys(added, "")
        return self.write(replace(draft, typed=draft.typed | added, typists=typists))

    def parse(
        self, name: str, use: Use, source: IO[bytes], encoding: str | None
    ) -> tuple[Content, list[str]]:
        said: list[str] = []
        reader, suffix = Reader(said.append, encoding), _SUFFIX.search(name)
        with tempfile.TemporaryDirectory(dir=self.path) as scratch:
            path = Path(scratch, f"upload{suffix[0] if suffix else ''}")
            with path.open("wb") as file:
                shutil.copyfileobj(source, file)
            try:
                content = _parsed(path, use, reader)
            except BadInput as refusal:
                raise BadInput(str(refusal).replace(str(path), name)) from None
        return content, [notice.replace(str(path), name) for notice in said]

    def keep(
        self, name: str, content: Content, notices: list[str], role: Privacy | None = None
    ) -> Draft:
        """With no role, in place of any upload of that name. With one, beside any that differs."""
        draft = self.read()
        if role:
            others = (u.name for u in draft.uploads if self.content(u.name) != content)
            name = _unused(name, list(others))
        upload = replace(_described(name, content, notices), role=role)
        if earlier := next((each for each in draft.uploads if each.name == name), None):
            if role and name in draft.private:
                return draft  # Giving it again never makes it public.
            upload = replace(upload, role=role or earlier.role, known_to=earlier.known_to)
        uploads = tuple(({each.name: each for each in draft.uploads} | {name: upload}).values())
        if len(uploads) > limits.FILES:
            raise BadInput(f"A study can have {limits.FILES:,} files.")
        limits.require_short(sum(each.characters for each in uploads), f"With {name}, the study")
        write_whole(self.path / _stored_as(name), dump(content))
        return self.write(replace(draft, uploads=uploads))

    def set_role(self, name: str, role: Privacy, known_to: str) -> Draft:
        if self.content(name).document is None:
            raise BadInput(f"{name} is not a document.")
        draft = self._unlisted(name)
        uploads = (
            replace(u, role=role, known_to=known_to) if u.name == name else u for u in draft.uploads
        )
        return self.write(replace(draft, uploads=tuple(uploads)))

    def _unlisted(self, name: str) -> Draft:
        draft = self.read()
        documents = tuple(entry for entry in draft.study.documents if entry.path != name)
        audience = draft.study.audience
        audience = None if audience and audience.file == name else audience
        return replace(draft, study=replace(draft.study, documents=documents, audience=audience))

    def discard(self, name: str) -> Draft:
        draft = self._unlisted(name)
        uploads = tuple(upload for upload in draft.uploads if upload.name != name)
        draft = self.write(replace(draft, uploads=uploads))
        (self.path / _stored_as(name)).unlink(missing_ok=True)
        return draft

    def content(self, name: str) -> Content:
        try:
            return load(Content, (self.path / _stored_as(name)).read_text(encoding="utf-8"))
        except FileNotFoundError:
            raise Missing(f"Nothing named {name} has been uploaded to this study.") from None

    def holds_private(self) -> bool:
        draft = self.read()
        casts = (self.content(each.name).cast or () for each in draft.uploads if each.use == "cast")
        profiles = chain(draft.study.cast.stakeholders.values(), *casts)
        has_secrets = not draft.study.open_question and any(each.secrets for each in profiles)
        return has_secrets or bool(draft.private) or bool(draft.unplaced)

    def study(self, people: int) -> StudySpec:
        """`people` is the size of a pretest that does not give its own."""
        draft, resolver = self.read(), _Uploads(self)
        file = draft.file()
        if not file.has_material:
            raise BadInput("Add a document, or paste some text.")
        if draft.unplaced:
            raise BadInput(
                f"{draft.unplaced[0]} is uploaded, but the study does not use it. Say whether "
                "it is public or private, or remove it."
            )
        study = assemble(checked(file, "The study"), resolver, (), people)
        if idle := [upload.name for upload in draft.uploads if upload.name not in resolver.used]:
            raise BadInput(f"{idle[0]} is uploaded, but the study does not use it.")
        private = {d.text: d.name for d in study.documents if d.role is Role.PRIVATE}
        for copy in (d for d in study.documents if d.role is Role.PUBLIC and d.text in private):
            raise BadInput(
                f"{copy.name} is public, and has the same text as {private[copy.text]}, which is "
                "private. Remove one."
            )
        return study


class _Uploads(InputResolver):
    def __init__(self, folder: DraftFolder) -> None:
        super().__init__()
        self._folder = folder
        self.used: set[str] = set()

    def cast(self, typed: str) -> list[Row]:
        return _required(self._content(typed).cast, typed, "cast")

    def audience(self, typed: str) -> Audience:
        return _required(self._content(typed).audience, typed, "audience")

    def edges(self, typed: str) -> list[Edge]:
        return _required(self._content(typed).ties, typed, "ties")

    def ontology(self, typed: str) -> Ontology:
        return _required(self._content(typed).ontology, typed, "ontology")

    def _found(self, entry: DocumentEntry, *, several: bool) -> Iterator[Found]:
        name = entry.path
        if entry.encoding:
            raise BadInput(f"Give the encoding of {name} when you upload it.")
        yield Found(
            name, name, name, lambda: _required(self._content(name).document, name, "document")
        )

    def _content(self, name: str) -> Content:
        self.used.add(name)
        return self._folder.content(name)


def _required(part: T | None, name: str, use: Use) -> T:
    if part is None:
        raise BadInput(f"{name} was not uploaded for use as `{use}`.")
    return part


def _parsed(path: Path, use: Use, reader: Reader) -> Content:
    resolver = OnDisk(path.parent, reader)
    match use:
        case "document":
            return Content(document=reader.document(path))
        case "cast":
            return Content(cast=resolver.cast(path.name))
        case "audience":
            return Content(audience=resolver.audience(path.name))
        case "ties":
            return Content(ties=resolver.edges(path.name))
        case "ontology":
            return Content(ontology=resolver.ontology(path.name))


def _described(name: str, content: Content, notices: list[str]) -> Upload:
    if document := content.document:
        about = len(document.text), len(document.pages), document.text[:_OPENING_CHARACTERS]
        return Upload(name, "document", *about, tuple(notices))
    use = next(use for use in get_args(Use) if getattr(content, use))
    return Upload(name, use, notices=tuple(notices))


def _stored_as(name: str) -> str:
    return f"upload-{hashlib.sha256(name.encode()).hexdigest()}.json"


def _unused(name: str, taken: Sequence[str]) -> str:
    stem = _SUFFIX.sub("", name)
    numbered = (f"{stem} ({number}){name.removeprefix(stem)}" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)
