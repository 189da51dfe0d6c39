"""The scripted model and embedder that both engines talk to. It runs in the benchmark's process,
whose CPU is not counted.
"""

import asyncio
import base64
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random
from time import monotonic
from typing import Any
from zlib import crc32

import numpy as np
from aiohttp import web

from benchmarks.swarm import tokens
from benchmarks.swarm.script import Script, on_the_forum
from benchmarks.swarm.workload import COMMENT_CHARACTERS, MIX, POST_CHARACTERS, prose
from greenroom_adapters import loop
from tests.support.command import free_port
from tests.support.model_server import Call, completion
from tests.support.model_server import tokens as rough_tokens

MODEL = "scripted"
_DIMENSIONS = 384


@dataclass
class Server:
    slots: int = 1024
    seconds: float = 0
    """What a reply takes once it has a slot."""
    script: Script = field(default_factory=lambda: on_the_forum(MIX))
    keeps_prompts: bool = False
    keeps_log: bool = False
    url: str = ""
    asked: list[tokens.Asked] = field(default_factory=list)
    log: list[tuple[float, str, int]] = field(default_factory=list)
    """When each call arrived, its purpose, and its prompt's characters."""
    calls: Counter[str] = field(default_factory=Counter)
    turns: list[tuple[float, float, float]] = field(default_factory=list)
    """When each arrived, got a slot and left it."""

    @contextmanager
    def running(self) -> Iterator["Server"]:
        self._free = asyncio.Semaphore(self.slots)
        app = web.Application(client_max_size=1 << 26)
        app.router.add_get("/v1/models", self._models)
        app.router.add_post("/tokenize", self._tokenize)
        app.router.add_post("/v1/embeddings", self._embeddings)
        app.router.add_post("/v1/chat/completions", self._chat)
        runner, port = web.AppRunner(app, access_log=None), free_port()
        self.url = f"http://127.0.0.1:{port}/v1"
        loop.run(runner.setup())
        try:
            loop.run(web.TCPSite(runner, "127.0.0.1", port, backlog=1024).start())
            yield self
        finally:
            loop.run(runner.cleanup())

    async def _models(self, request: web.Request) -> web.Response:
        return web.json_response({"data": [{"id": MODEL, "max_model_len": 32768}]})

    async def _tokenize(self, request: web.Request) -> web.Response:
        return web.json_response({"tokens": [0] * self._count((await request.json())["prompt"])})

    def _count(self, text: str) -> int:
        """A real tokenizer would slow the server, so it is used only where tokens are measured."""
        return tokens.count(text) if self.keeps_prompts else rough_tokens(text)

    async def _embeddings(self, request: web.Request) -> web.Response:
        body = await request.json()

        def embedding(text: str) -> object:
            vector = np.random.default_rng(crc32(text.encode())).standard_normal(_DIMENSIONS, "f4")
            packed = body.get("encoding_format") == "base64"
            return base64.b64encode(vector.tobytes()).decode() if packed else vector.tolist()

        rows = [{"index": n, "embedding": embedding(text)} for n, text in enumerate(body["input"])]
        return web.json_response({"data": rows})

    async def _chat(self, request: web.Request) -> web.Response:
        try:
            body, arrived = await request.json(), monotonic()
        except ConnectionResetError:  # The engine was stopped, having passed its last mark.
            raise web.HTTPBadRequest from None
        purpose = "turn" if "tools" in body else Call(body).purpose
        self.calls[purpose] += 1
        if self.keeps_log:
            self.log.append((arrived, purpose, len(Call(body).prompt)))
        if "tools" in body:
            answer = _tool_call(body, Random(self.calls[purpose]))
        else:
            call = Call(body)
            answer = completion(call, self.script[purpose](call))
            answer["usage"]["prompt_tokens"] = self._count(call.system) + self._count(call.user)
        if self.keeps_prompts:
            reply = _content(answer["choices"][0]["message"])
            self.asked.append(tokens.Asked(purpose, _pieces(body), reply))
        if self.seconds:
            async with self._free:
                began = monotonic()
                await asyncio.sleep(self.seconds)
            if purpose == "turn":
                self.turns.append((arrived, began, began + self.seconds))
        return web.json_response(answer)


def _pieces(body: dict[str, Any]) -> tuple[str, ...]:
    """Tools come first, where a prefix cache serves them to every agent."""
    pieces = [json.dumps(body["tools"])] if "tools" in body else []
    pieces += (tokens.piece(message["role"], _content(message)) for message in body["messages"])
    return tuple(map(sys.intern, [*pieces, tokens.piece("assistant")]))


def _content(message: dict[str, Any]) -> str:
    calls = "".join(json.dumps(call["function"]) for call in message.get("tool_calls") or ())
    return message["content"] or calls


def _tool_call(body: dict[str, Any], random: Random) -> dict[str, Any]:
    def shown(key: str) -> int:
        return int(random.choice(re.findall(rf'"{key}": (\d+)', body["messages"][-1]["content"])))

    name, arguments = {
        "post": ("create_post", {"content": prose(random, POST_CHARACTERS)}),
        "like": ("like_post", {"post_id": shown("post_id")}),
        "comment": (
            "create_comment",
            {"post_id": shown("post_id"), "content": prose(random, COMMENT_CHARACTERS)},
        ),
        "follow": ("follow", {"followee_id": shown("user_id")}),
        "nothing": ("do_nothing", {}),
    }[random.choices(list(MIX), list(MIX.values()))[0]]
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": f"call{random.getrandbits(32)}", "type": "function", "function": function}
    message = {"role": "assistant", "content": None, "tool_calls": [call]}
    return {
        "id": call["id"],
        "object": "chat.completion",
        "created": 0,
        "model": MODEL,
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}],
        "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
    }
