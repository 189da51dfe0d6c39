"""Whole runs, with the real client, journal and FalkorDB."""

import re
from collections import Counter
from dataclasses import replace

import pytest

from greenroom_simulation.cast.agent import Stance
from greenroom_simulation.errors import GraphLost, GreenroomError
from greenroom_simulation.polls import PANEL_SIZE, panel, poll_rounds
from greenroom_simulation.readings import Measure
from greenroom_simulation.tones import Tone
from tests.support import scripts
from tests.support.model_server import Raw, tokens
from tests.support.parts import agent
from tests.support.society import BRIEF, EVERYWHERE, Puppets, crowd, scene, statement


def one_remark_then_silence(server):
    """Agent0 says one thing in round 1. Nobody ever does anything else."""

    def turn(call):
        first = [c for c in server.asked("turn") if c.speaker == "Agent0"] == [call]
        action = "post" if first else "do_nothing"
        return scripts.turn(call, "The pier at Quillby is rotten.", [action])

    server.script["turn"] = turn


def test_a_fact_from_round_1_that_has_left_the_feed_reaches_a_later_prompt(play, server):
    one_remark_then_silence(server)
    history = play(
        [agent(id, Stance.UNDECIDED) for id in (0, 1)],
        rounds=5,
        microblog={"window_hours": 1},
    )
    assert [(post.round, post.agent) for post in history.posts.values()] == [(1, 0)]
    last = {call.speaker: call.user for call in server.asked("turn")}
    assert '(you saw) Agent0 posted: "The pier at Quillby is rotten."' in last["Agent1"]
    assert '(you did) Agent0 posted: "The pier at Quillby' in last["Agent0"]
    assert "Your feed" not in last["Agent1"]


def test_a_round_is_written_to_the_graph_while_the_next_is_with_the_model(play, server):
    asked_by_then = {}

    class Watched:
        def __init__(self, graph):
            self.graph = graph

        async def add(self, facts):
            asked_by_then.update((fact.round, len(server.asked("turn"))) for fact in facts)
            await self.graph.add(facts)

    play(crowd(4), rounds=3, tamper=Watched)
    assert 4 < asked_by_then[1] <= 8 < asked_by_then[2] <= asked_by_then[3] == 12


def test_a_graph_that_fails_behind_the_round_stops_the_run(play, server):
    class Failing:
        def __init__(self, graph):
            pass

        async def add(self, facts):
            if facts:
                raise GraphLost("gone")

    with pytest.raises(GraphLost):
        play(crowd(4), rounds=5, tamper=Failing)
    assert len(server.asked("turn")) <= 8


def test_a_poll_leaves_no_trace_in_a_run(play):
    assert play(crowd(5), rounds=3, polls=[0, 1, 2, 3]).events == play(crowd(5), rounds=3).events


@pytest.mark.parametrize(("side", "support"), [(1, 0.25), (-1, 0.75)])
def test_each_measure_is_the_expected_answer_and_support_is_turned_towards_the_author(
    play, server, side, support
):
    shares = {"1": 0.5, "4": 0.5}
    server.script["poll"] = lambda call: {"answer": shares}
    for place, purpose in enumerate(scripts.POLLS[1:], 1):
        server.script[purpose] = lambda call, place=place: scripts.at_level(call, place / 5)
    history = play(crowd(1), 1, [1], brief=replace(BRIEF, author_side=side))
    levels = [history.levels[measure][1][0] for measure in Measure]
    assert levels == pytest.approx([support, 0.2, 0.4, 0.6, 0.8])


def test_a_later_poll_differs_from_the_first_only_by_what_happened(play, server):
    play([agent(0, activity=0), agent(1)], 2, [0, 2], [statement(1, 1, "Quillby closes.")])
    first, later = (call for call in server.asked("poll") if call.speaker == "Agent0")
    assert later.user == first.user
    assert later.system.startswith(first.system)
    assert ("Quillby" in first.system, "Quillby" in later.system) == (False, True)


def test_a_posts_tone_is_the_models_reading_of_its_words_whoever_wrote_it(play, server):
    def turn(call):
        text = f"{'Grr' if call.speaker == 'Agent0' else 'Hurrah'} {call.body['seed']}."
        return scripts.turn(call, text, ["post"]) | {"view": "strongly for"}

    def tone(call):
        found = re.findall("Grr|Hurrah", call.user)
        tones = ({"Grr": "critical", "Hurrah": "supportive"}[word] for word in found)
        return dict(zip(call.fields, tones, strict=True))

    server.script |= {"turn": turn, "tone": tone, "poll": lambda call: scripts.at_level(call, 1)}
    history = play([agent(0), agent(1)], 3, [0, 3])
    assert [post.agent for post in history.criticism.values()] == [0, 0, 0]
    assert Counter(history.tones.values()) == {Tone.CRITICAL: 3, Tone.SUPPORTIVE: 3}
    assert not any("Agent" in call.prompt for call in server.asked("tone"))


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
        shown = re.search(r'^1\. .*?: "(.+?)"', call.user, re.MULTILINE)
        copy = shown and call.body["seed"] % 2
        return scripts.turn(call, shown[1] if copy else None)

    server.script["turn"] = parrot
    texts = [post.text for post in play(crowd(6), rounds=3).posts.values()]
    assert any("repeated an earlier post" in call.user for call in server.asked("turn"))
    assert len(set(texts)) == len(texts)


def test_a_statement_reaches_everyone_from_its_round_on(play, server):
    history = play(crowd(4), rounds=3, scheduled=[statement(2, 0, "We are sorry.")])
    assert ["We are sorry." in c.system for c in server.asked("turn")] == [False] * 4 + [True] * 8
    assert [(e.round, e.agent) for e in history.events if e.scheduled] == [(2, 0)]


def test_every_statement_is_shown_whole_and_once_however_many_follow_it(play, server):
    texts = ["We have thought about it. " * 60 + "The boats are old.", "Second.", "Third.", "Last."]
    play(crowd(4), 4, [4], [statement(n, 0, text) for n, text in enumerate(texts, 1)])
    for call in (*server.asked("turn")[-4:], *server.asked(*scripts.POLLS)):
        assert [call.prompt.count(text) for text in texts] == [1] * 4


@pytest.mark.parametrize(("context", "limit"), [(32768, 1500), (4096, None)])
def test_a_prompt_keeps_to_its_budget_with_whole_posts_and_says_when_it_is_crowded(
    play, server, context, limit
):
    def verbose(call):
        text = "".join(map(chr, call.random.sample(range(0x4E00, 0x9000), 270))) + "。"
        return scripts.turn(call, text)

    server.script["turn"], server.context = verbose, context
    history = play(
        crowd(6, stakeholders=2),
        rounds=36,
        polls=[36],
        scheduled=[statement(n, 0, "Long. " * 400) for n in (1, 2, 3)],
        platforms=EVERYWHERE,
        microblog={"feed": 20},
        square={"last": 20},
        mind={"prompt_tokens": limit, "memories": 10},
    )
    calls = server.asked("turn", "poll", "reflection", "goal")
    assert {call.purpose for call in calls} == {"turn", "poll", "reflection", "goal"}
    sizes = [tokens(call.user if limit else call.prompt) for call in calls]
    assert 0.75 * (limit or context) < max(sizes) <= (limit or context)
    shown = {text for call in calls for text in re.findall("[\u4e00-\u9000]+.", call.user)}
    assert shown <= {post.text for post in history.posts.values()}
    assert any(event.crowded for event in history.events)
    assert max(Counter(server.counted).values()) == 1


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
    stances = Counter(member.stance for member in panel(scene(crowd(5000), [])))
    assert stances == dict.fromkeys(Stance, PANEL_SIZE // 5)


def test_the_few_stakeholders_of_a_large_cast_are_all_polled():
    cast = [agent(id, stakeholder=id < 8) for id in range(5000)]
    assert [member.stakeholder for member in panel(scene(cast, []))] == [True] * 8 + [False] * 92


def test_each_text_is_embedded_once_and_only_if_it_can_be_recalled(play, server):
    server.script["turn"] = lambda call: scripts.turn(
        call, prefer=["post" if call.random.random() < 0.8 else "do_nothing"]
    )
    history = play(crowd(120), rounds=1)
    posts = {post.text for post in history.posts.values()}
    assert 64 < len(posts) < 110
    assert Counter(text for text in server.embedded if text in posts) == Counter(posts)
    assert not [text for text in server.embedded if text.startswith("Agent") and "nothing" in text]


def test_posts_are_embedded_while_others_are_still_deciding(play, server):
    embedded = []

    def turn(call):
        embedded.append(len(server.embedded))
        return scripts.turn(call, prefer=["post"])

    server.script["turn"] = turn
    play(crowd(200), rounds=1)
    assert embedded[-1] >= embedded[0] + 64
