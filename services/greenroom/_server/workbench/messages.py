"""What passes between the server and the process that does one task."""

from dataclasses import dataclass, field
from typing import Literal

from greenroom._runtime.settings import Settings
from greenroom._server.workbench.places import Places
from greenroom_adapters.server_db.jobs import Task
from greenroom_adapters.server_db.studies import Entry, Standing
from greenroom_simulation.sections import Section, Text


@dataclass(frozen=True)
class Advising(Section):
    draft: Text | None = None
    """The one to rewrite. By default, the leader."""


@dataclass(frozen=True)
class Order:
    task: Task
    settings: Settings
    entry: Entry | None
    earlier: list[Task]
    """Of the same conversation, the latest first."""
    is_screened: bool
    """Whether it is a question for the study's shareable copy."""

    @property
    def places(self) -> Places:
        assert self.entry is not None, "only a smoke test and a backtest have no study"
        places = Places.of(self.settings.home, self.entry)
        return places.shareable if self.is_screened else places


@dataclass(frozen=True)
class Outcome:
    kind: Literal["done", "paused", "failed", "unreachable"]
    text: str = ""
    """The result as JSON, or else the reason."""


@dataclass(frozen=True)
class Word:
    standing: Standing
    notices: list[str] = field(default_factory=list)
    outcome: Outcome | None = None
