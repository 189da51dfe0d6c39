"""Builders for bounded JSON schemas, using only keywords that every vLLM backend accepts."""

from collections.abc import Iterable
from typing import Any

Schema = dict[str, Any]
_UNESCAPED = str.maketrans({'"': "”", "\\": "＼"} | dict.fromkeys(map(chr, range(32)), " "))


def record(**fields: Schema) -> Schema:
    """An object with exactly these fields. The model writes them in this order."""
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def as_key(text: str) -> str:
    """A text as a field's name. Outlines does not escape names, so it would force broken JSON."""
    return text.translate(_UNESCAPED)


def string(longest: int, shortest: int = 2) -> Schema:
    """With no least length, a small model fills a required field with nothing."""
    return {"type": "string", "minLength": shortest, "maxLength": longest}


def one_of(options: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(options)}


def array(item: Schema, most: int, least: int = 0) -> Schema:
    return {"type": "array", "items": item, "minItems": least, "maxItems": most}


def integer(least: int, most: int) -> Schema:
    return {"type": "integer", "minimum": least, "maximum": most}
