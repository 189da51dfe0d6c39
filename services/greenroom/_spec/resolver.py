"""The files that a study names. Each document is read once, and has one role."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from greenroom._spec.audience import read_audience
from greenroom._spec.cast_file import Edge, read_cast, read_edges
from greenroom._spec.ontology_file import read_ontology
from greenroom._spec.study_file import DocumentEntry
from greenroom_adapters.documents import limits
from greenroom_adapters.documents.files import files_in, located
from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.graph.ontology import Ontology
from greenroom_simulation.cast.audience import Audience
from greenroom_simulation.cast.profile import Row
from greenroom_simulation.errors import BadInput
from greenroom_simulation.knowledge import Document, Role
from greenroom_simulation.text import one_line


@dataclass(frozen=True)
class Found:
    identity: str
    place: str
    """For a message."""
    name: str
    read: Callable[[], Document]


class InputResolver(ABC):
    def __init__(self) -> None:
        self._by_file: dict[str, Document] = {}

    @abstractmethod
    def cast(self, typed: str) -> list[Row]: ...

    @abstractmethod
    def audience(self, typed: str) -> Audience: ...

    @abstractmethod
    def edges(self, typed: str) -> list[Edge]: ...

    @abstractmethod
    def ontology(self, typed: str) -> Ontology: ...

    @abstractmethod
    def _found(self, entry: DocumentEntry, *, several: bool) -> Iterator[Found]: ...

    @property
    def documents(self) -> list[Document]:
        return list(self._by_file.values())

    def add_all(self, entry: DocumentEntry) -> None:
        role = Role.PRIVATE if entry.private else Role.PUBLIC
        for found in self._found(entry, several=True):
            self._add(found, role, tuple(entry.private or ()))

    def announcement(self, typed: str) -> str:
        [found] = self._found(DocumentEntry(typed), several=False)
        return self._add(found, Role.ANNOUNCEMENT, ()).text

    def _add(self, found: Found, role: Role, holders: tuple[str, ...]) -> Document:
        if (document := self._by_file.get(found.identity)) is None:
            read, name = found.read(), one_line(found.name)
            if any(document.name == name for document in self._by_file.values()):
                name = f"{name} ({len(self._by_file) + 1})"
            document = replace(read, name=name, role=role, holders=holders)
            self._by_file[found.identity] = document
            characters = sum(len(each.text) for each in self.documents)
            limits.require_short(characters, f"With {found.place}, the study")
        if (document.role, document.holders) != (role, holders):
            raise BadInput(
                f"{found.place} is given twice, with different audiences ({document.role} and "
                f"{role}). List it once, and keep it out of any folder that is listed too."
            )
        return document


class OnDisk(InputResolver):
    def __init__(self, base: Path, reader: Reader) -> None:
        super().__init__()
        self._base = base
        self._reader = reader

    def cast(self, typed: str) -> list[Row]:
        return read_cast(located(self._base, typed), self._reader)

    def audience(self, typed: str) -> Audience:
        return read_audience(located(self._base, typed), self._reader)

    def edges(self, typed: str) -> list[Edge]:
        return read_edges(located(self._base, typed), self._reader)

    def ontology(self, typed: str) -> Ontology:
        return read_ontology(located(self._base, typed), self._reader)

    def _found(self, entry: DocumentEntry, *, several: bool) -> Iterator[Found]:
        path = located(self._base, entry.path)
        reader = replace(self._reader, encoding=entry.encoding or self._reader.encoding)
        for file in files_in(path, reader.say) if several else [path]:
            name = file.name if file == path else file.relative_to(path).as_posix()
            # Unlike `resolve`, this leaves a loop of links to the reader.
            yield Found(os.path.realpath(file), str(file), name, partial(reader.document, file))
