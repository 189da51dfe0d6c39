"""What a Word file's styles and lists make of a paragraph or a run."""

import re
from collections.abc import Iterable
from dataclasses import replace

from greenroom_adapters.documents.archives import Element, attribute, tag_of
from greenroom_adapters.documents.numbering import bullet, numeral
from greenroom_adapters.documents.sight import (
    BLACK,
    SMALLEST_POINTS,
    WHITE,
    Colour,
    Look,
    Omission,
    hex_colour,
)
from greenroom_adapters.documents.signs import drawn, symbol_font

Properties = dict[str, Element]

_HIGHLIGHTS = {"black": BLACK, "white": WHITE}
_RISES = {"superscript": 1, "subscript": -1}
_SHIFTED_HALF_POINTS = 4


def properties(*holders: Element | None) -> Properties:
    return {tag_of(e): e for holder in holders if holder is not None for e in holder}


def value(found: Properties, name: str, usual: str = "") -> str:
    return attribute(found.get(name), "val", usual)


def is_on(found: Properties, *names: str) -> bool:
    return any(n in found and value(found, n) not in ("0", "false", "off") for n in names)


def shaded(found: Properties, under: Colour | None) -> Colour | None:
    shading = found.get("shd")
    if value(found, "shd", "clear") not in ("clear", "nil"):
        return hex_colour(attribute(shading, "color")) if value(found, "shd") == "solid" else None
    return hex_colour(attribute(shading, "fill")) or under


def look_of(run: Properties, paper: Colour | None) -> Look:
    size, position = value(run, "sz"), value(run, "position")
    is_tiny = size.isdigit() and int(size) < 2 * SMALLEST_POINTS
    shift = int(position) if re.fullmatch(r"-?\d+", position) else 0
    look = Look(
        rise=_RISES.get(value(run, "vertAlign"), int(shift / _SHIFTED_HALF_POINTS)),
        font=symbol_font(attribute(run.get("rFonts"), "ascii")),
        ink=hex_colour(value(run, "color")),
        paper=shaded(run, paper),
    )
    if (highlight := value(run, "highlight", "none")) != "none":
        look = replace(look, ink=look.ink or BLACK, paper=_HIGHLIGHTS.get(highlight))
    if is_on(run, "vanish") or is_tiny:
        return replace(look, unseen=Omission.HIDDEN)
    return replace(look, unseen=Omission.STRUCK) if is_on(run, "strike", "dstrike") else look


class Styles:
    def __init__(self, styles: Iterable[Element]) -> None:
        self._by_id = {attribute(s, "styleId"): s for s in styles if tag_of(s) == "style"}
        usual = (s for s in self._by_id.values() if attribute(s, "default") in ("1", "true"))
        self._usual = {attribute(style, "type"): attribute(style, "styleId") for style in usual}
        self._chains: dict[str, list[Element]] = {}

    def chain(self, id: str, kind: str = "") -> list[Element]:
        """The style and those that it is based on, the furthest first."""
        id = id or self._usual.get(kind, "")
        if id not in self._chains:
            self._chains[id] = chain = list[Element]()
            style = self._by_id.get(id)
            while style is not None and style not in chain:
                chain.insert(0, style)
                style = self._by_id.get(attribute(style.find("{*}basedOn"), "val"))
        return self._chains[id]

    def given(self, id: str, kind: str, path: str) -> Properties:
        return properties(*(style.find(path) for style in self.chain(id, kind)))


class Lists:
    """It counts, so it is asked once for each paragraph, in order."""

    def __init__(self, numbering: Iterable[Element], styles: Styles) -> None:
        self._styles = styles
        self._defined = {
            (tag_of(e), attribute(e, "abstractNumId") or attribute(e, "numId")): e
            for e in numbering
        }
        self._counts: dict[Element, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def label(self, own: Element | None, style: str) -> str:
        numbered = self._styles.given(style, "paragraph", "{*}pPr/{*}numPr")
        numbered |= properties(None if own is None else own.find("{*}numPr"))
        id = value(numbered, "numId")
        if (family := self._family(id)) is None:
            return ""
        levels, restarts = self._levels(id, family)
        linked = (
            depth for depth, level in levels.items() if style and value(level, "pStyle") == style
        )
        depth = int(value(numbered, "ilvl") or next(linked, 0))
        level, counts = levels.get(depth, {}), self._counts.setdefault(family, {})
        starts = {d: int(value(each, "start", "0")) for d, each in levels.items()} | restarts
        if depth in restarts and (id, depth) not in self._begun:
            counts.pop(depth, None)
        self._begun.add((id, depth))
        counts[depth] = counts[depth] + 1 if depth in counts else starts.get(depth, 1)
        for other in levels:
            if other < depth:
                counts.setdefault(other, starts[other])
            elif depth < min(other, int(value(levels[other], "lvlRestart", "9"))):
                counts.pop(other, None)
        if value(level, "numFmt") == "bullet":
            font = look_of(properties(level.get("rPr")), None).font
            return bullet(drawn(value(level, "lvlText"), font))

        def number(found: re.Match[str]) -> str:
            shown = int(found[1]) - 1
            form = "1" if is_on(level, "isLgl") else value(levels.get(shown, {}), "numFmt", "1")
            return numeral(counts.get(shown, 1), form)

        return re.sub(r"%(\d)", number, value(level, "lvlText")) + " "

    def _family(self, id: str, *, may_link: bool = True) -> Element | None:
        """The definition whose count goes on from one list to the next."""
        family = value(properties(self._defined.get(("num", id))), "abstractNumId")
        found = self._defined.get(("abstractNum", family))
        if may_link and (link := value(properties(found), "numStyleLink")):
            linked = value(self._styles.given(link, "", "{*}pPr/{*}numPr"), "numId")
            return self._family(linked, may_link=False)
        return found

    def _levels(self, id: str, family: Element) -> tuple[dict[int, Properties], dict[int, int]]:
        own = self._defined["num", id]
        restarts = {
            int(attribute(start.getparent(), "ilvl")): int(attribute(start, "val"))
            for start in own.iter("{*}startOverride")
        }
        levels = (*family.iter("{*}lvl"), *own.iter("{*}lvl"))
        return {int(attribute(level, "ilvl", "0")): properties(level) for level in levels}, restarts
