from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from greenroom_simulation.analysis.comparison import compare
from greenroom_simulation.analysis.history import History
from greenroom_simulation.cast.agent import Stance
from greenroom_simulation.network.building import public_ties
from greenroom_simulation.network.ties import Tie
from greenroom_simulation.polls import Reading
from greenroom_simulation.population.archetypes import sample
from greenroom_simulation.population.donors import Donors
from greenroom_simulation.population.inference import totals
from greenroom_simulation.population.totals import Gap, Totals
from greenroom_simulation.readings import Measure
from greenroom_simulation.rules import NetworkRules
from greenroom_simulation.scene import Run
from tests.support.society import crowd, only, preferring, rehearse, rumour, scene, statement

SUPPORT = Measure.SUPPORT


def public(size, stakeholders=0):
    cast = crowd(size, stakeholders)
    return [
        a if a.stakeholder else replace(a, segment="Few" if a.id % 49 == 3 else "Many")
        for a in cast
    ]


def staged(cast, ties, size, **settings):
    sampled = sample(cast, ties, size, (), 0)
    played = replace(scene(sampled.agents, sampled.ties, **settings), headcount=sampled.headcount)
    return played, sampled.population


def test_archetypes_cover_each_segment_and_stance_and_weigh_what_they_stand_for():
    cast = public(2000, 3)
    cast[700] = replace(cast[700], secrets=("Hush.",))
    ties = list(public_ties(cast, NetworkRules(shape="scale_free"), 0))
    sampled = sample(cast, ties, 60, {900}, 0)
    population, weights = sampled.population, Counter()
    for agent in sampled.agents:
        weights[agent.segment, agent.stance] += agent.weight
    assert weights == pytest.approx(Counter((a.segment, a.stance) for a in cast), rel=1e-4)
    assert (population.kin[population.played][population.archetypes] == population.kin).all()
    assert {700, 900} <= {*population.played}
    assert not {*population.archetypes} & {*sampled.headcount.audit_ids}
    heard = np.bincount(population.targets)[population.played[3:]]
    assert heard.max() >= 3 * heard.min()
    assert population.agent(1234, 1234) == cast[1234]
    assert "Hush." not in repr(population.columns)


def test_a_public_that_would_have_no_followers_is_played_whole():
    assert sample(public(25), [], 20, (), 0) is None


def test_a_donor_is_of_the_same_kin_or_else_of_the_same_side_or_else_anyone():
    against, undecided, in_favour = (
        list(Stance).index(Stance(s)) for s in ("against", "undecided", "for")
    )
    donors = Donors(np.array([1, 1, 1]), np.array([against, 5 + against, in_favour]), 3, 10)

    def drawn(topic, kin):
        return {*donors.draw(np.full(50, topic), np.full(50, kin), np.random.default_rng(0))}

    assert drawn(1, against) == {0}
    assert drawn(1, 0) == {0, 1}
    assert drawn(1, undecided) == {0, 1, 2}
    assert drawn(2, against) == drawn(0, against) == {-1}


@pytest.mark.parametrize(("action", "reach"), [("repost", 13), ("like", 1)])
def test_followers_pass_a_rumour_along_their_own_ties_only_if_archetypes_do(action, reach):
    """Each of a ring hears the two beside it, so a rumour goes two further each round."""
    cast = [replace(agent, activity=1) for agent in public(600)]
    ties = [Tie(n, (n + step) % 600, "friend", 1) for n in range(600) for step in (-1, 1)]
    settings = {"microblog": {"discovery": 0}, "mind": only("react")}
    played, population = staged(cast, ties, 60, **settings)
    played = replace(played, ties=[Tie(n, n - 1, "friend", 1) for n in range(1, 60)])
    history = rehearse(played, 7, preferring(action), [rumour(agents=(0,))])
    [found] = totals(history, population, 7).reach.values()
    assert found.total == reach


def test_a_followers_opinion_moves_with_what_it_saw_and_not_with_its_archetypes_luck():
    cast = public(3000)
    played, population = staged(cast, [], 100, microblog={"discovery": 0})
    told = range(0, 100, 2)
    run = rehearse(played, 1, preferring("like"), [rumour(agents=tuple(told))])
    levels = {a.id: 0.3 if a.id in told else 0.7 for a in played.agents}
    readings = [Reading(1, id, {SUPPORT: level}) for id, level in levels.items()]
    found = totals(History(run.run, played, run.events, readings, {}), population, 1)
    assert found.means(["Few", "Many"], SUPPORT)[1] == pytest.approx(0.68, abs=0.03)


def test_the_audits_gap_widens_an_interval_and_can_cost_a_winner():
    played, _ = staged(public(500), [], 20)

    def compared(gap):
        histories = []
        for variant, level, missed in (("a", 0.5, 0), ("b", 0.54, gap)):
            polls = {n: dict.fromkeys(("Few", "Many"), level if n else 0.5) for n in (0, 1)}
            views, gaps = {"Few": (0, 0), "Many": (0, 0)}, {"support": Gap(5, missed, 9)}
            whole = Totals({"Few": 10, "Many": 490}, {SUPPORT: polls}, views, {}, gaps)
            readings = [Reading(n, a.id, {SUPPORT: 0.5}) for n in (0, 1) for a in played.agents]
            histories += [
                History(Run(variant, n, 0), played, [], readings, {}, whole) for n in range(5)
            ]
        return compare(histories)

    exact, rough = compared(0), compared(-5)
    assert (exact.winner, rough.winner) == ("b", None)
    assert rough.differences[0].low == pytest.approx(exact.differences[0].low - 5)
    assert rough.differences[0].high == pytest.approx(exact.differences[0].high + 5)


def test_someone_with_a_secret_stands_for_nobody():
    cast = [replace(a, secrets=("Hush.",)) if a.id < 10 else a for a in public(600)]
    played, population = staged(cast, [], 12)
    run = rehearse(played, 1, preferring("like"))
    readings = [Reading(1, a.id, {SUPPORT: 0.1 if a.secrets else 0.7}) for a in played.agents]
    found = totals(History(run.run, played, run.events, readings, {}), population, 1)
    assert found.means(["Few", "Many"], SUPPORT)[1] == pytest.approx(0.69)


def test_followers_read_a_statement_though_no_archetype_is_awake():
    played, population = staged([replace(a, activity=0.5) for a in public(800, 1)], [], 10)
    played = replace(played, agents=[replace(agent, activity=0) for agent in played.agents])
    history = rehearse(played, 1, None, [statement(1, 0, "Fares will rise.")])
    [found] = totals(history, population, 1).reach.values()
    assert found.total == pytest.approx(400, abs=50)


def test_a_stakeholder_who_met_a_rumour_by_the_small_casts_luck_does_not_tell_everyone():
    cast = public(20_000, 1)
    played, population = staged(cast, [Tie(n, 0, "follows", 1) for n in range(1, 20_000)], 20)
    quiet = [a if a.id < 2 else replace(a, activity=0) for a in played.agents]
    history = rehearse(
        replace(played, agents=quiet), 3, preferring("repost"), [rumour(agents=(1,))]
    )
    assert {event.agent for event in history.responses[1]} == {0, 1}
    assert totals(history, population, 3).reach[1].spreaders == 1
