"""The client of an embedding server."""

import random

import pytest

from greenroom_simulation.errors import Unreachable
from greenroom_simulation.tasks import together
from tests.support import model_server
from tests.support.parts import with_client


@pytest.mark.parametrize("other", [lambda v: v[:32], lambda v: v[::-1], lambda v: [0] * 64])
def test_every_vector_is_checked_and_after_a_fault_so_is_the_embedder(server, other):
    async def job(client):
        await client.embedder.embed(["one"])
        server.vector = lambda text: [1, 2, 3]
        with pytest.raises(Unreachable, match="width 3, not 64"):
            await client.embedder.embed(["two"])
        server.vector = lambda text: other(model_server.vector(text))
        with pytest.raises(Unreachable):
            await client.embedder.embed(["two"])
        return client.store.calls.logged_vector("two")

    assert with_client(server, job) is None


def test_an_embedding_reads_the_same_as_numbers_and_as_base64(server):
    [plain] = with_client(server, lambda client: client.embedder.embed(["one two two"]))
    server.packs = True
    [packed] = with_client(server, lambda client: client.embedder.embed(["two one two"]))
    assert packed.tolist() == plain.tolist()


def test_runs_that_embed_one_text_at_once_both_use_the_journals_vector(server):
    draw = random.Random(0)
    server.vector = lambda text: [1 + draw.random() / 100 for _ in range(8)]
    [one], [other] = with_client(
        server, lambda client: together(client.embedder.embed(["same"]) for _ in range(2))
    )
    assert server.embedded.count("same") == 2
    assert one.tolist() == other.tolist()


def test_an_embedding_server_that_refuses_a_long_text_is_told_to_read_its_beginning(server):
    server.longest_text = 1000
    assert len(with_client(server, lambda c: c.embedder.embed(["Short.", "Long. " * 200]))) == 2
