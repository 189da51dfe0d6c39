"""A study's documents. Each file is read once, and has one role."""

import os
from dataclasses import replace
from pathlib import Path

from greenroom._files.study import DocumentEntry
from greenroom_adapters.documents import limits
from greenroom_adapters.documents.files import files_in, located
from greenroom_adapters.documents.reader import Reader
from greenroom_simulation.errors import BadInput
from greenroom_simulation.knowledge import Document, Role
from greenroom_simulation.text import one_line


class DocumentShelf:
    def __init__(self, base: Path, reader: Reader) -> None:
        self._base = base
        self._reader = reader
        self._by_file: dict[str, Document] = {}

    @property
    def documents(self) -> list[Document]:
        return list(self._by_file.values())

    def add_all(self, entry: DocumentEntry) -> None:
        role, path = Role.PRIVATE if entry.private else Role.PUBLIC, located(self._base, entry.path)
        reader = replace(self._reader, encoding=entry.encoding or self._reader.encoding)
        for file in files_in(path, reader.say):
            name = file.name if file == path else file.relative_to(path).as_posix()
            self._add(file, name, role, tuple(entry.private or ()), reader)

    def announcement(self, typed: str) -> str:
        file = located(self._base, typed)
        return self._add(file, file.name, Role.ANNOUNCEMENT, (), self._reader).text

    def _add(
        self, file: Path, name: str, role: Role, holders: tuple[str, ...], reader: Reader
    ) -> Document:
        real = os.path.realpath(file)  # Unlike `resolve`, it leaves a loop of links to the reader.
        if (document := self._by_file.get(real)) is None:
            read, name = reader.document(file), one_line(name)
            if any(document.name == name for document in self._by_file.values()):
                name = f"{name} ({len(self._by_file) + 1})"
            document = replace(read, name=name, role=role, holders=holders)
            self._by_file[real] = document
            limits.require_short(
                sum(len(d.text) for d in self.documents), f"With {file}, the study"
            )
        if (document.role, document.holders) != (role, holders):
            raise BadInput(
                f"{file} is given twice, with different audiences ({document.role} and {role}). "
                "List it once, and keep it out of any folder that is listed too."
            )
        return document
