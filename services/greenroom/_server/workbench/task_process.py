"""The process that does one task. It pauses when its input closes, however the server ends."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import NoReturn

from greenroom._server.workbench.messages import Order, Outcome, Word
from greenroom._server.workbench.reporter import Reporter
from greenroom_adapters import loop
from greenroom_adapters.endpoint import Refused
from greenroom_adapters.locks import is_held
from greenroom_adapters.server_db.jobs import PLAYING
from greenroom_adapters.server_db.studies import Standing
from greenroom_adapters.store.bodies import dump, load
from greenroom_simulation.errors import GreenroomError, Paused, Unreachable

_HANDOVER_SECONDS = 60


def main() -> None:
    gc.set_threshold(50_000)
    pipe = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # Or a library's chatter would be taken for a message.
    try:
        order: Order = pickle.load(sys.stdin.buffer)
    except EOFError:
        return

    def send(word: Word) -> None:
        with suppress(BrokenPipeError):
            pipe.write(f"{dump(word)}\n".encode())

    def stop(*_: object) -> NoReturn:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        reporter.silenced = True
        sys.exit()

    plays = order.entry is not None and order.task.kind in PLAYING
    before = order.entry.standing if order.entry and plays else Standing()
    reporter = Reporter(send, before, order.places.study if plays else None)
    signal.signal(signal.SIGTERM, stop)
    threading.Thread(target=_tether, daemon=True).start()
    outcome = None
    try:
        with reporter.reporting():
            outcome = _outcome(order, reporter)
    finally:
        reporter.report(outcome)


def _tether() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _outcome(order: Order, progress: Reporter) -> Outcome:
    try:
        return Outcome("done", _done(order, progress))
    except Unreachable as outage:
        return Outcome("unreachable", str(outage))
    except (Paused, Refused) as cause:
        return Outcome("paused", str(cause))
    except (GreenroomError, OSError) as error:
        return Outcome("failed", str(error))
    except Exception as error:  # noqa: BLE001 - its message could quote a document
        where = traceback.extract_tb(error.__traceback__)[-1]
        said = f"An internal error ({type(error).__name__})."
        print(f"{said} At {where.filename}:{where.lineno}.", file=sys.stderr)
        return Outcome("failed", said)


def _done(order: Order, progress: Reporter) -> str:
    match order.task.kind:
        case "smoke":
            from greenroom._ops.smoke.checking import smoke

            return dump(
                loop.run(smoke(order.settings, progress, load=order.task.request == "load"))
            )
        case "backtest":
            from greenroom._server.workbench.backtests import Backtesting, backtest

            return backtest(load(Backtesting, order.task.request), order.settings, progress)
        case "erase":
            from greenroom._server.workbench.erasing import erase

            _await_handover(order)
            loop.run(erase(order.places, order.settings, progress))
        case "play" | "digest":
            from greenroom._server.workbench.playing import play

            _await_handover(order)
            play(order, progress)
        case _:
            from greenroom._server.workbench.questions import answer

            return dump(loop.run(answer(order, progress)))
    return ""


def _await_handover(order: Order) -> None:
    """The process of a server that was killed may still be pausing."""
    deadline = time.monotonic() + _HANDOVER_SECONDS
    while order.places.has_begun and is_held(order.places.study) and time.monotonic() < deadline:
        time.sleep(0.1)


if __name__ == "__main__":
    main()
