"""The jobs of a round or a pretest. Each is one agent's, and makes one request at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from greenroom_simulation.events import Decision, Event
from greenroom_simulation.mind.memory import RunFact
from greenroom_simulation.polls import Reading, poll_subject
from greenroom_simulation.pretest.reactions import Reaction, reaction_subject
from greenroom_simulation.scene import Run
from greenroom_simulation.world import Turn


@dataclass(frozen=True)
class Thought:
    agent: int
    action: str


@dataclass(frozen=True)
class Poll:
    agent: int


@dataclass(frozen=True)
class FirstReading:
    agent: int
    draft: str
    """Its text."""
    comments: bool


@dataclass(frozen=True)
class Update:
    """What has changed in a run since the last update."""

    round: int
    events: Sequence[Event]
    facts: Sequence[RunFact]


Job = Turn | Thought | Poll | FirstReading
Outcome = Decision | Reading | Reaction | None


class Executor(Protocol):
    """Whoever does one run's jobs."""

    def advance(self, update: Update) -> None:
        """Never called while a job is under way."""

    async def perform(self, job: Job) -> Outcome:
        """None if the agent has nothing to do. May raise `NoUsableReply`."""


def subject(job: Job, run: Run, round: int) -> str:
    """That under which the journal may already hold replies for the job."""
    if isinstance(job, FirstReading):
        return reaction_subject(job.agent)
    if isinstance(job, Poll):
        return poll_subject(run, round, job.agent)
    return run.subject(round, job.agent)
