"""Whole runs, with the real client, journal and FalkorDB."""

import re
from collections import Counter
from itertools import count

import pytest

from greenroom_adapters.graph.runs import FalkorRunGraph
from greenroom_simulation.analysis.history import History
from greenroom_simulation.brief import Brief
from greenroom_simulation.cast.agent import Stance
from greenroom_simulation.engine import Engine, Schedule
from greenroom_simulation.errors import GreenroomError
from greenroom_simulation.events import Action, Decision, Event, Statement
from greenroom_simulation.memory import Memory
from greenroom_simulation.microblog.arena import Microblog
from greenroom_simulation.microblog.timeline import FEED_ROUNDS
from greenroom_simulation.polls import CONTROLS, PANEL_SIZE, panel, poll_rounds
from greenroom_simulation.prompts import PROMPT_TOKENS
from greenroom_simulation.recall import Recall
from greenroom_simulation.swarm import LocalSwarm
from greenroom_simulation.text import estimate_tokens
from greenroom_simulation.world import Run, World, arbitrate
from tests.support import scripts
from tests.support.model_server import Raw
from tests.support.parts import Quiet, agent, with_client

BRIEF = Brief(("Fares rise in March.",), "The rise is right.")


def crowd(size):
    return [agent(id, list(Stance)[id % 5]) for id in range(size)]


@pytest.fixture
def play(server, database):
    numbers = count()

    def run(agents, rounds, polls=(), statements=(), seed=0, tamper=None, **options):
        async def job(client):
            journal = client.store.begin_run(Run("test", 1, seed))
            graph = await FalkorRunGraph.create(database, f"run{next(numbers)}", agents, "Fares")
            world = World(journal.run, BRIEF, agents, Microblog(agents))
            concerns = await client.embedder.embed([agent.reason for agent in agents])
            read_from = tamper(graph) if tamper else graph
            swarm = LocalSwarm(world, client.model, Recall(read_from), concerns, Quiet())
            memory = Memory(world, [], graph, client.embedder)
            engine = Engine(world, swarm, memory, journal, Quiet())
            await engine.play(Schedule(rounds, polls, statements))
            return History(journal.run, agents, journal.events(), journal.readings())

        return with_client(server, job, seed=seed, **options)

    return run


def one_remark_then_silence(server):
    """Agent0 says one thing in round 1. Nobody ever does anything else."""

    def turn(call):
        first = [c for c in server.asked("turn") if c.speaker == "Agent0"] == [call]
        reply = scripts.turn(call, "The pier at Quillby is rotten.")
        return reply | {"action": "post" if first else "do_nothing"}

    server.script["turn"] = turn


def test_a_fact_from_round_1_that_has_left_the_feed_reaches_a_later_prompt_through_the_graph(
    play, server, database
):
    class Edited:
        """Changes the fact in FalkorDB itself, so only recall from there can show the change."""

        def __init__(self, graph):
            self.graph = graph

        async def since(self, id):
            edit = "MATCH ()-[e {name: 'POST'}]->() SET e.fact = replace(e.fact, 'pier', 'jetty')"
            await database.write(self.graph.id, edit)
            return await self.graph.since(id)

    one_remark_then_silence(server)
    history = play(
        [agent(id, Stance.UNDECIDED) for id in (0, 1)], rounds=FEED_ROUNDS + 3, tamper=Edited
    )
    assert [(post.round, post.agent) for post in history.posts.values()] == [(1, 0)]
    last = {call.speaker: call.user for call in server.asked("turn")}
    assert '(you saw) Agent0 posted: "The jetty at Quillby is rotten."' in last["Agent1"]
    assert '(you did) Agent0 posted: "The jetty at Quillby' in last["Agent0"]
    assert "Your feed" not in last["Agent1"]
    assert "pier" not in last["Agent1"]


def test_an_agent_recalls_only_what_it_could_know(play, server):
    history = play(crowd(20), rounds=4)
    knows = {id: set() for id in range(20)}
    for event in history.events:
        knows[event.agent] |= {event.post, *event.seen}
        if event.addressee is not None:
            knows[event.addressee].add(event.post)
    recalled = Counter()
    for call in server.asked("turn"):
        known = {history.posts[id].text for id in knows[int(call.speaker[5:])] if id}
        for source, text in re.findall(r'^- \((.+?)\) .*?: "(.+)"$', call.user, re.MULTILINE):
            recalled[source] += 1
            assert text in known
    assert set(recalled) == {"you did", "you saw", "you were told"}


def test_every_action_occurs_and_acts_only_on_what_was_seen_in_the_snapshot(play):
    history = play(crowd(12), rounds=8)
    assert set(history.actions()) == set(Action)
    assert list(history.posts) == list(range(1, len(history.posts) + 1))
    for event in history.events:
        assert event.target is None or event.target in event.seen
        for seen in map(history.posts.get, event.seen):
            assert event.round - FEED_ROUNDS <= seen.round < event.round
            assert seen.agent != event.agent


def test_timing_cannot_change_a_run_and_the_seed_can(play, server):
    one_by_one = play(crowd(8), rounds=4, polls=[0, 4], concurrency=1)
    server.delay = lambda call: call.random.random() / 50
    at_once = play(crowd(8), rounds=4, polls=[0, 4], concurrency=8)
    assert (at_once.events, at_once.polls) == (one_by_one.events, one_by_one.polls)
    assert play(crowd(8), rounds=4, seed=1).events != one_by_one.events


def test_a_poll_leaves_no_trace_in_a_run(play):
    assert play(crowd(5), rounds=3, polls=[0, 1, 2, 3]).events == play(crowd(5), rounds=3).events


def test_a_model_that_favours_the_first_option_polls_as_neutral(play, server):
    server.script["poll"] = lambda call: {
        "answer": dict(zip(call.fields["answer"]["enum"], (0.9, 0.1), strict=True))
    }
    assert play(crowd(2), rounds=1, polls=[0]).polls[0] == pytest.approx({0: 0.5, 1: 0.5})


def test_a_model_that_agrees_more_after_reading_any_post_shows_no_swing(play, server):
    server.script["poll"] = lambda call: scripts.agreeing(0.6 if "(you " in call.user else 0.3)
    polls = play(crowd(4), rounds=3, polls=[0, 2, 3]).polls
    assert polls[3] == pytest.approx(polls[0])
    assert len(server.asked("poll")) == 4 * 2 * (3 + CONTROLS)


def test_a_failed_turn_is_not_recorded_as_doing_nothing(play, server):
    server.script["turn"] = lambda call: (
        Raw(None) if call.speaker == "Agent1" else scripts.turn(call)
    )
    assert {event.agent for event in play(crowd(3), rounds=2).events} == {0, 2}


@pytest.mark.parametrize("size", [2, 30])
@pytest.mark.parametrize("purpose", ["turn", "poll"])
def test_a_run_whose_turns_or_polls_all_fail_stops(play, server, purpose, size):
    server.script[purpose] = lambda call: Raw(None)
    with pytest.raises(GreenroomError, match=f"Stopping.*{purpose}"):
        play(crowd(size), rounds=1, polls=[0, 1])


def test_an_agent_that_parrots_a_post_is_asked_again(play, server):
    def parrot(call):
        shown = re.search(r'wrote.*?: "(.+)"', call.user)
        copy = shown and "not used" not in call.user
        return scripts.turn(call, shown[1] if copy else None)

    server.script["turn"] = parrot
    texts = [post.text for post in play(crowd(6), rounds=3).posts.values()]
    assert any("repeated an earlier post" in call.user for call in server.asked("turn"))
    assert len(set(texts)) == len(texts)


def test_a_statement_reaches_everyone_from_its_round_on(play, server):
    history = play(crowd(4), rounds=3, statements=[Statement(2, 0, "We are sorry.")])
    assert ["Agent0: We are sorry." in c.user for c in server.asked("turn")] == [False] * 4 + [
        True
    ] * 8
    assert [(e.round, e.agent) for e in history.events if e.scheduled] == [(2, 0)]


def test_every_statement_of_a_round_is_shown_and_a_long_one_can_be_recalled_to_its_end(
    play, server
):
    long = "We have thought about it. " * 60 + "The boats are old."
    texts = ["First.", "Second.", "Third.", long]
    play(crowd(2), rounds=1, polls=[1], statements=[Statement(1, 0, text) for text in texts])
    polls = [call for call in server.asked("poll") if "Just announced" in call.user]
    assert len(polls) == 4
    for call in polls:
        assert all(f"Agent0: {text}" in call.user for text in texts[:3])
        assert "(you read) The boats are old." in call.user


def test_a_prompt_keeps_to_its_budget_and_its_prefix_however_long_the_run(play, server):
    def verbose(call):
        text = "".join(map(chr, call.random.sample(range(0x4E00, 0x9000), 270))) + "。"
        return scripts.turn(call, text)

    server.script["turn"] = verbose
    play(
        crowd(4),
        rounds=40,
        polls=[40],
        statements=[Statement(n, 0, "Long. " * 900) for n in (1, 2, 3)],
    )
    calls = server.asked("turn", "poll")
    assert max(estimate_tokens(call.prompt) for call in calls) <= PROMPT_TOKENS
    assert len({call.system for call in calls}) == 4
    assert len({str(call.schema) for call in calls}) <= 12


def test_the_arbiter_refuses_an_action_on_a_post_that_was_not_seen():
    world = World(Run("test", 1, 0), BRIEF, crowd(2), Microblog(crowd(2)))
    world.apply([Event(0, "microblog", 0, Action.POST, "Hello.", post=1)])
    with pytest.raises(ValueError, match="never saw"):
        arbitrate(world, [Decision(1, Action.LIKE, target=1)])


def test_polls_fall_at_the_start_at_the_end_and_between():
    assert poll_rounds(5, None) == [0, 2, 4, 5]
    assert poll_rounds(6, 3) == [0, 3, 6]
    assert len(poll_rounds(200, None)) == 9


def test_a_large_cast_is_polled_through_a_panel_that_mirrors_it():
    stances = Counter(member.stance for member in panel(crowd(5000)))
    assert stances == dict.fromkeys(Stance, PANEL_SIZE // 5)


def test_the_few_stakeholders_of_a_large_cast_are_all_polled():
    cast = [agent(id, stakeholder=id < 8) for id in range(5000)]
    assert [member.stakeholder for member in panel(cast)] == [True] * 8 + [False] * 92
