"""Whole runs, with the real client, journal and FalkorDB."""

import re
from collections import Counter

import pytest

from greenroom_simulation.cast.agent import Stance
from greenroom_simulation.errors import GreenroomError
from greenroom_simulation.polls import CONTROLS, PANEL_SIZE, panel, poll_rounds
from greenroom_simulation.text import estimate_tokens
from tests.support import scripts
from tests.support.model_server import Raw
from tests.support.parts import agent
from tests.support.society import EVERYWHERE, Puppets, crowd, scene, statement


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
            self.graph, self.add = graph, graph.add

        async def between(self, first, end):
            edit = "MATCH ()-[e {name: 'POST'}]->() SET e.fact = replace(e.fact, 'pier', 'jetty')"
            await database.write(self.graph.id, edit)
            return await self.graph.between(first, end)

    one_remark_then_silence(server)
    history = play(
        [agent(id, Stance.UNDECIDED) for id in (0, 1)],
        rounds=5,
        tamper=Edited,
        microblog={"window_hours": 1},
    )
    assert [(post.round, post.agent) for post in history.posts.values()] == [(1, 0)]
    last = {call.speaker: call.user for call in server.asked("turn")}
    assert '(you saw) Agent0 posted: "The jetty at Quillby is rotten."' in last["Agent1"]
    assert '(you did) Agent0 posted: "The jetty at Quillby' in last["Agent0"]
    assert "Your feed" not in last["Agent1"]
    assert "pier" not in last["Agent1"]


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
    history = play(crowd(4), rounds=3, scheduled=[statement(2, 0, "We are sorry.")])
    assert ['Agent0: "We are sorry."' in c.user for c in server.asked("turn")] == [False] * 4 + [
        True
    ] * 8
    assert [(e.round, e.agent) for e in history.events if e.scheduled] == [(2, 0)]


def test_every_statement_of_a_round_is_shown_and_a_long_one_can_be_recalled_to_its_end(
    play, server
):
    long = "We have thought about it. " * 60 + "The boats are old."
    texts = ["First.", "Second.", "Third.", long]
    play(crowd(2), rounds=1, polls=[1], scheduled=[statement(1, 0, text) for text in texts])
    polls = [call for call in server.asked("poll") if "Just announced" in call.user]
    assert len(polls) == 4
    for call in polls:
        assert all(f'Agent0: "{text}"' in call.user for text in texts[:3])
        assert '(you read) Agent0 said: "The boats are old."' in call.user


def test_a_prompt_keeps_to_its_budget_and_its_prefix_at_round_200(play, server):
    def verbose(call):
        text = "".join(map(chr, call.random.sample(range(0x4E00, 0x9000), 270))) + "。"
        return scripts.turn(call, text)

    server.script["turn"] = verbose
    history = play(
        crowd(4, stakeholders=2, secrets=("Hush. " * 200, "Quiet. " * 200)),
        rounds=200,
        polls=[200],
        scheduled=[statement(n, 0, "Long. " * 900) for n in (1, 2, 3, 200, 200, 200)],
        platforms=EVERYWHERE,
        microblog={"feed": 20},
        square={"last": 20},
    )
    calls = server.asked("turn", "poll", "reflection", "goal")
    assert {call.purpose for call in calls} == {"turn", "poll", "reflection", "goal"}
    sizes = [estimate_tokens(call.prompt) for call in calls]
    assert 1400 < max(sizes) <= history.scene.rules.mind.prompt_tokens
    # Only the last line of the persona, with its goal, ever changes.
    assert len({call.system.rpartition("\n")[0] for call in server.asked("turn")}) == 4


def test_a_server_has_few_schemas_to_compile_however_many_posts_there_are(play, server):
    play(crowd(20), rounds=8)
    assert len({str(call.schema) for call in server.asked("turn")}) <= 14


def test_the_arbiter_refuses_an_action_on_a_post_that_was_not_seen():
    world = Puppets(scene(crowd(2)))
    post = world.do(0, "post", text="Hello.")
    with pytest.raises(ValueError, match="never saw"):
        world.do(1, "like", post, seen=())


def test_polls_fall_at_the_start_at_the_end_and_between():
    assert poll_rounds(4, None) == [0, 2, 4]
    assert poll_rounds(20, None) == [0, 7, 14, 20]
    assert poll_rounds(6, 3) == [0, 3, 6]
    assert len(poll_rounds(200, None)) == 9


def test_a_large_cast_is_polled_through_a_panel_that_mirrors_it():
    stances = Counter(member.stance for member in panel(crowd(5000)))
    assert stances == dict.fromkeys(Stance, PANEL_SIZE // 5)


def test_the_few_stakeholders_of_a_large_cast_are_all_polled():
    cast = [agent(id, stakeholder=id < 8) for id in range(5000)]
    assert [member.stakeholder for member in panel(cast)] == [True] * 8 + [False] * 92
