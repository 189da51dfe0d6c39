"""The command that measures a model against real people."""

from pathlib import Path
from typing import Annotated

import typer

from greenroom._cli.common import Encoding, Json, print_json, print_lines, reader

app = typer.Typer()


@app.command()
def backtest(
    data: Annotated[
        Path, typer.Argument(help="Experiments or a survey, as CSV or .xlsx, or a Polis export.")
    ],
    people: Annotated[
        int | None,
        typer.Option(min=1, max=10_000, help="To play [default: by the model and the data]."),
    ] = None,
    arms: Annotated[
        int | None, typer.Option(min=2, help="Draw so many of each experiment's [default: all].")
    ] = None,
    statements: Annotated[
        int | None, typer.Option(min=4, help="To hold out [default: 100, or 24 if embedded].")
    ] = None,
    topic: Annotated[str | None, typer.Option(help="What the survey was about.")] = None,
    scale: Annotated[
        str | None, typer.Option(help="The numbers for disagreeing and agreeing most, as 1:5.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the choice of statements or arms.")] = 0,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Measure your model against real people's answers, before you trust its polls."""
    from greenroom._cli.terminal import Terminal
    from greenroom._pipeline.backtesting import BacktestRequest
    from greenroom._runtime.settings import load_settings

    request = BacktestRequest(
        data=data,
        people=people,
        seed=seed,
        arms=arms,
        statements=statements,
        topic=topic,
        scale=scale,
    )
    settings = load_settings()
    with Terminal() as terminal:
        result = request.run(reader(encoding), settings, terminal)
    if as_json:
        print_json(result.as_json())
    else:
        print_lines(result.lines())
