"""A model hub on loopback, with models of a few bytes."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from greenroom_adapters import embeddings, reranking

CHAT = "Qwen/Qwen2.5-72B-Instruct-AWQ"
REVISION = "c0ffee".ljust(40, "0")
CHAT_FILES = [
    *("LICENSE", "README.md", "config.json", "generation_config.json", "chat_template.jinja"),
    *("merges.txt", "tokenizer.json", "tokenizer_config.json", "vocab.json"),
    *("model-1.safetensors", "model-2.safetensors", "model.safetensors.index.json"),
]
ENCODER_FILES = ["README.md", "1_Pooling/config.json", "model.safetensors", "spiece.model"]
MODELS = {
    CHAT: CHAT_FILES,
    embeddings.DEFAULT_MODEL: ENCODER_FILES,
    reranking.DEFAULT_MODEL: ENCODER_FILES,
}
_NOT_NEEDED = [".gitattributes", "pytorch_model.bin", "onnx/config.json", "onnx/model.onnx"]


def content(model, file):
    return f"{file} of {model}".encode()


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.sent = []
        self.refused = set()
        self.garbled = set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def _listing(model):
    def sibling(file):
        body = content(model, file)
        lfs = {"sha256": hashlib.sha256(body).hexdigest(), "size": len(body), "pointerSize": 1}
        return {"rfilename": file} | ({"lfs": lfs} if file.endswith(".safetensors") else {})

    card = {"license": "other", "license_name": "qwen"} if model == CHAT else {"license": "mit"}
    siblings = list(map(sibling, MODELS[model] + _NOT_NEEDED))
    return {"id": model, "sha": REVISION, "cardData": card, "siblings": siblings}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        model, _, file = path.removeprefix("/api/models")[1:].partition(f"/resolve/{REVISION}/")
        if model not in MODELS:
            self._send(404, b"", {"X-Error-Code": "RepoNotFound"})
        elif not file:
            self._send(200, json.dumps(_listing(model)).encode(), {})
        elif file in self.server.refused:
            self._send(403, b"", {})
        else:
            body = content(model, file)
            headers = {"X-Repo-Commit": REVISION, "ETag": hashlib.sha256(body).hexdigest()}
            if self.command == "GET":
                self.server.sent.append((model, file))
            self._send(200, body[::-1] if file in self.server.garbled else body, headers)

    do_HEAD = do_GET

    def _send(self, status, body, headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass
