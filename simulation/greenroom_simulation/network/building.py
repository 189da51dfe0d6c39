"""The ties that a cast starts with."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from statistics import fmean

import networkx

from greenroom_simulation.cast.agent import Agent
from greenroom_simulation.chance import chance
from greenroom_simulation.knowledge import Fact
from greenroom_simulation.network.ties import Tie
from greenroom_simulation.rules import NetworkRules

# Strength and sentiment, by relation.
_RELATIONS = {
    "leads": (0.9, 0.6),
    "works for": (0.8, 0.4),
    "supports": (0.7, 0.5),
    "opposes": (0.7, -0.5),
}
_OTHER_RELATION = (0.5, 0.0)
_FRIENDSHIP = (0.3, 0.9)
_FOLLOWING = (0.3, 0.7)
_ATTACHMENT_TRIES = 50


def stakeholder_ties(facts: Iterable[Fact], played_by: Mapping[int, int]) -> list[Tie]:
    """Both ways for each pair that a public fact relates. `played_by` maps entities to agents."""
    relations: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
    for fact in facts:
        if fact.source in played_by and fact.target in played_by:
            one, other = played_by[fact.source], played_by[fact.target]
            relations[one, other].append(fact.relation)
            relations[other, one].append(fact.relation)

    def tie(source: int, target: int, named: Sequence[str]) -> Tie:
        weights = {name: _RELATIONS.get(name, _OTHER_RELATION) for name in named}
        strongest = max(weights, key=weights.__getitem__)
        strength = min(1.0, weights[strongest][0] + 0.05 * (len(named) - 1))
        sentiment = fmean(weights[name][1] for name in named)
        return Tie(source, target, strongest, round(strength, 2), round(sentiment, 2))

    return [tie(*pair, named) for pair, named in relations.items()]


def public_ties(agents: Sequence[Agent], rules: NetworkRules, seed: int) -> Iterator[Tie]:
    """Friendships, which are mutual, and the following of stakeholders, which is not."""
    random = chance(seed, "network")
    public = [agent for agent in agents if not agent.stakeholder]
    shape = _small_world if rules.shape == "small_world" else _scale_free
    for one, other in shape(public, rules, random):
        strength = round(random.uniform(*_FRIENDSHIP), 2)
        yield Tie(one, other, "friend", strength, 0.2)
        yield Tie(other, one, "friend", strength, 0.2)
    known = [agent for agent in agents if agent.stakeholder and agent.influence]
    influence = list(accumulate(agent.influence for agent in known))
    for member in public if known else ():
        followed = random.choices(known, cum_weights=influence, k=4 * rules.stakeholders_followed)
        for id in list(dict.fromkeys(a.id for a in followed))[: rules.stakeholders_followed]:
            yield Tie(member.id, id, "follows", round(random.uniform(*_FOLLOWING), 2))


def _small_world(
    public: Sequence[Agent], rules: NetworkRules, random: random.Random
) -> Iterator[tuple[int, int]]:
    """Watts and Strogatz's ring, on which like sits by like, less a share who sit anywhere."""
    ring = [a.id for a in sorted(public, key=lambda a: (a.stance.side, a.segment, random.random()))]
    free = [place for place in range(len(ring)) if random.random() >= rules.homophily]
    for place, id in zip(free, random.sample([ring[p] for p in free], len(free)), strict=True):
        ring[place] = id
    degree = min(rules.degree, len(ring))
    graph = networkx.watts_strogatz_graph(len(ring), degree, rules.rewiring, seed=random)
    return ((ring[one], ring[other]) for one, other in graph.edges)


def _scale_free(
    public: Sequence[Agent], rules: NetworkRules, random: random.Random
) -> Iterator[tuple[int, int]]:
    """Preferential attachment, in which the influential come first and so become the hubs.

    A newcomer turns down someone unlike it with a chance that grows with homophily.
    """
    stubs: list[Agent] = []
    for newcomer in sorted(public, key=lambda agent: -agent.influence):
        friends: dict[int, Agent] = {}
        for _ in range(_ATTACHMENT_TRIES * rules.degree if stubs else 0):
            other = random.choice(stubs)
            unlike = 0.7 * (other.stance.side != newcomer.stance.side)
            unlike += 0.3 * (other.segment != newcomer.segment)
            if random.random() >= rules.homophily * unlike:
                friends[other.id] = other
            if len(friends) == rules.degree // 2:
                break
        yield from ((newcomer.id, id) for id in friends)
        stubs += [*friends.values(), *[newcomer] * max(len(friends), 1)]
