"""Messages to the process that is running a study, which alone may write its journal."""

import asyncio
import math
import secrets
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from greenroom_adapters.disk import write_whole
from greenroom_adapters.locks import is_held
from greenroom_simulation.errors import BadInput, Untimely

FOLDER = "inbox"
_PAUSE_SECONDS = 0.1
_ACCEPTED, _REFUSED = "accepted\n", "refused\n"


def send(study: Path, message: str, seconds: float = math.inf) -> str:
    """Wait for the study's answer. A refusal is `BadInput`, and no answer is `Untimely`."""
    deadline = time.monotonic() + seconds
    (study / FOLDER).mkdir(exist_ok=True)
    letter = study / FOLDER / f"{time.time_ns()}-{secrets.token_hex(4)}.message"
    answer = letter.with_suffix(".answer")
    try:
        write_whole(letter, message)
        while is_held(study) and not answer.exists():
            if time.monotonic() > deadline:
                raise Untimely("The study has not answered. Send the event again.")
            time.sleep(_PAUSE_SECONDS)
        if not answer.exists():
            raise Untimely(f"{study} is not running, so nothing was added to it.")
        text = answer.read_text(encoding="utf-8")
    finally:
        letter.unlink(missing_ok=True)
        answer.unlink(missing_ok=True)
    if text.startswith(_REFUSED):
        raise BadInput(text.removeprefix(_REFUSED))
    return text.removeprefix(_ACCEPTED)


async def attend(study: Path, handle: Callable[[str], Awaitable[str]]) -> None:
    """Answer messages in the order sent, until cancelled."""
    while True:
        for letter in sorted((study / FOLDER).glob("*.message")):
            try:
                message = letter.read_text(encoding="utf-8")
                letter.unlink()
            except FileNotFoundError:  # Its sender gave up.
                continue
            try:
                answer = _ACCEPTED + await handle(message)
            except BadInput as refusal:
                answer = _REFUSED + str(refusal)
            write_whole(letter.with_suffix(".answer"), answer)
        await asyncio.sleep(_PAUSE_SECONDS)
