"""A task's progress, sent to the server a few times a second."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from time import monotonic

from greenroom._server.metrics.studies import Standing as Surveyed
from greenroom._server.metrics.studies import standing_of
from greenroom._server.workbench.messages import Outcome, Word
from greenroom_adapters.server_db.studies import Standing
from greenroom_adapters.store.opening import last_written
from greenroom_simulation.errors import GreenroomError
from greenroom_simulation.progress import seconds_left
from greenroom_simulation.text import one_line, shorten

_EVERY_SECONDS = 0.4
_SHOWN_CHARACTERS = 450
_FEWEST_FOR_A_RATE = 5000


class Reporter:
    def __init__(self, send: Callable[[Word], None], before: Standing, study: Path | None) -> None:
        """`study` is the folder whose rounds and tokens are told too."""
        self._send = send
        self._standing = before
        self._study = study
        self._surveyed: Surveyed | None = None
        self._first: tuple[float, int] | None = None
        self._notices: list[str] = []
        self._stage, self._latest, self._done, self._steps = "Starting", "", 0, 0
        self._began = self._stepped = monotonic()
        self.silenced = False

    def stage(self, name: str, steps: int) -> None:
        self._stage, self._latest, self._done, self._steps = name, "", 0, steps
        self._began = monotonic()

    def more(self, steps: int) -> None:
        self._steps += steps

    def step(self) -> None:
        self._done, self._stepped = self._done + 1, monotonic()

    def say(self, message: str) -> None:
        if not self.silenced:
            self._notices.append(message)

    def action(self, headline: str, text: str) -> None:
        self._latest = f"{headline}: {text}" if text else headline

    @contextmanager
    def reporting(self) -> Iterator[None]:
        ended = threading.Event()

        def keep_on() -> None:
            while not ended.wait(_EVERY_SECONDS):
                self.report()

        (thread := threading.Thread(target=keep_on, daemon=True)).start()
        try:
            yield
        finally:
            ended.set()
            thread.join()

    def report(self, outcome: Outcome | None = None) -> None:
        notices = [self._notices.pop(0) for _ in range(len(self._notices))]
        self._survey()
        now = replace(
            self._standing,
            stage=self._stage,
            done=self._done,
            steps=self._steps,
            seconds_left=seconds_left(self._began, self._stepped, self._done, self._steps),
            latest=shorten(one_line(self._latest), _SHOWN_CHARACTERS),
        )
        self._send(Word(now, notices, outcome))

    def _survey(self) -> None:
        if self._study is None or (written := last_written(self._study)) is None:
            return
        with suppress(GreenroomError):  # The task itself reports a journal that cannot be read.
            self._surveyed = found = standing_of(self._study, written, self._surveyed)
            tokens = found.spending.prompt_tokens + found.spending.reply_tokens
            since, before = self._first = self._first or (monotonic(), tokens)
            rate = self._standing.tokens_a_second
            if tokens - before >= _FEWEST_FOR_A_RATE:
                rate = round((tokens - before) / (monotonic() - since), 1)
            self._standing = Standing(
                rounds_played=found.rounds_played,
                rounds=found.rounds_planned,
                tokens=tokens,
                tokens_a_second=rate,
            )
