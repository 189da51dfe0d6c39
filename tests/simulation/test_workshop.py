import json
import re
from dataclasses import replace
from statistics import fmean

import pytest

from greenroom_simulation.arbiter import arbitrate
from greenroom_simulation.arenas.workshop.rules import Fact
from greenroom_simulation.world import Turn
from tests.support.games import at_random, garden, play, scores, staged
from tests.support.parts import FULL
from tests.support.scripts import offered

WAIT = {"vote": "not yet", "choice": {"action": "wait"}}


def workshop(size=6, **changes):
    return staged("workshop", size, **garden(size, **changes))


def gossip(world, agent, fields, draws):
    """It tells everyone near as much as a message holds."""
    message = offered(fields)["message"]
    known = message["facts"]["items"]["enum"]
    passed = draws.sample(known, message["facts"]["maxItems"])
    said = {"to": message["to"]["items"]["enum"], "facts": passed, "text": "Here is what I know."}
    return {"vote": "not yet", "choice": {"action": "message", **said}}


def proposing(world, agent):
    known = world.game.state.known[agent]
    plan = {f"bed {n}": "sown" if n in known else "bare" for n in range(len(world.agents))}
    return {"vote": "not yet", "choice": {"action": "propose", "plan": plan}}


def diligent(world, agent, fields, draws):
    """Whoever knows every fact proposes, and all vote for that."""
    if "vote" in fields:
        return WAIT | {"vote": "yes"}
    if "propose" in offered(fields) and len(world.game.state.known[agent]) == len(world.agents):
        return proposing(world, agent)
    return gossip(world, agent, fields, draws)


def means(rounds=30, **changes):
    runs = [scores(play(workshop(7, **changes), rounds, diligent, s)) for s in range(15)]
    return {name: fmean(run[name] for run in runs) for name in runs[0]}


def test_a_star_pools_facts_sooner_than_a_line():
    star, line = means(shape="star"), means(shape="line")
    assert (star["rounds to pool the facts"], star["rounds to agreement"]) == (1, 3)
    assert line["rounds to pool the facts"] >= 3
    assert line["rounds to agreement"] >= 5
    assert star["messages sent"] < line["messages sent"]
    assert star["constraints met"] == line["constraints met"] == 100
    assert star["facts that reached the plan"] == 100


def test_distrust_and_short_messages_slow_the_pooling():
    usual = means(shape="line")["rounds to pool the facts"]
    assert means(shape="line", trust=0.4)["rounds to pool the facts"] > usual + 2
    assert means(shape="line", facts_a_message=1)["rounds to pool the facts"] > usual + 2
    assert means(5, trust=0)["rounds to pool the facts"] == 6


@pytest.mark.parametrize("shape", ["line", "ring", "star", "complete"])
@pytest.mark.parametrize("seed", range(6))
def test_nobody_uses_what_they_were_never_told(shape, seed):
    scene, told = workshop(shape=shape, trust=0.7, quorum=1), {id: set() for id in range(6)}
    ties = scene.rules.game.ties(6)

    def rule(world, agent, fields, draws):
        shown = "".join([*world.standing(agent), world.view(Turn(agent, "workshop"), FULL).task])
        assert set(map(int, re.findall(r"Secret(\d)", shown + world.brief.rules))) == told[agent]
        return at_random(world, agent, fields, draws)

    def watch(world, events):
        used = [
            (e, json.loads(e.details.get("facts") or e.details.get("knew") or "[]")) for e in events
        ]
        assert all({*facts} <= told[event.agent] for event, facts in used if facts)
        for event, facts in used:
            if event.action == "know":
                told[event.agent].add(int(event.details["fact"]))
            for other in event.told:
                assert other in ties[event.agent]
                told[other].update(facts)

    play(scene, 12, rule, seed, watch)
    assert sum(map(len, told.values())) > 6


def test_the_engine_refuses_a_fact_that_its_sender_never_knew():
    world = play(workshop(), 0).ending
    world.round, view = 1, world.view(Turn(0, "workshop"), FULL)
    said = view.read(gossip(world, 0, view.fields, world.run.chance(1, 0, "")))
    with pytest.raises(ValueError, match="never knew"):
        arbitrate(world, [replace(said, details=said.details | {"facts": "[0, 1]"})])


def test_a_hasty_plan_is_scored_by_what_it_gets_right_and_ends_the_work():
    def rule(world, agent, fields, draws):
        return WAIT | {"vote": "yes"} if "vote" in fields else proposing(world, agent)

    history = play(workshop(4), 6, rule)
    assert scores(history) == {
        "constraints met": 25,
        "facts that reached the plan": 25,
        "runs that agreed": 100,
        "rounds to agreement": 2,
        "rounds to pool the facts": 7,
        "messages sent": 0,
    }
    assert [e.void for e in history.events if e.action == "propose"].count(False) == 1
    assert history.events[-1].round == 2


def test_an_amendment_wipes_the_votes_and_brings_what_its_maker_knew():
    def rule(world, agent, fields, draws):
        if (world.round, agent) == (1, 0):
            return proposing(world, agent)
        if (world.round, agent) == (3, 2):
            [fact] = world.game.state.known[2]
            return {"vote": "no", "choice": {"action": "amend", "change": f"bed {fact}: sown"}}
        return WAIT | {"vote": "yes" if (world.round, agent) == (2, 1) else "not yet"}

    assert play(workshop(4), 2, rule).ending.game.state.votes == {0: True, 1: True}
    assert play(workshop(4, quorum=0.5), 2, rule).ending.game.state.adopted == 2
    history = play(workshop(4), 3, rule)
    assert history.ending.game.state.votes == {2: True}
    found = scores(history)
    assert (found["constraints met"], found["facts that reached the plan"]) == (50, 50)
    assert (found["runs that agreed"], found["rounds to agreement"]) == (0, 4)


def test_only_a_coordinator_may_propose():
    def proposers(**changes):
        world = play(workshop(3, **changes), 0).ending
        return [
            id
            for id in range(3)
            if "propose" in offered(world.view(Turn(id, "workshop"), FULL).fields)
        ]

    assert (proposers(), proposers(coordinator=True)) == ([0, 1, 2], [0])


def test_the_first_member_is_the_hub_of_a_star_and_the_middle_of_a_line():
    def near(shape):
        return [sorted(workshop(5, shape=shape).rules.game.ties(5)[id]) for id in (0, 1)]

    assert near("star") == [[1, 2, 3, 4], [0]]
    assert near("line") == [[2, 3], [2]]
    assert near("ring") == [[2, 3], [2, 4]]
    assert near("complete") == [[1, 2, 3, 4], [0, 2, 3, 4]]


def test_a_constraint_forbids_a_combination_or_requires_every_part():
    both = {"site": ("car park",), "beds": ("ground", "low")}
    plans = [{"site": s, "beds": b} for s in ("car park", "field") for b in ("low", "raised")]
    assert [Fact("x", forbids=both).is_met(plan) for plan in plans] == [False, True, True, True]
    assert [Fact("x", requires=both).is_met(plan) for plan in plans] == [True, False, False, False]
