"""Starting a Ray on this machine, or joining one, without Ray reaching for anything else."""

import asyncio
import logging
import os
import secrets
import site
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

from greenroom._settings import Settings
from greenroom_adapters.addresses import require_private
from greenroom_adapters.child import child_server
from greenroom_adapters.loop import in_thread
from greenroom_simulation.errors import BadInput, Unreachable

_MOST_WORKERS_UNASKED = 16
_CONNECT_SECONDS = 5


def ray_environment(token: str) -> dict[str, str]:
    """For any process that imports Ray, which reads these as it is imported."""
    return {
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": token,
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "disabled://",  # Or it reports having opted out.
        # Or it finds its own address by a route probe towards a public DNS server.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",  # SIGTERM is Greenroom's to handle.
        "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
    }


def head_environment(token: str, home: Path) -> dict[str, str]:
    """A head asks cloud metadata services who it is, unless its home has this file."""
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return ray_environment(token) | {"HOME": str(home), "PYTHONUSERBASE": site.getuserbase()}


@asynccontextmanager
async def joined(settings: Settings, workers: int | None) -> AsyncIterator[int]:
    """Yields the number of workers to use. With 0, the swarm stays in this process."""
    if workers == 0 or not (workers or settings.ray_address):
        yield 0
        return
    async with AsyncExitStack() as exits:
        if settings.ray_address:
            address, token = settings.ray_address, await _cluster_token(settings)
        else:
            token = secrets.token_hex(32)  # Or any user of this machine could run code on it.
            address = await exits.enter_async_context(_local_ray(token))
        cpus = await in_thread(lambda: _connect(address, token))
        try:
            yield workers or min(max(cpus, 1), _MOST_WORKERS_UNASKED)
        finally:
            await in_thread(sys.modules["ray"].shutdown)


async def _cluster_token(settings: Settings) -> str:
    if settings.ray_token is None:
        raise BadInput("Set GREENROOM_RAY_TOKEN to the cluster's token: a study is confidential.")
    if not settings.llm_url:
        raise BadInput("A cluster cannot reach the embedded model. Set GREENROOM_LLM_URL.")
    head = urlsplit(url := f"ray://{settings.ray_address}")
    if not settings.allow_public:
        await in_thread(lambda: require_private(url, "GREENROOM_RAY_ADDRESS"))
    try:  # Ray itself would try for minutes.
        async with asyncio.timeout(_CONNECT_SECONDS):
            _, writer = await asyncio.open_connection(head.hostname, head.port)
        writer.close()
    except (OSError, ValueError):
        raise Unreachable(
            f"Cannot reach Ray at {settings.ray_address}. Check GREENROOM_RAY_ADDRESS."
        ) from None
    return settings.ray_token.get_secret_value()


@asynccontextmanager
async def _local_ray(token: str) -> AsyncIterator[str]:
    with tempfile.TemporaryDirectory(prefix="gr-", ignore_cleanup_errors=True) as scratch:
        address = Path(scratch, "address")
        command = [sys.executable, "-P", "-m", "greenroom._cluster.head", str(address)]
        async with child_server(
            "Ray", command, address.exists, head_environment(token, Path(scratch))
        ):
            yield address.read_text()


def _connect(address: str, token: str) -> int:
    os.environ.update(ray_environment(token))
    import ray

    try:
        ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False)
    except ray.exceptions.AuthenticationError:
        raise BadInput("Ray refused the token. Check GREENROOM_RAY_TOKEN.") from None
    except (ConnectionError, RuntimeError) as error:
        raise Unreachable(
            f"Cannot join Ray at {address}: {error.__cause__ or error}\nGreenroom must run on a "
            "node of the cluster, with the same versions of Python and Ray."
        ) from error
    return int(ray.cluster_resources().get("CPU", 0))
