"""What `greenroom smoke --load` measured, kept so that an estimate can give a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from greenroom._runtime.settings import Settings
from greenroom_simulation.errors import BadInput

_FILE = "throughput.json"


@dataclass(frozen=True)
class Level:
    concurrency: int
    turns_a_minute: float
    prompt_tokens_a_second: float
    reply_tokens_a_second: float
    cache_hits: float | None
    """The share of prompt tokens that were cached. None if the server does not say."""
    replies: int
    schema_failures: int

    @property
    def tokens_a_second(self) -> float:
        return self.prompt_tokens_a_second + self.reply_tokens_a_second


class Throughput(BaseModel):
    servers: list[str]
    model: str | None
    """As the settings have them."""
    measured: date
    levels: list[Level] = Field(min_length=1)

    def seconds(self, tokens: int, at_once: float) -> float:
        """A small cast cannot fill a server, so it gets the rate of the concurrency it reaches."""
        reached = [level for level in self.levels if level.concurrency <= at_once]
        return tokens / max(level.tokens_a_second for level in reached or self.levels[:1])


def save(settings: Settings, levels: Sequence[Level]) -> Path:
    measured = Throughput(
        servers=sorted(settings.llm_urls),
        model=settings.llm_model,
        measured=datetime.now(UTC).date(),
        levels=list(levels),
    )
    return settings.keep(_FILE, measured.model_dump_json(indent=2))


def saved(settings: Settings) -> Throughput | None:
    """None unless these very servers and this model were measured."""
    path = settings.home / _FILE
    if not path.exists():
        return None
    try:
        measured = Throughput.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        measured = None
    if measured is None or not all(level.tokens_a_second > 0 for level in measured.levels):
        raise BadInput(f"Cannot read {path}. Run `greenroom smoke --load` again.")
    same = (measured.servers, measured.model) == (sorted(settings.llm_urls), settings.llm_model)
    return measured if same else None
