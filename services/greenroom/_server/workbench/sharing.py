"""Who sees a study's private documents, and the copy that everyone else is shown."""

import shutil

from greenroom._results.export.folder import write_cast, write_results
from greenroom._results.shareable import write_shareable
from greenroom._server.workbench.digesting import digest, edition
from greenroom._server.workbench.places import Places
from greenroom_adapters.disk import write_whole
from greenroom_adapters.server_db.connection import ServerDatabase
from greenroom_adapters.server_db.keys import FIRST_ADMIN, LOCAL, Access, name_of
from greenroom_adapters.server_db.studies import Entry
from greenroom_adapters.store.opening import open_study
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.errors import GreenroomError

_MADE_FROM = "edition"


def is_screened(server_db: ServerDatabase, entry: Entry, places: Places, person: str) -> bool:
    """Whether the study holds something that this person may not see."""
    is_trusted = person in (entry.owner, FIRST_ADMIN, LOCAL)
    if is_trusted or server_db.studies.shares(entry.id).get(person):
        return False
    key = server_db.keys.in_use(name_of(person))
    return not (key and (key.person, key.role) == (person, Access.ADMIN)) and holds_private(places)


def holds_private(places: Places) -> bool:
    """One that cannot be read is taken to."""
    try:
        if not places.has_begun:
            return places.draft.holds_private()
        with places.journal() as store:
            return store.holds_private()
    except GreenroomError:
        return True


def renew_copy(whole: StudyStore, places: Places) -> None:
    copy = places.shareable
    if copy.side.exists():
        (copy.side / _MADE_FROM).unlink(missing_ok=True)
        shutil.rmtree(copy.side)
    if whole.holds_private():
        write_shareable(whole, copy.study)
        with open_study(copy.study) as store:
            write_cast(store, copy.study)
            write_results(store, copy.study)
            digest(store, copy.digest)
        write_whole(copy.side / _MADE_FROM, edition(whole))


def has_copy(places: Places) -> bool:
    """Of the study as it last finished."""
    return (places.shareable.side / _MADE_FROM).exists()


def has_current_copy(places: Places) -> bool:
    with places.journal() as whole:
        try:
            return (places.shareable.side / _MADE_FROM).read_text() == edition(whole)
        except FileNotFoundError:
            return False
