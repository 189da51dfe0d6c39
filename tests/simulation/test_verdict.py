"""The pretest's verdict, on readers whose true reactions are known."""

from random import Random

import pytest

from greenroom_simulation.cast.strata import stratified
from greenroom_simulation.pretest.reactions import NO_DRAFT, Reaction
from greenroom_simulation.pretest.verdict import Obstacle, judge
from greenroom_simulation.readings import Measure
from tests.support.parts import agent

TRIALS = 100


def reactions(readers, drafts, level, wordings=4):
    """`level(draft, reader, wording)` is in points."""
    return {
        draft: {
            r.id: Reaction(
                {Measure.SUPPORT: {n: level(draft, r, n) / 100 for n in range(wordings)}}
            )
            for r in readers
        }
        for draft in (NO_DRAFT, *drafts)
    }


def verdict(level, readers=None, drafts="ab", error=0, passed_gate=True):
    readers = readers or [agent(id) for id in range(20)]
    return judge(readers, reactions(readers, drafts, level), error, passed_gate=passed_gate)


def noisy(gaps, people, wordings, seed):
    """Readers differ by 15 points, in their taste for a draft by 6, and in each answer by 5. A
    wording favours a draft by 1.5 points, however many read it.
    """
    random, readers = Random(seed), [agent(id) for id in range(people)]
    names = (NO_DRAFT, *gaps)
    start = {reader.id: random.gauss(50, 15) for reader in readers}
    taste = {(name, id): random.gauss(0, 6) for name in names for id in start}
    bias = {(name, n): random.gauss(0, 1.5) for name in names for n in range(wordings)}

    def level(draft, reader, n):
        true = start[reader.id] + gaps.get(draft, 0) + taste[draft, reader.id] + bias[draft, n]
        return min(max(true + random.gauss(0, 5), 0), 100)

    return judge(readers, reactions(readers, gaps, level, wordings), 0, passed_gate=True)


@pytest.mark.parametrize(("drafts", "people", "wordings"), [(2, 60, 4), (2, 6, 2), (6, 20, 4)])
def test_identical_drafts_seldom_get_a_winner(drafts, people, wordings):
    gaps = dict.fromkeys("abcdef"[:drafts], 0)
    winners = [noisy(gaps, people, wordings, seed).winner for seed in range(TRIALS)]
    assert TRIALS - winners.count(None) <= 0.05 * TRIALS


def test_a_planted_gap_of_ten_points_is_found():
    winners = [noisy({"a": 0, "b": 10}, 60, 4, seed).winner for seed in range(TRIALS)]
    assert winners.count("b") >= 0.8 * TRIALS
    assert "a" not in winners


def test_more_people_do_not_close_an_interval_that_wordings_hold_open():
    def width(people):
        readers = [agent(id) for id in range(people)]
        lead = verdict(lambda d, r, n: 50 + (d == "a") * (2 + 4 * n), readers).effect("a", "b")
        return lead.high - lead.low

    assert width(2000) == pytest.approx(width(20), rel=0.02)
    assert width(2000) > 10


def test_a_winner_must_lead_under_every_wording():
    found = verdict(lambda draft, reader, n: 50 + (draft == "a") * (30 if n else -1))
    assert (found.ranking, found.winner, found.obstacle) == (["a", "b"], None, Obstacle.WORDINGS)


def test_a_winner_must_beat_the_models_error_by_more_among_more_drafts():
    def level(draft, reader, n):
        return 50 + 8 * (draft == "a")

    assert verdict(level, error=4).winner == "a"
    assert verdict(level, error=6).obstacle is Obstacle.ERROR
    assert verdict(level, error=4, drafts="abcdefgh").obstacle is Obstacle.ERROR
    assert verdict(level, passed_gate=False).obstacle is Obstacle.GATE


def test_weights_decide_and_a_lost_segment_is_named():
    def level(draft, reader, n):
        return 50 + (draft == "a") * (-20 if reader.segment == "Nurses" else 20)

    def readers(weight):
        nurses = [agent(id, segment="Nurses", weight=weight) for id in range(5)]
        return [*nurses, *(agent(id) for id in range(5, 40))]

    found = verdict(level, readers(1))
    assert (found.winner, found.effect("a", "b").difference) == ("a", pytest.approx(15))
    assert [(e.segment, round(e.difference)) for e in found.lost] == [("Nurses", -20)]
    assert [(g.segment, g.small) for g in found.groups[1:]] == [
        ("Nurses", True),
        ("Commuters", False),
    ]
    assert verdict(level, readers(20)).ranking == ["b", "a"]


def test_a_gutted_pretest_names_no_winner():
    readers = [agent(id) for id in range(20)]
    given = reactions(readers, "ab", lambda draft, reader, n: 50 + 20 * (draft == "a"))
    del given["b"][0]
    assert judge(readers, given, 0, passed_gate=True).winner == "a"
    del given["a"][1], given[NO_DRAFT][2]
    found = judge(readers, given, 0, passed_gate=True)
    assert (found.obstacle, found.missing) == (Obstacle.MISSING, 3)


@pytest.mark.parametrize("seed", range(20))
def test_a_sample_by_strata_has_every_stratum_at_its_whole_weight(seed):
    random = Random(seed)
    members = [(random.choices("abc", [90, 9, 1])[0], random.uniform(0.2, 3)) for _ in range(500)]
    drawn = stratified(members, size := random.randint(3, 100))
    assert len(drawn) == size
    for name in "abc":
        own = sum(weight for place, weight in drawn.items() if members[place][0] == name)
        assert own == pytest.approx(sum(weight for stratum, weight in members if stratum == name))
