"""A backtest of whichever kind its data calls for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from greenroom._results.backtest import Backtest, backtest
from greenroom._results.experiments import ExperimentsBacktest, backtest_experiments
from greenroom._runtime.settings import Settings
from greenroom._runtime.stack import open_stack
from greenroom._spec.experiments_file import read_experiments
from greenroom._spec.survey_file import read_survey
from greenroom_adapters import loop
from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.llm.guided import NoLog
from greenroom_simulation.backtest.experiments import draw_arms
from greenroom_simulation.backtest.labels import ordered
from greenroom_simulation.errors import BadInput
from greenroom_simulation.progress import Progress


@dataclass(frozen=True, kw_only=True)
class BacktestRequest:
    data: Path
    people: int | None = None
    seed: int = 0
    arms: int | None = None
    statements: int | None = None
    topic: str | None = None
    scale: str | None = None
    source: str | None = None
    """What the model's record calls the data. By default, the file's name."""

    def run(
        self, reader: Reader, settings: Settings, progress: Progress
    ) -> Backtest | ExperimentsBacktest:
        if (arms := read_experiments(self.data, reader)) is None:
            if self.arms:
                raise BadInput(
                    f"--arms is for experiments, and {self.data} is not a table of them."
                )
            order = partial(_meanings, settings, progress, self.seed)
            survey = read_survey(self.data, self.scale, reader, order)
            survey = replace(survey, topic=self.topic or survey.topic)
            sizes = self.people, self.statements, self.seed
            return loop.run(backtest(survey, *sizes, settings, progress))
        if self.statements or self.topic or self.scale:
            raise BadInput("--statements, --topic and --scale are for surveys, not experiments.")
        arms = draw_arms(arms, self.arms, self.seed) if self.arms else arms
        source = self.source or self.data.name
        return loop.run(
            backtest_experiments(arms, source, self.people, self.seed, settings, progress)
        )


def _meanings(
    settings: Settings, progress: Progress, seed: int, statement: str, labels: Sequence[str]
) -> dict[str, str]:
    async def ask() -> dict[str, str]:
        async with open_stack(settings, progress) as stack:
            model = (await stack.proven(polls=False)).guided(NoLog(), seed)
            return await model.ask(ordered(statement, labels))

    return loop.run(ask())
