"""The shell of an OpenAI-compatible server: its key, its health check and its errors."""

import logging
import socket
from typing import Any, NoReturn

import waitress
from flask import Flask, request
from werkzeug.exceptions import HTTPException

from greenroom._runtime.listening import carries_key

Answer = tuple[dict[str, Any], int]

_THREADS = 32
_LARGEST_REQUEST_BYTES = 16_000_000

logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # It warns whenever a request waits.


def openai_app(key: str | None) -> Flask:
    app = Flask(__name__, static_folder=None)

    @app.before_request
    def admit() -> Answer | None:
        given = request.headers.get("Authorization", "")
        if key is None or request.path == "/health" or carries_key(given, key):
            return None
        return refusal("Wrong key.", "authentication_error", 401)

    @app.errorhandler(ValueError)
    def bad_request(error: ValueError) -> Answer:
        return refusal(str(error), "invalid_request_error", 400)

    @app.errorhandler(HTTPException)
    def other(error: HTTPException) -> Answer:
        return refusal(error.description or "", error.name, error.code or 500)

    @app.get("/health")
    def health() -> dict[str, str]:
        return {"message": "Ready."}

    return app


def refusal(message: str, kind: str, status: int) -> Answer:
    return {"error": {"message": message, "type": kind}}, status


def serve(app: Flask, listener: socket.socket) -> NoReturn:
    waitress.serve(
        app,
        sockets=[listener],
        threads=_THREADS,
        connection_limit=1000,
        asyncore_use_poll=True,
        max_request_body_size=_LARGEST_REQUEST_BYTES,
    )
    raise SystemExit(0)  # Waitress returns on SIGTERM and Ctrl-C.
