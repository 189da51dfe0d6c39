"""What passes between a study and its workers. A Ray call is dear, so messages go in batches."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from greenroom_adapters.endpoint import Endpoint, Patience
from greenroom_adapters.store.calls import Entry, Failure
from greenroom_simulation.mind.recall import Concerns
from greenroom_simulation.scene import Run, Scene
from greenroom_simulation.swarm.jobs import Job, Outcome
from greenroom_simulation.tier import Tier


@dataclass(frozen=True)
class Server:
    url: str
    key: str | None
    model: str
    context: int
    origin: str

    def endpoint(
        self,
        concurrency: int = 1,
        patience: Patience | None = None,
        say: Callable[[str], None] | None = None,
    ) -> Endpoint:
        return Endpoint(
            self.url,
            name="model server",
            prefix="GREENROOM_LLM",
            key=self.key,
            concurrency=concurrency,
            patience=patience,
            say=say,
        )


@dataclass(frozen=True)
class Access:
    """To one model."""

    servers: Sequence[Server]
    tier: Tier
    reasoning_tokens: int
    samples: int


@dataclass(frozen=True)
class Setup:
    """All that a worker needs, sent once. It shares no disk with the study, and no database."""

    scene: Scene
    concerns: Concerns
    seed: int
    models: Mapping[str | None, Access]
    patience: Patience
    concurrency: int


@dataclass(frozen=True)
class Open:
    key: int
    run: Run


@dataclass(frozen=True)
class Advance:
    key: int
    update: bytes
    """Pickled once for all the workers."""


@dataclass(frozen=True)
class Assign:
    key: int
    ticket: int
    job: Job
    known: Mapping[str, str]
    """The replies that the journal already holds for it, by request."""


@dataclass(frozen=True)
class Close:
    key: int


Order = Open | Advance | Assign | Close


@dataclass(frozen=True)
class Done:
    ticket: int
    outcome: Outcome | Exception
    tokens: Sequence[tuple[int, int]]
    """Those of the prompt and the reply, for each request that it sent."""


@dataclass
class News:
    """A reply is sent home as it arrives, without waiting for its job to end."""

    replies: list[Entry] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    done: list[Done] = field(default_factory=list)
    said: list[str] = field(default_factory=list)
