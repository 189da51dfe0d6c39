"""A scripted OpenAI-compatible server. Tests replace entries of `script`, by purpose."""

import base64
import hashlib
import json
import math
import random
import re
import struct
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.graphiti_scripts import GRAPHITI
from tests.support.scripts import NAME, SCRIPT


@dataclass
class Call:
    body: dict

    @property
    def purpose(self):
        return self.body["response_format"]["json_schema"]["name"]

    @property
    def schema(self):
        return self.body["response_format"]["json_schema"]["schema"]

    @property
    def fields(self):
        return self.schema["properties"]

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def user(self):
        return self.body["messages"][1]["content"]

    @property
    def prompt(self):
        return f"{self.system}\n{self.user}"

    @property
    def speaker(self):
        """The first name in the agent's own part of the prompt."""
        found = re.search(rf"Agent\d+|{NAME}|[A-Z][a-z]+ [A-Z]\d*\b", self.user)
        return found and found[0]

    @property
    def random(self):
        return random.Random(self.body["seed"])


@dataclass
class Raw:
    """A message as it stands, in place of a reply that the server would encode."""

    content: str | None
    finish_reason: str = "stop"
    extra: dict = field(default_factory=dict)


@dataclass
class Http:
    status: int
    body: str = "{}"
    headers: dict = field(default_factory=dict)


def vector(text):
    """A bag of hashed words, so that texts which share words are near each other."""
    counts = [0.01] * 64
    for word in re.findall(r"\w+", text.lower()):
        counts[hashlib.sha256(word.encode()).digest()[0] % 64] += 1
    return counts


def _packed(numbers):
    return base64.b64encode(struct.pack("<64f", *numbers)).decode()


class ModelServer:
    def __init__(self, address=("127.0.0.1", 0)):
        self.script = SCRIPT | GRAPHITI
        self.models = ["scripted"]
        self.context = 32768
        self.props = None
        self.tokenizes = True
        self.logprobs = True
        self.packs = False
        self.key = None
        self.down = False
        self.outage = False
        self.delay = lambda call: 0
        self.on_call = lambda call, address: None
        self.root = None
        self.owner = None
        self.longest_text = None
        """That it embeds or reranks, unless it is told to cut, as vLLM does."""
        self.spoil = lambda call, answer: answer
        """Changes a whole chat completion, as a server in a bad spell does."""
        self.vector = vector
        self.calls = []
        self.embedded = []
        self.counted = []
        self.most_at_once = 0
        self._active = 0
        self._lock = threading.Lock()
        self._http = _Server(address, _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def asked(self, *purposes):
        return [call for call in self.calls if call.purpose in purposes]

    def answer(self, path, body):
        if path == "/v1/models":
            length = {"max_model_len": self.context} if self.context else {}
            card = {"root": self.root, "owned_by": self.owner, **length}
            return {"data": [{"id": model, **card} for model in self.models]}
        texts = (body or {}).get("input") or (body or {}).get("documents") or [""]
        is_long = self.longest_text and max(map(len, texts)) > self.longest_text
        if is_long and body.get("truncate_prompt_tokens") != -1:
            return Http(400, "This model's maximum context length is 512 tokens.")
        if path == "/props" and self.props:
            return self.props
        if path == "/tokenize" and self.tokenizes:
            self.counted.append(body["prompt"])
            return {"tokens": [0] * tokens(body["prompt"])}
        if path == "/v1/embeddings":
            self.embedded += body["input"]
            form = _packed if self.packs and body["encoding_format"] == "base64" else list
            vectors = map(self.vector, body["input"])
            rows = [{"index": i, "embedding": form(v)} for i, v in enumerate(vectors)]
            return {"data": rows[::-1]}
        if path == "/v1/rerank":  # The shorter the better, which no other ranking would say.
            scores = [1 / len(text) for text in body["documents"]]
            return {"results": [{"index": i, "relevance_score": s} for i, s in enumerate(scores)]}
        if path == "/v1/chat/completions":
            return self._complete(Call(body))
        return Http(404)

    def _complete(self, call):
        with self._lock:
            self.calls.append(call)
            self._active += 1
            self.most_at_once = max(self.most_at_once, self._active)
        time.sleep(self.delay(call))
        with self._lock:
            self._active -= 1
            reply = self.script[call.purpose](call)
        if isinstance(reply, Http):
            return reply
        return self.spoil(call, completion(call, reply, self.logprobs))


def completion(call, reply, with_logprobs=True):
    logprobs = None
    if isinstance(reply, dict) and isinstance(reply.get("answer"), dict):
        shares = reply["answer"]
        reply = {"answer": max(shares, key=shares.get)}
        if call.body["temperature"] == 1:
            reply = {"answer": call.random.choices([*shares], shares.values())[0]}
        logprobs = _logprobs(shares) if with_logprobs and call.body.get("logprobs") else None
    if not isinstance(reply, Raw):
        reply = Raw(json.dumps(reply))
    choice = {
        "message": {"role": "assistant", "content": reply.content, **reply.extra},
        "finish_reason": reply.finish_reason,
        "logprobs": logprobs,
    }
    usage = {"prompt_tokens": tokens(call.prompt), "completion_tokens": tokens(reply.content or "")}
    return {"choices": [choice], "usage": usage}


def tokens(text):
    return math.ceil(len(text.encode(errors="replace")) / 4)


def _logprobs(shares):
    top = [{"token": option, "logprob": math.log(share)} for option, share in shares.items()]
    best = max(top, key=lambda entry: entry["logprob"])
    opening, closing = ({"token": token, "logprob": 0} for token in ('{"answer": "', '"}'))
    return {"content": [opening, {**best, "top_logprobs": top}, closing]}


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, address):
        """A client that gave up is part of several tests."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._respond(None)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "response_format" in body:
            self.server.owner.on_call(Call(body), self.client_address[0])
        self._respond(body)

    def _respond(self, body):
        owner = self.server.owner
        if self.path == "/health":
            answer = Http(200)
        elif owner.outage:
            answer = Http(503, "overloaded", {"Retry-After": 1000})
        elif owner.down:
            answer = Http(404, "no model is loaded")
        elif owner.key and self.headers["Authorization"] != f"Bearer {owner.key}":
            answer = Http(401)
        else:
            try:
                answer = owner.answer(self.path, body)
            except Exception as error:  # noqa: BLE001 - shown by the client, to debug a script
                answer = Http(400, f"the script failed: {error!r}")
        if not isinstance(answer, Http):
            answer = Http(200, json.dumps(answer))
        self.send_response(answer.status)
        for name, value in {"Content-Length": len(answer.body.encode()), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(answer.body.encode())

    def log_message(self, *_):
        pass
