"""An application on a socket, in threads of this process."""

import json
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import Flask
from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask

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


class _Channel(HTTPChannel):
    error_task_class = _Refusal


@contextmanager
def under_waitress(app: Flask, listener: socket.socket, largest_bytes: int) -> Iterator[None]:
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
