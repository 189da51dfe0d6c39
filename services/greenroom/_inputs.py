"""From what the user typed to a `Study`. Every mistake is found here, before anything starts."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from greenroom._plan import Plan, PlannedEvent, Study
from greenroom._study_file import (
    DocumentEntry,
    EventEntry,
    StudyFile,
    read_study_file,
    with_options,
)
from greenroom_adapters.documents.reader import clean, files_in, read_document
from greenroom_simulation.cast.casting import SMALLEST_PUBLIC
from greenroom_simulation.errors import BadInput
from greenroom_simulation.knowledge import Document, Role
from greenroom_simulation.text import spelling


class _Shelf:
    """The study's documents. Each file is read once, and has one role."""

    def __init__(self, base: Path) -> None:
        self._base = base
        self._by_file: dict[Path, Document] = {}

    @property
    def documents(self) -> list[Document]:
        return list(self._by_file.values())

    def add_all(self, entry: DocumentEntry) -> None:
        role = Role.PRIVATE if entry.private else Role.PUBLIC
        for file in files_in(self._base / entry.path):
            self._add(file, role, tuple(entry.private or ()))

    def plan(self, event: EventEntry) -> PlannedEvent:
        if event.announcement is None:
            return PlannedEvent(
                event.round, event.author, clean(event.text or "", "An event"), None
            )
        document = self._add(self._base / event.announcement, Role.ANNOUNCEMENT, ())
        return PlannedEvent(event.round, event.author, document.text, document.name)

    def _add(self, file: Path, role: Role, holders: tuple[str, ...]) -> Document:
        text = read_document(file)
        if file.resolve() not in self._by_file:
            taken = any(document.name == file.name for document in self.documents)
            name = f"{file.name} ({len(self._by_file) + 1})" if taken else file.name
            self._by_file[file.resolve()] = Document(name, text, role, holders)
        document = self._by_file[file.resolve()]
        if (document.role, document.holders) != (role, holders):
            raise BadInput(
                f"{file} is given twice, with different audiences ({document.role} and {role}). "
                "List it once, and keep it out of any folder that is listed too."
            )
        return document


def gather(inputs: Sequence[Path], text: str | None, options: Mapping[str, object]) -> Study:
    file, base = _study_file(inputs, text)
    file = with_options(file, options)
    shelf = _Shelf(base)
    for entry in file.documents:
        shelf.add_all(entry)
    variants = {
        name: [shelf.plan(event) for event in (*file.events, *variant.events)]
        for name, variant in file.variants.items()
    }
    typed = [] if text is None else [Document("--text", clean(text, "--text"))]
    plan = Plan(
        question=file.question,
        proposition=file.proposition,
        agents=file.agents,
        rounds=file.rounds,
        poll_every=file.poll_every,
        seed=file.seed,
        replicates=file.replicates,
        variants=variants,
    )
    study = Study(plan, [*shelf.documents, *typed])
    _check(study)
    return study


def _study_file(inputs: Sequence[Path], text: str | None) -> tuple[StudyFile, Path]:
    if not inputs and text is None:
        raise BadInput('Give documents, a folder, a study file (.yaml), or --text "...".')
    if not any(path.suffix.lower() in (".yaml", ".yml") for path in inputs):
        return StudyFile(documents=[DocumentEntry(path=str(path)) for path in inputs]), Path()
    if len(inputs) > 1 or text is not None:
        raise BadInput("A study file stands alone. List the other documents inside it.")
    return read_study_file(inputs[0]), inputs[0].parent


def _check(study: Study) -> None:
    plan = study.plan
    if plan.proposition is None and all(d.role is not Role.PUBLIC for d in study.documents):
        raise BadInput(
            "No document is public, so there is nothing to draw the poll from without giving a "
            "secret away. Add a public document, or a `proposition`."
        )
    for variant, events in plan.variants.items():
        for event in events:
            if event.round > plan.rounds:
                raise BadInput(
                    f"The variant {variant} has an event in round {event.round}, but the study "
                    f"ends after round {plan.rounds}."
                )
    for name in study.named:
        if not any(spelling(name, document.text) for document in study.documents):
            raise BadInput(
                f"The study file names {name}, but no document does. Check the spelling."
            )
    if plan.agents < len(study.named) + SMALLEST_PUBLIC:
        raise BadInput(
            f"{plan.agents} agents are too few: the study file names {len(study.named)}, and the "
            f"public needs {SMALLEST_PUBLIC} more."
        )
