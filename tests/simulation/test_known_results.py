"""With agents that follow a rule, the engine must give what theory does, over many seeds."""

import random
from statistics import fmean, stdev

import networkx
import pytest

from greenroom_simulation.analysis.cascades import cascades
from greenroom_simulation.analysis.measures import cross_camp_exposure
from greenroom_simulation.network.ties import Tie
from greenroom_simulation.scheduled import Choice
from tests.support.parts import agent
from tests.support.society import crowd, only, preferring, rehearse, rumour, scene

ALONG_TIES_ALONE = {"microblog": {"discovery": 0}, "mind": only("react")}


def ties_of(graph, strength):
    return [Tie(a, b, "friend", strength()) for a, b in graph.to_directed().edges]


def spread(staged, seed, rounds=14, **audience):
    """Everyone reposts whatever reaches them."""
    [cascade] = cascades(rehearse(staged, rounds, preferring("repost"), [rumour(**audience)], seed))
    return cascade


def sleepless(size):
    return [agent(id) for id in range(size)]


def test_a_hubs_rumour_reaches_further_than_a_leafs():
    ties = ties_of(networkx.barabasi_albert_graph(40, 2, seed=1), lambda: 0.2)
    staged = scene(sleepless(40), ties, **ALONG_TIES_ALONE)
    hub, leaf = (
        [spread(staged, seed, 7, choice=choice).reach.total for seed in range(60)]
        for choice in (Choice.BEST_CONNECTED, Choice.LEAST_CONNECTED)
    )
    assert fmean(hub) > 2 * fmean(leaf)


@pytest.mark.parametrize("most", [0.4, 0.8])
def test_cascade_sizes_agree_with_a_direct_independent_cascade_calculation(most):
    draw = random.Random(0)
    ties = ties_of(networkx.watts_strogatz_graph(14, 4, 0.3, seed=2), lambda: draw.uniform(0, most))

    def direct():  # The model is equivalent to keeping each tie with the chance of its strength.
        kept = networkx.DiGraph((t.target, t.source) for t in ties if draw.random() < t.strength)
        kept.add_node(0)
        return 1 + len(networkx.descendants(kept, 0))

    staged = scene(sleepless(14), ties, **ALONG_TIES_ALONE)
    engine = [spread(staged, seed, 11, agents=(0,)).reach.total for seed in range(600)]
    theory = [direct() for _ in range(6000)]
    assert abs(fmean(engine) - fmean(theory)) < 3 * stdev(theory) / len(engine) ** 0.5
    assert stdev(engine) == pytest.approx(stdev(theory), rel=0.2)
    assert engine.count(1) / 600 == pytest.approx(theory.count(1) / 6000, abs=0.06)


def test_a_rumour_on_a_sure_chain_goes_one_step_a_round():
    staged = scene(sleepless(5), ties_of(networkx.path_graph(5), lambda: 1), **ALONG_TIES_ALONE)
    cascade = spread(staged, 0, agents=(0,))
    assert (cascade.depth, cascade.rounds) == (5, 5)
    assert cascade.reach_by_round() == {n: n for n in range(1, 6)}


def test_under_a_linear_threshold_one_source_is_not_enough_where_two_are():
    ties = ties_of(networkx.watts_strogatz_graph(12, 4, 0), lambda: 1)
    network = {"exposure": "linear_threshold", "threshold": 0.5}
    staged = scene(sleepless(12), ties, network=network, **ALONG_TIES_ALONE)
    assert [spread(staged, 0, agents=seeds).reach.total for seeds in [(0,), (0, 1)]] == [1, 12]
    simple = scene(sleepless(12), ties, **ALONG_TIES_ALONE)
    assert spread(simple, 0, agents=(0,)).reach.total == 12


def test_with_drawn_thresholds_a_post_crosses_a_tie_by_its_share_of_the_weight():
    ties = [Tie(1, 0, "friend", 0.6), Tie(1, 2, "friend", 0.9), Tie(1, 3, "friend", 0.5)]
    staged = scene(sleepless(4), ties, network={"exposure": "linear_threshold"}, **ALONG_TIES_ALONE)
    crossed = fmean(spread(staged, seed, 4, agents=(0,)).reach.total > 1 for seed in range(400))
    assert crossed == pytest.approx(0.3, abs=0.06)


def test_a_higher_echo_chamber_weight_lowers_cross_camp_exposure():
    def exposure(weight, seed):
        staged = scene(crowd(20), microblog={"echo_chamber": weight}, mind=only("write"))
        history = rehearse(staged, 4, preferring("post"), seed=seed)
        return cross_camp_exposure(history, history.events)

    for seed in range(12):
        assert exposure(0, seed) > exposure(0.5, seed) > exposure(3, seed)
