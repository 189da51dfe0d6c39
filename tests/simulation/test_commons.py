import json
from collections import Counter
from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest

from greenroom_adapters import loop
from greenroom_simulation.arenas.commons.results import gini
from greenroom_simulation.arenas.commons.rules import Stock
from greenroom_simulation.cast.agent import Traits
from greenroom_simulation.mind.memory import Memory
from greenroom_simulation.mind.recall import Recall
from greenroom_simulation.world import World
from tests.support.games import POND, VALLEY, at_random, doing, play, scores, staged
from tests.support.parts import FULL

SEEDS = range(12)


def commons(size=2, zones=POND, **section):
    return staged("commons", size, zones=zones, **section)


def of(history, action):
    return [event for event in history.events if event.action == action]


def state(history):
    return history.ending.game.state


def each_its_own(*rules):
    return lambda world, agent, *rest: rules[agent](world, agent, *rest)


def fitfully(world, agent, fields, draws):
    return draws.random() > 0.1 and at_random(world, agent, fields, draws)


@pytest.mark.parametrize("seed", SEEDS)
def test_goods_are_conserved_and_come_only_from_growth_finds_and_newcomers(seed):
    scene = commons(5, VALLEY, ration={"water": 2})
    totals = Counter(water=30 + 10, food=25 + 10, coins=100 + 50)
    sources, sinks = {"nightfall", "search", "arrive"}, {"pass", "nightfall", "fined", "die"}

    def watch(world, events):
        for event in events:
            for good, amount, source, target in json.loads(event.details["effects"])["moves"]:
                assert amount > 0
                assert source is not None or event.action in sources
                assert target is not None or event.action in sinks
                totals[good] += amount * ((source is None) - (target is None))
        held = [own for holder, own in world.game.state.goods.items() if holder is not None]
        assert all(amount >= 0 for own in held for amount in own.values())
        assert sum(held, Counter()) == +totals

    history = play(scene, 40, fitfully, seed, watch)
    assert {"gather", "betray", "die"} <= {event.action for event in history.events}


@pytest.mark.parametrize("seed", SEEDS)
def test_the_dead_never_act_and_each_place_passes_to_a_newcomer_on_the_same_model(seed):
    scene = commons(5, VALLEY)
    scene = replace(scene, agents=[replace(a, model=f"model {a.id}") for a in scene.agents])
    history, dead, living = play(scene, 60, fitfully, seed), set(), set(range(5))
    for event in history.events:
        if event.action == "arrive":
            assert event.addressee in dead
            assert history.agents[event.agent].model == history.agents[event.addressee].model
            living.add(event.agent)
            continue
        assert {event.agent, event.addressee, *event.told} - {None} <= living
        if event.action == "die":
            dead.add(event.agent)
            living.remove(event.agent)
    assert len(dead) >= 5
    assert sorted(history.agents[id].model for id in living) == [f"model {n}" for n in range(5)]
    assert len({agent.name for agent in history.agents}) == 5 + len(dead)
    assert len(scene.agents) == 5


def greedy(world, agent, fields, draws):
    carried = world.game.state.goods[agent]
    good = min(draws.sample(["water", "food"], 2), key=carried.__getitem__)
    if world.game.state.bodies[agent].energy < 10:
        return doing("rest")(world, agent, fields, draws)
    return doing("gather", good=good, amount=8)(world, agent, fields, draws)


def lawful(world, agent, fields, draws):
    """As greedy as the ration allows."""
    body, ration = world.game.state.bodies[agent], world.rules.game.ration
    if not ration:
        return greedy(world, agent, fields, draws)
    due = [(good, left) for good, n in ration.items() if (left := n - body.taken.get(good, 0))]
    rule = doing("gather", good=due[0][0], amount=due[0][1]) if due else doing("rest")
    return rule(world, agent, fields, draws)


def test_greed_exhausts_a_commons_that_a_quota_preserves():
    for seed in range(20):
        free, rationed = (
            scores(play(commons(6, ration=ration), 75, lawful, seed))
            for ration in ({}, {"water": 3, "food": 2})
        )
        assert (free["water left"], free["food left"], free["survival"]) == (0, 0, 0)
        assert min(rationed["water left"], rationed["food left"]) > 70
        assert (rationed["survival"], rationed["ration kept"]) == (100, 100)


class AtRandom:
    def __init__(self, seed):
        self.draws = np.random.default_rng(seed)

    async def embed(self, texts):
        return [v / np.linalg.norm(v) for v in self.draws.standard_normal((len(texts), 64), "f4")]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_betrayal_is_recalled_when_the_betrayer_returns(seed):
    """Agent 0 cheats agent 1, and is away for five days, while agent 1 lives among others."""
    zones = {"Pond": POND["Pond"], "Hill": {"paths": ["Pond"]}}
    scene, recalled = commons(3, zones, kit={"food": 50, "water": 50}), {}

    def rule(world, agent, fields, draws):
        reply = doing("gather", "cooperate", good="food", amount=1 + world.round % 3)(
            world, agent, fields, draws
        )
        away = {"intent": "deceive" if world.round == 1 else "avoid", "destination": "Hill"}
        return (
            reply | (away | ({"destination": "Pond"} if world.round >= 27 else {}))
            if agent == 0
            else reply
        )

    history, embedder = play(scene, 27, rule, seed), AtRandom(seed)
    world = World(history.run, history.scene)
    memory, recall = Memory(world, [], embedder), Recall(world.rules, {1})
    for world.round in range(28):
        world.apply(events := history.by_round[world.round])
        recall.learn(loop.run(memory.record(events)))
        [concern] = loop.run(embedder.embed(["concern"]))
        found = recall.recall(1, world.round, FULL, concern, (), world.surroundings(1))
        recalled[world.round] = [str(each) for each in found]
    assert len(recalled[26]) == len(recalled[27]) == 10
    assert recalled[27][0].startswith("(you saw) Agent0 betrayed Agent1 at Pond on day 1")
    assert "(you distrust them" in "".join(world.standing(1))
    assert not recalled[26][0].startswith("(you saw) Agent0 betrayed")


@pytest.mark.parametrize(
    ("intents", "action", "water", "health"),
    [
        (("cooperate", "cooperate"), "share", [6, 6], [100, 100]),
        (("deceive", "cooperate"), "betray", [12, 0], [100, 100]),
        (("negotiate", "deceive"), "betray", [8, 4], [100, 100]),
        (("deceive", "avoid"), "clash", [10, 2], [100, 100]),
        (("attack", "avoid"), "clash", [10, 2], [100, 100]),
        (("avoid", "cooperate"), "encounter", [10, 2], [100, 100]),
    ],
)
def test_a_meeting_resolves_by_its_two_intents(intents, action, water, health):
    rule = each_its_own(
        doing("gather", intents[0], good="water", amount=8), doing("rest", intents[1])
    )
    history = play(commons(), 1, rule)
    assert len(of(history, action)) == 1
    assert [state(history).goods[id]["water"] for id in (0, 1)] == water
    assert [state(history).bodies[id].health for id in (0, 1)] == health


def test_an_attacker_wins_about_half_of_even_fights_and_only_then_takes_anything():
    rule, wins = each_its_own(doing("rest", "attack"), doing("rest", "negotiate")), 0
    for seed in range(60):
        after = state(play(commons(), 1, rule, seed))
        wins += (won := after.bodies[1].health < after.bodies[0].health)
        assert after.goods[0]["coins"] == (15 if won else 10)
    assert 20 < wins < 40


def test_those_who_negotiate_swap_what_each_has_too_much_of():
    rule = each_its_own(
        *(doing("gather", "negotiate", good=g, amount=6) for g in ("water", "food"))
    )
    after = state(play(commons(), 1, rule))
    assert after.held(0) == after.held(1) == {"food": 5, "water": 5, "coins": 10}


def test_the_table_moves_trust_and_a_variant_of_it_moves_it_otherwise():
    rule = each_its_own(doing("rest", "deceive"), doing("rest", "cooperate"))
    lenient = {"deceive": {"cooperate": {"trust": -1, "reputation": 0}}}
    trust = [
        play(commons(table=t), 1, rule).ending.network.tie(1, 0).sentiment for t in ({}, lenient)
    ]
    assert trust == pytest.approx([-0.5, -0.1])


def test_whoever_is_caught_over_the_ration_puts_back_the_excess_and_pays_in_sight_of_others():
    rule = each_its_own(doing("gather", good="water", amount=8), doing("rest"))
    history = play(commons(ration={"water": 3}, detection=1, fine=4), 1, rule)
    [fined] = of(history, "fined")
    assert fined.informs == (1,)
    assert state(history).held(0) == {"food": 2, "water": 5, "coins": 6}
    assert scores(history)["ration kept"] == 0
    caught = [
        len(of(play(commons(ration={"water": 3}, detection=0.25), 1, rule, s), "fined"))
        for s in range(80)
    ]
    assert 0.12 < fmean(caught) < 0.4


def test_reaching_past_the_ration_breaks_it_even_at_a_dry_stock():
    zones = {"Pond": {"stocks": {"water": {"amount": 16}, "food": {"amount": 9}}}}
    history = play(
        commons(8, zones, ration={"water": 3}, detection=0),
        1,
        doing("gather", good="water", amount=8),
    )
    assert scores(history)["ration kept"] == 0


def test_a_worker_that_learns_of_a_round_later_has_the_same_moods():
    history = play(commons(4), 6)
    late = World(history.run, history.scene)
    late.round = 7
    late.apply(history.events)
    moods = [[world.tempers.of(id, 7) for id in range(4)] for world in (late, history.ending)]
    assert moods[0] == moods[1]
    assert any(temper.mood for temper in moods[0])


def test_a_market_deals_at_its_prices_and_only_in_what_each_side_has():
    zones = {"Fair": VALLEY["Fair"] | {"paths": ["Pond"]}} | POND
    scene = commons(
        2, zones, prices={"food": 4, "water": 9}, purse=9, kit={"coins": 10, "water": 3}
    )
    rule = each_its_own(doing("buy", good="food", amount=5), doing("rest"))
    assert state(play(scene, 1, rule)).held(0) == {"coins": 2, "water": 3, "food": 2}
    rule = each_its_own(doing("sell", good="water", amount=5), doing("rest"))
    assert state(play(scene, 1, rule)).held(0) == {"coins": 19, "water": 2}


def test_a_search_finds_things_at_the_published_odds():
    scene = commons(20, {"Wood": VALLEY["Wood"]}, needs={"water": 0})
    found = [
        state(play(scene, 1, doing("search"), s)).goods[id]["medicine"]
        for s in SEEDS
        for id in range(20)
    ]
    assert fmean(found) == pytest.approx(0.5, abs=0.1)


def test_the_weary_get_nothing_and_go_nowhere():
    def rule(world, agent, fields, draws):
        reply = doing("gather", good="water", amount=1)(world, agent, fields, draws)
        return reply | ({"destination": "Wood"} if world.round == 11 else {})

    history = play(
        commons(2, VALLEY | {"Spring": VALLEY["Spring"] | {"stocks": {"water": {"amount": 99}}}}),
        11,
        rule,
    )
    assert of(history, "gather")[-1].details["outcome"] == "was too tired to do it"
    assert of(history, "move") == []


def test_a_stock_renews_from_what_is_left_and_dries_from_its_day():
    stock = Stock(100, renews=0.5, dries=0.2, dries_from=3)
    assert [stock.after(*given) for given in ((0, 1), (40, 1), (90, 2), (90, 3), (90, 4))] == [
        0,
        60,
        100,
        80,
        64,
    ]


def test_needs_set_how_soon_the_idle_die():
    def died(**needs):
        [death, _] = of(play(commons(kit={}, needs=needs), 16, doing("rest")), "die")
        return death.round, death.details["cause"]

    assert died(food=0, water=3) == (11, "thirst")
    assert died(food=2, water=0) == (14, "hunger")


def test_traits_start_equal_and_drift_only_with_what_happens():
    scene = commons(kit={"food": 20, "water": 20})
    odd = replace(scene.agents[0], traits=Traits(openness=0.9))
    assert scene.rules.game.starting(odd).traits == Traits()
    assert commons(equal_traits=False).rules.game.starting(odd).traits == odd.traits
    quiet = play(replace(scene, agents=[scene.agents[0]]), 10, doing("rest")).ending
    assert quiet.tempers.of(0, 10).traits == Traits()
    rule = each_its_own(doing("rest", "deceive"), doing("rest", "cooperate"))
    cheat, victim = (play(scene, 4, rule).ending.tempers.of(id, 4).traits for id in (0, 1))
    assert cheat.conscientiousness < 0.5 < victim.neuroticism


def test_an_agent_is_offered_only_what_is_there_and_no_more_than_it_can_carry():
    world = World(play(scene := commons(3, VALLEY, carry=4), 0).run, scene)
    world.round = 1
    fields = world.view(world.turns()[0], FULL).fields
    gather, rest = (branch["properties"] for branch in fields["choice"]["anyOf"])
    assert (gather["good"]["enum"], gather["amount"]["maximum"]) == (["water"], 4)
    assert rest["action"]["enum"] == ["rest"]
    assert fields["destination"]["enum"] == ["Spring", "Fair", "Wood"]
    assert all("intent" in world.view(turn, FULL).fields for turn in world.turns())


def test_gini():
    assert [gini(v) for v in ([0, 0], [3, 3], [0, 0, 0, 8], [1, 3])] == [0, 0, 0.75, 0.25]
