import pytest

from greenroom_simulation.cast.agent import Stance
from greenroom_simulation.model import Rejected
from greenroom_simulation.network.ties import Tie
from tests.support.parts import agent
from tests.support.scripts import offered
from tests.support.society import Puppets, only, scene

READER, FRIEND, STRANGER, CROWD = range(4)


def town(stranger=None, mind=None, **weights):
    agents = [agent(READER, interests=("school runs",)), *map(agent, (1, 2, 3))]
    agents[STRANGER] = agent(STRANGER, **stranger or {})
    return Puppets(
        scene(agents, [Tie(READER, FRIEND, "friend", 1)], microblog=weights, mind=mind or {})
    )


def crowded(**weights):
    """One post by the stranger among 200 others."""
    world = town(**weights)
    world.do(STRANGER, "post", text="Hello.")
    for _ in range(200):
        world.do(CROWD, "post", text="Hello.")
    return world


def test_following_brings_an_authors_posts_and_unfollowing_takes_them_away():
    world = crowded()
    assert world.first_in(READER, 1) < 10
    world.do(READER, "follow", 1)
    posts = [world.do(STRANGER, "post", text="More.") for _ in range(8)]
    assert sum(world.first_in(READER, post) for post in posts) > 90
    world.do(READER, "unfollow", 1)
    assert sum(world.first_in(READER, post) for post in posts) < 20


def test_a_repost_carries_a_post_to_the_reposters_followers_and_says_who_carried_it():
    world = crowded(mind=only("answer"))
    world.do(FRIEND, "repost", 1)
    assert world.first_in(READER, 1) == 100
    assert "Agent2 posted (reposted by Agent1)" in world.sight(READER).task


def test_an_answer_reaches_the_one_answered_once():
    world = crowded()
    answer = world.do(STRANGER, "reply", world.do(READER, "post", text="Hi."), "No.")
    assert world.first_in(READER, answer) == 100
    world.do(READER, "do_nothing", seen=(answer,))
    assert world.first_in(READER, answer) == 0


def test_a_muted_account_cannot_reach_the_reader_by_any_way():
    world = town()
    world.do(READER, "mute", world.do(STRANGER, "post", text="Boo."))
    world.do(FRIEND, "repost", world.do(STRANGER, "post", text="Boo again."))
    world.do(STRANGER, "reply", world.do(READER, "post", text="Hi."), "Boo.")
    world.do(STRANGER, "repost", world.do(CROWD, "post", text="Hi."))
    world.do(FRIEND, "quote", world.do(STRANGER, "post", text="Boo once more."), "Look.")
    assert {world.post(id).agent for id in world.feed(READER)} <= {CROWD}
    assert STRANGER in {world.post(id).agent for id in world.feed(CROWD)}


def by_a_friend(world):
    return world.do(FRIEND, "post", text="Hello.")


def on_its_interest(world):
    return world.do(STRANGER, "post", text="The schools are far.")


def much_liked(world):
    post = world.do(STRANGER, "post", text="Hello.")
    for _ in range(3):
        world.do(CROWD, "like", post)
    return post


def newer(world):
    world.round += 4
    return world.do(STRANGER, "post", text="Hello.")


@pytest.mark.parametrize(
    ("weight", "post"),
    [
        ("follows", by_a_friend),
        ("interests", on_its_interest),
        ("popularity", much_liked),
        ("recency", newer),
    ],
)
def test_each_weight_lifts_its_kind_of_post(weight, post):
    def first(value):
        world = town(**{weight: value})
        world.do(CROWD, "post", text="Hello.")
        return world.first_in(READER, post(world))

    assert first(0) < 70
    assert first(3) > 95


def test_influence_lifts_a_post():
    world = town({"influence": 1}, popularity=4)
    world.do(CROWD, "post", text="Hello.")
    assert world.first_in(READER, world.do(STRANGER, "post", text="Hello.")) == 100


def test_the_feed_has_its_size_its_window_and_its_share_of_strangers():
    assert [len(crowded(feed=size).feed(READER)) for size in (1, 7)] == [1, 7]
    assert crowded(discovery=0).feed(READER) == []
    for hours, shown in ((1, 0), (2, 3)):
        world = crowded(window_hours=hours)
        world.round += 3
        assert len(world.feed(READER)) == shown


def test_an_agent_is_offered_unfollow_only_for_an_adversary_whom_it_follows():
    world = town({"stance": Stance.AGAINST}, only("withdraw"), discovery=50)
    world.do(FRIEND, "post", text="Yes.")
    assert world.sight(READER) is None
    first = world.do(STRANGER, "post", text="No.")
    assert list(offered(world.sight(READER).fields)) == ["mute", "do_nothing"]
    world.do(STRANGER, "post", text="Never.")
    world.do(READER, "follow", first)
    assert list(offered(world.sight(READER).fields)) == ["unfollow", "mute", "do_nothing"]


def test_a_muted_accounts_answer_is_neither_remembered_nor_felt():
    world = town({"stance": Stance.AGAINST})
    mine = world.do(READER, "post", text="Hi.")
    world.do(READER, "mute", world.do(STRANGER, "post", text="Boo."))
    world.do(STRANGER, "reply", mine, "Boo.")
    assert (world.events[-1].informs, world.tempers.of(READER, 1).mood) == ((), 0)


@pytest.mark.parametrize("action", ["quote", "reply"])
def test_an_answer_is_shown_with_the_post_that_it_answers(action):
    world = town(discovery=0)
    world.do(FRIEND, action, world.do(STRANGER, "post", text="They are sold."), "Look.")
    assert '"They are sold."' in world.sight(READER).task


def test_an_agent_chooses_among_all_the_actions_unless_dice_are_asked_for():
    world = crowded()
    world.do(FRIEND, "post", text="Hello.")
    view = world.sight(READER)
    every = {"post", "reply", "quote", "like", "repost", "follow", "unfollow", "mute", "do_nothing"}
    assert (set(offered(view.fields)), len(view.seen)) == (every, 8)
    assert set(offered(crowded(mind=only("write")).sight(READER).fields)) == {"post"}


def test_an_action_that_is_not_open_for_that_post_is_sent_back():
    world = town()
    posts = [world.do(author, "post", text="Hello.") for author in (FRIEND, STRANGER)]
    view = world.sight(READER)
    friends = str(view.seen.index(posts[0]) + 1)
    assert view.read({"choice": {"action": "unfollow", "post": friends}}).addressee == FRIEND
    with pytest.raises(Rejected, match="follow is not open"):
        view.read({"choice": {"action": "follow", "post": friends}})


def test_without_focus_an_answer_is_written_with_the_whole_feed_in_sight():
    shown = [len(crowded(mind={"focus": f, **only("answer")}).sight(READER).seen) for f in (1, 0)]
    assert shown == [1, 8]
