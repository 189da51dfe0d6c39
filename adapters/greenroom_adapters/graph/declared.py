"""An ontology as a caller declares it, and what the model must add before it can be applied."""

from dataclasses import dataclass

from greenroom_adapters.graph.ontology import (
    GENERAL_RELATIONS,
    Attribute,
    EntityType,
    Kind,
    Ontology,
    RelationType,
    phrase,
)
from greenroom_simulation.model import Model, Prompt, Question, Reply
from greenroom_simulation.schemas import as_key, one_of, record
from greenroom_simulation.text import one_line, shorten

_KINDS = {kind.value: kind for kind in Kind if kind is not Kind.PRODUCT} | {"thing": Kind.PRODUCT}
_GENERAL = {"organisation": Kind.ORGANIZATION, "location": Kind.PLACE, "object": Kind.PRODUCT}
_GENERAL |= {kind.value: kind for kind in Kind}
_GLOSSARY_CHARACTERS = 2700


@dataclass(frozen=True)
class DeclaredType:
    name: str
    description: str = ""
    attributes: tuple[Attribute, ...] = ()


@dataclass(frozen=True)
class Declared:
    types: tuple[DeclaredType, ...] = ()
    relations: tuple[RelationType, ...] = ()


_EMPLOYMENT = (("Person", "Organization"),)
DEFAULT = Declared(
    tuple(map(DeclaredType, ("Person", "Organization", "Location", "Object"))),
    (
        RelationType("WORKS_FOR", GENERAL_RELATIONS["works for"], ends=_EMPLOYMENT),
        RelationType("LEADS", GENERAL_RELATIONS["leads"], ends=_EMPLOYMENT),
        RelationType("SUPPORTS", GENERAL_RELATIONS["supports"]),
        RelationType("OPPOSES", GENERAL_RELATIONS["opposes"]),
        RelationType(
            "KNOWS", "A person is a friend or relative of another.", ends=(("Person", "Person"),)
        ),
        RelationType(
            "OWNS",
            "One party owns or has bought it.",
            ends=((None, "Organization"), (None, "Object")),
        ),
        RelationType("USES", "One party uses or likes a thing.", ends=((None, "Object"),)),
        RelationType(
            "LOCATED_IN", "One party lives or is based in a place.", ends=((None, "Location"),)
        ),
    ),
)


async def applicable(declared: Declared, model: Model) -> Ontology:
    """It costs one call: the kind of each type."""
    wanted = declared.types or DEFAULT.types
    kinds = {t.name: _GENERAL[phrase(t.name)] for t in wanted if phrase(t.name) in _GENERAL}
    if unknown := [type for type in wanted if type.name not in kinds]:
        kinds |= await model.ask(_kinds(unknown))
    types = [
        EntityType(
            t.name,
            kinds[t.name],
            kinds[t.name].speaks,
            t.description,
            t.attributes,
            fits_any_kind=t in unknown,
        )
        for t in wanted
    ]
    sought = [
        t.kind.value if t.kind is Kind.PLACE or phrase(t.name) in _GENERAL else phrase(t.name)
        for t in types
        if not t.speaks
    ]
    covered = {_GENERAL.get(phrase(type.name)) for type in wanted}
    types += [
        EntityType(f"other {k}", k, k.speaks, declared=False) for k in Kind if k not in covered
    ]
    return Ontology(
        tuple(types), declared.relations or DEFAULT.relations, tuple(dict.fromkeys(sought))
    )


def _kinds(types: list[DeclaredType]) -> Question[dict[str, Kind]]:
    # A small model gets this right only when the field reads as the start of the answer.
    fields = {type.name: as_key(f"A {phrase(type.name)} is a kind of") for type in types}
    share = _GLOSSARY_CHARACTERS // len(types)
    glossary = "\n".join(
        shorten(one_line(f"{phrase(t.name)}: {t.description}"), share) for t in types
    )

    def read(reply: Reply) -> dict[str, Kind]:
        return {name: _KINDS[reply[field]] for name, field in fields.items()}

    return Question(
        Prompt(
            "kinds",
            "",
            f"{glossary}\n\nYou classify words. Answer in JSON.",
            "Is each of these a person, an organization, a place or a thing?\n"
            + ", ".join(phrase(type.name) for type in types),
        ),
        record(**dict.fromkeys(fields.values(), one_of(_KINDS))),
        20 + 30 * len(types),
        read,
    )
