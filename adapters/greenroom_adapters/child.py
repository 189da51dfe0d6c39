"""Servers that Greenroom starts for itself, and always stops."""

import asyncio
import os
import re
import signal
import sys
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from greenroom_adapters import tether
from greenroom_simulation.errors import Unreachable

_START_SECONDS = 600
_LAST_LINES = 6
_DEATH = re.compile(rf"^{tether.MARK} (-?\d+) ([01])$", re.MULTILINE)


class ServerDied(Unreachable):
    """It will not be started again, so waiting for it is no use."""


@dataclass(frozen=True)
class Child:
    name: str
    log: Path

    def death(self) -> Unreachable | None:
        """How it last died, if it ever did."""
        *earlier, _ = _DEATH.split(self._output())
        if not earlier:
            return None
        said, status, revived = earlier[-3:]
        how = f"{self.name} {_cause(int(status))}"
        if revived == "1":
            return Unreachable(f"{how}, and was started again.\n{_last_words(said)}")
        return ServerDied(f"{how}.\n{_last_words(said)}")

    def silence(self) -> Unreachable:
        return Unreachable(f"{self.name} does not answer.\n{_last_words(self._output())}")

    def _output(self) -> str:
        return self.log.read_text(errors="replace")


@asynccontextmanager
async def child_server(
    name: str,
    command: Sequence[str],
    ready: Callable[[], bool],
    environment: Mapping[str, str] | None = None,
    *,
    revive: bool = False,
) -> AsyncIterator[Child]:
    """`revive` starts it again if it is killed, for an owner that can wait and has lost nothing."""
    with tempfile.NamedTemporaryFile(prefix="greenroom-", suffix=".log") as output:
        child = Child(name, Path(output.name))
        process = await asyncio.create_subprocess_exec(
            sys.executable,
            "-I",
            tether.__file__,
            "revive" if revive else "once",
            *command,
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
                    raise Unreachable(f"{name} did not start. {child.death() or child.silence()}")
                await asyncio.sleep(0.05)
            try:
                yield child
            except Unreachable as error:
                if process.returncode is None or isinstance(error, ServerDied):
                    raise
                raise child.death() or child.silence() from error
        finally:
            assert process.stdin is not None
            process.stdin.close()
            await process.wait()


def _cause(status: int) -> str:
    if status >= 0:
        return f"stopped with status {status}"
    if status == -signal.SIGKILL:
        return "died of SIGKILL, which is how the system ends a program when memory runs out"
    return f"died of {signal.Signals(-status).name} ({signal.strsignal(-status)})"


def _last_words(output: str) -> str:
    said = _DEATH.sub("", output).strip().splitlines()
    return "\n".join(["Its last words:", *said[-_LAST_LINES:]]) if said else "It said nothing."
