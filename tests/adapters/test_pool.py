from contextlib import AsyncExitStack, ExitStack

import pytest

from greenroom_adapters import loop
from greenroom_adapters.endpoint import Endpoint, Patience
from greenroom_adapters.llm import pool
from greenroom_adapters.llm.canary import simplest
from greenroom_adapters.llm.chat import Chat
from greenroom_adapters.llm.throttle import Throttle
from greenroom_adapters.llm.wire import Request
from greenroom_simulation.errors import Unreachable
from greenroom_simulation.model import Prompt
from greenroom_simulation.tasks import together
from tests.support.model_server import ModelServer, Raw

AGENTS = 60
ANYTHING, CONTROL = {"type": "object", "properties": {}}, simplest(0, logprobs=False)


@pytest.fixture
def servers():
    with ExitStack() as running:
        yield [running.enter_context(ModelServer()) for _ in range(3)]


@pytest.fixture
def round_of(servers):
    """Plays a round, and gives the agents that each server answered in it."""
    exits, said = AsyncExitStack(), []

    async def chat(server):
        endpoint = Endpoint(
            server.url, name="server", prefix="X", concurrency=8, patience=Patience(retries=0)
        )
        return Chat(await exits.enter_async_context(endpoint), "scripted", 4096)

    several = pool.Pool(loop.run(together(map(chat, servers))), Throttle(8), said.append)

    def play(round):
        prompts = (Prompt("turn", f"{round} {n}", "", str(n), agent=n) for n in range(AGENTS))
        for server in servers:
            server.calls.clear()
        loop.run(together(several.complete(Request(p, ANYTHING, 50, 0), CONTROL) for p in prompts))
        return [{call.user for call in server.asked("turn")} for server in servers]

    play.said = said
    yield play
    loop.run(exits.aclose())


def test_an_agent_sticks_to_one_server(round_of):
    first = round_of(1)
    assert all(first)
    assert sum(map(len, first)) == AGENTS
    assert round_of(2) == first


def test_only_a_failed_servers_agents_move_and_they_come_back(servers, round_of, monkeypatch):
    home = round_of(1)
    servers[0].outage = True
    moved = round_of(2)
    assert sum(map(len, moved)) == AGENTS
    assert [moved[n] - home[0] for n in range(3)] == [set(), home[1], home[2]]
    assert len(round_of.said) == 1
    servers[0].outage = False
    assert round_of(3) == moved
    later(monkeypatch)
    round_of(4)
    assert round_of(5) == home


def later(monkeypatch):
    now = pool.monotonic
    monkeypatch.setattr(pool, "monotonic", lambda: now() + pool.REST_SECONDS + 1)


@pytest.mark.parametrize("fault", ["hangs", "ignores schemas"])
def test_a_server_that_comes_back_unfit_gets_no_agents(servers, round_of, monkeypatch, fault):
    servers[0].outage = True
    moved = round_of(1)
    servers[0].outage = False
    if fault == "hangs":
        monkeypatch.setattr(pool, "PROOF_SECONDS", 0.2)
        servers[0].delay = lambda call: 2
    else:
        servers[0].script["canary"] = lambda call: Raw("BANANA")
    later(monkeypatch)
    assert round_of(2) == moved == round_of(3)


def test_a_server_in_a_bad_spell_loses_its_agents(servers, round_of):
    servers[0].script |= dict.fromkeys(["turn", "canary"], lambda call: Raw(""))
    _, *others = round_of(1)
    assert len(set().union(*others)) == AGENTS
    assert "has failed" in round_of.said[0]


def test_with_every_server_down_it_is_an_outage(servers, round_of):
    for server in servers:
        server.outage = True
    with pytest.raises(Unreachable):
        round_of(1)


def test_one_persons_questions_do_not_wait_behind_everyone_elses(servers):
    async def poll():
        async with Endpoint(servers[0].url, name="server", prefix="X", concurrency=1) as endpoint:
            one = pool.Pool([Chat(endpoint, "scripted", 4096)], Throttle(1), print)

            async def questions(agent):
                for _ in range(3):
                    prompt = Prompt("turn", f"agent {agent}", "", str(agent))
                    await one.complete(Request(prompt, ANYTHING, 50, 0), CONTROL)

            await together(map(questions, range(10)))

    loop.run(poll())
    places = [n for n, call in enumerate(servers[0].asked("turn")) if call.user == "0"]
    assert places == [0, 2, 4]
