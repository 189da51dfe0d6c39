"""HTML and Markdown as a reader would see them. Comments, hidden and struck text are left out."""

import re
from collections.abc import Mapping

from lxml import etree
from markdown_it import MarkdownIt

from greenroom_adapters.documents.decoding import known_encoding
from greenroom_adapters.documents.prose import joined, table_row
from greenroom_simulation.errors import BadInput

_UNSEEN = {"title", "script", "style", "template", "noscript", "iframe", "svg", "canvas", "rt"}
_UNSEEN |= {"rp", "nav", "button", "select", "datalist", "del", "s", "strike"}
_BLOCKS = {"p", "div", "li", "ul", "ol", "dl", "dt", "dd", "blockquote", "pre", "hr", "address"}
_BLOCKS |= {"h1", "h2", "h3", "h4", "h5", "h6", "table", "caption", "figure", "figcaption"}
_BLOCKS |= {"main", "article", "section", "aside", "header", "footer", "details", "summary"}
_BLOCKS |= {"center", "form", "fieldset", "legend"}
_CELLS = ("td", "th")
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.I)
_CHARSET = re.compile(rb"""(?:charset|encoding)\s*=\s*["']?([\w.:-]{1,40})""", re.I)
_DEEPEST = 10_000
_FRONT_MATTER = re.compile(
    r"\A---[ \t]*\n(?=[\w-]+:)(?:(?:[\w-]+:|[ \t#-]).*\n|\n)*?---[ \t]*$", re.M
)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_INLINE = {"a", "b", "i", "u", "em", "strong", "span", "sub", "sup", "br", "img", "font", "small"}
_INLINE |= {"code", "kbd", "mark", "ins", "abbr", "cite", "tr", "tbody", "thead", *_CELLS}
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*)")
_CLOSED = re.compile(r"</(\w+)>")


def declared_encoding(page: bytes) -> str | None:
    found = _CHARSET.search(page, 0, 4096)
    encoding = found and known_encoding(found[1].decode())
    # A page that really is in Unicode is known without its word, and a wrong word is common.
    return None if not encoding or encoding.startswith("utf") else encoding


def html_text(source: str, name: str) -> str:
    page = _Page(name)
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True, no_network=True)  # type: ignore[arg-type]
    parser.feed(source.encode(errors="replace") or b" ")
    parser.close()
    for error in parser.feed_error_log.filter_from_fatals():
        raise BadInput(f"{name}, line {error.line}: the page cannot be read past here.")
    return page.close()


def markdown_text(source: str, name: str) -> str:
    source = _COMMENT.sub("", _FRONT_MATTER.sub("", re.sub("\r\n?", "\n", source)))
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source)
    real = (_UNSEEN | _BLOCKS | _INLINE) & {"br", "hr", "img", *_CLOSED.findall(html.lower())}

    def kept(tag: re.Match[str]) -> str:
        """In a draft, <date> or <title> is a blank to fill in."""
        return tag[0] if tag[2].lower() in real else f"&lt;{tag[1]}{tag[2]}"

    return html_text(_TAG.sub(kept, html), name)


class _Page:
    """The parser's target, which is given the implied tags too. It builds no tree."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._open: list[str] = []
        self._hidden_from: int | None = None
        self._preformatted = 0
        self._run: list[str] = []
        self._texts: list[list[str]] = [[]]
        """That of the page, and then those of the rows and cells that are open."""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        hidden = "hidden" in attributes or _HIDING.search(attributes.get("style") or "")
        if self._hidden_from is None and (hidden or tag in _UNSEEN):
            self._hidden_from = len(self._open)
        self._open.append(tag)
        if len(self._open) > _DEEPEST:
            raise BadInput(f"{self._name} is nested more than {_DEEPEST:,} deep.")
        if self._hidden_from is None:
            if tag == "br":
                self._flush("\n")
            elif tag in _BLOCKS:
                self._flush("\n\n")
            elif tag == "tr" or tag in _CELLS:
                self._flush("")
                self._texts.append([])
            self._preformatted += tag == "pre"

    def end(self, _: str) -> None:
        tag = self._open.pop() if self._open else ""
        if self._hidden_from is not None:
            self._hidden_from = self._hidden_from if self._hidden_from < len(self._open) else None
            return
        if tag in _BLOCKS:
            self._flush("\n\n")
        elif tag == "tr" or tag in _CELLS:
            self._flush("")
            inner = self._texts.pop()
            self._texts[-1].append(f"\n\n{table_row(inner)}\n\n" if tag == "tr" else "".join(inner))
        self._preformatted -= tag == "pre"

    def data(self, text: str) -> None:
        if self._hidden_from is None:
            self._run.append(text)

    def close(self) -> str:
        self._flush("")
        return "".join(part for text in self._texts for part in text)

    def _flush(self, ending: str) -> None:
        text = "".join(self._run)
        if text := (text if self._preformatted else joined(text.splitlines())) + ending:
            self._texts[-1].append(text)
        self._run = []
