"""Progress on standard error: a live bar on a terminal, and plain lines in a log."""

from time import monotonic
from typing import TYPE_CHECKING, Self

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from greenroom_simulation.progress import seconds_left, span
from greenroom_simulation.text import one_line, shorten

if TYPE_CHECKING:
    from greenroom._pipeline.estimate import Costs

_LOG_EVERY_SECONDS = 20
_SHOWN_CHARACTERS = 600
_QUICKEST_SECONDS = 0.02
"""A terminal is spared posts that come faster than anyone could read."""


class Terminal:
    def __init__(self) -> None:
        # Text from documents and models is never read as markup.
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._stage: str | None = None
        self._steps = self._done = 0
        self._began = self._logged = self._stepped = monotonic()
        self._acted = 0.0
        self._live = Live(console=self._console, get_renderable=self._bar, transient=True)

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def estimate(self, costs: "Costs") -> None:
        table = Table(f"Estimate ({costs.tier} tier)", box=None, pad_edge=False)
        for heading in ("Calls", "Prompt tokens", "Of those, shared", "Reply tokens"):
            table.add_column(heading, justify="right")
        for cost in (*costs.stages, costs.total):
            figures = (cost.calls, cost.prompt_tokens, cost.shared_tokens, cost.reply_tokens)
            table.add_row(cost.stage, *(f"{figure:,}" for figure in figures))
        self._console.print(table)

    def stage(self, name: str, steps: int) -> None:
        self._stage, self._steps, self._done = name, steps, 0
        self._began = self._logged = monotonic()
        self._print(Text(f"\n{name}", "bold"))

    def more(self, steps: int) -> None:
        self._steps += steps

    def step(self) -> None:
        self._done += 1
        self._stepped = now = monotonic()
        if self._done == self._steps:
            self._print(Text(f"  {self._done}/{self._steps} in {span(now - self._began)}", "dim"))
        elif not self._console.is_terminal and now - self._logged > _LOG_EVERY_SECONDS:
            self._logged = now
            self._print(Text(f"  {self._status()}"))

    def say(self, message: str) -> None:
        self._print(Text(f"  {message}"))

    def action(self, headline: str, text: str) -> None:
        said = f": {shorten(text, _SHOWN_CHARACTERS)}" if text else ""
        if not self._console.is_terminal:  # Rich takes a twentieth of a turn's time for a line.
            print(f"    {one_line(headline + said)}", file=self._console.file, flush=True)
        elif monotonic() - self._acted > _QUICKEST_SECONDS:
            self._acted = monotonic()
            self._print(Text.assemble("    ", (headline, "cyan" if text else "dim"), said))

    def _print(self, line: Text) -> None:
        self._console.print(line, soft_wrap=True)

    def _status(self) -> str:
        left = seconds_left(self._began, self._stepped, self._done, self._steps)
        if left is None:
            return f"{self._done}/{self._steps}, {span(monotonic() - self._began)} so far"
        return f"{self._done}/{self._steps}, about {span(left)} left"

    def _bar(self) -> Table:
        row = Table.grid(padding=(0, 1))
        if self._stage and self._done < self._steps:
            row.add_row(self._stage, ProgressBar(self._steps, self._done, width=30), self._status())
        return row
