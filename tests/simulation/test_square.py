import pytest

from tests.support.society import crowd, only, preferring, rehearse, scene


@pytest.mark.parametrize("last", [2, 6])
def test_everyone_sees_the_last_k_posts_whoever_they_know(last):
    staged = scene(crowd(10), platforms=["square"], square={"last": last}, mind=only("write"))
    history = rehearse(staged, 2, preferring("post"))
    assert {frozenset(event.seen) for event in history.by_round[2]} == {
        frozenset(range(11 - last, 11))
    }


def test_the_last_word_does_not_always_go_to_the_last_in_the_cast():
    staged = scene(crowd(10), platforms=["square"], mind=only("write"))
    history = rehearse(staged, 10, preferring("post"))
    assert len({events[-1].agent for events in history.by_round.values()}) > 3


def test_the_square_moves_no_tie():
    history = rehearse(scene(crowd(10), platforms=["square"]), 6)
    assert {"like", "reply"} <= set(history.actions())
    assert set(history.ending.network) == set(history.scene.ties)
