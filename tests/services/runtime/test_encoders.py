"""The embedding server, with scripted models. tests/deploy has it with the real ones."""

import asyncio

import numpy as np
import pytest

from greenroom._runtime.embedded.encoders import create_app
from greenroom_adapters import loop
from greenroom_adapters.embeddings import BatchingEmbedder
from greenroom_adapters.reranking import LocalReranker
from tests.support.command import Command

KEY = {"Authorization": "Bearer key"}


class Lengths:
    def __init__(self):
        self.batches = []

    async def embed(self, texts):
        self.batches.append(texts)
        await asyncio.sleep(0)
        if "poison" in texts:
            raise MemoryError
        return [np.array([len(text), 1], np.float32) for text in texts]

    def predict(self, pairs):
        return [len(text) for _, text in pairs]


@pytest.fixture
def client():
    reranker = LocalReranker(Lengths(), "ranker")
    return create_app(("embedder", Lengths()), ("ranker", reranker), "key").test_client()


def test_requests_that_arrive_together_share_a_batch_and_get_their_own_vectors():
    model = Lengths()
    batching = BatchingEmbedder(model)

    async def ask(*requests):
        return await asyncio.gather(*map(batching.embed, requests), return_exceptions=True)

    answers = loop.run(ask(["a", "bb"], ["ccc"], ["x"] * 300, ["dddd"]))
    assert [len(batch) for batch in model.batches] == [303, 1]
    assert [[vector[0] for vector in answers[n]] for n in (0, 1, 3)] == [[1, 2], [3], [4]]
    assert [type(answer) for answer in loop.run(ask(["poison"], ["a"]))] == [MemoryError] * 2
    assert loop.run(batching.embed(["again"]))[0][0] == 5


def test_it_embeds_and_reranks_for_whoever_has_the_key(client):
    body = {"model": "embedder", "input": "four"}
    assert client.post("/v1/embeddings", json=body).status_code == 401
    assert client.get("/health").status_code == 200
    assert client.post("/v1/embeddings", json=body, headers=KEY).json["data"][0]["embedding"] == [
        4,
        1,
    ]
    body = {"model": "ranker", "query": "q", "documents": ["a", "ccc", "bb"]}
    results = client.post("/v1/rerank", json=body, headers=KEY).json["results"]
    assert [result["index"] for result in results] == [1, 2, 0]


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"model": "another"}, 404, "has embedder, not another"),
        ({"dimensions": 8}, 400, "dimensions"),
        ({"input": []}, 400, "input"),
        ({"input": ["secret"] * 3000}, 400, "2048"),
    ],
)
def test_it_refuses_what_it_cannot_honour(client, change, status, cause):
    body = {"model": "embedder", "input": ["secret"]} | change
    answer = client.post("/v1/embeddings", json=body, headers=KEY)
    assert answer.status_code == status
    assert cause in answer.json["error"]["message"]
    assert "secret" not in answer.text


@pytest.mark.parametrize(
    ("command", "settings", "cause"),
    [
        ("embed serve --host 0.0.0.0", {}, "GREENROOM_EMBED_API_KEY"),
        ("llm serve --profile cpu --host 0.0.0.0", {}, "GREENROOM_LLM_API_KEY"),
        ("embed serve", {"offline": 1, "models": "shelf", "embed_model": "a/b"}, "to shelf/a/b"),
        ("ray head", {}, "GREENROOM_RAY_TOKEN"),
        ("ray head --node-address 0.0.0.0", {"ray_token": "t"}, "--node-address"),
        ("ray worker", {"ray_token": "t"}, "GREENROOM_RAY_ADDRESS"),
    ],
)
def test_a_server_that_lacks_something_names_it(tmp_path, command, settings, cause):
    assert cause in Command(tmp_path)(*command.split(), status=2, **settings).stderr
