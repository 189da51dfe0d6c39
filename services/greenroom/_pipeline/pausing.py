"""Waiting out an outage, and pausing a study that cannot go on.

There is one way to recover from anything: go on from the journal.
"""

import asyncio
import shlex
import sqlite3
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic

from greenroom._runtime.stored import STOPPED, State
from greenroom_adapters.child import ServerDied
from greenroom_adapters.disk import full_disk
from greenroom_adapters.endpoint import Refused
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.errors import GreenroomError, Paused, Unreachable
from greenroom_simulation.progress import Progress

_LONGEST_REST_SECONDS = 20


@contextmanager
def pausing(store: StudyStore, folder: Path, progress: Progress) -> Iterator[None]:
    """Record why the work ends, if it ends early."""
    resume = f"The study is paused. To go on: greenroom resume {shlex.quote(str(folder))}"

    def record(state: State) -> None:
        with suppress(sqlite3.Error):  # On a full disk it stays `STOPPED`, which is true as well.
            store.put("state", state)

    try:
        store.put("state", STOPPED)
        yield
    except asyncio.CancelledError:
        record(State("paused", "It was interrupted."))
        progress.say(resume)
        raise
    except (GreenroomError, OSError, sqlite3.Error) as error:
        cause = full_disk(error, folder) or error
        if isinstance(cause, Paused | Unreachable | Refused):
            record(State("paused", str(cause)))
            cause.add_note(resume)
        else:
            record(State("failed", str(cause)))
        raise cause from error.__cause__


def within_budget(store: StudyStore, budget: int | None) -> None:
    if budget is not None and store.calls.tokens >= budget:
        raise Paused(
            f"The budget of {budget:,} tokens is spent: the study has used {store.calls.tokens:,}. "
            "Resume it with a larger --token-budget."
        )


async def outlasting(
    work: Callable[[], Awaitable[None]],
    check: Callable[[], Awaitable[None]],
    seconds: float,
    store: StudyStore,
    folder: Path,
    progress: Progress,
) -> None:
    """Do the work again after each outage, once `check` passes. It gives up after so many seconds
    in which no new reply has come.
    """
    spent, deadline, rest = None, 0.0, 0.0
    while True:
        try:
            if spent is not None:
                await asyncio.sleep(rest)
                await check()
                progress.say("Everything answers again. Going on from the journal.")
            return await work()
        except Unreachable as outage:
            if spent != store.calls.tokens:
                spent, deadline, rest = store.calls.tokens, monotonic() + seconds, 0.25
            left = deadline - monotonic()
            if left <= 0 or isinstance(outage, ServerDied) or full_disk(outage, folder):
                raise
            rest = min(2 * rest, _LONGEST_REST_SECONDS, left)
            progress.say(f"{str(outage).splitlines()[0]} Waiting for up to {left:.0f} s more.")
