"""Where a server keeps a study. No part of any path comes from a request."""

from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from greenroom._server.workbench.drafts import DraftFolder
from greenroom._spec.plan import Plan
from greenroom_adapters.server_db.connection import FOLDER
from greenroom_adapters.server_db.studies import Entry
from greenroom_adapters.store.opening import FILE, open_study
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.errors import GreenroomError, Untimely

STUDIES, SHAREABLE = "studies", "shareable"


@dataclass(frozen=True)
class Places:
    study: Path
    """A study folder like any other. It appears once the study starts."""
    side: Path
    """What only the workbench needs: the draft, its uploads and the digest."""

    @classmethod
    def of(cls, home: Path, entry: Entry) -> Self:
        return cls(home / STUDIES / entry.folder, home / FOLDER / entry.id)

    @property
    def draft(self) -> DraftFolder:
        return DraftFolder(self.side)

    @property
    def digest(self) -> Path:
        return self.side / "digest.db"

    @property
    def shareable(self) -> "Places":
        """Of its copy with nothing private, which only a finished study that needs one has."""
        return Places(self.side / SHAREABLE / "study", self.side / SHAREABLE)

    @property
    def has_begun(self) -> bool:
        return (self.study / FILE).exists()

    @property
    def is_pretest(self) -> bool:
        with suppress(GreenroomError):
            if not self.has_begun:
                return self.draft.read().fields["kind"] == "pretest"
            with self.journal() as store:
                return store.get("plan", Plan).is_pretest
        return False

    def journal(self, *, reading: bool = True) -> AbstractContextManager[StudyStore]:
        if not self.has_begun:
            raise Untimely("This study has not begun.")
        return open_study(self.study, reading=reading)
