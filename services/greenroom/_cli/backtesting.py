"""The command that measures a model against real people."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from greenroom._cli.common import Encoding, Json, print_json, print_lines, reader

app = typer.Typer()


@app.command()
def backtest(
    data: Annotated[
        Path, typer.Argument(help="A Polis export's folder, or a survey as CSV or .xlsx.")
    ],
    people: Annotated[
        int | None, typer.Option(min=1, help="To play [default: 200, or 8 on the embedded model].")
    ] = None,
    statements: Annotated[
        int | None, typer.Option(min=4, help="To hold out [default: 100, or 24 likewise].")
    ] = None,
    topic: Annotated[str | None, typer.Option(help="What the survey was about.")] = None,
    scale: Annotated[
        str | None, typer.Option(help="The numbers for disagreeing and agreeing most, as 1:5.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the choice of statements.")] = 0,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Measure your model against real people's answers, before you trust its polls."""
    from greenroom._cli.terminal import Terminal
    from greenroom._results import backtest
    from greenroom._runtime.settings import load_settings
    from greenroom._spec.survey_file import read_survey
    from greenroom_adapters import loop

    settings = load_settings()
    with Terminal() as terminal:
        survey = read_survey(data, scale, reader(encoding))
        survey = replace(survey, topic=topic or survey.topic)
        result = loop.run(backtest.backtest(survey, people, statements, seed, settings, terminal))
    if as_json:
        print_json(result.as_json())
    else:
        print_lines(result.lines())
