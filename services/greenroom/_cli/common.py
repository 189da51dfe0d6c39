"""The arguments and the output that commands share."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from greenroom_adapters.documents.reader import Reader

Inputs = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="INPUT...",
        help="PDFs, documents, slides, mail or text files, a folder, or one study .yaml.",
    ),
]
Folder = Annotated[Path, typer.Argument(metavar="DIR")]
Text = Annotated[str | None, typer.Option(help="The document itself, in place of a file.")]
Encoding = Annotated[
    str | None,
    typer.Option(help="Of files that are not Unicode, such as gb18030 [default: detected]."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Variant = Annotated[str | None, typer.Option(help="Or a pretest's draft [default: the first].")]
Workers = Annotated[
    int | None, typer.Option(min=0, max=1024, help="Ray workers. With 0, it all runs in process.")
]
Budget = Annotated[
    int | None, typer.Option(min=1, help="Pause once the study has used this many tokens.")
]
Host = Annotated[str, typer.Option(help="Beyond loopback it needs a key.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")]


def reader(encoding: str | None) -> "Reader":
    from greenroom_adapters.documents.reader import Reader

    return Reader(cache(say), encoding)  # A file may be read twice, and its notices are shown once.


def say(message: str) -> None:
    """On standard error, so that standard output holds only the result."""
    typer.echo(message, err=True)


def print_json(result: object) -> None:
    typer.echo(json.dumps(result, indent=2, ensure_ascii=False))


def print_lines(lines: Iterable[str]) -> None:
    typer.echo("\n".join(lines))


def print_study(folder: Path, as_json: bool) -> None:
    if as_json:
        from greenroom._results.export.folder import whole_summary

        typer.echo(whole_summary(folder), nl=False)
        return
    from greenroom._cli import plain
    from greenroom._results.population import played_in_words
    from greenroom._results.pretest.record import PretestRecord
    from greenroom._spec.plan import Plan
    from greenroom_adapters.store.opening import open_study
    from greenroom_simulation.population.totals import Headcount

    with open_study(folder, reading=True) as store:
        if store.get("plan", Plan).is_pretest:
            print_lines(plain.pretest(PretestRecord.read(store)))
        if count := store.find("headcount", Headcount):
            typer.echo(played_in_words(count))
    typer.echo(f"Report: {folder / 'report.html'}")
