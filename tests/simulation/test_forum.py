import re
from collections import Counter

import pytest

from greenroom_adapters import loop
from greenroom_simulation.events import Origin
from greenroom_simulation.mind.turn import turn
from greenroom_simulation.scheduled import ScheduledEvent
from greenroom_simulation.text import estimate_tokens
from greenroom_simulation.tokens import Estimator
from greenroom_simulation.world import Turn
from tests.support import scripts
from tests.support.parts import FULL, agent
from tests.support.society import Puppets, crowd, only, rehearse, scene


def forum(mind=None, **rules):
    return Puppets(scene(crowd(30), platforms=["forum"], forum=rules, mind=mind or {}))


def votes(world, action, post, count):
    for voter in range(10, 10 + count):
        world.do(voter, action, post)


def test_votes_rank_threads():
    world = forum()
    liked, plain, loathed = (world.do(id, "post", text="Hm.") for id in (1, 2, 3))
    votes(world, "upvote", liked, 3)
    votes(world, "downvote", loathed, 3)
    assert Counter(tuple(world.feed(0, seed)) for seed in range(50)).most_common(1)[0][0] == (
        liked,
        plain,
        loathed,
    )


@pytest.mark.parametrize(("hours", "winner"), [(12.5, 1), (3, 2)])
def test_a_new_thread_overtakes_a_popular_one_sooner_with_fewer_hot_hours(hours, winner):
    world = forum(hot_hours=hours)
    votes(world, "upvote", world.do(1, "post", text="Old."), 9)
    world.round += 8
    world.do(2, "post", text="New.")
    assert world.first_in(0, winner) > 60


def buried(**rules):
    world = forum(**rules)
    world.do(1, "post", text="The timetable is a disgrace.")
    world.round += 1
    for _ in range(60):
        world.do(2, "post", text="Something else.")
    return world


def test_a_search_finds_a_post_that_is_off_the_front_page():
    world = buried(page=5)
    assert len(world.feed(0)) == 5
    assert world.first_in(0, 1) == 0
    world.do(0, "search", text="ferry timetables")
    assert world.first_in(0, 1) == 100


def test_following_a_pseudonym_brings_its_posts_and_moves_no_named_tie():
    world = buried()
    ties = list(world.network)
    later = world.do(1, "comment", 2, "Buried too.")
    assert world.first_in(0, later) == 0
    world.do(0, "follow", 1)
    assert world.first_in(0, later) == 100
    assert list(world.network) == ties


@pytest.mark.parametrize(("comments", "shown"), [(0, [1, 5]), (1, [1, 4, 5]), (2, [1, 3, 4, 5])])
def test_a_thread_is_cut_to_its_start_the_chain_and_the_best_comments(comments, shown):
    world = forum(only("answer"), comments=comments)
    root = world.do(1, "post", text="Root.")
    world.do(2, "comment", root, "Dull.")
    votes(world, "upvote", world.do(3, "comment", root, "Best."), 2)
    world.do(4, "comment", world.do(0, "comment", root, "Mine."), "To you.")
    assert list(world.sight(0).seen) == shown


@pytest.mark.parametrize("chain", [True, False])
def test_the_prompt_keeps_to_its_budget_under_a_thread_of_1000_comments(chain):
    world = forum(only("answer") | {"prompt_tokens": 4000}, comments=100)
    last = root = world.do(1, "post", text="Root. " * 46)
    for number in range(1000):
        last = world.do(
            2 + number % 20, "comment", last if chain else root, f"{number} " + "界" * 270
        )
    world.do(1, "comment", world.do(0, "comment", last, "Mine."), "To you.")
    prompt = loop.run(turn(Estimator(FULL), world, Turn(0, "forum"), lambda seen: [])).prompt
    assert world.post(root).text.strip() in prompt.user
    assert prompt.user.count("界" * 270) > 4
    assert estimate_tokens(prompt.user) <= 4000


def test_nothing_ties_a_pseudonym_to_a_name_in_another_agents_prompt(play, server):
    opening = ScheduledEvent(0, Origin.OPENING, "Who knew?", (0,))
    history = play(crowd(8), 8, [8], [opening], platforms=["forum"], mind={"reflect_every": 3})
    assert history.actions()["comment"] > 10
    for call in server.asked("turn", "poll", "reflection"):
        assert set(re.findall(r"Agent\d", call.prompt)) == {call.speaker}
    assert any("otter0 posted" in call.user for call in server.asked("turn"))


def test_one_mind_carries_a_memory_from_one_platform_to_the_other(play, server):
    play(crowd(6), 8, platforms=["microblog", "forum"])
    tweets = [
        call.user for call in server.asked("turn") if "repost" in scripts.offered(call.fields)
    ]
    assert any(re.search(r"\(you did\) otter\d .* on the forum", user) for user in tweets)


def test_shares_divide_turns_between_platforms_and_an_institution_keeps_to_its_name():
    agents = [agent(id, institution=id == 0) for id in range(20)]
    for share, expected in ((1.5, 0.5), (6, 0.8)):
        staged = scene(agents, platforms=["microblog", "forum"], forum={"share": share})
        events = rehearse(staged, 20).events
        assert {event.platform for event in events if event.agent == 0} == {"microblog"}
        places = [event.platform for event in events if event.agent]
        assert places.count("forum") / len(places) == pytest.approx(expected, abs=0.06)


@pytest.mark.parametrize("platforms", [["forum"], ["microblog", "forum"]])
def test_one_who_has_no_pseudonym_is_never_anonymous(platforms):
    agents = [agent(0, stakeholder=True, handle=""), *map(agent, (1, 2, 3))]
    history = rehearse(scene(agents, platforms=platforms), 12)
    own = [event for event in history.events if event.agent == 0]
    assert {(e.platform, history.scene.name(e)) for e in own} == {(platforms[0], "Agent0")}
    assert any(event.pseudonymous for event in history.events)
