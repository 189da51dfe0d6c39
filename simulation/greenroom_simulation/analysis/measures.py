"""The measures of one run, by round and by segment."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from greenroom_simulation.analysis.history import History
from greenroom_simulation.analysis.language import Language, language
from greenroom_simulation.analysis.opinion import Opinion, opinion
from greenroom_simulation.analysis.structure import Shape, Structure, links
from greenroom_simulation.events import Event

_LINK_BUDGET = 60_000
"""The network is measured in as many rounds as this many links in all allow, and in the last."""


@dataclass(frozen=True)
class Measures:
    turns: int
    posts: int
    withheld: int
    cross_camp_exposure: float | None
    opinion: Opinion | None
    language: Language | None
    network: Shape | None


@dataclass(frozen=True)
class RoundMeasures:
    round: int
    everyone: Measures
    segments: dict[str, Measures]
    structure: Structure | None


def measure(history: History, rounds: int) -> Iterator[RoundMeasures]:
    members = {name: {a.id for a in agents} for name, agents in history.segments.items()}
    stride = -(-len(links(history.events)) * rounds // (2 * _LINK_BUDGET)) or 1
    so_far: Counter[tuple[int, int]] = Counter()
    for round in range(rounds + 1):
        turns = [event for event in history.by_round.get(round, ()) if event.is_turn]
        so_far.update(links(turns))
        structure = None if (rounds - round) % stride else Structure(so_far, history.run.seed)
        theirs: defaultdict[str, list[Event]] = defaultdict(list)
        for event in turns:
            theirs[history.agents[event.actor].segment].append(event)
        yield RoundMeasures(
            round,
            _measures(history, round, turns, structure, None),
            {s: _measures(history, round, theirs[s], structure, ids) for s, ids in members.items()},
            structure,
        )


def cross_camp_exposure(history: History, events: Sequence[Event]) -> float | None:
    """Of the posts shown to those who were on a side, by those who were, the other side's share."""

    def side(event: Event) -> int:
        return (event.view or history.agents[event.actor].stance).side

    sides = [
        side(event) * side(post)
        for event in events
        for post in map(history.posts.__getitem__, event.seen)
        if post.agent not in (None, event.agent)
    ]
    return fmean(side < 0 for side in sides if side) if any(sides) else None


def _measures(
    history: History,
    round: int,
    turns: Sequence[Event],
    structure: Structure | None,
    among: Collection[int] | None,
) -> Measures:
    poll = history.polls.get(round, {})
    ids = [id for id in poll if among is None or id in among]
    return Measures(
        turns=len(turns),
        posts=sum(event.post is not None for event in turns),
        withheld=sum(event.withheld for event in turns),
        cross_camp_exposure=cross_camp_exposure(history, turns),
        opinion=opinion([poll[id] for id in ids], [history.agents[id].weight for id in ids]),
        language=language(turns),
        network=structure.shape(among) if structure else None,
    )
