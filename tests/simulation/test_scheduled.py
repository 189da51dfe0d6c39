"""The clock, scheduled events and the block list."""

from collections import Counter
from datetime import UTC, timedelta

import pytest

from greenroom_adapters import loop
from greenroom_simulation.clock import Clock
from greenroom_simulation.events import Origin
from greenroom_simulation.network.ties import Tie
from greenroom_simulation.scheduled import Choice, ScheduledEvent
from tests.support import scripts
from tests.support.parts import agent
from tests.support.society import Puppets, crowd, only, rehearse, rumour, scene

USUAL = {"hourly_activity": Clock().hourly_activity}


def turns_by_round(rounds, **clock):
    history = rehearse(scene(crowd(60), clock=USUAL | clock, mind=only("write")), rounds)
    return Counter(event.round for event in history.events)


def test_agents_sleep_at_night_by_the_local_hour():
    assert turns_by_round(1)[1] == 60
    assert turns_by_round(1, start="2030-01-07 03:00")[1] < 10
    assert turns_by_round(1, start="2030-01-07 09:00Z", timezone="America/Chicago")[1] < 10
    assert turns_by_round(2, hourly_activity=[0] * 10 + [1] * 14, minutes_per_round=60) == {2: 60}


def test_a_round_keeps_its_length_when_the_clocks_change():
    settings = {"start": "2030-03-31 00:30", "timezone": "Europe/London"}
    clock = scene([], clock=settings).rules.clock
    assert [f"{clock.time(n):%H:%M}" for n in (1, 2)] == ["00:30", "02:00"]
    assert clock.time(2).astimezone(UTC) - clock.time(1).astimezone(UTC) == timedelta(minutes=30)


def test_facts_in_the_graph_carry_the_simulated_time(play, database):
    clock = {"start": "2031-06-01 09:00", "timezone": "Asia/Tokyo", "minutes_per_round": 45}
    play([agent(0)], 2, clock=clock)
    times = loop.run(database.read("run0", "MATCH ()-[e]->() RETURN e.valid_at ORDER BY e.number"))
    assert [time[:16] for [time] in times] == ["2031-06-01T00:00", "2031-06-01T00:45"]


def test_an_opening_post_is_in_feeds_from_the_first_round_but_is_no_announcement(play, server):
    opening = ScheduledEvent(0, Origin.OPENING, "Have you heard?", segment="commuters")
    history = play(crowd(4), 1, scheduled=[opening])
    assert (history.posts[1].round, history.posts[1].agent in range(4)) == (0, True)
    assert sum(history.posts[1].id in event.seen for event in history.by_round[1]) == 3
    assert not any("Have you heard?" in call.system for call in server.calls)


def test_news_reaches_everyone_on_every_platform_from_its_round_on(play, server):
    news = ScheduledEvent(2, Origin.NEWS, "A boat has sunk.")
    play(crowd(6), 2, scheduled=[news], platforms=["forum", "microblog"])
    told = ["A boat has sunk." in call.system for call in server.asked("turn")]
    assert told == [False] * 6 + [True] * 6


@pytest.mark.parametrize("platform", ["microblog", "forum", "square"])
def test_a_rumour_wakes_those_who_are_told_it_and_stays_with_them_if_they_keep_it(
    play, server, platform
):
    server.script["turn"] = lambda call: scripts.turn(call, prefer=["do_nothing"])
    agents = [agent(0, activity=0), agent(1), agent(2)]
    mind = only("react", "write")
    history = play(agents, 3, [3], [rumour(agents=(0,))], platforms=[platform], mind=mind)
    assert [event.round for event in history.events if event.agent == 0] == [1]
    assert {call.speaker for call in server.calls if "sold" in call.user} == {"Agent0"}


@pytest.mark.parametrize(
    ("audience", "told"),
    [
        ({"choice": Choice.BEST_CONNECTED}, (1,)),
        ({"choice": Choice.BEST_CONNECTED, "count": 2}, (1, 2)),
        ({"choice": Choice.LEAST_CONNECTED}, (3,)),
        ({"segment": "press"}, (0,)),
    ],
)
def test_a_rumour_is_seeded_by_connection_within_the_public_or_a_segment(audience, told):
    agents = [agent(0, stakeholder=True, segment="Press"), *map(agent, (1, 2, 3))]
    heard = [(1, 0), (2, 0), (3, 0), (2, 1), (3, 1), (1, 2)]
    staged = scene(agents, [Tie(*pair, "friend", 1) for pair in heard])
    assert rehearse(staged, 1, scheduled=[rumour(**audience)]).posts[1].told == told


@pytest.mark.parametrize(
    ("text", "withheld"),
    [
        ("Time to STRIKE!", True),
        ("Time to ｓｔｒｉｋｅ.", True),
        ("Sink  the boats.", True),
        ("我们要罢工了", True),
        ("A striker scored.", False),
    ],
)
def test_the_block_list_matches_whole_words_however_they_are_typed(text, withheld):
    world = Puppets(scene(crowd(2), block=["strike", "sink the boats", "罢工"]))
    world.do(0, "post", text=text)
    assert (world.events[0].withheld, world.feed(1) == []) == (withheld, withheld)


def test_a_withheld_answer_reaches_nobody_not_even_by_memory(play, server):
    server.script["turn"] = lambda call: scripts.turn(
        call, f"Strike, says n{call.speaker}!" if "reply" in scripts.offered(call.fields) else None
    )
    history = play(crowd(8), 5, block=["strike"], mind={"repetition": 1})
    assert sum(event.withheld for event in history.events) > 3
    for call in server.asked("turn"):
        assert call.user.count("says n") == call.user.count(f"says n{call.speaker}")
