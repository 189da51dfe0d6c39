"""Setting and reading ontologies. A type's name is kept exactly as it was given."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from greenroom_adapters.graph.declared import Declared, DeclaredType
from greenroom_adapters.graph.ontology import Attribute, RelationType
from greenroom_adapters.zep.fields import Addressed, Body, Name, Owned, Prose
from greenroom_adapters.zep.journal.settings import ONTOLOGY
from greenroom_adapters.zep.replies import Json, done
from greenroom_adapters.zep.service import Service

_ANY = "Entity"
_ShortName = Annotated[Name, Field(max_length=100)]


def _capitalised(type: object) -> str:
    """Version 4 spells them in lower case."""
    return str(type).capitalize()


class _Property(Body):
    unsupported = ("protected",)
    name: _ShortName
    type: Annotated[Literal["Text", "Int", "Float", "Boolean"], BeforeValidator(_capitalised)]
    description: Prose = ""


class _Type(Body):
    unsupported = ("identity_properties",)
    name: _ShortName
    description: Prose = ""
    properties: list[_Property] = Field([], max_length=20)

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        return tuple(Attribute(p.name, p.type, p.description) for p in self.properties)


class _Ends(Body):
    source: str = _ANY
    target: str = _ANY


class _EdgeType(_Type):
    source_targets: list[_Ends] = Field([], max_length=1000)


class Types(Body):
    entity_types: list[_Type] = Field([], max_length=40)
    edge_types: list[_EdgeType] = Field([], max_length=40)

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        types: list[_Type] = [*self.entity_types, *self.edge_types]
        groups: list[Sequence[_Type | _Property]] = [self.entity_types, self.edge_types]
        for group in groups + [type.properties for type in types]:
            names = [member.name for member in group]
            if twice := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"{twice[0]} is defined twice")
        return self

    @property
    def declared(self) -> Declared:
        def end(name: str) -> str | None:
            return None if name in ("", _ANY) else name

        return Declared(
            tuple(DeclaredType(t.name, t.description, t.attributes) for t in self.entity_types),
            tuple(
                RelationType(
                    t.name,
                    t.description,
                    t.attributes,
                    tuple((end(e.source), end(e.target)) for e in t.source_targets),
                )
                for t in self.edge_types
            ),
        )


class Setting(Types, Owned):
    pass


async def put(service: Service, asked: Setting) -> Json:
    with service.journal.transaction():
        for owner in service.owners(asked.graph_ids, asked.user_ids):
            service.journal.settings.put(ONTOLOGY, owner, asked.declared)
    return done("The ontology is set.")


async def get(service: Service, asked: Addressed) -> Json:
    declared = service.journal.settings.get(ONTOLOGY, service.owner(asked))

    def shown(type: DeclaredType | RelationType) -> Json:
        return {
            "name": type.name,
            "description": type.description,
            "properties": list(map(asdict, type.attributes)),
        }

    return {
        "entity_types": list(map(shown, declared.types)),
        "edge_types": [
            shown(r)
            | {"source_targets": [{"source": s or _ANY, "target": t or _ANY} for s, t in r.ends]}
            for r in declared.relations
        ],
    }
