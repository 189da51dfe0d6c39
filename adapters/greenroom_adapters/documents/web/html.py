"""A web page as its reader sees it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder

import tinycss2
from cssselect2 import ElementWrapper
from lxml import etree

from greenroom_adapters.documents import limits
from greenroom_adapters.documents.equations import equation
from greenroom_adapters.documents.files import read_bytes
from greenroom_adapters.documents.grid import Cell, table
from greenroom_adapters.documents.numbering import bullet, numeral
from greenroom_adapters.documents.prose import joined
from greenroom_adapters.documents.sight import BLACK, Look, Omission, Sight
from greenroom_adapters.documents.web import styles
from greenroom_adapters.documents.web.styles import Sheets, Style
from greenroom_simulation.errors import BadInput

UNREAD = {"title", "script", "style", "template", "noscript", "iframe", "canvas", "rt", "rp"}
UNREAD |= {"nav", "button", "datalist", "desc", "defs", "metadata", "xml"}
BLOCKS = {"p", "div", "li", "ul", "ol", "dl", "dt", "dd", "blockquote", "pre", "hr", "address"}
BLOCKS |= {"h1", "h2", "h3", "h4", "h5", "h6", "table", "caption", "figure", "figcaption"}
BLOCKS |= {"main", "article", "section", "aside", "header", "footer", "details", "summary"}
BLOCKS |= {"center", "form", "fieldset", "legend", "text"}
_PASSED_ON = ("visibility", "font-size", "list-style-type", "white-space")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "dt")
_BREAK = "\u2028"
_COUNTERS = re.compile(r"([a-z_][\w-]*)(?:\s+(-?\d+))?")
_DEEPEST = 10_000


def page_text(data: bytes, sight: Sight) -> str:
    """That of a file, once it is in UTF-8."""
    return html_text(data.decode(errors="replace"), sight, Path(sight.name).parent)


def html_text(source: str, sight: Sight, folder: Path | None = None) -> str:
    """`folder` is where the page's linked style sheets may be."""
    tree: Any = _Tree(sight.name)
    parser = etree.HTMLParser(target=tree, encoding="utf-8", huge_tree=True, no_network=True)
    parser.feed(source.encode(errors="replace") or b" ")
    root: Any = parser.close()
    for error in parser.feed_error_log.filter_from_fatals():
        raise BadInput(f"{sight.name}, line {error.line}: the page cannot be read past here.")
    page = _Page(Sheets(_sheets(root, folder, sight)), sight)
    is_known = Omission.STYLE_SHEET not in sight.left_out
    return page.read(root, Look(ink=BLACK) if is_known else Look(paper=None))


class _Tree(TreeBuilder):
    """lxml's own tree is not deep enough for a page that never closes its tags."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name, self._open = name, [super().start("page", {})]

    def start(self, tag: str, attributes: Mapping[str, str]) -> Element:
        if len(self._open) > _DEEPEST:
            raise BadInput(f"{self._name} is nested more than {_DEEPEST:,} deep.")
        self._open.append(super().start(tag, {k: v or "" for k, v in attributes.items()}))
        return self._open[-1]

    def end(self, _: str) -> Element:
        return super().end(self._open.pop().tag) if self._open[1:] else self._open[0]

    def close(self) -> Element:
        for element in reversed(self._open):
            super().end(element.tag)
        return super().close()


def _sheets(root: Element, folder: Path | None, sight: Sight) -> Iterator[str]:
    for element in root.iter():
        media = element.get("media", "")
        if element.tag == "style" and styles.is_for_screen(media):
            yield element.text or ""
        elif element.get("rel") == "stylesheet" and styles.is_for_screen(media):
            link = unquote(re.split("[?#]", element.get("href", ""))[0])
            file = (folder / link).resolve() if folder and link.isprintable() else None
            if folder and file and file.is_relative_to(folder.resolve()) and file.is_file():
                yield read_bytes(file, limits.TEXT_BYTES).decode("utf-8-sig", "replace")
            elif "font" not in link:
                sight.left_out.add(Omission.STYLE_SHEET)


@dataclass
class _Open:
    """An element whose end has not been reached."""

    element: Any
    look: Look
    style: Style
    children: Iterator[Any]
    after: Style = field(default_factory=dict)
    gap: str = ""
    """Between a box of its own and its neighbours."""
    items: int = 0
    rows: list[list[Cell]] = field(default_factory=list)
    start: int = 0
    """Where its text begins in the page's."""


class _Page:
    def __init__(self, sheets: Sheets, sight: Sight) -> None:
        self._sheets, self._sight = sheets, sight
        self._text: list[str] = []
        self._run: list[str] = []
        self._label = ""
        self._counters: dict[str, int] = {}
        self._tables: list[_Open] = []

    def read(self, root: Element, look: Look) -> str:
        top = ElementWrapper.from_html_root(root)
        opened = [_Open(top, look, {}, top.iter_children())]
        while opened:
            ended = next(opened[-1].children, None)
            if ended is None:
                ended = opened[-1].element
                self._end(opened.pop())
            elif begun := self._begin(ended, opened[-1]):
                opened.append(begun)
                continue
            if opened:
                self._add(ended.etree_element.tail, opened[-1])
        self._flush("")
        return "".join(self._text)

    def _begin(self, element: Any, parent: _Open) -> _Open | None:
        own, tag = element.etree_element, element.etree_element.tag
        holder = parent.element.etree_element.tag
        is_question = tag == "button" and ("aria-expanded" in own.attrib or holder in _HEADINGS)
        if tag in UNREAD and not is_question:
            return None
        style, before, after = self._sheets.style(element)
        if styles.is_backdrop(style, tag):
            parent.look = replace(parent.look, paper=None)
        if reason := styles.removal(style):
            self._sight.shown("".join(own.itertext()), Look(reason))
            if reason is not Omission.STRUCK or tag not in ("td", "th", "li"):
                return None
        style = {name: parent.style[name] for name in _PASSED_ON if name in parent.style} | style
        style |= {"white-space": "pre"} if tag == "pre" else {}
        children = iter(()) if reason else element.iter_children()
        begun = _Open(element, styles.inherited(parent.look, style), style, children, after)
        if styles.is_backdrop(before) or styles.is_backdrop(after):
            begun.look = replace(begun.look, paper=None)
        is_boxed = parent.style.get("display", "").endswith(("flex", "grid"))
        is_boxed |= style.get("display", "inline") != "inline" or "float" in style
        begun.gap = " " if is_boxed and not begun.look.rise else ""
        self._run.append(begun.gap)
        if tag == "img":
            self._sight.left_out.add(Omission.PICTURES)
        if (whole := _whole(own)) is not None:
            self._add(whole, begun)
            return None
        if tag in BLOCKS or tag in ("td", "th") or style.get("display") == "block":
            self._flush("\n\n")
        begun.start = len(self._text)
        if tag == "table":
            self._tables.append(begun)
        elif tag == "tr" and self._tables:
            self._tables[-1].rows.append([])
        if tag == "li":
            self._label = _item(own, begun, parent)
        self._label += self._generated(style, before)
        self._add(None if reason else own.text, begun)
        return begun

    def _end(self, ended: _Open) -> None:
        own, tag = ended.element.etree_element, ended.element.etree_element.tag
        self._run += [self._generated({}, ended.after), ended.gap]
        if tag in ("td", "th") and self._tables and self._tables[-1].rows:
            self._flush("")
            text = "".join(self._text[ended.start :])
            del self._text[ended.start :]
            across, down = (_number(own.get(name), 1) for name in ("colspan", "rowspan"))
            self._tables[-1].rows[-1].append(Cell(text, across, down or limits.TABLE_LINES))
        elif tag == "table":
            self._flush(table(self._tables.pop().rows, self._sight.name))
        elif tag in BLOCKS or ended.style.get("display") == "block":
            self._flush("\n\n")
        self._label = "" if tag == "li" else self._label

    def _generated(self, style: Style, before: Style) -> str:
        """The number that a style sheet counts and puts before an element."""
        for each in (style, before):
            for name, to in _COUNTERS.findall(each.get("counter-reset", "")):
                self._counters[name] = int(to or 0)
            for name, step in _COUNTERS.findall(each.get("counter-increment", "")):
                self._counters[name] = self._counters.get(name, 0) + int(step or 1)
        text = ""
        for part in tinycss2.parse_component_value_list(before.get("content", "")):
            if part.type == "string":
                text += part.value
            elif part.type == "function" and part.lower_name == "counter":
                words = [word.lower_value for word in part.arguments if word.type == "ident"]
                name, *form = words or [""]
                text += numeral(self._counters.get(name, 0), form[0] if form else "decimal")
        if styles.removal(before):
            return ""
        if any(map(str.isalnum, text)):
            return f"{text.strip()} "
        return text if text in tuple("$£€¥−%") else bullet(text)

    def _add(self, text: str | None, within: _Open) -> None:
        if not text:
            return
        if within.style.get("white-space", "").startswith("pre"):
            text = re.sub("\r\n?|\n", _BREAK, text)
        else:
            text = text.replace("\t", " ")
        look = within.look if text.strip() else replace(within.look, unseen=None)
        if (shown := self._sight.shown(text, look)).strip():
            shown, self._label = self._label + shown.lstrip() if self._label else shown, ""
        self._run.append(shown)

    def _flush(self, ending: str) -> None:
        lines = "".join(self._run).split(_BREAK)
        self._text += ["\n".join(joined(line.splitlines()) for line in lines), ending]
        self._run = []


def _whole(element: Element) -> str | None:
    """The text of an element that is not read piece by piece."""
    if element.tag == "br":
        return _BREAK
    if element.tag == "math":
        return equation(element)
    if element.tag == "select":
        options = list(element.iter("option"))
        chosen = [option for option in options if "selected" in option.attrib] or options[:1]
        return f" {', '.join(''.join(option.itertext()) for option in chosen)} "
    if element.tag != "input":
        return None
    kind = element.get("type", "").casefold()
    if kind in ("checkbox", "radio"):
        return " ☒ " if "checked" in element.attrib else " ☐ "
    is_unread = kind in ("hidden", "password", "submit", "button", "reset", "image", "search")
    return "" if is_unread else f" {element.get('value', '')} "


def _item(element: Element, item: _Open, holder: _Open) -> str:
    of = holder.element.etree_element
    step = -1 if "reversed" in of.attrib else 1
    first = _number(of.get("start"), len(of.findall("li")) if step < 0 else 1)
    number = _number(element.get("value"), first + step * holder.items)
    holder.items = (number - first) * step + 1
    form = item.style.get("list-style-type", "disc")
    is_bulleted = any(word in form for word in ("disc", "circle", "square", "none", "url(", '"'))
    return "" if is_bulleted else f"{numeral(number, form)}. "


def _number(written: str | None, usual: int) -> int:
    found = re.match(r"\s*(-?\d{1,9})", written or "")
    return int(found[1]) if found else usual
