"""Settings as people type them. A `.env` says what it sets, since that can be where drafts go."""

import io
import os
import sys
from collections.abc import Collection
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from dotenv.parser import parse_stream

from greenroom_adapters.documents.decoding import decode
from greenroom_adapters.documents.files import read_bytes
from greenroom_simulation.errors import BadInput
from greenroom_simulation.text import nearest

_FILE = Path(".env")
_PREFIX = "GREENROOM_"
_NEAR_MISS = 0.85
_LARGEST_BYTES = 1_000_000
_NOT_FROM_A_FILE = ("GREENROOM_ALLOW_PUBLIC", "GREENROOM_ALLOW_HOSTS")
"""Or a folder of documents that came with its own `.env` could send them anywhere."""


def from_env_file(known: Collection[str], overridden: Collection[str]) -> dict[str, str]:
    # Another program's file, in a folder that others can write to or under another account.
    if not (os.access(_FILE, os.R_OK) and _FILE.is_file() and _FILE.stat().st_size):
        return {}
    data = read_bytes(_FILE, _LARGEST_BYTES)
    if _PREFIX.encode() not in data.replace(b"\0", b"").upper():
        return {}
    found: dict[str, str] = {}
    text = decode(data, str(_FILE), "cp1252", _say).replace("\u00a0", " ")
    for binding in parse_stream(io.StringIO(text, newline=None)):
        written, key = binding.original.string, (binding.key or "").upper()
        line = binding.original.line + written.removesuffix(written.lstrip()).count("\n")
        ours = key.startswith(_PREFIX) or (binding.error and _PREFIX in written.upper())
        if ours and binding.value is None:
            raise BadInput(f"{_FILE}, line {line}: write this as NAME=value.")
        if ours and key not in known:
            meant = nearest(key, known)
            raise BadInput(f"{_FILE}, line {line}: no such setting as {key}. Did you mean {meant}?")
        if ours and key not in overridden:
            found[key] = binding.value or ""
    for name in _NOT_FROM_A_FILE:
        if found.get(name, "").lower() not in ("", "0", "false", "no", "off"):
            raise BadInput(f"{_FILE} may not set {name}. Set it in the environment.")
    if found:
        _say(f"From {_FILE.absolute()}: {', '.join(found)}")
    return found


def warn_of_misspellings(known: Collection[str]) -> None:
    """In the environment only a near miss is told, since Kubernetes sets such names of its own."""
    names = [name.removeprefix(_PREFIX) for name in known]
    for key in map(str.upper, os.environ):
        if key.startswith(_PREFIX) and key not in known:
            for meant in get_close_matches(key.removeprefix(_PREFIX), names, 1, _NEAR_MISS):
                _say(f"{key} is no setting, and is ignored. Did you mean {_PREFIX}{meant}?")


@cache
def _say(notice: str) -> None:
    print(notice, file=sys.stderr)
