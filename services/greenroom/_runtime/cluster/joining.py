"""Starting a Ray on this machine, or joining one."""

import asyncio
import json
import logging
import os
import secrets
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict
from pathlib import Path
from urllib.parse import urlsplit

from greenroom._runtime.cluster.environment import node_environment, ray_environment
from greenroom._runtime.cluster.node import ADDRESS_FILE, Place
from greenroom._runtime.settings import Settings
from greenroom_adapters.child import child_server
from greenroom_adapters.loop import in_thread
from greenroom_simulation.errors import BadInput, Unreachable

_MOST_WORKERS_UNASKED = 16
_CONNECT_SECONDS = 5


@asynccontextmanager
async def joined(settings: Settings, workers: int | None) -> AsyncIterator[int]:
    """Yields the number of workers to use. With 0, the swarm stays in this process.

    Ray's clients must be on a node, so this process brings one of its own, which offers no CPU.
    """
    if workers == 0 or not (workers or settings.ray_address):
        yield 0
        return
    if settings.ray_address:
        token = cluster_token(settings)
        if not settings.llm_url:
            raise BadInput("A cluster cannot reach the embedded model. Set GREENROOM_LLM_URL.")
        place = await way_to_head(settings)
        os.environ.update(ray_environment(token))
        cpus = await in_thread(lambda: offered_cpus(place))
        if not cpus:
            raise Unreachable(
                f"The Ray at {settings.ray_address} has no node that offers a CPU. Start one with "
                "`greenroom ray worker`, or use --workers 0."
            )
        workers = workers or min(cpus, _MOST_WORKERS_UNASKED)
    else:
        # A token, or any user of this machine could run code on it.
        token, place = secrets.token_hex(32), Place("127.0.0.1")
        os.environ.update(ray_environment(token))
    with tempfile.TemporaryDirectory(prefix="gr-", ignore_cleanup_errors=True) as scratch:
        address, environment = Path(scratch, ADDRESS_FILE), node_environment(token, Path(scratch))
        node = [sys.executable, "-P", "-m", "greenroom._runtime.cluster.node"]
        command = [*node, json.dumps(asdict(place)), scratch]
        async with child_server("Ray", command, address.exists, environment):
            await in_thread(lambda: _connect(address.read_text(), scratch))
            try:
                yield workers or 1
            finally:
                await in_thread(sys.modules["ray"].shutdown)


def cluster_token(settings: Settings) -> str:
    if settings.ray_token is None:
        raise BadInput("Set GREENROOM_RAY_TOKEN to the cluster's token: a study is confidential.")
    return settings.ray_token.get_secret_value()


async def way_to_head(settings: Settings) -> Place:
    """A connection to the head shows this machine's address in the cluster."""
    head = urlsplit(url := f"ray://{settings.ray_address}")
    await in_thread(lambda: settings.require_own(url, "GREENROOM_RAY_ADDRESS"))
    try:  # Ray itself would try for minutes.
        async with asyncio.timeout(_CONNECT_SECONDS):
            _, writer = await asyncio.open_connection(head.hostname, head.port)
    except (OSError, ValueError):
        raise Unreachable(
            f"Cannot reach Ray at {settings.ray_address}. Check GREENROOM_RAY_ADDRESS."
        ) from None
    own, theirs = (writer.get_extra_info(end)[0] for end in ("sockname", "peername"))
    writer.close()
    return Place(own, f"[{theirs}]:{head.port}" if ":" in theirs else f"{theirs}:{head.port}")


def offered_cpus(place: Place) -> int:
    """By the cluster's living nodes. It is also the first test of the token."""
    import ray
    from ray._raylet import GcsClient  # type: ignore[attr-defined]  # Its stub omits it.

    try:
        nodes = GcsClient(address=place.head).get_all_node_info(timeout=_CONNECT_SECONDS).values()
    except ray.exceptions.AuthenticationError:
        raise BadInput("Ray refused the token. Check GREENROOM_RAY_TOKEN.") from None
    except ray.exceptions.RayError as error:
        raise Unreachable(
            f"{place.head} does not answer as Ray's head ({error}). Check GREENROOM_RAY_ADDRESS."
        ) from None
    return int(sum(n.resources_total.get("CPU", 0) for n in nodes if n.state == n.ALIVE))


def _connect(address: str, node_folder: str) -> None:
    import ray
    from ray._private import worker

    # No setting stops this thread from printing a worker's death to stdout, where it would spoil
    # `--json`. A death that matters also fails the call to that worker, and is reported there.
    worker.listen_error_messages = lambda worker, threads_stopped: None
    try:
        ray.init(
            address, logging_level=logging.CRITICAL, log_to_driver=False, _temp_dir=node_folder
        )
    except (ConnectionError, RuntimeError) as error:
        raise Unreachable(
            f"Cannot join Ray at {address}: {error.__cause__ or error}\nEvery node needs the same "
            "versions of Python and Ray, and must reach the others on every port."
        ) from error
