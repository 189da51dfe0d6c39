"""Asking for a type together with its attributes, and keeping only the values that the text bears
out.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from greenroom_adapters.graph.ontology import Attribute, phrase
from greenroom_simulation.schemas import Schema, as_key, one_of, record, string
from greenroom_simulation.text import figures, sentences, spelling, stems, words
from greenroom_simulation.tier import Tier

Options = Mapping[str, tuple[Attribute, ...]]

_LONGEST_TEXT = 60
_VAGUE = stems("that this their they what which when where with from have many much does")
_VALUES: dict[str, Schema] = {
    "Int": {"type": "integer"},
    "Float": {"type": "number"},
    "Boolean": {"type": "boolean"},
}


def values_schema(attributes: Sequence[Attribute], longest: int = _LONGEST_TEXT) -> Schema:
    values = _VALUES | {"Text": string(longest, 1)}
    return record(
        **{as_key(a.name): {"anyOf": [{"type": "null"}, values[a.type]]} for a in attributes}
    )


def choice(key: str, options: Options) -> Schema:
    """One of the options, followed by the attributes that belong to it."""
    if not any(options.values()):
        return one_of(options)
    sharing: dict[tuple[Attribute, ...], list[str]] = {}
    for option, attributes in options.items():
        sharing.setdefault(attributes, []).append(option)
    branches = [
        record(**{key: one_of(labels)}, details=values_schema(attributes))
        for attributes, labels in sharing.items()
    ]
    return {"anyOf": branches}


def chosen(
    key: str, options: Options, answer: Any, text: str, tier: Tier
) -> tuple[str, dict[str, Any]]:
    if isinstance(answer, str):
        return answer, {}
    given = ((a, answer["details"][as_key(a.name)]) for a in options[answer[key]])
    is_kept = _spelt_out if tier.checks_extraction else _borne_out
    return answer[key], {a.name: value for a, value in given if is_kept(value, a, text)}


def _spelt_out(value: object, attribute: Attribute, text: str) -> bool:
    """A small model copies a value to the wrong attribute, so one sentence must have both."""
    sought = stems(f"{phrase(attribute.name)} {attribute.description}") - _VAGUE
    bare = replace(attribute, description="")
    return not isinstance(value, bool) and any(
        (sought & stems(sentence) or spelling(phrase(attribute.name), sentence))
        and _borne_out(value, bare, sentence)
        for sentence in sentences(text)
    )


def _borne_out(value: object, attribute: Attribute, text: str) -> bool:
    """A word may come from the description too, which can list the values to choose among."""
    if isinstance(value, str):
        said, offered = words(value), words(attribute.description)
        listed = len(said) <= 2 and said != offered and set(said) <= set(offered)
        return (
            bool(said) and len(value) < _LONGEST_TEXT and (listed or set(said) <= set(words(text)))
        )
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value is not None
    stated = {figure.replace(",", "") for figure in figures(text)}
    return abs(value) < 1e15 and f"{abs(value):.15g}" in stated
