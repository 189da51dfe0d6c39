import re
from itertools import product

import pytest

from greenroom_simulation.arenas.backchannel.table import Intent, table
from tests.support import scripts
from tests.support.command import ROOT
from tests.support.model_server import Raw
from tests.support.society import crowd, rehearse, scene

ALONE = {"platforms": ["backchannel"], "backchannel": {"every": 1}}


def meet(first, second, afterwards="keep it private", **rules):
    def declare(view, random):
        intent = first if "You meet Agent1" in view.task else second
        return {"i_say": "Let us talk.", "intent": intent, "afterwards": afterwards}

    staged = scene(crowd(2, 2), platforms=["backchannel"], backchannel={"every": 1, **rules})
    return rehearse(staged, 1, declare)


@pytest.mark.parametrize(("first", "second"), list(product(Intent, repeat=2)))
def test_each_pair_of_intents_moves_trust_and_reputation_as_the_manual_says(first, second):
    manual = (ROOT / "docs/method.md").read_text().replace("−", "-")
    row = re.search(rf"^\| {first} \|(.+)\|$", manual, re.MULTILINE)[1].split("|")
    trust, reputation = map(int, row[list(Intent).index(second)].split("/"))
    world = meet(first, second).ending
    assert world.network.tie(1, 0).sentiment == pytest.approx(trust / 10)
    assert world.tempers.reputation(0) == pytest.approx(reputation / 10)


def test_no_intent_earns_the_best_reputation_against_every_other():
    rules = table({})
    best = [
        {m for m in Intent if rules[m][t].reputation == max(rules[o][t].reputation for o in Intent)}
        for t in Intent
    ]
    assert not set.intersection(*best)


def test_a_study_can_change_a_cell_and_the_agents_are_shown_it(play, server):
    changed = {"attack": {"avoid": {"trust": -9, "reputation": 7}}}
    assert meet("attack", "avoid", table=changed).ending.tempers.reputation(0) == pytest.approx(0.7)
    play(crowd(2, 2), 1, platforms=["backchannel"], backchannel={"every": 1, "table": changed})
    assert ["attack: -4/2 -3/-1 -3/-2 -9/7 -1/2" in c.user for c in server.asked("turn")] == [
        True
    ] * 2


@pytest.mark.parametrize(("every", "meetings", "sides"), [(1, 1, 12), (3, 1, 4), (1, 9, 24)])
def test_stakeholders_alone_meet_on_the_schedule(every, meetings, sides):
    rules = {"every": every, "meetings": meetings}
    history = rehearse(scene(crowd(9, 5), platforms=["backchannel"], backchannel=rules), 6)
    assert history.actions() == {"meet": sides}
    assert {event.agent for event in history.events} <= set(range(5))


@pytest.mark.parametrize(
    ("second", "afterwards", "tellers"),
    [
        ("deceive", "keep it private", []),
        ("deceive", "go public if wronged", [0]),
        ("negotiate", "go public if wronged", []),
        ("negotiate", "go public", [0]),
    ],
)
def test_a_meeting_is_made_public_as_its_sides_chose(second, afterwards, tellers):
    posts = meet("cooperate", second, afterwards).posts.values()
    assert [post.agent for post in posts] == tellers
    assert all(f"Agent1 came to {second}" in post.text for post in posts)


@pytest.mark.parametrize(
    ("afterwards", "knowing"), [("keep it private", {0, 1}), ("go public", {0, 1, 2, 3})]
)
def test_only_the_two_remember_a_meeting_unless_one_tells(play, server, afterwards, knowing):
    def turn(call):
        meeting = {"i_say": "The Quillby deal.", "intent": "deceive", "afterwards": afterwards}
        return scripts.turn(call) | (meeting if "intent" in call.fields else {})

    server.script["turn"] = turn
    play(crowd(4, 2), 3, [3], platforms=["square", "backchannel"], mind={"memories": 9})

    def speakers(words):
        calls = (call for call in server.asked("turn", "poll") if "intent" not in call.fields)
        return {int(call.speaker[5:]) for call in calls if words in call.user}

    assert speakers("deceive") == knowing
    assert speakers("Quillby") == {0, 1}
    # Each declared blind.
    assert not any(
        "Quillby" in call.user for call in server.asked("turn") if "intent" in call.fields
    )


def test_a_meeting_to_which_one_side_gave_no_usable_reply_changes_nothing(play, server):
    server.script["turn"] = lambda call: (
        Raw(None) if call.speaker == "Agent1" else scripts.turn(call)
    )
    history = play(crowd(2, 2), 2, **ALONE)
    assert [(e.agent, e.void) for e in history.events] == [(0, True)] * 2
    assert history.ending.tempers.reputation(0) == 0
    assert not any("met Agent1" in c.user for c in server.asked("turn"))


def test_a_wrong_is_held_against_the_other_at_the_next_meeting(play, server):
    server.script["turn"] = lambda call: (
        scripts.turn(call) | {"intent": "deceive" if call.speaker == "Agent0" else "cooperate"}
    )
    play(crowd(2, 2), 2, **ALONE)
    first, second = (call.user for call in server.asked("turn") if call.speaker == "Agent1")
    assert "You are unsure of them. Your reputation is 0, and theirs 0." in first
    assert "You distrust them. Your reputation is -2, and theirs 3." in second
