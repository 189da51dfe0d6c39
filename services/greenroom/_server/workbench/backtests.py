"""A backtest of the server's model, on a file that an admin has uploaded."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from annotated_types import MaxLen

from greenroom._runtime.settings import Settings
from greenroom_adapters.documents.reader import Reader
from greenroom_adapters.server_db.connection import FOLDER
from greenroom_simulation.errors import BadInput, GreenroomError
from greenroom_simulation.progress import Progress
from greenroom_simulation.sections import Section, Text


@dataclass(frozen=True)
class Backtesting(Section):
    name: Annotated[Text, MaxLen(255)]
    scale: Annotated[Text, MaxLen(20)] | None = None
    """For a survey's numbers: those for disagreeing and agreeing most, such as `1:5`."""

    def file(self, settings: Settings) -> Path:
        """There is one at a time. It has real people's answers, so it goes when its task ends."""
        suffix = ".xlsx" if self.name.lower().endswith(".xlsx") else ".csv"
        return settings.home / FOLDER / f"backtest{suffix}"


def backtest(asked: Backtesting, settings: Settings, progress: Progress) -> str:
    from greenroom._pipeline.backtesting import BacktestRequest

    file, said = asked.file(settings), list[str]()
    request = BacktestRequest(data=file, scale=asked.scale, source=asked.name)
    try:
        found = request.run(Reader(said.append), settings, progress)
    except GreenroomError as failure:
        raise BadInput(str(failure).replace(str(file), asked.name)) from None
    return "\n".join([*found.lines(), "", *said]).replace(str(file), asked.name).strip()
