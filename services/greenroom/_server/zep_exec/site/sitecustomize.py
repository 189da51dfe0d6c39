"""Points the Zep client at Greenroom. Python imports it at start-up under `greenroom zep exec`.

It runs in the program's own environment, so it uses the standard library alone.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys
from typing import Any

_URL, _KEY = os.environ.get("GREENROOM_ZEP_URL"), os.environ.get("GREENROOM_ZEP_KEY")
_LOOKUPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.connect")


class _Redirect:
    """An import hook, because importing the client here would slow every Python process."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != "zep_cloud":
            return None
        finders = (f for f in sys.meta_path if f is not self and hasattr(f, "find_spec"))
        spec: Any = next(filter(None, (f.find_spec(name, path, target) for f in finders)), None)
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_patch(module: Any) -> None:
                execute(module)
                _patch()

            spec.loader.exec_module = execute_and_patch
        return spec


def _patch() -> None:
    try:
        wrapper = importlib.import_module("zep_cloud.core.client_wrapper").BaseClientWrapper
        hosted = importlib.import_module("zep_cloud.environment").ZepEnvironment.DEFAULT.value
        headers, version = wrapper.get_headers, hosted.partition("/api/")[2]
    except (ImportError, AttributeError):
        version = None
    if version not in ("v2", "v4") or not hasattr(wrapper, "get_base_url"):
        raise SystemExit(  # A program may catch an ImportError, and go on with the client's parts.
            "Greenroom cannot redirect this version of zep-cloud, which would send your text to "
            'the hosted service. Install one that it can: pip install "zep-cloud>=3.13,<5"'
        )
    wrapper.get_base_url = lambda self: f"{_URL}/api/{version}"
    wrapper.get_headers = lambda self: {**headers(self), "Authorization": f"Api-Key {_KEY}"}


def _refuse_hosted_service(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _LOOKUPS:
        host = arguments[1][0] if event == "socket.connect" and arguments[1] else arguments[0]
        name = host.decode(errors="replace") if isinstance(host, bytes) else str(host)
        if f".{name}".lower().rstrip(".").endswith(".getzep.com"):
            raise PermissionError(f"Greenroom refused a connection to the hosted service, {name}.")


def _run_the_next_sitecustomize() -> None:
    """The program's environment may have one of its own, which this one hides."""
    here = os.path.dirname(__file__)  # noqa: PTH120 - pathlib is slow to import
    spec = importlib.machinery.PathFinder.find_spec(
        "sitecustomize", [p for p in sys.path if p != here]
    )
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if _URL:
    sys.meta_path.insert(0, _Redirect())
    sys.addaudithook(_refuse_hosted_service)
_run_the_next_sitecustomize()
