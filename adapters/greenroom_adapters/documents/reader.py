"""Reading text and Markdown files into one line a paragraph."""

import codecs
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from greenroom_simulation.errors import BadInput
from greenroom_simulation.text import one_line, words

_MARKDOWN = (".md", ".markdown")
_SUFFIXES = (*_MARKDOWN, ".txt", ".text")
_LARGEST_BYTES = 20_000_000
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff"))
_FRONT_MATTER = re.compile(r"\A---\s*\n(?=[\w-]+:)(?:(?:[\w-]+:|[ \t#-]).*\n|\r?\n)*?---\s*$", re.M)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\n(?=\s*(?:[-*•]|\d+[.)])\s)")


def files_in(path: Path) -> list[Path]:
    """The file itself, or those in a folder, leaving out hidden files and editors' lock files."""
    if not path.is_dir():
        return [path]
    found = sorted(
        file
        for file in path.rglob("*")
        if file.is_file()
        and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
    )
    if not found:
        raise BadInput(f"The folder {path} holds no documents.")
    return found


def read_document(path: Path) -> str:
    if path.is_file() and path.suffix and path.suffix.lower() not in _SUFFIXES:
        raise BadInput(f"{path} is not text or Markdown. Save it as .txt or .md.")
    text = read_text(path)
    return clean(_without_markup(text) if path.suffix.lower() in _MARKDOWN else text, str(path))


def read_text(path: Path, largest: int = _LARGEST_BYTES) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(largest + 1)
    except FileNotFoundError:
        raise BadInput(f"{path} does not exist. Check its name and folder.") from None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > largest:
        raise BadInput(f"{path} is larger than {largest // 10**6} MB. Give an extract.")
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path} is not UTF-8 text (see line {line}). Save it as UTF-8.") from None
    if "\0" in text or text.startswith("%PDF-"):
        raise BadInput(f"{path} is not plain text, whatever its name. Save it as UTF-8 text.")
    return text


def clean(text: str, name: str) -> str:
    text = "\n".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).splitlines())
    if not words(text):
        raise BadInput(f"{name} is empty. Give a document with text in it.")
    return "\n\n".join(filter(None, map(one_line, _PARAGRAPH_BREAK.split(text))))


def _without_markup(source: str) -> str:
    """What a reader would see: front matter, comments and struck text are not for the public."""
    source = _COMMENT.sub("", _FRONT_MATTER.sub("", source))
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    blocks: list[str] = []
    cells: list[str] | None = None
    for token in parser.parse(source):
        if token.type == "tr_open":
            cells = []
        elif token.type == "tr_close":
            blocks.append(" | ".join(cells or ()))
            cells = None
        elif token.type == "inline":
            (blocks if cells is None else cells).append("".join(_plain(token)))
        elif token.type in ("fence", "code_block"):
            blocks.append(token.content)
    return "\n\n".join(blocks)


def _plain(inline: Token) -> Iterator[str]:
    struck = 0
    for child in inline.children or ():
        struck += {"s_open": 1, "s_close": -1}.get(child.type, 0)
        if not struck:
            yield " " if child.type.endswith("break") else child.content
