import random

from greenroom_simulation.events import Action, Event
from greenroom_simulation.microblog.timeline import Timeline
from tests.support.parts import agent

READER, FRIEND, STRANGER = 0, 1, 2


def event(who, action, round=1, **fields):
    return Event(round, "microblog", who, action, **fields)


def crowded():
    """One post by the stranger among 200 others."""
    timeline = Timeline([agent(READER, follows=(FRIEND,)), *map(agent, (1, 2, 3))])
    timeline.apply(event(STRANGER, Action.POST, post=1))
    for id in range(2, 202):
        timeline.apply(event(3, Action.POST, post=id))
    return timeline


def shown(timeline, post):
    """In how many of 100 feeds."""
    feeds = (timeline.feed(READER, 2, random.Random(seed)) for seed in range(100))
    return sum(post in [item.post for item in feed] for feed in feeds)


def test_following_an_author_brings_its_posts_into_the_feed():
    timeline = crowded()
    assert shown(timeline, 1) < 10
    timeline.apply(event(READER, Action.FOLLOW, target=1, addressee=STRANGER))
    assert shown(timeline, 1) > 90


def test_a_repost_carries_a_post_to_the_reposters_followers():
    timeline = crowded()
    timeline.apply(event(FRIEND, Action.REPOST, target=1, addressee=STRANGER))
    assert shown(timeline, 1) > 90


def test_an_answer_reaches_the_one_answered_once():
    timeline = crowded()
    timeline.apply(event(READER, Action.POST, post=202))
    timeline.apply(event(STRANGER, Action.REPLY, post=203, target=202, addressee=READER))
    assert shown(timeline, 203) == 100
    timeline.apply(event(READER, Action.DO_NOTHING, seen=(203,)))
    assert shown(timeline, 203) == 0
