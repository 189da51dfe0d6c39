"""A draft as a page's fields. What is typed is kept as text, whether or not it is valid yet.

A variant's fields are named `variant/KEY/name`, `text`, `author`, `round`, `notices` and `removed`.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from greenroom._spec.audience import AudienceEntry
from greenroom._spec.study_file import (
    LEAST_ARCHETYPES,
    MOST_AGENTS,
    MOST_ARCHETYPES,
    MOST_PEOPLE,
    MOST_ROUNDS,
    MOST_VARIANTS,
    EventEntry,
    StudyFile,
    VariantEntry,
)
from greenroom_simulation.arenas.registry import GAMES
from greenroom_simulation.cast.casting import AUTHOR
from greenroom_simulation.errors import BadInput
from greenroom_simulation.text import one_line, shorten

Fields = Mapping[str, str]

FIELD = (
    r"^(kind|question|proposition|author|audience|people|agents|archetypes|rounds|minutes"
    r"|replicates|variant/[a-z0-9-]{1,50}/(name|text|author|round|removed))$"
)
_TEXTS = {
    "question": ("Your question", 1000),
    "proposition": ("The statement to poll", 200),
    "audience": ("The audience", 500),
}
_NUMBERS = {
    "people": ("Readers", 2, MOST_PEOPLE),
    "agents": ("Agents", 2, MOST_AGENTS),
    "archetypes": ("Archetypes", LEAST_ARCHETYPES, MOST_ARCHETYPES),
    "rounds": ("Rounds", 1, MOST_ROUNDS),
    "minutes": ("Minutes a round", 1, 10_080),
    "replicates": ("Replicates", 1, 1000),
}


def fields_of(study: StudyFile, typed: Fields) -> dict[str, str]:
    """The study's values, under what has been typed since."""
    authors = (event.author for _, event, _ in _variants(study) if event)
    groups = ", ".join(f"{each.name}: {each.share:g}" for each in study.cast.segments)
    found = {
        "kind": "pretest" if study.pretest_only else "study",
        "author": next(authors, None),
        "audience": study.audience.description if study.audience else shorten(groups, 500),
        "minutes": study.clock.minutes_per_round,
    } | {n: getattr(study, n) for n in (*_TEXTS, *_NUMBERS) if n not in ("audience", "minutes")}
    for place, (name, event, others) in enumerate(_variants(study)):
        more = len(others) + bool(study.variants[name].announcement)
        own: dict[str, str | int] = {
            "name": name,
            "notices": more and f"It also has {more} more, which stay as they are.",
        }
        if any(getattr(study.variants[name], game) for game in GAMES):
            own["notices"] = f"It has its own rules for the {study.platforms[0]}, which stay."
        if event:
            own |= {"text": event.text or event.news or "", "author": event.author or ""}
            own |= {"round": event.round}
        found |= {f"variant/{place}/{part}": value for part, value in own.items()}
    return {name: str(value or "").replace(AUTHOR, "") for name, value in found.items()} | {**typed}


def with_typed(study: StudyFile, typed: Fields) -> StudyFile:
    """A mistake is told in the words of the page."""
    if not typed:
        return study
    fields = fields_of(study, typed)
    texts = {name: _text(fields[name], *limits) for name, limits in _TEXTS.items()}
    numbers = {name: _number(fields[name], *limits) for name, limits in _NUMBERS.items()}
    audience = study.audience
    if "audience" in typed:
        audience = AudienceEntry(description=texts["audience"]) if texts["audience"] else None
    return replace(
        study,
        pretest_only=fields["kind"] == "pretest",
        question=texts["question"],
        proposition=texts["proposition"],
        audience=audience,
        people=numbers["people"],
        agents=numbers["agents"],
        archetypes=numbers["archetypes"],
        rounds=numbers["rounds"],
        hours=None if numbers["rounds"] else study.hours,
        replicates=numbers["replicates"] or 1,
        clock=replace(study.clock, minutes_per_round=numbers["minutes"] or 60),
        variants=_typed_variants(study, fields),
    )


def variant_keys(fields: Fields) -> list[str]:
    keys = dict.fromkeys(name.split("/")[1] for name in fields if name.startswith("variant/"))
    return [key for key in keys if not fields.get(f"variant/{key}/removed")]


def _variants(study: StudyFile) -> Iterator[tuple[str, EventEntry | None, list[EventEntry]]]:
    """Each with its first statement or piece of news, and its other events."""
    for name, entry in study.variants.items():
        first = next((event for event in entry.events if event.text or event.news), None)
        yield name, first, [event for event in entry.events if event is not first]


def _typed_variants(study: StudyFile, fields: Fields) -> dict[str, VariantEntry]:
    before = {str(place): found for place, found in enumerate(_variants(study))}
    is_pretest, variants = fields["kind"] == "pretest", dict[str, VariantEntry]()
    noun = "draft" if is_pretest else "variant"
    for key in variant_keys(fields):
        name, text, author, round = (
            fields.get(f"variant/{key}/{part}", "").strip()
            for part in ("name", "text", "author", "round")
        )
        old_name, first, others = before.get(key, ("", None, []))
        entry = study.variants[old_name] if old_name else VariantEntry()
        if is_pretest and not (text or entry.announcement):
            continue
        if not (name := one_line(name)) or name in variants:
            raise BadInput(f"Give each {noun} a name of its own.")
        if is_pretest:
            author, round = one_line(fields["author"]) or AUTHOR, "1"
        elif first and first.author == AUTHOR:
            author = author or AUTHOR
        when = _number(round, f"“In round”, for {name},", 1, MOST_ROUNDS) or 1
        said = {"author": author, "text": text} if author else {"news": text}
        own = [EventEntry(when, platform=first and first.platform, **said)] if text else []  # type: ignore[arg-type]
        variants[name] = replace(entry, events=(*own, *others))
    if not variants:
        raise BadInput("Paste or drop the drafts to compare." if is_pretest else "Add a variant.")
    if len(variants) > MOST_VARIANTS:
        raise BadInput(f"A study can have {MOST_VARIANTS} variants.")
    return variants


def _text(typed: str, label: str, longest: int) -> str | None:
    if len(typed.strip()) > longest:
        raise BadInput(f"{label} can have {longest:,} characters.")
    return typed.strip() or None


def _number(typed: str, label: str, least: int, most: int) -> int | None:
    if not (digits := typed.strip()):
        return None
    if not (re.fullmatch("[0-9]{1,9}", digits) and least <= int(digits) <= most):
        raise BadInput(f"{label} must be a whole number from {least} to {most:,}.")
    return int(digits)
