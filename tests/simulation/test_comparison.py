import random
from dataclasses import replace
from statistics import fmean, stdev

import pytest
from scipy import stats

from greenroom_simulation.analysis.comparison import align, compare, lead
from greenroom_simulation.analysis.history import History
from greenroom_simulation.analysis.intervals import for_look, interval, replicates_needed
from greenroom_simulation.analysis.outcomes import OVERALL, Outcome, outcomes
from greenroom_simulation.cast.agent import Stance
from greenroom_simulation.cast.leaning import Lean
from greenroom_simulation.events import Event, Origin
from greenroom_simulation.polls import Reading
from greenroom_simulation.readings import Measure
from greenroom_simulation.scene import Run
from greenroom_simulation.tones import Tone
from tests.support.parts import agent
from tests.support.society import BRIEF, crowd, scene

CAST = scene([agent(id, segment="AB"[id % 2]) for id in range(8)])


def run(variant, replicate, ending, events=(), tones=None, cast=CAST, **others):
    """`others` are the other measures' levels at the end."""
    levels = {Measure(name): level for name, level in others.items()}
    readings = [Reading(0, id, {Measure.SUPPORT: 0.45} | levels) for id in range(8)]
    readings += [
        Reading(1, id, {Measure.SUPPORT: support} | levels) for id, support in enumerate(ending)
    ]
    return History(Run(variant, replicate, 0), cast, events, readings, tones or {})


def noisy(seed, effects, replicates=5, look=1):
    """Each agent answers with a noise of 14 points, on top of a mood that its replicate shares."""
    draw = random.Random(seed)
    moods = [draw.gauss(0.42, 0.05) for _ in range(replicates)]
    runs = [
        run(name, n, [min(max(draw.gauss(mood + lift, 0.14), 0), 1) for _ in range(8)])
        for name, lift in effects.items()
        for n, mood in enumerate(moods, 1)
    ]
    return compare(runs, look)


def test_adding_replicates_until_there_is_a_winner_seldom_finds_a_false_one():
    def finds_one(seed, allowing):
        draw = random.Random(seed)
        gaps = [draw.gauss(0, 7) for _ in range(20)]
        looks = enumerate(range(5, 21), 1)
        ends = (interval(gaps[:n], for_look(1, look if allowing else 1), 0) for look, n in looks)
        return any(low > 0 or high < 0 for low, high in ends)

    assert sum(finds_one(seed, allowing=False) for seed in range(400)) > 60
    assert sum(finds_one(seed, allowing=True) for seed in range(400)) < 30
    first, second = (lead(noisy(0, {"a": 0, "b": 0}, look=n), "a", "b") for n in (1, 2))
    assert second.low < first.low < first.high < second.high


def test_no_winner_is_named_from_a_gutted_poll():
    runs = [
        run(name, n, [level + n / 100] * (8 if n > 1 else 3))
        for n in range(1, 6)
        for name, level in (("a", 0.2), ("b", 0.8))
    ]
    assert (compare(runs).winner, compare(runs).too_many_missing) == (None, True)
    assert compare(runs[2:]).winner == "b"


def test_identical_variants_seldom_have_a_winner_or_any_clear_difference():
    comparisons = [noisy(seed, {"a": 0, "b": 0}) for seed in range(200)]
    means = [lead(comparison, "a", "b").difference for comparison in comparisons]
    assert stdev(means) * 5**0.5 == pytest.approx(7, abs=0.7)
    assert sum(comparison.winner is not None for comparison in comparisons) <= 20
    segments = [[d for d in c.differences if d.group != OVERALL] for c in comparisons]
    assert sum(any(d.clear for d in found) for found in segments) <= 20


def test_a_planted_effect_of_15_points_is_found_four_times_in_five():
    comparisons = [noisy(seed, {"a": 0, "b": 0.15}) for seed in range(200)]
    winners = [comparison.winner for comparison in comparisons]
    assert winners.count("b") >= 160
    assert "a" not in winners
    found = [lead(comparison, "a", "b") for comparison in comparisons]
    assert sum(d.low <= 15 <= d.high for d in found) >= 180


def test_the_interval_is_students_and_widens_with_the_number_of_variants():
    gaps = [4, 9, -2, 12, 6]
    assert interval(gaps, 1, 0) == pytest.approx(stats.ttest_1samp(gaps, 0).confidence_interval())
    two, three = (lead(noisy(1, dict.fromkeys(names, 0)), "a", "b") for names in ("ab", "abc"))
    assert two.difference == three.difference
    assert three.high - three.low > 1.3 * (two.high - two.low)


def test_a_winner_must_beat_every_other_variant():
    tied = noisy(3, {"poor": -0.3, "good": 0.2, "as good": 0.2}, replicates=8)
    assert (tied.winner, tied.ranking[-1]) == (None, "poor")
    assert lead(tied, "good", "poor").clear
    assert noisy(3, {"poor": -0.3, "good": 0.3, "fair": 0}, replicates=8).winner == "good"


def test_the_replicates_said_to_be_needed_do_find_the_gap():
    gaps, draw = [4, 9, -6, 12, -1], random.Random(0)
    needed = replicates_needed(gaps, 1, 0)
    tries = [[draw.gauss(fmean(gaps), stdev(gaps)) for _ in range(needed)] for _ in range(400)]
    assert fmean(interval(values, 1, 0)[0] > 0 for values in tries) == pytest.approx(0.8, abs=0.06)
    assert replicates_needed([5, -5, 0.01], 1, 0) is None


def test_one_replicate_has_no_interval_and_no_winner():
    comparison = compare([run("a", 1, [0.1] * 8), run("b", 1, [0.9] * 8)])
    assert comparison.winner is None
    assert {(d.low, d.high, d.clear) for d in comparison.differences} == {(None, None, False)}


def test_two_equal_tiny_gaps_are_not_a_finding():
    runs = [run(name, n, [level] * 8) for name, level in (("a", 0.3), ("b", 0.31)) for n in (1, 2)]
    assert compare(runs).winner is None


def test_an_agent_that_missed_a_poll_in_one_variant_is_left_out_of_both():
    runs = [run("a", 1, [0.5] * 7 + [0.0]), run("b", 1, [0.5] * 7)]
    align(runs)
    assert lead(compare(runs), "a", "b").difference == 0


def test_reach_of_criticism_is_the_critical_share_of_what_a_group_was_shown():
    events = [
        Event(1, "microblog", 0, "post", "No.", post=1),
        Event(1, "microblog", 2, "post", "Yes.", post=2),
        Event(1, "microblog", 2, "post", "Sorry.", post=3, origin=Origin.STATEMENT),
        Event(1, "microblog", 1, "do_nothing", seen=(1, 3)),
        Event(1, "microblog", 4, "do_nothing", seen=(1, 2)),
        Event(1, "microblog", 0, "do_nothing", seen=(1, 2)),
    ]
    found = outcomes(run("a", 1, [0.9] * 7 + [0.1], events, {1: Tone.CRITICAL, 2: Tone.NEUTRAL}))
    reach = {group: value for (group, kind), value in found.items() if kind is Outcome.CRITICISM}
    assert reach == pytest.approx({OVERALL: 50, "A": 100 / 3, "B": 100})
    assert found[OVERALL, Outcome.CHANGE] == pytest.approx(35)


def test_a_leaning_public_moves_one_stance_and_takes_a_reason_from_its_new_side():
    agents = [
        agent(a.id, a.stance, stakeholder=a.id < 1, reason=str(a.stance.side)) for a in crowd(6)
    ]
    friendlier = scene(agents).under(Lean.FRIENDLIER)
    assert [a.stance for a in friendlier.agents] == [
        *(Stance.STRONGLY_AGAINST, Stance.UNDECIDED, Stance.FOR),
        *(Stance.STRONGLY_FOR, Stance.STRONGLY_FOR, Stance.AGAINST),
    ]
    assert all(a.reason == str(a.stance.side) for a in friendlier.agents)
    assert friendlier.under(Lean.FRIENDLIER) is friendlier
    [alone] = scene([agent(0, Stance.FOR)], ties=[]).under(Lean.HOSTILE).agents
    assert (alone.stance, alone.reason) == (Stance.UNDECIDED, "I can see both sides.")


def test_a_friendlier_public_is_friendlier_to_the_author_however_the_proposition_is_worded():
    staged = scene([agent(0, Stance.UNDECIDED)], [], replace(BRIEF, author_side=-1))
    assert staged.under(Lean.FRIENDLIER).agents[0].stance is Stance.AGAINST


def test_support_ranks_and_a_measure_that_favours_another_variant_is_pointed_out():
    leader = run("a", 1, [0.7] * 8, trust=0.4, belief=0.5, anger=0.6, action=0.1)
    other = run("b", 1, [0.5] * 8, trust=0.6, belief=0.51, anger=0.5, action=0.3)
    comparison = compare([other, leader])
    assert comparison.ranking == ["a", "b"]
    assert comparison.measures["b"][Measure.ANGER] == pytest.approx(50)
    found = {(d.measure, d.variant, round(d.points)) for d in comparison.disagreements}
    assert found == {("trust", "b", 20), ("anger", "b", 10)}


def test_an_agent_counts_for_its_weight():
    cast = scene([agent(id, weight=9 if id == 0 else 1 / 7) for id in range(8)])
    found = outcomes(run("a", 1, [1] + [0] * 7, cast=cast))
    assert found[OVERALL, Outcome.SUPPORT] == pytest.approx(90)
