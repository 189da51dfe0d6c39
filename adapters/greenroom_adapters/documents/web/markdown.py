"""Markdown as it looks once rendered."""

import re

from markdown_it import MarkdownIt

from greenroom_adapters.documents.sight import Omission, Sight
from greenroom_adapters.documents.web.html import BLOCKS, UNREAD

_FRONT_MATTER = re.compile(
    r"\A---[ \t]*\n(?=[\w-]+:)(?:(?:[\w-]+:|[ \t#-]).*\n|\n)*?---[ \t]*$", re.M
)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_INLINE = {"a", "b", "i", "u", "em", "strong", "span", "sub", "sup", "br", "img", "font", "small"}
_INLINE |= {"code", "kbd", "mark", "ins", "abbr", "cite", "tr", "tbody", "thead", "td", "th"}
_INLINE |= {"del", "s", "strike", "svg", "select", "option", "math", "mfrac", "mn", "mi", "mo"}
_INLINE |= {"mrow", "msup", "msub", "msqrt"}
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*)")
_CLOSED = re.compile(r"</(\w+)>")


def as_html(source: str, sight: Sight) -> str:
    source, comments = _COMMENT.subn("", _FRONT_MATTER.sub("", re.sub("\r\n?", "\n", source)))
    if comments:
        sight.left_out.add(Omission.COMMENTS)
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source)
    real = (UNREAD | BLOCKS | _INLINE) & {"br", "hr", "img", *_CLOSED.findall(html.lower())}

    def kept(tag: re.Match[str]) -> str:
        """In a draft, <date> or <title> is a blank to fill in."""
        return tag[0] if tag[2].lower() in real else f"&lt;{tag[1]}{tag[2]}"

    return _TAG.sub(kept, html)
