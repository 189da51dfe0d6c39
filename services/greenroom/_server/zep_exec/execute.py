"""Running a program with its Zep client pointed at Greenroom."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from urllib.parse import urlsplit

from greenroom._server.zep_exec.proxy import guarding_proxy, is_hosted
from greenroom_adapters import loop
from greenroom_simulation.errors import BadInput
from greenroom_simulation.progress import Progress

_SITE = Path(__file__).with_name("site")
_UPSTREAMS = ("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY")


def execute(command: Sequence[str], url: str, key: str, progress: Progress) -> int:
    """Returns the program's exit status, as a shell would give it."""
    upstream = next(filter(None, map(os.environ.get, _UPSTREAMS)), None)
    if upstream and upstream.startswith("socks"):
        raise BadInput(
            "The guard cannot pass traffic on to a SOCKS proxy. Set HTTPS_PROXY to an HTTP one."
        )
    exits = AsyncExitStack()
    proxy = loop.run(exits.enter_async_context(guarding_proxy(upstream, progress.say)))
    try:
        with subprocess.Popen(command, env=_environment(os.environ, url, key, proxy)) as program:
            # The terminal sends Ctrl-C to the program too, and it may need the API as it stops.
            signal.signal(signal.SIGINT, lambda *_: None)
            signal.signal(signal.SIGTERM, lambda *_: program.terminate())
            status = program.wait()
    except OSError as error:
        raise BadInput(f"Cannot run {command[0]}: {error.strerror}.") from None
    finally:
        loop.run(exits.aclose())
    return 128 - status if status < 0 else status


def _environment(own: Mapping[str, str], url: str, key: str, proxy: str) -> dict[str, str]:
    exempt = [host.strip() for host in (own.get("no_proxy") or own.get("NO_PROXY", "")).split(",")]
    kept = [host for host in exempt if host and not _covers_hosted(host)]
    direct = ",".join(dict.fromkeys([*kept, urlsplit(url).hostname or ""]))
    return {
        "ZEP_API_KEY": "unused",  # The client will not start without one.
        # Newer MiroFish refuses to start with ZEP_API_URL.
        **{name: value for name, value in own.items() if name != "ZEP_API_URL"},
        "GREENROOM_ZEP_URL": url,
        "GREENROOM_ZEP_KEY": key,
        "PYTHONPATH": os.pathsep.join(filter(None, [str(_SITE), own.get("PYTHONPATH")])),
        **dict.fromkeys(("HTTPS_PROXY", "https_proxy"), proxy),
        **dict.fromkeys(("NO_PROXY", "no_proxy"), direct),
    }


def _covers_hosted(exemption: str) -> bool:
    host = exemption.rpartition("://")[2].partition(":")[0].strip("*.").lower()
    return (host in ("", "com") and "::" not in exemption) or is_hosted(host)
