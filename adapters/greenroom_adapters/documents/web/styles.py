"""A page's style sheets, as far as they decide what a reader sees on a desktop screen."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import cssselect2
import tinycss2
from tinycss2.color3 import parse_color

from greenroom_adapters.documents.sight import Colour, Look, Omission
from greenroom_adapters.documents.signs import symbol_font

Style = dict[str, str]

_BROWSER = """
[hidden], dialog:not([open]) { display: none }
del, s, strike { text-decoration: line-through }
sup { vertical-align: super !important } sub { vertical-align: sub !important }
mark { background: yellow }
a[href] { color: blue } ol { list-style-type: decimal } ul, menu { list-style-type: disc }
a[id^=cmnt_ref], div:has(> p:first-child:has(> a[href^="#cmnt_ref"])) { mso-element: comment }
.MsoCommentReference, .msocomanchor, .msocomtxt, .sdannotation, comment { mso-element: comment }
"""
_ATTRIBUTES = {"color": "color", "text": "color", "bgcolor": "background", "face": "font-family"}
_ATTRIBUTES |= {"background": "background-image", "type": "list-style-type"}
_SAME = {
    "background-color": "background",
    "text-decoration-line": "text-decoration",
    "list-style": "list-style-type",
}
_SCREEN_PIXELS = 1280
_WIDTH = re.compile(r"\(\s*(min|max)-(?:device-)?width\s*:\s*([\d.]+)(px|r?em)\s*\)")
_NOTHING = re.compile(r"(0*\.?0+[a-z%]*|1p[xt])")
_FAR = re.compile(r"-\d{3,}")
_RISES = {"super": 1, "sub": -1}


class Sheets:
    def __init__(self, sheets: Iterable[str]) -> None:
        self._matcher = cssselect2.Matcher()
        for origin, sheet in enumerate([_BROWSER, *sheets]):
            for rule in _rules(tinycss2.parse_stylesheet(sheet, True, True)):
                declared = _declared(rule.content)
                try:
                    selectors = cssselect2.compile_selector_list(rule.prelude)
                except cssselect2.SelectorError:
                    continue  # As a browser skips a rule that it does not know.
                for selector in selectors:
                    self._matcher.add_selector(selector, (min(origin, 1), declared))

    def style(self, element: Any) -> tuple[Style, Style, Style]:
        """The element's own, and those of what is put before and after it."""
        own = element.etree_element
        hints = [(_ATTRIBUTES[k], v, False) for k, v in own.items() if k in _ATTRIBUTES]
        found = [(None, 0.5, hints), (None, 2, _declared(own.get("style") or ""))]
        found += [(pseudo, *payload) for _, _, pseudo, payload in self._matcher.match(element)]
        styles: dict[str | None, Style] = {None: {}, "before": {}, "after": {}}
        for wanted in (False, True):
            for pseudo, _, declared in sorted(found, key=lambda entry: entry[1]):
                for name, value, is_important in declared:
                    if is_important is wanted and pseudo in styles:
                        styles[pseudo][name] = value
        return styles[None], styles["before"], styles["after"]


def is_for_screen(media: str) -> bool:
    def holds(query: str) -> bool:
        widths = (
            (k, float(n) * (1 if unit == "px" else 16)) for k, n, unit in _WIDTH.findall(query)
        )
        rest = set(_WIDTH.sub("", query).split()) - {"only", "all", "screen", "and"}
        return not rest and all((width <= _SCREEN_PIXELS) == (k == "min") for k, width in widths)

    return any(map(holds, media.casefold().split(",")))


def removal(style: Style) -> Omission | None:
    """Why nothing in the element is seen, whatever the styles within it say."""
    has = style.get
    is_placed = has("position") in ("absolute", "fixed")
    is_shut = has("overflow") == "hidden" and any(
        _NOTHING.fullmatch(has(side, "")) for side in ("height", "max-height", "width", "max-width")
    )
    is_clipped = is_placed and re.fullmatch(r"rect\(([01](px)?[, ]*){4}\)", has("clip", ""))
    if has("mso-element", "").startswith("comment"):
        return Omission.COMMENTS
    is_animated = has("animation") or has("animation-name")
    is_faded = _NOTHING.fullmatch(has("opacity", "")) and not is_animated
    if has("display") == "none" or is_faded or is_shut or is_clipped:
        return Omission.HIDDEN
    if "line-through" in has("text-decoration", ""):
        return Omission.STRUCK
    sides = ("text-indent", "left", "top") if is_placed else ("text-indent",)
    return Omission.OFF_PAGE if any(_FAR.match(has(side, "")) for side in sides) else None


def is_backdrop(style: Style, tag: str = "") -> bool:
    """Whether it is laid behind or over its neighbours."""
    is_painted = tag in ("img", "video", "picture") or {"background", "background-image"} & {*style}
    return bool(is_painted) and style.get("position") in ("absolute", "fixed")


def inherited(look: Look, style: Style) -> Look:
    """`visibility` and the size of the type are passed on too, in `style`."""
    has = style.get
    is_hidden = has("visibility") in ("hidden", "collapse") or has("color") == "transparent"
    is_painted = "text" in has("background-clip", "") + has("-webkit-background-clip", "")
    is_unseen = (is_hidden and not is_painted) or _NOTHING.fullmatch(has("font-size", ""))
    look = replace(look, unseen=Omission.HIDDEN if is_unseen else None)
    if has("color", "inherit") != "inherit":
        look = replace(look, ink=_colour(style["color"]))
    if (paper := has("background", "none")) not in ("none", "transparent", "inherit"):
        look = replace(look, paper=_colour(paper))
    if has("background-image", "none") != "none" or has("position") == "absolute":
        look = replace(look, paper=None)
    if "font-family" in style:
        look = replace(look, font=symbol_font(style["font-family"].partition(",")[0]))
    return replace(look, rise=_RISES.get(has("vertical-align", ""), look.rise))


def _colour(written: str) -> Colour | None:
    found = parse_color("black" if written == "windowtext" else written)
    is_opaque = isinstance(found, tuple) and found[3] == 1
    return tuple(round(255 * part) for part in found[:3]) if is_opaque else None


def _rules(rules: Iterable[Any]) -> Iterator[Any]:
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.content and _applies(rule):
            yield from _rules(tinycss2.parse_rule_list(rule.content, True, True))


def _applies(rule: Any) -> bool:
    if rule.lower_at_keyword == "media":
        return is_for_screen(tinycss2.serialize(rule.prelude))
    return rule.lower_at_keyword in ("layer", "supports")


def _declared(source: Any) -> list[tuple[str, str, bool]]:
    found = []
    for each in tinycss2.parse_blocks_contents(source, True, True) if source else ():
        if each.type == "declaration":
            value = tinycss2.serialize(each.value).strip()
            value = value if each.lower_name == "content" else value.casefold()
            found.append((_SAME.get(each.lower_name, each.lower_name), value, each.important))
    return found
