"""Blocks as Markdown, and as one HTML file that needs no script and no network."""

import re
from collections.abc import Iterable, Sequence
from typing import assert_never

from jinja2 import Environment, PackageLoader, StrictUndefined

from greenroom._results.report.blocks import (
    Block,
    Bullets,
    Chart,
    Columns,
    Figures,
    Heading,
    Interpretation,
    Notice,
    Paragraph,
    Picture,
    Post,
    Redline,
    Table,
    flattened,
)
from greenroom._results.translation import language_code
from greenroom._results.wording import moment, percent
from greenroom_simulation.chance import seed_for

_TEMPLATES = Environment(
    loader=PackageLoader("greenroom._results.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(moment=moment, percent=percent, kind=lambda block: type(block).__name__)
_PICTURES = {Chart: "chart.svg", Picture: "network.svg"}
# Inline markup anywhere, and what would open a heading or a list at the start of a line.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|^[#+=-](?=[ #=-])|(?<=^\d)[.)](?= )")


def to_html(blocks: Sequence[Block]) -> str:
    return _TEMPLATES.get_template("report.html").render(
        blocks=blocks, anchor=_anchor, language=language_code()
    )


def chart_files(blocks: Iterable[Block]) -> dict[str, str]:
    """The pictures that the Markdown refers to."""
    return {
        block.file: _TEMPLATES.get_template(_PICTURES[type(block)]).render(block=block)
        for block in flattened(blocks)
        if isinstance(block, Chart | Picture)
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
            lines = [[*map(_escaped, line)] for line in (head, *rows)]
            lines.insert(1, ["---"] * len(head))
            return "\n".join(f"| {' | '.join(line)} |" for line in lines)
        case Post(_, number, byline, text, listed=True):
            said = f"**{number}.** *{_escaped(byline)}:* {_escaped(text)}"
            return f'<a id="{_anchor(block)}"></a>{said}'
        case Post(_, _, byline, text, _, phrase):
            marked = f", “{_escaped(phrase)}”" if phrase else ""
            return f"> {_escaped(text)}\n>\n> — {_escaped(byline)}{marked} ({_link(block)})"
        case Interpretation(label, text, source, post):
            cited = f"*{_escaped(source)}*" + (f" ({_link(post)})" if post else "")
            return f"**{label}** {_escaped(text)} {cited}"
        case Redline(paragraphs):
            marks = {"kept": "{}", "deleted": "<del>{}</del>", "inserted": "<ins>{}</ins>"}
            return "\n>\n".join(
                "> "
                + "".join(marks[kind].format(_MARKUP.sub(r"\\\g<0>", text)) for kind, text in own)
                for own in paragraphs
            )
        case Chart(file, title) | Picture(file, title):
            return f"![{title}]({file})"
        case Columns(main, aside):
            return to_markdown([*main, *aside]).rstrip()
        case _:
            assert_never(block)


def _anchor(post: Post) -> str:
    """A variant's name can be any text, so a hash stands for it."""
    return f"post-{seed_for(post.run.variant):x}-{post.run.replicate}-{post.number}"


def _link(post: Post) -> str:
    return f"[#{post.number}](#{_anchor(post)})"


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
