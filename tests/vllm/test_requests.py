"""The requests, through vLLM's real HTTP front end. It renders them, and generates nothing."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from pydantic import TypeAdapter, ValidationError
from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest
from vllm.entrypoints.pooling.embed.protocol import EmbeddingRequest
from vllm.entrypoints.pooling.scoring.protocol import RerankRequest
from vllm.entrypoints.serve.tokenize.protocol import TokenizeRequest

from tests.vllm.recording import EXCHANGES, LAUNCHES, bodies

CHAT = "/v1/chat/completions"
PROTOCOL = {
    CHAT: ChatCompletionRequest,
    "/v1/embeddings": EmbeddingRequest,
    "/v1/rerank": RerankRequest,
    "/tokenize": TokenizeRequest,
}
KEY = "sesame"


@pytest.fixture(scope="module")
def front_end(models):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    _, name, *options = LAUNCHES["awq-1x80 auto"]
    command = [Path(sys.executable).with_name("vllm"), "launch", "render", models / name, *options]
    command += ["--served-model-name=scripted", f"--port={port}"]
    with (
        subprocess.Popen(command, env=os.environ | {"VLLM_API_KEY": KEY}) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120) as client,
    ):
        try:
            client.headers["Authorization"] = f"Bearer {KEY}"
            while not _answers(client):
                assert process.poll() is None, "vLLM did not start"
                time.sleep(0.5)
            yield client
        finally:
            process.terminate()


def _answers(client):
    with contextlib.suppress(httpx.ConnectError):
        return client.get("/health").is_success
    return False


def test_nothing_goes_to_a_path_that_is_not_checked_here():
    assert {exchange["path"] for exchange in EXCHANGES} == set(PROTOCOL)


@pytest.mark.parametrize("path", PROTOCOL)
def test_every_field_is_one_that_vllm_reads(path):
    """It accepts any other, and ignores it. `content` is there for llama.cpp."""
    for body in bodies(path):
        ignored = set(TypeAdapter(PROTOCOL[path]).validate_python(body).model_extra)
        assert ignored == ({"content"} if path == "/tokenize" else set())


def test_a_field_that_vllm_ignores_or_a_wrong_one_would_be_seen():
    assert ChatCompletionRequest(**bodies(CHAT)[0], guided_json={}).model_extra
    with pytest.raises(ValidationError):
        RerankRequest(query="who leads", texts=["Elena Marsh"])


def test_every_chat_request_reaches_the_engine_with_its_schema_seed_and_limits(front_end):
    for body in bodies(CHAT):
        response = front_end.post(f"{CHAT}/render", json=body)
        assert response.is_success, response.text
        sampling = response.json()["sampling_params"]
        schema = body["response_format"]["json_schema"]["schema"]
        assert sampling["structured_outputs"]["json"] == schema
        assert sampling["seed"] == body["seed"]
        assert sampling.get("max_tokens", 16) == body["max_tokens"]
        assert sampling.get("logprobs") == body.get("top_logprobs")


def test_the_context_and_a_prompts_length_are_where_greenroom_looks(front_end):
    [card] = front_end.get("/v1/models").json()["data"]
    assert (card["id"], card["max_model_len"]) == ("scripted", 32768)
    for body in bodies("/tokenize"):
        tokens, size = front_end.post("/tokenize", json=body).json()["tokens"], len(body["prompt"])
        assert size / 10 <= len(tokens) <= 3 * size


def test_an_overflow_and_a_wrong_key_are_refused_as_greenroom_expects(front_end):
    body = bodies(CHAT)[0]
    long = body | {"messages": [{"role": "user", "content": "fare " * 40_000}]}
    overflow = front_end.post(f"{CHAT}/render", json=long)
    assert overflow.status_code == 400
    assert "input_tokens" in overflow.text
    assert front_end.get("/v1/models", headers={"Authorization": "Bearer no"}).status_code == 401
