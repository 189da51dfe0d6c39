"""The part of the OpenAI chat API that Greenroom uses. `launch` runs it."""

import os
import socket
import sys
import threading
from pathlib import Path
from typing import Any, Literal

from flask import Flask, request
from jinja2 import TemplateError
from pydantic import BaseModel, ConfigDict, Field

from greenroom._runtime.embedded.generation import Generation, Generator
from greenroom._runtime.embedded.openai import Answer, openai_app, refusal, serve
from greenroom._runtime.embedded.runtime import Runtime
from greenroom._runtime.embedded.sampling import Sampling
from greenroom_adapters.disk import write_whole
from greenroom_simulation.errors import BadInput


class _Message(BaseModel):
    role: Literal["system", "user", "assistant"]
    content: str


class _NamedSchema(BaseModel):
    definition: dict[str, Any] = Field(alias="schema")


class _Format(BaseModel):
    type: Literal["json_schema"]
    json_schema: _NamedSchema


class _Request(BaseModel):
    # An ignored field would pass for an honoured one.
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    model: str
    messages: list[_Message] = Field(min_length=1)
    max_tokens: int = Field(256, ge=1)
    temperature: float = Field(1, ge=0)
    top_p: float = Field(1, gt=0, le=1)
    seed: int | None = Field(None, ge=0)
    response_format: _Format | None = None
    logprobs: bool = False
    top_logprobs: int = Field(0, ge=0, le=20)


def create_app(weights: Path, context: int, key: str | None) -> Flask:
    try:
        runtime = Runtime(weights, context)
    except ValueError as error:
        raise BadInput(str(error)) from None
    app, name = openai_app(key), weights.stem
    generator = Generator(runtime)
    one_at_a_time = threading.Lock()

    @app.get("/v1/models")
    def models() -> dict[str, Any]:
        card = {"id": name, "object": "model", "max_model_len": runtime.context}
        return {"object": "list", "data": [card]}

    @app.post("/tokenize")
    def tokenize() -> dict[str, Any]:
        return {"tokens": runtime.tokenize(request.get_json()["prompt"])}

    @app.post("/v1/chat/completions")
    def complete() -> Answer:
        asked = _Request.model_validate_json(request.get_data())
        prompt = _render(runtime, asked.messages)
        if len(prompt) + asked.max_tokens > runtime.context:
            message = f"{len(prompt)} + {asked.max_tokens} tokens exceed {runtime.context}."
            return refusal(message, "exceed_context_size_error", 400)
        schema = asked.response_format.json_schema.definition if asked.response_format else None
        sampling = Sampling(asked.max_tokens, asked.temperature, asked.top_p, asked.seed)
        with one_at_a_time:
            reply = generator.generate(prompt, schema, sampling)
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": _text(runtime, *reply.tokens)},
            "finish_reason": "stop" if reply.finished else "length",
            "logprobs": _logprobs(runtime, reply, asked.top_logprobs) if asked.logprobs else None,
        }
        usage = {
            "prompt_tokens": len(prompt),
            "completion_tokens": len(reply.tokens),
            "total_tokens": len(prompt) + len(reply.tokens),
            "prompt_tokens_details": {"cached_tokens": reply.cached},
        }
        answer = {"object": "chat.completion", "model": name, "choices": [choice], "usage": usage}
        return answer, 200

    return app


def _render(runtime: Runtime, messages: list[_Message]) -> list[int]:
    plain = [message.model_dump() for message in messages]
    try:
        return runtime.render(plain)
    except (ValueError, TemplateError):
        if [message.role for message in messages[:2]] != ["system", "user"]:
            raise
        # Some templates, Gemma's among them, have no system role.
        merged = {"role": "user", "content": f"{messages[0].content}\n\n{messages[1].content}"}
        return runtime.render([merged, *plain[2:]])


def _text(runtime: Runtime, *tokens: int) -> str:
    return b"".join(map(runtime.piece, tokens)).decode(errors="replace")


def _logprobs(runtime: Runtime, reply: Generation, top: int) -> dict[str, Any]:
    def entry(token: int, candidates: dict[int, float]) -> dict[str, Any]:
        return {"token": _text(runtime, token), "logprob": candidates[token]}

    return {
        "content": [
            entry(token, candidates)
            | {"top_logprobs": [entry(other, candidates) for other in list(candidates)[:top]]}
            for token, candidates in zip(reply.tokens, reply.candidates, strict=True)
        ]
    }


def main(weights: Path, context: int, port_file: Path) -> None:
    try:
        # Without a key, other users of this machine could probe the cache for a draft's words.
        app = create_app(weights, context, os.environ["GREENROOM_EMBEDDED_KEY"])
    except BadInput as error:
        sys.exit(str(error))
    port = int(port_file.read_text()) if port_file.exists() else 0  # It exists after a restart.
    listener = socket.create_server(("127.0.0.1", port))
    write_whole(port_file, str(listener.getsockname()[1]))
    serve(app, listener)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
