"""Telling when two names are one entity."""

from collections import defaultdict
from dataclasses import replace

from greenroom_adapters.graph.ontology import EntityType, Kind
from greenroom_simulation.knowledge import Entity, Passage
from greenroom_simulation.text import words


class Register:
    """The entities met so far. A surname joins a full name only if no other person has it."""

    def __init__(self) -> None:
        self.entities: list[Entity] = []
        self._by_name: dict[tuple[str, ...], int] = {}
        self._by_surname: defaultdict[str, list[int]] = defaultdict(list)

    def meet(self, name: str, type: EntityType, passage: Passage) -> Entity:
        key = tuple(words(name))
        person = type.kind is Kind.PERSON and not _unspaced(name, key)
        id = self._by_name.get(key)
        if id is None and person:
            id = self._same_person(key)
        if id is None:
            id = len(self.entities)
            self.entities.append(Entity(id, name, type.name, type.speaks, passage.public, (), ()))
            if person:
                self._by_surname[key[-1]].append(id)
        if len(key) > 1 or not person:  # A second person with the surname may yet appear.
            self._by_name[key] = id
        known = self.entities[id]
        # A fuller name from a confidential passage would put that passage's words in public.
        fuller = len(name) > len(known.name) and (passage.public or not known.public)
        self.entities[id] = replace(
            known,
            name=name if fuller else known.name,
            aliases=tuple(dict.fromkeys((*known.aliases, name))),
            passages=tuple(dict.fromkeys((*known.passages, passage.id))),
        )
        return self.entities[id]

    def _same_person(self, key: tuple[str, ...]) -> int | None:
        def compatible(id: int) -> bool:
            shorter, longer = sorted((key, tuple(words(self.entities[id].name))), key=len)
            return longer[-len(shorter) :] == shorter

        candidates = [id for id in self._by_surname[key[-1]] if compatible(id)]
        exact = [id for id in candidates if tuple(words(self.entities[id].name)) == key]
        return (exact or candidates)[0] if exact or len(candidates) == 1 else None


def _unspaced(name: str, key: tuple[str, ...]) -> bool:
    """In Chinese each character counts as a word, and the last is not a surname."""
    return " " not in name and len(key) > 1
