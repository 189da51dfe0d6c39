"""The fixed wording of reports and briefings, in a study's language.

`locale/CODE.yaml` maps each English phrase to its translation. Outside `speaking`, all is English.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import yaml

from greenroom_adapters.documents.language import named
from greenroom_simulation.brief import Brief

LOCALES = Path(__file__).with_name("locale")
_CODE = ContextVar("language", default="en")


def _(phrase: str, *values: object) -> str:
    """With `values` in its braces. What a plug-in arena says stays in the arena's own words."""
    found = phrases(_CODE.get()).get(phrase, phrase)
    return found.format(*values) if values else found


def later(phrase: str) -> str:
    """Marks a phrase that is translated where it is used."""
    return phrase


@contextmanager
def speaking(brief: Brief) -> Iterator[None]:
    code = named(brief.language or "en").code.partition("_")[0]
    token = _CODE.set(code if code and phrases(code) else "en")
    try:
        yield
    finally:
        _CODE.reset(token)


def language_code() -> str:
    return _CODE.get()


@cache
def phrases(code: str) -> Mapping[str, str]:
    path = LOCALES / f"{code}.yaml"
    return dict(yaml.safe_load(path.read_text(encoding="utf-8"))) if path.exists() else {}
