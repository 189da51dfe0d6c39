"""Blocks as Markdown, and as one HTML file that needs no script and no network."""

import re
from collections.abc import Iterable, Sequence
from typing import assert_never

from jinja2 import Environment, PackageLoader, StrictUndefined

from greenroom._report.blocks import (
    Block,
    Bullets,
    Chart,
    Figures,
    Heading,
    Notice,
    Paragraph,
    Post,
    Table,
)
from greenroom._report.wording import moment, percent

_TEMPLATES = Environment(
    loader=PackageLoader("greenroom._report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(moment=moment, percent=percent, kind=lambda block: type(block).__name__)
# Inline markup anywhere, and what would open a heading or a list at the start of a line.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|^[#+=-](?=[ #=-])|(?<=^\d)[.)](?= )")


def to_html(blocks: Sequence[Block]) -> str:
    return _TEMPLATES.get_template("report.html").render(blocks=blocks)


def chart_files(blocks: Iterable[Block]) -> dict[str, str]:
    """The pictures that the Markdown refers to."""
    template = _TEMPLATES.get_template("chart.svg")
    return {
        block.file: template.render(chart=block) for block in blocks if isinstance(block, Chart)
    }


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_markdown, blocks)) + "\n"


def _markdown(block: Block) -> str:
    match block:
        case Heading(level, text):
            return f"{'#' * level} {_escaped(text)}"
        case Paragraph(text, lead):
            return f"**{_escaped(lead)}** {_escaped(text)}".strip() if lead else _escaped(text)
        case Notice(text):
            return f"*{_escaped(text)}*"
        case Figures(items):
            return " · ".join(f"**{value}** {label}" for value, label in items)
        case Bullets(items):
            return "\n".join(f"- {_escaped(item)}" for item in items)
        case Table(head, rows):
            lines = (head, ["---"] * len(head), *([*map(_escaped, row)] for row in rows))
            return "\n".join(f"| {' | '.join(line)} |" for line in lines)
        case Post(anchor, number, byline, text, listed=True):
            return f'<a id="{anchor}"></a>**{number}.** *{_escaped(byline)}:* {_escaped(text)}'
        case Post(anchor, number, byline, text):
            return f"> {_escaped(text)}\n>\n> — {_escaped(byline)} ([post {number}](#{anchor}))"
        case Chart(file, title):
            return f"![{title}]({file})"
        case _:
            assert_never(block)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
