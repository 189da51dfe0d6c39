"""Servers that Greenroom starts for itself, and always stops."""

import asyncio
import os
import sys
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import IO

from greenroom_adapters import tether
from greenroom_simulation.errors import Unreachable

_START_SECONDS = 600
_LAST_LINES = 6


@asynccontextmanager
async def child_server(
    name: str,
    command: Sequence[str],
    ready: Callable[[], bool],
    environment: Mapping[str, str] | None = None,
    *,
    revive: bool = False,
) -> AsyncIterator[None]:
    """`revive` starts it again if it is killed, for an owner that can wait and has lost nothing."""
    with tempfile.TemporaryFile() as output:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-I", tether.__file__, "revive" if revive else "once", *command),
            stdin=asyncio.subprocess.PIPE,
            stdout=output,
            stderr=output,
            env={**os.environ, **(environment or {})},
            # Ctrl-C goes to Greenroom alone, which then stops its servers in order.
            start_new_session=True,
        )
        try:
            deadline = asyncio.get_running_loop().time() + _START_SECONDS
            while not ready():
                if process.returncode is not None or asyncio.get_running_loop().time() > deadline:
                    raise Unreachable(f"{name} did not start. {_last_words(output)}")
                await asyncio.sleep(0.05)
            try:
                yield
            except Unreachable as error:
                if process.returncode is None:
                    raise
                raise Unreachable(
                    f"{name} has stopped, perhaps for lack of memory. {_last_words(output)}"
                ) from error
        finally:
            assert process.stdin is not None
            process.stdin.close()
            await process.wait()


def _last_words(output: IO[bytes]) -> str:
    output.seek(0)
    said = output.read().decode(errors="replace").strip().splitlines()
    return "\n".join(["It said:", *said[-_LAST_LINES:]]) if said else "It said nothing."
