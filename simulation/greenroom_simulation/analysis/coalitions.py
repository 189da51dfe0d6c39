"""Who ended on which side, and who amplified whom."""

from dataclasses import dataclass

from greenroom_simulation.analysis.history import Camp, History
from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.events import Event


@dataclass(frozen=True)
class Coalition:
    camp: Camp
    members: list[Agent]
    posts: list[Event]
    """Its members' posts, those with the most responses first."""
    endorsements: int
    """Its members' likes, reposts, upvotes and follows."""
    endorsements_within: int


def coalitions(history: History) -> list[Coalition]:
    return [_coalition(history, camp) for camp in Camp if camp in history.camps.values()]


def _coalition(history: History, camp: Camp) -> Coalition:
    ids = {id for id, its_camp in history.camps.items() if its_camp is camp}
    events = [event for event in history.events if event.agent in ids and event.is_turn]
    endorsements = [event for event in events if event.kind.warmth > 0]
    return Coalition(
        camp,
        [history.agents[id] for id in sorted(ids)],
        history.by_response(event for event in events if event.post is not None),
        len(endorsements),
        sum(event.addressee in ids for event in endorsements),
    )


def clash(history: History) -> tuple[Event, Event] | None:
    """The post with the most responses that the other side answered, and that answer."""
    for post in history.by_response(history.posts.values()):
        for answer in history.responses[post.post]:
            if answer.post is None:
                continue
            if {history.camp(post), history.camp(answer)} == {Camp.OPPONENTS, Camp.SUPPORTERS}:
                return post, answer
    return None
