"""An application on a socket, in threads of this process."""

import json
import logging
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from flask import Flask
from waitress import wasyncore
from waitress.buffers import TempfileBasedBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.task import ErrorTask, WSGITask
from waitress.utilities import Error

from greenroom_adapters.peers import user_at

PEER = "greenroom.peer"
"""In a request's environment, a function that gives the user id of a client on this machine."""
_THREADS = 48

logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # It warns whenever a request waits.


class _Refusal(ErrorTask):
    """What waitress itself turns away gets the same shape of error as all else."""

    def execute(self: Any) -> None:
        error = self.request.error
        body = json.dumps({"message": f"{error.reason}: {error.body}."}).encode()
        self.status, self.content_length = f"{error.code} {error.reason}", len(body)
        self.response_headers.append(("Content-Type", "application/json"))
        self.set_close_on_finish()
        self.write(body)


class _NoRoom(Error):
    code, reason = 507, "Insufficient Storage"


class _Parser(HTTPRequestParser):
    def received(self: Any, data: bytes) -> int:
        try:
            return super().received(data)
        except OSError as error:
            said = f"the disk that holds GREENROOM_HOME cannot take it ({error.strerror})"
            self.error, self.completed = _NoRoom(said), True
            return len(data)


class _Request(WSGITask):
    def get_environment(self: Any) -> Any:
        environ = super().get_environment()
        environ[PEER] = lambda: self.channel.peer
        return environ


class _Channel(HTTPChannel):
    error_task_class, parser_class, task_class = _Refusal, _Parser, _Request

    @cached_property
    def peer(self: Any) -> int | None:
        return user_at(self.socket) if self.socket else None


@contextmanager
def under_waitress(
    app: Flask, listener: socket.socket, largest_bytes: int, spool: Path
) -> Iterator[None]:
    """Large bodies wait in nameless files in `spool`. Waitress has no setting for that."""
    TempfileBasedBuffer.newfile = partial(tempfile.TemporaryFile, dir=spool)  # type: ignore[assignment]
    channels: dict[int, socket.socket] = {}
    server: Any = create_server(
        app,
        channels,
        sockets=[listener],
        threads=_THREADS,
        connection_limit=500,
        asyncore_use_poll=True,
        max_request_body_size=largest_bytes + 1,
    )
    server.channel_class = _Channel
    thread = threading.Thread(target=server.run, name="greenroom-http", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))
        thread.join(5)
