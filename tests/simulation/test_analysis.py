import pytest

from greenroom_simulation.analysis.coalitions import clash, coalitions
from greenroom_simulation.analysis.commentary import Commentary, comment
from greenroom_simulation.analysis.history import Camp, History
from greenroom_simulation.analysis.inflections import inflections
from greenroom_simulation.brief import Brief
from greenroom_simulation.events import Action, Event
from greenroom_simulation.polls import Reading
from greenroom_simulation.world import Run
from tests.support.parts import Quiet, agent, with_client

EVENTS = [
    Event(1, "microblog", 0, Action.POST, "Worth it.", post=1),
    Event(1, "microblog", 1, Action.POST, "Too dear.", post=2),
    Event(2, "microblog", 0, Action.REPLY, "It is not.", post=3, target=2, addressee=1, seen=(2,)),
    Event(2, "microblog", 1, Action.LIKE, target=1, addressee=0, seen=(1,)),
    Event(2, "microblog", 2, Action.REPOST, target=2, addressee=1, seen=(2,)),
]


def history(*polls):
    readings = [Reading(n, id, p) for n, poll in enumerate(polls) for id, p in enumerate(poll)]
    return History(Run("test", 1, 0), [agent(id) for id in range(3)], EVENTS, readings)


SWAYED = history((0.9, 0.1, 0.6), (0.9, 0.1, 0.62), (0.9, 0.1, 0.2))


def test_an_agent_that_misses_a_poll_makes_no_swing():
    support = history((0.9, 0.1, 0.0), (0.9, 0.3)).support(SWAYED.agents)
    assert support == pytest.approx({0: 0.5, 1: 0.6})


def test_coalitions_follow_the_last_poll_and_count_endorsements():
    opponents, supporters = coalitions(SWAYED)
    assert (opponents.camp, [member.id for member in opponents.members]) == (Camp.OPPONENTS, [1, 2])
    assert (opponents.endorsements, opponents.endorsements_within) == (2, 1)
    assert [post.post for post in supporters.posts] == [1, 3]
    assert [post.post for post in clash(SWAYED)] == [2, 3]


def test_an_inflection_names_who_moved_and_what_they_had_seen():
    [found] = inflections(SWAYED)
    assert (found.first_round, found.last_round, found.post.text) == (2, 2, "Too dear.")
    assert found.change == pytest.approx(-0.14)
    assert [move.agent.id for move in found.moves] == [2]


def test_a_steady_run_has_no_inflection():
    assert inflections(history((0.9, 0.1, 0.5), (0.88, 0.14, 0.5))) == []


@pytest.mark.parametrize(
    "prose",
    [
        "About 70% of riders object.",
        "They say that it costs $900.",
        "Some 25% of riders object.",
        "Eighty per cent of riders object.",
        'One rider called it "daylight robbery".',
        "One rider called it 'daylight robbery' today.",
        "They side with Senator Blythe.",
    ],
)
def test_prose_with_a_number_a_quotation_or_a_new_name_is_left_out(server, prose):
    server.script["commentary"] = lambda call: dict.fromkeys(call.fields, prose)
    written = with_client(
        server, lambda c: comment(c.model, SWAYED, Brief((), "A 25% rise is right."), Quiet())
    )
    assert written == Commentary(None, None, None)
