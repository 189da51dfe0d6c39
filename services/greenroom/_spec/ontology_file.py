"""`ontology.yaml`, which a study writes and can be given back."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated

import yaml
from annotated_types import MaxLen

from greenroom._spec.typed import read_yaml
from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.graph.ontology import (
    EntityType,
    Kind,
    Ontology,
    RelationType,
    general_types,
    label,
)
from greenroom_adapters.store.bodies import adapter
from greenroom_simulation.errors import BadInput
from greenroom_simulation.sections import Section, Text
from greenroom_simulation.text import nearest

_Name = Annotated[Text, MaxLen(60)]
_MOST = 50


@dataclass(frozen=True)
class TypeEntry(Section):
    name: _Name
    kind: Kind
    speaks: bool | None = None
    description: str = ""


@dataclass(frozen=True)
class RelationEntry(Section):
    name: _Name
    description: str = ""
    sources: tuple[_Name, ...] = ()
    targets: tuple[_Name, ...] = ()


@dataclass(frozen=True)
class OntologyFile(Section):
    types: Annotated[tuple[TypeEntry, ...], MaxLen(_MOST)]
    relations: Annotated[tuple[RelationEntry, ...], MaxLen(_MOST)] = ()


def read_ontology(path: Path, reader: Reader) -> Ontology:
    return ontology_of(read_yaml(path, OntologyFile, reader), str(path))


def ontology_of(file: OntologyFile, path: str) -> Ontology:
    for names in ([t.name for t in file.types], [r.name for r in file.relations]):
        if twice := [name for n, name in enumerate(names) if label(name) in map(label, names[:n])]:
            raise BadInput(f"{path}: {twice[0]} is given twice.")
    types = general_types() | {
        label(t.name): EntityType(
            t.name, t.kind, t.kind.speaks if t.speaks is None else t.speaks, t.description
        )
        for t in file.types
    }
    if moved := [kind for kind in Kind if types[label(kind)].kind is not kind]:
        raise BadInput(f"{path}: the type {moved[0]} must be of the kind {moved[0]}.")

    def ends(names: tuple[str, ...]) -> list[str | None]:
        for name in names:
            if label(name) not in types:
                meant = nearest(name, (type.name for type in types.values()))
                raise BadInput(f"{path}: no such type as `{name}`. Did you mean `{meant}`?")
        return [types[label(name)].name for name in names] or [None]

    def relation(entry: RelationEntry) -> RelationType:
        pairs = tuple(product(ends(entry.sources), ends(entry.targets)))
        return RelationType(
            entry.name, entry.description, ends=() if pairs == ((None, None),) else pairs
        )

    return Ontology(tuple(types.values()), tuple(map(relation, file.relations)))


def ontology_file(ontology: Ontology) -> OntologyFile:
    def ends(relation: RelationType, side: int) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (pair[side] for pair in relation.ends))))

    return OntologyFile(
        tuple(TypeEntry(t.name, t.kind, t.speaks, t.description) for t in ontology.types),
        tuple(
            RelationEntry(r.name, r.description, ends(r, 0), ends(r, 1)) for r in ontology.relations
        ),
    )


def ontology_yaml(ontology: Ontology) -> str:
    file = ontology_file(ontology)
    content = adapter(OntologyFile).dump_python(file, mode="json", exclude_defaults=True)
    return yaml.safe_dump(content, allow_unicode=True, sort_keys=False, default_flow_style=None)
