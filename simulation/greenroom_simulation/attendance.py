"""Getting an answer from everyone. Work from which many are missing is never kept."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol, TypeVar

from greenroom_simulation.errors import NoUsableReply, Paused
from greenroom_simulation.tasks import each


class _OfAgent(Protocol):
    @property
    def agent(self) -> int: ...


J = TypeVar("J", bound=_OfAgent)
T = TypeVar("T")

MOST_MISSING = 0.1


def is_gutted(missing: int, asked: int) -> bool:
    """One agent alone can stop nothing."""
    return missing > max(1, MOST_MISSING * asked)


async def attend(
    jobs: Sequence[J],
    perform: Callable[[J], Awaitable[T]],
    at_once: int,
    what: str,
    among: int | None = None,
) -> list[T | NoUsableReply]:
    """Those that fail are asked again. `among` counts the agents, if some have no job."""

    async def tried(job: J) -> T | NoUsableReply:
        try:
            return await perform(job)
        except NoUsableReply as failure:
            return failure

    def failures() -> dict[int, NoUsableReply]:
        return {n: done for n, done in enumerate(found) if isinstance(done, NoUsableReply)}

    found = await each(jobs, tried, at_once)
    again = list(failures())
    for place, done in zip(
        again, await each([jobs[n] for n in again], tried, at_once), strict=True
    ):
        found[place] = done
    missing = {jobs[place].agent: failure for place, failure in failures().items()}
    if is_gutted(len(missing), asked := among or len({job.agent for job in jobs})):
        raise Paused(
            f"Stopping: {len(missing):,} of {asked:,} agents gave no usable {what}, even when "
            f"asked again. {missing.popitem()[1]}"
        )
    return found
