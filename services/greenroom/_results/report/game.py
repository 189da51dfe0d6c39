"""The sections of a game's report: its scores, its world, and the narrator's chronicle."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from textwrap import wrap

import networkx
import numpy as np

from greenroom._results.record import StudyRecord
from greenroom._results.report.blocks import (
    Block,
    Bullets,
    Chart,
    Dot,
    Heading,
    Interpretation,
    Line,
    Notice,
    Paragraph,
    Picture,
    Table,
)
from greenroom._results.report.runs import for_each_run
from greenroom._results.report.verdict import judged
from greenroom._results.translation import _
from greenroom._results.wording import counted, gap, listed
from greenroom_simulation.analysis.history import History
from greenroom_simulation.analysis.scores import Scores, bounds, gathered, mean, played
from greenroom_simulation.arenas.game import Drawing, Game, Score
from greenroom_simulation.events import Event
from greenroom_simulation.mind.memory import UNFORGETTABLE
from greenroom_simulation.rules import Stage
from greenroom_simulation.text import quoted

_CHIEF_EVENTS = 12
_CORNER, _SIZE, _NOTE_CHARACTERS = (100, 22), (540, 195), 30


def answer(record: StudyRecord) -> Iterator[Block]:
    comparison, variants = record.comparison, record.scores
    if record.plan.replicates == 1:
        yield Heading(3, _("One replicate is an anecdote. Another seed gives another result."))
    elif comparison and (clear := [found for found in comparison.differences if found.clear]):
        for pair in dict.fromkeys((found.variant, found.against) for found in clear):
            gaps = [f"{_(d.outcome)} {gap(d.difference)}" for d in clear if d.variant == pair[0]]
            yield Heading(3, _("“{}”, against “{}”: {}.", *pair, listed(gaps)))
    elif comparison:
        yield Heading(3, _("No comparison shows a clear difference."))
    yield _levels(_("At the end"), variants, with_intervals=comparison is None)
    if record.plan.replicates > 1:
        branches = {injection.variant for injection in record.injections if injection.parent}
        for variant in (name for name in variants if name not in branches):
            yield from differences(record, variant)
        yield Notice(
            _(
                "Intervals cover run-to-run variation, not the model's bias, and allow for "
                "making several comparisons."
            )
        )


def differences(record: StudyRecord, variant: str) -> Iterator[Table]:
    every = record.comparison.differences if record.comparison else []
    if own := [found for found in every if found.variant == variant]:
        head = _("“{}”, against “{}”", variant, own[0].against)
        rows = [[_(d.outcome).capitalize(), gap(d.difference), *judged(d)] for d in own]
        heads = [head, _("Difference"), _("95% interval"), _("Verdict")]
        yield Table(heads, rows, widths=(34, 14, 24, 28))


def world(record: StudyRecord) -> Iterator[Block]:
    games = {history: played(history) for history in record.histories}
    yield Notice(_(games[record.histories[0]].legend))
    yield from _charts(games)
    yield from _models(record, games)

    def tell(history: History) -> Iterator[Block]:
        yield _picture(games[history].drawing(), f"map-{record.featured.index(history) + 1}.svg")
        for listing in games[history].listings():
            yield Paragraph("", f"{_(listing.title)}.")
            yield Table(list(map(_, listing.head)), listing.rows)

    yield from for_each_run(record, tell)


def chronicle(record: StudyRecord) -> Iterator[Block]:
    narrated = {(day.variant, day.number): day.notes for day in record.chronicle.days}

    def tell(history: History) -> Iterator[Block]:
        for day, events in days_of(history).items():
            turns = sum(event.is_turn for event in events.values())
            yield Paragraph(f"{counted(turns, 'turn')}.", _("Day {}.", day))
            notes = narrated.get((history.run.variant, day))
            for point in notes.points if notes else ():
                cited = " ".join(f"{event.source}: {event.text}" for event in point.cited)
                yield Interpretation(_("Narrator:"), point.text, cited, None)
            if notes is None or notes.failed:
                yield Notice(_("The narrator gave no usable reply. Resuming tries again."))
            elif notes.dropped:
                yield Notice(
                    _("Passages left out, as the events did not bear them out: {}.", notes.dropped)
                )
            chief = [
                (n, e)
                for n, e in events.items()
                if e.scheduled or e.kind.importance >= UNFORGETTABLE or e.agent is None
            ]
            chief = sorted(chief, key=lambda found: found[1].addressee is not None)
            if chief:
                yield Bullets(
                    [f"Event {n}: {told(history, e)}" for n, e in sorted(chief[:_CHIEF_EVENTS])]
                )
            if len(chief) > _CHIEF_EVENTS:
                yield Notice(_("The other {:,} are in actions.jsonl.", len(chief) - _CHIEF_EVENTS))

    return for_each_run(record, tell)


def days_of(history: History) -> dict[int, dict[int, Event]]:
    """By day and by number in `actions.jsonl`, all but the bare passing of time."""
    days: defaultdict[int, dict[int, Event]] = defaultdict(dict)
    for number, event in history.numbered():
        if not event.is_idle:
            days[history.scene.rules.clock.day(event.round)][number] = event
    return days


def told(history: History, event: Event) -> str:
    said = f": {quoted(event.text)}" if event.text and not event.withheld else "."
    return history.headline(event) + said


def _levels(title: str, columns: Mapping[str, Scores], *, with_intervals: bool) -> Table:
    def cell(scores: dict[int, Score] | None) -> str:
        if not scores:
            return "–"
        like = next(iter(scores.values()))
        text = f"{mean(scores):.1f}{'%' if like.is_share else ''}"
        if with_intervals and (found := bounds([s.value for s in scores.values()], like, 1)):
            low, high = max(found[0], 0), min(found[1], 100) if like.is_share else found[1]
            text += " (" + _("{} to {}", f"{low:.0f}", f"{high:.0f}") + ")"
        return text

    names = dict.fromkeys(name for scores in columns.values() for name in scores)
    rows = [
        [_(name).capitalize(), *(cell(own.get(name)) for own in columns.values())] for name in names
    ]
    return Table([title, *columns], rows)


def _models(record: StudyRecord, games: Mapping[History, Game]) -> Iterator[Block]:
    usual = record.plan.rules.models.get(Stage.TURNS, record.provenance.models[0])
    models = list(dict.fromkeys(agent.model or usual for agent in record.scene.agents))

    def scores(history: History, model: str) -> Iterator[Score]:
        return games[history].scores_of(
            {a.id for a in history.agents if (a.model or usual) == model}
        )

    for variant in record.plan.variants if len(models) > 1 else ():
        runs = record.replicates(variant)
        found = {m: gathered((h.run.replicate, scores(h, m)) for h in runs) for m in models}
        if any(found.values()):
            yield _levels(_("By model, in “{}”", variant), found, with_intervals=True)


def _charts(games: Mapping[History, Game]) -> Iterator[Block]:
    """A line is the mean over a variant's replicates, and its band their range."""
    found: dict[str, dict[str, list[Mapping[int, float]]]] = {}
    for history, game in games.items():
        for title, series in game.series().items():
            found.setdefault(title, {}).setdefault(history.run.variant, []).append(series)
    for number, (title, variants) in enumerate(found.items(), 1):
        yield Paragraph("", f"{_(title)}.")
        yield Chart(f"series-{number}.svg", title, [_line(*own) for own in variants.items()], {})


def _line(name: str, runs: Sequence[Mapping[int, float]]) -> Line:
    values = {round: [run[round] for run in runs] for round in runs[0]}
    return Line(
        name,
        {n: fmean(own) for n, own in values.items()},
        {n: (min(own), max(own)) for n, own in values.items()},
    )


def _picture(drawing: Drawing, file: str) -> Picture:
    graph = networkx.empty_graph(len(drawing.nodes))
    graph.add_edges_from(drawing.links)
    is_drawable = len(graph) > 2 and networkx.is_connected(graph)
    places = networkx.kamada_kawai_layout(graph) if is_drawable else networkx.circular_layout(graph)
    points = np.array(list(places.values()))
    points = points @ np.linalg.svd(points)[2].T  # The long way runs across the page.
    spans = np.ptp(points, axis=0)
    shares = np.where(spans > 0.1, (points - points.min(axis=0)) / np.maximum(spans, 0.1), 0.5)
    dots = [
        Dot(x, y, 8, 2, name, n in drawing.marked, True, wrap(note, _NOTE_CHARACTERS))
        for n, (name, note) in enumerate(drawing.nodes)
        for x, y in [(_CORNER + shares[n] * _SIZE).tolist()]
    ]
    links = [(dots[a], dots[b], weight, True) for (a, b), weight in sorted(drawing.links.items())]
    return Picture(file, _(drawing.title), [], dots, links, _("Simulated. {}", _(drawing.caption)))
