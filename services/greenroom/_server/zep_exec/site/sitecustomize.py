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
        if name != "zep_cloud.core.client_wrapper":
            return None
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path)
        if spec is not None:
            execute = spec.loader.exec_module

            def execute_and_patch(module: Any) -> None:
                execute(module)
                _patch(module.BaseClientWrapper)

            spec.loader.exec_module = execute_and_patch
        return spec


def _patch(wrapper: Any) -> None:
    headers = wrapper.get_headers
    wrapper.get_base_url = lambda self: f"{_URL}/api/v2"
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
