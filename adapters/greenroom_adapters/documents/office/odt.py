"""An OpenDocument text. Its libraries' own text has the comments and hidden words in it."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from zipfile import ZipFile

from greenroom_adapters.documents import archives, limits
from greenroom_adapters.documents.archives import Element, attribute, own_parts, tag_of
from greenroom_adapters.documents.equations import equation
from greenroom_adapters.documents.forms import encrypted
from greenroom_adapters.documents.grid import Cell, table
from greenroom_adapters.documents.numbering import bullet, numeral
from greenroom_adapters.documents.prose import PAGE
from greenroom_adapters.documents.sight import BLACK, Look, Omission, Sight, hex_colour
from greenroom_adapters.documents.signs import drawn, symbol_font

_SKIPPED = {"forms", "note-citation", "number", "ruby-text", "title", "desc", "table-columns"}
_SKIPPED |= {"table-of-content-source", "binary-data", "index-title-template"}
_SIGNS = {"s": " ", "tab": "\t", "line-break": "\n", "soft-page-break": PAGE}
_LEFT_OUT = {
    "annotation": Omission.COMMENTS,
    "deletion": Omission.STRUCK,
    "image": Omission.PICTURES,
    "object-ole": Omission.OBJECTS,
}
_MOST_REPEATS = 100


def odt_text(data: bytes, sight: Sight) -> str:
    with archives.opened(data, sight.name) as archive:
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise encrypted(sight.name)
        parts = [archives.parsed(archive.read(name)) for name in ("styles.xml", "content.xml")]
        [body] = parts[1].findall("{*}body")
        layouts = parts[0].iter("{*}page-layout-properties")
        colours = [attribute(layout, "background-color") for layout in layouts]
        look = Look(paper=None) if any(map(hex_colour, colours)) else Look()
        return "".join(_Walk(archive, parts, sight).text(body, look))


class _Walk:
    def __init__(self, archive: ZipFile, parts: list[Element], sight: Sight) -> None:
        self._archive, self._sight = archive, sight
        kinds = "{*}style", "{*}list-style", "{*}outline-style"
        named = (element for part in parts for element in part.iter(*kinds))
        self._styles = {(attribute(e, "family"), attribute(e, "name")): e for e in named}
        self._outline = parts[0].find(".//{*}outline-style")
        self._fields = {attribute(e, "id"): e for e in parts[1].iterfind(".//{*}form/*")}
        self._found: dict[tuple[str, str], dict[str, str]] = {}
        self._asides: list[str] = []
        self._counts: dict[object, dict[int, int]] = {}
        self._label = ""
        self._has_backdrop = False

    def text(self, parent: Element, look: Look, *, is_prose: bool = False) -> Iterator[str]:
        def own(text: str | None) -> str:
            if not (text and is_prose):
                return ""
            seen = replace(look, paper=None) if self._has_backdrop and look.paper != BLACK else look
            return self._sight.shown(re.sub(r"[ \t\r\n]+", " ", text), seen)

        yield own(parent.text)
        for element in parent.iterchildren("{*}*"):
            yield from self._element(element, look, is_prose)
            yield own(element.tail)

    def _element(self, element: Element, look: Look, is_prose: bool) -> Iterator[str]:
        tag = tag_of(element)
        if tag in _SIGNS:
            self._has_backdrop &= tag != "soft-page-break"
            yield _SIGNS[tag]
        elif tag in _LEFT_OUT:
            self._sight.left_out.add(_LEFT_OUT[tag])
        elif tag in ("p", "h"):
            yield from self._paragraph(element, look)
        elif tag == "list":
            yield from self._list(element, look)
        elif tag == "table":
            rows = (list(self._cells(row, look)) for row in own_parts(element, "table-row"))
            yield table(rows, self._sight.name)
        elif tag in ("control", "fieldmark"):
            yield self._sight.shown(self._field(element), look)
        elif tag == "note-body":
            self._aside(element, Look(look.unseen))
        elif tag in ("frame", "custom-shape", "rect"):
            yield self._frame(element, look)
        elif tag not in _SKIPPED and not tag.endswith("-source"):
            if attribute(element, "display") == "none" or _is_set(element, "is-hidden"):
                look = replace(look, unseen=Omission.HIDDEN)
            yield from self.text(element, self._styled(element, "text", look), is_prose=is_prose)

    def _paragraph(self, element: Element, look: Look) -> Iterator[str]:
        label, self._label = self._label, ""
        look = self._styled(element, "paragraph", look)
        if any(_is_set(e, "is-hidden") for e in element.iter("{*}hidden-paragraph")):
            look = replace(look, unseen=Omission.HIDDEN)
        is_outlined = self._properties("paragraph", element).get("list-style-name") is None
        is_unnumbered = _is_set(element, "is-list-header") or look.unseen
        if tag_of(element) == "h" and is_outlined and not (label or is_unnumbered):
            depth = int(attribute(element, "outline-level", "1"))
            start = attribute(element, "start-value")
            label = self._numbered(self._outline, "outline", depth, start)
        text = "".join(self.text(element, look, is_prose=True))
        asides, self._asides = self._asides, []
        yield "\n\n".join([label + text if text.strip() else text, *asides, ""])

    def _list(self, element: Element, look: Look) -> Iterator[str]:
        lists = [element, *element.iterancestors("{*}list")]
        name = next(filter(None, (attribute(each, "style-name") for each in lists)), "")
        goes_on = attribute(element, "continue-list") or _is_set(element, "continue-numbering")
        if len(lists) == 1 and not goes_on:
            self._counts.pop(name, None)
        for item in element:
            if tag_of(item) == "list-item" and len(item) and tag_of(item[0]) != "list":
                style, start = self._styles.get(("", name)), attribute(item, "start-value")
                self._label = self._numbered(style, name, len(lists), start)
            yield from self.text(item, look)

    def _numbered(self, style: Element | None, key: str, depth: int, start: str) -> str:
        levels = {int(attribute(e, "level", "1")): e for e in (() if style is None else style)}
        if (level := levels.get(depth)) is None:
            return ""
        counts = {d: n for d, n in self._counts.get(key, {}).items() if d <= depth}
        first = int(attribute(level, "start-value", "1"))
        counts[depth] = int(start) if start else counts.get(depth, first - 1) + 1
        self._counts[key] = counts
        if sign := attribute(level, "bullet-char"):
            font = attribute(level.find("{*}text-properties"), "font-name")
            return bullet(drawn(sign, symbol_font(font.rstrip("1"))))
        shown = range(max(depth - int(attribute(level, "display-levels", "1")), 0) + 1, depth + 1)
        numbers = (numeral(counts.get(d, 1), attribute(levels.get(d), "num-format")) for d in shown)
        before, after = attribute(level, "num-prefix"), attribute(level, "num-suffix")
        return f"{before}{'.'.join(filter(None, numbers))}{after} "

    def _cells(self, row: Element, look: Look) -> Iterator[Cell]:
        for cell in row.iterfind("{*}table-cell"):
            text = "".join(self.text(cell, self._styled(cell, "table-cell", look)))
            across, down, times = (
                int(attribute(cell, f"number-{name}", "1"))
                for name in ("columns-spanned", "rows-spanned", "columns-repeated")
            )
            yield from [Cell(text, across, down)] * min(times, _MOST_REPEATS)

    def _frame(self, frame: Element, look: Look) -> str:
        style = self._properties("graphic", frame)
        is_behind = style.get("run-through") == "background"
        self._has_backdrop |= is_behind
        is_black = style.get("fill") != "none" and style.get("fill-color") == "#000000"
        is_over = style.get("wrap") == "run-through" and not is_behind
        if is_black and is_over and not "".join(map(str, frame.itertext())).strip():
            raise self._sight.black_box()
        if (embedded := frame.find("{*}object")) is None:
            self._aside(frame, Look(look.unseen, paper=None))
            return ""
        path = posixpath.normpath(f"{attribute(embedded, 'href')}/content.xml")
        root = archives.parsed(self._archive.read(path))
        if tag_of(root) == "math":
            return self._sight.shown(equation(root), look)
        if (chart := root.find("{*}body/{*}chart")) is None:
            self._sight.left_out.add(Omission.OBJECTS)
            return ""
        for holder in (*chart.iter("{*}title", "{*}subtitle"), *chart.iterfind("*/{*}table/..")):
            self._aside(holder, Look(look.unseen))
        return ""

    def _aside(self, holder: Element, look: Look) -> None:
        earlier, self._asides = self._asides, []
        self._asides = [*earlier, "".join(self.text(holder, look)).replace(PAGE, "")]
        limits.require_short(sum(map(len, self._asides)), self._sight.name)

    def _field(self, element: Element) -> str:
        """A form's control, or a field as Word's forms are converted."""
        if tag_of(element) == "fieldmark":
            given = {attribute(e, "name"): attribute(e, "value") for e in element}
            if "CHECKBOX" in attribute(element, "type"):
                return "☒" if given.get("Checkbox_Checked") == "true" else "☐"
            entries = [
                attribute(e, "value") for e in element if "ListEntry" in attribute(e, "name")
            ]
            return "".join(entries[int(given.get("Dropdown_Selected", 0)) :][:1])
        field = self._fields.get(attribute(element, "control"))
        if field is None or tag_of(field) in ("button", "password"):
            return ""
        if tag_of(field) in ("checkbox", "radio"):
            is_checked = attribute(field, "current-state") == "checked"
            sign = "☒" if is_checked or _is_set(field, "current-selected") else "☐"
            return f"{sign} {attribute(field, 'label')} "
        chosen = (attribute(o, "label") for o in field if _is_set(o, "current-selected"))
        return attribute(field, "current-value") or ", ".join(chosen) or attribute(field, "label")

    def _properties(self, family: str, element: Element) -> dict[str, str]:
        key = family, attribute(element, "style-name")
        if key not in self._found:
            chain, style = list[Element](), self._styles.get(key)
            while style is not None and style not in chain:
                chain.insert(0, style)
                style = self._styles.get((family, attribute(style, "parent-style-name")))
            pairs = (pair for style in chain for each in (style, *style) for pair in each.items())
            self._found[key] = {str(name).rpartition("}")[2]: str(text) for name, text in pairs}
        return self._found[key]

    def _styled(self, element: Element, family: str, look: Look) -> Look:
        style = self._properties(family, element)
        if style.get("display") == "none" or re.fullmatch(r"[01]pt", style.get("font-size", "")):
            look = replace(look, unseen=Omission.HIDDEN)
        if "text-line-through-style" in style and look.unseen in (None, Omission.STRUCK):
            is_struck = style["text-line-through-style"] != "none"
            look = replace(look, unseen=Omission.STRUCK if is_struck else None)
        if position := style.get("text-position"):
            is_level = float(re.sub("[^0-9.]", "", position.split()[0]) or 1) == 0
            rise = -1 if position.startswith(("sub", "-")) else 1
            look = replace(look, rise=0 if is_level else rise)
        if font := style.get("font-name"):
            look = replace(look, font=symbol_font(font.rstrip("1")))
        if style.get("use-window-font-color") == "true" or "color" in style:
            look = replace(look, ink=hex_colour(style.get("color")))
        fill = style.get("fill-color") if style.get("fill") == "solid" else None
        paper = hex_colour(style.get("background-color")) or hex_colour(fill)
        is_marked = family == "text" and paper == BLACK  # With a black highlighter.
        ink = look.ink or (BLACK if is_marked else None)
        return replace(look, paper=paper or look.paper, ink=ink)


def _is_set(element: Element, name: str) -> bool:
    return attribute(element, name) == "true"
