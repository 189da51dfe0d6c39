from statistics import fmean

import networkx
import pytest

from greenroom_simulation.cast.agent import Stance
from greenroom_simulation.knowledge import Fact
from greenroom_simulation.network.building import stakeholder_ties
from greenroom_simulation.network.ties import Tie
from tests.support.parts import agent
from tests.support.society import Puppets, crowd, scene


def friendships(size=500, **rules):
    return networkx.Graph((t.source, t.target) for t in scene(crowd(size), network=rules).ties)


def test_a_small_world_is_clustered_and_a_scale_free_network_has_hubs():
    small, free = friendships(), friendships(shape="scale_free")
    assert networkx.average_clustering(small) > 4 * networkx.average_clustering(free)
    assert max(dict(free.degree).values()) > 4 * max(dict(small.degree).values())


def test_rewiring_shortens_paths():
    ring, rewired = (friendships(200, rewiring=share) for share in (0, 0.2))
    paths = networkx.average_shortest_path_length
    assert paths(rewired) < paths(ring) / 3


@pytest.mark.parametrize("shape", ["small_world", "scale_free"])
def test_degree_and_homophily_shape_the_network(shape):
    side = [member.stance.side for member in crowd(500)]

    def alike(homophily):
        return fmean(
            side[a] == side[b] for a, b in friendships(shape=shape, homophily=homophily).edges
        )

    assert alike(0) == pytest.approx(0.36, abs=0.04)
    assert alike(0) + 0.05 < alike(0.5) < alike(1) - 0.1
    for degree in (4, 10):
        assert friendships(shape=shape, degree=degree).size() == pytest.approx(
            250 * degree, rel=0.03
        )


@pytest.mark.parametrize("shape", ["small_world", "scale_free"])
@pytest.mark.parametrize("size", [0, 1, 2, 3, 6, 7])
def test_a_public_smaller_than_the_degree_has_sound_ties(shape, size):
    pairs = [(t.source, t.target) for t in scene(crowd(size), network={"shape": shape}).ties]
    assert len(set(pairs)) == len(pairs) >= 2 * (size - 1)
    assert all(source != target for source, target in pairs)


def test_the_public_follows_stakeholders_by_their_influence():
    known = [agent(id, stakeholder=True, influence=i) for id, i in enumerate((0.9, 0.1, 0))]
    agents = known + [agent(id) for id in range(3, 403)]
    audiences = Puppets(scene(agents, network={"stakeholders_followed": 1})).network.audiences()
    assert [audiences[id] / 400 for id in range(3)] == pytest.approx([0.9, 0.1, 0], abs=0.05)


def test_stakeholders_ties_are_typed_and_weighted_from_the_graph():
    facts = [Fact(7, "opposes", 8, "", 0), Fact(9, "leads", 8, "", 0), Fact(7, "owns", 5, "", 0)]
    ties = stakeholder_ties(facts, {7: 0, 8: 1, 9: 2})
    assert set(ties) == {
        *(Tie(a, b, "opposes", 0.7, -0.5) for a, b in ((0, 1), (1, 0))),
        *(Tie(a, b, "leads", 0.9, 0.6) for a, b in ((1, 2), (2, 1))),
    }


@pytest.mark.parametrize(
    ("action", "stance", "plasticity", "strength", "sentiment"),
    [
        ("like", Stance.FOR, 0.2, 0.6, 0.2),
        ("reply", Stance.FOR, 0.2, 0.6, 0.2),
        ("reply", Stance.AGAINST, 0.2, 0.6, -0.2),
        ("like", Stance.FOR, 0, 0.5, 0),
    ],
)
def test_an_interaction_moves_strength_and_sentiment(
    action, stance, plasticity, strength, sentiment
):
    ties = [Tie(0, 1, "friend", 0.5), Tie(1, 0, "friend", 0.5)]
    staged = scene([agent(0), agent(1, stance)], ties, network={"plasticity": plasticity})
    world = Puppets(staged)
    world.do(0, action, world.do(1, "post", text="Hi."), "Well." * (action == "reply"))
    mine, theirs = world.network.tie(0, 1), world.network.tie(1, 0)
    assert (mine.strength, mine.sentiment) == pytest.approx((strength, sentiment))
    assert (theirs.strength, theirs.sentiment) == pytest.approx((0.5, sentiment))
    assert list(Puppets(staged).network) == ties
