"""Who did what."""

from dataclasses import dataclass
from time import monotonic

from greenroom_adapters.server_db.shared import Shared, now

_QUIET_SECONDS = 600
_REMEMBERED = 10_000
_LONGEST = 200


@dataclass(frozen=True)
class Deed:
    id: int
    time: str
    who: str
    action: str
    target: str
    address: str
    title: str | None
    """Of the study that is its target, while that exists."""


class Audit:
    def __init__(self, db: Shared) -> None:
        self._db = db
        self._recent: dict[tuple[str, ...], float] = {}

    def log(self, who: str, action: str, target: str, address: str) -> None:
        row = now(), who, action, target[:_LONGEST], address
        self._db.run("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?)", *row)

    def log_seldom(self, who: str, action: str, target: str, address: str) -> None:
        """For what a page or a program does many times a minute."""
        deed = who, action, target[:_LONGEST], address
        if monotonic() >= self._recent.get(deed, 0):
            self.log(*deed)
            if len(self._recent) >= _REMEMBERED:
                self._recent.clear()
            self._recent[deed] = monotonic() + _QUIET_SECONDS

    def latest(self, search: str, before: int | None, limit: int) -> list[Deed]:
        query = """
            SELECT audit.*, title FROM audit LEFT JOIN studies ON studies.id = target
            WHERE audit.id < ?1 AND (
                ?2 = '' OR
                matches(printf('%s %s %s %s %s', who, action, target, address, title), ?2)
            ) ORDER BY audit.id DESC LIMIT ?3
        """
        return [Deed(*row) for row in self._db.run(query, before or 2**62, search, limit)]
