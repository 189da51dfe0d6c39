"""An equation of Office or MathML on one line, so that a half does not become 12."""

import re
from collections.abc import Callable
from typing import Any

from greenroom_adapters.documents.archives import tag_of
from greenroom_adapters.documents.signs import shifted

_SIMPLE = re.compile(r"[\w.,%$£€]*")
_SKIPPED = ("annotation", "annotation-xml", "del", "moveFrom", "phant", "mphantom")
_OFFICE = {
    "f": ("mfrac", "num", "den"),
    "sSup": ("msup", "e", "sup"),
    "sSub": ("msub", "e", "sub"),
    "sSubSup": ("msubsup", "e", "sub", "sup"),
    "limLow": ("msub", "e", "lim"),
    "limUpp": ("msup", "e", "lim"),
    "rad": ("mroot", "e", "deg"),
    "sPre": ("prefixed", "e", "sub", "sup"),
}
_SEPARATORS = {"m": "; ", "mtable": "; ", "eqArr": "; ", "mr": ", ", "mtr": ", ", "func": " "}


def fraction(above: str, below: str) -> str:
    """With a space before it, or one and a half would be 11/2."""
    return f" {_grouped(above)}/{_grouped(below)} "


_FORMS: dict[str, Callable[..., str]] = {
    "mfrac": fraction,
    **dict.fromkeys(("msup", "mover"), lambda base, up: base + shifted(up, 1)),
    **dict.fromkeys(("msub", "munder"), lambda base, down: base + shifted(down, -1)),
    **dict.fromkeys(
        ("msubsup", "munderover"), lambda base, down, up: base + shifted(down, -1) + shifted(up, 1)
    ),
    "mroot": lambda base, degree: f"{shifted(degree, 1)}√{_grouped(base)}",
    "prefixed": lambda base, down, up: f" {shifted(down, -1)}{shifted(up, 1)}{base}",
}


def equation(element: Any) -> str:
    return re.sub(r"(?<=[^\w,;]) +| +(?=\W)", "", _written(element)).rstrip()


def _written(element: Any) -> str:
    tag = tag_of(element)
    is_unseen = any(tag_of(e) in ("vanish", "strike") for e in element.iterfind("{*}rPr/*"))
    if tag in _SKIPPED or tag.endswith("Pr") or is_unseen:
        return ""
    parts = [_written(child) for child in element]
    named = {tag_of(child): part for child, part in zip(element, parts, strict=True)}
    if tag in _OFFICE:
        tag, *wanted = _OFFICE[tag]
        parts = [named.get(name, "") for name in wanted]
    if tag in _FORMS and len(parts) == _FORMS[tag].__code__.co_argcount:
        return _FORMS[tag](*parts)
    if tag == "msqrt":
        return f"√{_grouped(''.join(parts))}"
    if tag == "nary":
        limits = shifted(named.get("sub", ""), -1) + shifted(named.get("sup", ""), 1)
        return f"{_setting(element, 'chr', '∫')}{limits} {named.get('e', '')}"
    if tag in ("d", "mfenced"):
        inner = _setting(element, "sepChr", ",").join(filter(None, parts))
        return _setting(element, "begChr", "(") + inner + _setting(element, "endChr", ")")
    own = element.text or ""
    return (own if tag == "t" else own.strip()) + _SEPARATORS.get(tag, "").join(filter(None, parts))


def _grouped(text: str) -> str:
    bare = text.strip()
    return bare if _SIMPLE.fullmatch(bare) else f"({bare})"


def _setting(element: Any, name: str, usual: str) -> str:
    holders = (child for child in element if tag_of(child).endswith("Pr"))
    found = [e for holder in holders for e in holder if tag_of(e) == name]
    return str(next(iter(found[0].attrib.values()), found[0].text or "")) if found else usual
