"""Times as the journal and the API write them."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)


def stamp(time: datetime | None = None) -> str:
    """RFC 3339, of one width."""
    utc = (time or now()).astimezone(UTC)
    return utc.isoformat(timespec="microseconds").replace("+00:00", "Z")
