from collections import Counter
from itertools import combinations

import pytest

from greenroom_simulation.analysis.cascades import cascades
from greenroom_simulation.analysis.coalitions import clash, coalitions
from greenroom_simulation.analysis.history import Camp, History
from greenroom_simulation.analysis.inflections import inflections
from greenroom_simulation.analysis.language import language
from greenroom_simulation.analysis.measures import measure
from greenroom_simulation.analysis.opinion import opinion, polarisation
from greenroom_simulation.analysis.structure import Structure
from greenroom_simulation.brief import Brief
from greenroom_simulation.events import Event
from greenroom_simulation.polls import Reading
from greenroom_simulation.readings import Measure
from greenroom_simulation.scene import Run
from greenroom_simulation.tones import Tone
from tests.support.parts import agent
from tests.support.society import Puppets, crowd, scene

EVENTS = [
    Event(1, "microblog", 0, "post", "Worth it.", post=1),
    Event(1, "microblog", 1, "post", "Too dear.", post=2),
    Event(2, "microblog", 0, "reply", "It is not.", post=3, target=2, addressee=1, seen=(2,)),
    Event(2, "microblog", 1, "like", target=1, addressee=0, seen=(1,)),
    Event(2, "microblog", 2, "repost", target=2, addressee=1, seen=(2,)),
]
TONES = {1: Tone.SUPPORTIVE, 2: Tone.CRITICAL, 3: Tone.SUPPORTIVE}


def history(*polls):
    readings = [
        Reading(n, id, {Measure.SUPPORT: p})
        for n, poll in enumerate(polls)
        for id, p in enumerate(poll)
    ]
    agents = [agent(id, segment="AAB"[id]) for id in range(3)]
    staged = scene(agents, brief=Brief((), "A 25% rise is right."))
    return History(Run("test", 1, 0), staged, EVENTS, readings, TONES)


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


def test_opinion_is_described_by_its_distribution_variance_and_polarisation():
    found = opinion([0.0, 0.1, 0.9, 1.0], [1] * 4)
    assert (found.distribution, found.variance) == ([2, 0, 0, 0, 2], pytest.approx(0.205))
    shapes = ([0, 0, 1, 1], [0, 1, 1, 1], [0.4, 0.6], [0.6, 1])
    even = [polarisation(shape, [1] * len(shape)) for shape in shapes]
    assert even == pytest.approx([1, 0.5, 0.2, 0])


def test_a_weight_counts_as_so_many_people():
    weighted, repeated = (
        opinion([0.1, 0.7, 0.9], [3, 1, 1]),
        opinion([0.1] * 3 + [0.7, 0.9], [1] * 5),
    )
    for figure in ("mean", "variance", "polarisation"):
        assert getattr(weighted, figure) == pytest.approx(getattr(repeated, figure))


def test_language_is_measured_by_shared_pairs_of_words():
    def of(*texts):
        found = language(Event(1, "square", 0, "post", text, post=1) for text in texts)
        return found and (found.similarity, found.distinct)

    assert of("a b c", "A, b c!") == pytest.approx((1, 0.5))
    assert of("a b c", "a b d", "x y z") == pytest.approx((0.5 / 3, 5 / 6))
    assert of("a b c") is None


def test_two_triangles_and_a_bridge_have_the_structure_worked_out_by_hand():
    links = [*combinations((0, 1, 2), 2), *combinations((3, 4, 5), 2), (2, 3)]
    structure = Structure(Counter(links), seed=0)
    whole, half = structure.shape(), structure.shape({0, 1})
    assert structure.communities == [[0, 1, 2], [3, 4, 5]]
    figures = whole.modularity, whole.clustering, whole.path_length, whole.pagerank
    assert figures == pytest.approx((5 / 14, 7 / 9, 27 / 15, 1))
    assert (half.communities, half.clustering, half.path_length) == (1, 1, 2)
    assert max(structure.pagerank, key=structure.pagerank.get) == 5


def test_a_cascade_counts_those_who_saw_any_of_it_and_its_longest_chain():
    world = Puppets(scene(crowd(6)))
    root = world.do(0, "post", text="Look.")
    world.do(1, "repost", root)
    world.round = 3
    quote = world.do(2, "quote", root, "Well.", via=1)
    world.do(3, "like", quote)
    world.do(0, "do_nothing", seen=(quote,))
    world.do(4, "post", text="Unseen.")
    wide, lone = cascades(world.history())
    assert (wide.reach_by_round(), wide.reach.spreaders, wide.depth) == ({1: 1, 3: 3}, 2, 2)
    assert (lone.reach.total, lone.depth) == (0, 0)


def test_measures_are_given_for_each_round_and_segment():
    start, first, second = measure(SWAYED, 2)
    assert (start.everyone.turns, start.everyone.network, first.everyone.posts) == (0, None, 2)
    assert {name: part.turns for name, part in second.segments.items()} == {"A": 2, "B": 1}
    assert second.segments["A"].opinion.polarisation == pytest.approx(0.8)
    assert second.segments["B"].opinion.mean == 0.2
    assert sum(part.network.pagerank for part in second.segments.values()) == pytest.approx(1)
