"""The study file's format. Its sections on the society are `StudyRules` and `CastRules`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated

from annotated_types import Ge, Gt, Le, Lt, MaxLen, MinLen
from pydantic import BeforeValidator

from greenroom._spec.audience import AudienceEntry, bare_audience
from greenroom._spec.typed import FORMAT_VERSION, read_yaml, validated
from greenroom_adapters.documents.reader import Reader
from greenroom_simulation.arenas.registry import GAMES, GameSections, Platform, StudyRules
from greenroom_simulation.cast.casting import AUTHOR
from greenroom_simulation.cast.profile import CastRules
from greenroom_simulation.errors import BadInput
from greenroom_simulation.sections import Section, Text, Weight

MOST_AGENTS, MOST_ROUNDS = 1_000_000, 10_000
MOST_VARIANTS, MOST_PRETESTED = 100, 20
MOST_PEOPLE = 10_000
LEAST_ARCHETYPES, MOST_ARCHETYPES = 8, 10_000
"""The least gives one to each segment that a model may propose."""


@dataclass(frozen=True)
class DocumentEntry(Section):
    path: Text
    private: Annotated[tuple[Text, ...], MinLen(1)] | None = None
    encoding: Text | None = None


@dataclass(frozen=True)
class OpeningPost(Section):
    text: Text
    author: Text | None = None
    """With none, a member of the public is drawn, from `segment` if that is given."""
    segment: Text | None = None
    platform: Platform | None = None

    def __post_init__(self) -> None:
        if self.author and self.segment:
            raise ValueError("takes an `author` or a `segment`, not both")


@dataclass(frozen=True)
class EventEntry(Section):
    round: Annotated[int, Ge(1)]
    author: Text | None = None
    text: Text | None = None
    announcement: Text | None = None
    news: Text | None = None
    rumour: Text | None = None
    to: tuple[Text, ...] = ()
    count: Annotated[int, Ge(1)] | None = None
    segment: Text | None = None
    platform: Platform | None = None

    def __post_init__(self) -> None:
        if sum(map(bool, (self.text, self.announcement, self.news, self.rumour))) != 1:
            raise ValueError("needs one of `text`, `announcement`, `news` and `rumour`")
        if bool(self.author) != bool(self.text or self.announcement):
            raise ValueError("`text` and `announcement` need an `author`; the others take none")
        if not self.rumour and (self.to or self.count or self.segment):
            raise ValueError("only a `rumour` takes `to`, `count` or `segment`")


@dataclass(frozen=True)
class AnnouncementEntry(Section):
    """The draft under test, which each variant may swap for its own."""

    author: Text = AUTHOR
    """By default the model reads it from the drafts."""
    path: Text | None = None
    round: Annotated[int, Ge(1)] = 1
    platform: Platform | None = None


@dataclass(frozen=True)
class VariantEntry(GameSections):
    events: tuple[EventEntry, ...] = ()
    announcement: Text | None = None


def _bare_path(entry: object) -> object:
    return {"path": entry} if isinstance(entry, str) else entry


@dataclass(frozen=True, kw_only=True)
class Size(Section):
    """What the command line can set too."""

    question: Annotated[Text, MaxLen(1000)] | None = None
    agents: Annotated[int, Ge(2), Le(MOST_AGENTS)] | None = None
    archetypes: Annotated[int, Ge(LEAST_ARCHETYPES), Le(MOST_ARCHETYPES)] | None = None
    """The members of the public whom the model plays. The rest follow from them."""
    people: Annotated[int, Ge(2), Le(MOST_PEOPLE)] | None = None
    """The most readers in the pretest."""
    audience: Annotated[AudienceEntry | None, BeforeValidator(bare_audience)] = None
    proposition: Annotated[Text, MaxLen(200)] | None = None
    pretest_only: bool = False
    rounds: Annotated[int, Ge(1), Le(MOST_ROUNDS)] | None = None
    seed: Annotated[int, Ge(0), Lt(2**63)] = 0
    replicates: Annotated[int, Ge(1), Le(1000)] = 1
    token_budget: Annotated[int, Ge(1)] | None = None
    sensitivity: bool = False


@dataclass(frozen=True, kw_only=True)
class StudyFile(StudyRules, Size):
    version: Annotated[int, Ge(1), Le(FORMAT_VERSION)] = 1
    """A file that gives none is always of the first."""
    documents: tuple[Annotated[DocumentEntry, BeforeValidator(_bare_path)], ...] = ()
    open_question: bool = False
    language: Annotated[Text, MaxLen(40)] | None = None
    hours: Annotated[Weight, Gt(0), Le(1_000_000)] | None = None
    poll_every: Annotated[int, Ge(1)] | None = None
    ontology: Text | None = None
    cast: CastRules = field(default_factory=CastRules)
    announcement: AnnouncementEntry | None = None
    opening_posts: tuple[OpeningPost, ...] = ()
    events: tuple[EventEntry, ...] = ()
    variants: Annotated[dict[Text, VariantEntry], MinLen(1), MaxLen(MOST_VARIANTS)] = field(
        default_factory=lambda: {"baseline": VariantEntry()}
    )

    @property
    def rules(self) -> StudyRules:
        return StudyRules(**{field.name: getattr(self, field.name) for field in fields(StudyRules)})

    @property
    def has_drafts(self) -> bool:
        return any(draft for own in self.variants.values() for _, draft in self.events_of(own))

    @property
    def has_material(self) -> bool:
        return bool(self.documents or self.has_drafts or {*self.platforms} & {*GAMES})

    def events_of(self, variant: VariantEntry) -> list[tuple[EventEntry, bool]]:
        """Each with whether it is a draft."""
        events = [(event, bool(event.announcement)) for event in self.events]
        events += ((event, bool(event.author)) for event in variant.events)
        shared = self.announcement or AnnouncementEntry()
        if draft := variant.announcement or shared.path:
            release = EventEntry(shared.round, shared.author, None, draft, platform=shared.platform)
            events.insert(0, (release, True))
        return events


def read_study_file(path: Path, reader: Reader) -> StudyFile:
    return checked(read_yaml(path, StudyFile, reader), str(path))


def checked(file: StudyFile, path: str) -> StudyFile:
    for game in GAMES:
        if game not in file.platforms and getattr(file, game) != getattr(StudyFile(), game):
            raise BadInput(f"{path}: `{game}` does nothing without `platforms: [{game}]`.")
    if not file.has_material:
        raise BadInput(f"{path}: `documents` must list at least one file, unless there are drafts.")
    if file.hours and file.rounds:
        raise BadInput(f"{path}: give `hours` or `rounds`, not both.")
    swapped = any(variant.announcement for variant in file.variants.values())
    if file.announcement and not (swapped or file.announcement.path):
        raise BadInput(f"{path}: `announcement` needs a `path`, unless a variant gives its own.")
    return file


def with_options(file: StudyFile, options: Mapping[str, object]) -> StudyFile:
    """Options from the command line win over the file."""
    given = {name: value for name, value in options.items() if value is not None}
    size = validated(Size, given, "--")
    if size.audience:
        file = replace(file, cast=replace(file.cast, segments=()))
    return replace(file, **{name: getattr(size, name) for name in given})
