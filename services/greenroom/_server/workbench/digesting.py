"""What pages show of a finished study that would take too long to work out for each request."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from greenroom._results.confidential import Parted
from greenroom._results.notes import Notebook
from greenroom._results.pretest.record import PretestRecord
from greenroom._results.record import StudyRecord
from greenroom._results.report import pretest
from greenroom._results.report.blocks import Block, Columns, Picture
from greenroom._results.report.method import Bill
from greenroom._results.report.sections import body
from greenroom._server.workbench.layout import layout
from greenroom._spec.plan import Plan
from greenroom_adapters.store.bodies import adapter
from greenroom_adapters.store.digest import digested, write_digest
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.analysis.comparison import Comparison
from greenroom_simulation.analysis.history import History
from greenroom_simulation.analysis.structure import Structure, links
from greenroom_simulation.cast.agent import Traits
from greenroom_simulation.network.ties import Tie
from greenroom_simulation.world import World

_VERSION = 5
_SHOWN_AGENTS, _CHECKPOINTS = 120, 12
_MOST_TIES = 30


@dataclass(frozen=True)
class Report:
    comparison: Comparison | None
    blocks: list[dict[str, Any]]
    """The report's layout. Each has a `kind`, and kinds may change between versions."""


@dataclass(frozen=True)
class Member:
    agent: int
    name: str
    stakeholder: bool
    community: int
    x: float
    y: float


@dataclass(frozen=True)
class Link:
    source: int
    target: int
    round: int
    answers: int
    endorsements: int


@dataclass(frozen=True)
class Network:
    agents: int
    """All who responded or were responded to. The most connected are shown."""
    communities: list[int]
    """Their sizes, as the run ended."""
    members: list[Member]
    links: list[Link]


@dataclass(frozen=True)
class Temper:
    round: int
    mood: float
    goal: str
    traits: Traits


@dataclass(frozen=True)
class Life:
    tempers: list[Temper]
    ties: list[Tie]
    """The strongest, as the run left them."""


def edition(store: StudyStore) -> str:
    """It begins each part's name, so a digest of another version or of less work has none."""
    work = len(store.get("plan", Plan).variants), store.last_ids()[0], store.calls.count()
    return ".".join(map(str, (_VERSION, *work)))


def latest_edition(path: Path) -> str | None:
    return digested(path, f"edition {_VERSION}", str)


def digest(store: StudyStore, path: Path) -> None:
    def parts() -> Iterator[tuple[str, object]]:
        bill, stem = Bill.of(store), edition(store)
        yield f"edition {_VERSION}", stem
        if store.get("plan", Plan).is_pretest:
            page = pretest.compose(PretestRecord.read(store), bill)
            yield f"{stem} report", Report(None, list(map(_plain, page)))
            return
        record = StudyRecord.read(store)
        blocks = body(Parted(record), Notebook(store).sections(), bill)
        yield f"{stem} report", Report(record.comparison, list(map(_plain, blocks)))
        journals = store.runs()
        for history in record.histories:
            run = journals[history.run].id
            yield f"{stem} network {run}", _network(history)
            for agent, life in _lives(history, record.plan.rounds):
                yield f"{stem} life {run} {agent}", life

    write_digest(path, parts())


def strongest(ties: Iterable[Tie]) -> list[Tie]:
    return heapq.nlargest(_MOST_TIES, ties, lambda tie: tie.strength + abs(tie.sentiment))


def _plain(block: Block) -> dict[str, Any]:
    kind = {"kind": type(block).__name__}
    if isinstance(block, Columns):
        return kind | {f.name: list(map(_plain, getattr(block, f.name))) for f in fields(block)}
    if isinstance(block, Picture):
        return kind | {"file": block.file, "title": block.title}
    plain: dict[str, Any] = adapter(type(block)).dump_python(block, mode="json")
    return kind | plain


def _network(history: History) -> Network:
    weights, degrees = links(history.events), Counter[int]()
    for pair, weight in weights.items():
        degrees.update(dict.fromkeys(pair, weight))
    communities = Structure(weights, history.run.seed).communities
    shown = {id for id, _ in degrees.most_common(_SHOWN_AGENTS)}
    groups = {id: n for n, ids in enumerate(communities) for id in ids if id in shown}
    places = layout(groups, (pair for pair in weights if shown.issuperset(pair)))
    among = []
    for round, events in history.by_round.items():
        warm, every = links(events, answers=False), links(events).items()
        among += [Link(*p, round, n - warm[p], warm[p]) for p, n in every if shown.issuperset(p)]
    members = [
        Member(id, history.agents[id].name, history.agents[id].stakeholder, group, *places[id])
        for id, group in groups.items()
    ]
    return Network(len(degrees), list(map(len, communities)), members, among)


def _lives(history: History, rounds: int) -> Iterator[tuple[int, Life]]:
    """Of those who did something or had something done to them. The rest are as they began."""
    world, stride = World(history.run, history.scene), -(-rounds // _CHECKPOINTS)
    tempers: defaultdict[int, list[Temper]] = defaultdict(list)
    touched: set[int] = set()
    for world.round in range(rounds + 1):
        world.apply(events := history.by_round[world.round])
        touched.update(id for e in events for id in (e.agent, e.addressee) if id is not None)
        if (rounds - world.round) % stride == 0:
            for id in touched if world.round < rounds else touched.union(tempers):
                temper = world.tempers.of(id, world.round)
                tempers[id].append(Temper(world.round, temper.mood, temper.goal, temper.traits))
            touched.clear()
    for id, own in tempers.items():
        yield id, Life(own, strongest(world.network.ties_of(id).values()))
