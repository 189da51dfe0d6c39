"""Running either engine as a command, and reading its CPU and memory as it passes each round."""

import re
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

import psutil

from benchmarks.swarm import workload
from benchmarks.swarm.server import MODEL, Server
from benchmarks.swarm.tree import Tree
from tests.support.command import GREENROOM, environment

_OASIS = Path(sys.prefix, "oasis")
_MARK = re.compile(r"\s*(Debate$|Round \d+|Report$)")
_SAMPLE_SECONDS = 0.5


@dataclass(frozen=True)
class Mark:
    cpu: float
    turns: int
    requests: int


@dataclass
class Watched:
    marks: dict[str, Mark] = field(default_factory=dict)
    seconds: float = 0
    memory: int = 0
    """The peak resident size in bytes, summed over its processes."""

    def rate(self, start: str = "Debate", end: str = "Report") -> float:
        """Turns per CPU-second."""
        first, last = self.marks[start], self.marks[end]
        return (last.turns - first.turns) / (last.cpu - first.cpu)


def greenroom(
    server: Server,
    agents: int,
    rounds: int,
    *,
    activity: float = 1,
    workers: int = 0,
    real_embedder: bool = False,
    until: str | None = None,
    **keys: object,
) -> Watched:
    """`keys` go into the study file."""
    with tempfile.TemporaryDirectory() as folder, server.running():
        study = workload.for_greenroom(Path(folder), agents, rounds, activity, **keys)
        command = [GREENROOM, "run", study, "--out", "study", "--workers", workers]
        settings = environment(llm_url=server.url, embed_url=None if real_embedder else server.url)
        return watched_command(command, folder, settings, server, until)


def oasis(server: Server, agents: int, rounds: int) -> Watched:
    with tempfile.TemporaryDirectory() as folder, server.running():
        workload.for_oasis(Path(folder), agents)
        script = Path(__file__).with_name("oasis_forum.py")
        vocabulary = _OASIS / "vocabulary/litellm/litellm_core_utils/tokenizers"
        settings = {"TIKTOKEN_CACHE_DIR": str(vocabulary), "HF_HUB_OFFLINE": "1"}
        settings |= {"DO_NOT_TRACK": "1", "SCARF_NO_ANALYTICS": "true", "NO_PROXY": "*"}
        command = [_OASIS / "bin/python", "-P", script, server.url, MODEL, rounds]
        watched = watched_command(command, folder, settings, server)
    if server.calls["turn"] != agents * rounds:  # It logs an agent's failure, and carries on.
        sys.exit(f"OASIS took {server.calls['turn']} turns, not {agents * rounds}.")
    return watched


def watched_command(
    command: Sequence[object],
    folder: str,
    settings: Mapping[str, str],
    server: Server,
    until: str | None = None,
) -> Watched:
    watched, began, said, ended = Watched(), monotonic(), deque(maxlen=20), threading.Event()
    output = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen(list(map(str, command)), cwd=folder, env=settings, **output) as process:
        tree = Tree(process)

        def sample() -> None:
            while not ended.wait(_SAMPLE_SECONDS):
                watched.memory = max(watched.memory, tree.usage()[1])

        threading.Thread(target=sample, daemon=True).start()
        for line in process.stderr:
            said.append(line)
            if passed := _MARK.match(line):
                calls = server.calls["turn"], server.calls.total()
                watched.marks[passed[1]] = Mark(tree.usage()[0], *calls)
                if passed[1] == until:
                    process.terminate()
        ended.set()
        if process.wait() and until not in watched.marks:
            sys.exit("".join(said))
    watched.seconds = monotonic() - began
    return watched
