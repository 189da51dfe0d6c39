"""The arguments and the output that commands share."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from greenroom_adapters.documents.reader import Reader

Inputs = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="INPUT...",
        help="PDF, Word, HTML, Markdown or text files, a folder, or one study .yaml.",
    ),
]
Folder = Annotated[Path, typer.Argument(metavar="DIR")]
Text = Annotated[str | None, typer.Option(help="The document itself, in place of a file.")]
Encoding = Annotated[
    str | None,
    typer.Option(help="Of files that are not Unicode, such as gb18030 [default: detected]."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Variant = Annotated[str | None, typer.Option(help="[default: the first]")]
Host = Annotated[str, typer.Option(help="Beyond loopback it needs a key.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")]


def reader(encoding: str | None) -> "Reader":
    from greenroom_adapters.documents.reader import Reader

    return Reader(lambda notice: typer.echo(notice, err=True), encoding)


def print_json(result: object) -> None:
    typer.echo(json.dumps(result, indent=2, ensure_ascii=False))


def print_lines(lines: Iterable[str]) -> None:
    typer.echo("\n".join(lines))


def print_study(folder: Path, as_json: bool) -> None:
    if as_json:
        typer.echo((folder / "summary.json").read_text(encoding="utf-8"), nl=False)
    else:
        typer.echo(f"Report: {folder / 'report.html'}")
