"""A pretest's verdict in words, for the terminal and for reports."""

from collections.abc import Iterator, Sequence

from greenroom._results.pretest.record import PretestRecord
from greenroom._results.wording import MEASURES, counted, gap, listed, percent
from greenroom._runtime.credentials import Credentials, ModelRecord
from greenroom_simulation.analysis.comparison import Disagreement
from greenroom_simulation.pretest.effects import Effect
from greenroom_simulation.pretest.verdict import Obstacle, Verdict, obstacle_in

_MOST_LOST = 3


def verdict_lines(record: PretestRecord) -> Iterator[str]:
    yield f"First reaction: {headline(record.verdict)}"
    yield explanation(record)
    yield from (f"{lead} {text}" for lead, text in warnings(record.verdict))
    yield standing(record.credentials)


def headline(verdict: Verdict) -> str:
    leader, *rivals = verdict.ranking
    if verdict.winner:
        return f"“{leader}” is the best draft."
    if verdict.obstacle is Obstacle.GATE:
        return "No winner is named, because this model failed the reader gate."
    if verdict.obstacle is Obstacle.MISSING:
        return "No winner is named, because too many answers are missing."
    if rivals:
        close = [f"“{name}”" for name in (leader, *_unbeaten(verdict))]
        return f"There is no clear difference between {listed(close)}."
    if not (moved := movement(verdict)):
        return f"There is no clear difference between “{leader}” and reading nothing."
    return f"“{leader}” {'raises' if moved > 0 else 'lowers'} support."


def movement(verdict: Verdict) -> int:
    """1 if the leader clearly raises support against no draft, -1 if it lowers it, and else 0."""
    effect = verdict.effect(verdict.ranking[0], None)
    is_steady = min(effect.by_wording) > 0 or max(effect.by_wording) < 0
    if effect.is_clear and is_steady and abs(effect.difference) > verdict.least_lead:
        return 1 if effect.difference > 0 else -1
    return 0


def explanation(record: PretestRecord) -> str:
    verdict = record.verdict
    leader, *rivals = verdict.ranking
    rival = next(iter([*_unbeaten(verdict), *rivals]), None)
    lead = verdict.effect(leader, rival)
    other = "no draft" if rival is None else f"“{rival}”"
    text = (
        f"Among {counted(verdict.groups[0].people, 'reader')}, support was "
        f"{abs(lead.difference):.1f} points {'lower' if lead.difference < 0 else 'higher'} with "
        f"“{leader}” than with {other}{interval(lead)}."
    )
    least = f"{verdict.least_lead:.1f} points"
    obstacle = obstacle_in(lead, verdict.least_lead) if rival else None
    if verdict.winner:
        text += f" It led under every wording, and by more than the model's error of {least}."
    elif obstacle is Obstacle.ERROR:
        text += f" That is within the model's own error: a winner needs a lead of {least}."
    elif obstacle is Obstacle.WORDINGS:
        text += " It did not lead under every wording of the question."
    elif obstacle is Obstacle.CHANCE:
        text += " That may be chance, in the choice of readers or of wordings."
    if verdict.missing:
        text += f" {counted(verdict.missing, 'more reader')} missed an answer, and did not count."
    return text


def interval(effect: Effect) -> str:
    if effect.low is None or effect.high is None:
        return ""
    return f" (95% interval {gap(effect.low)} to {gap(effect.high)})"


def warnings(verdict: Verdict) -> Iterator[tuple[str, str]]:
    """Each with its lead."""
    leader, small = verdict.ranking[0], {g.segment for g in verdict.groups if g.small}
    worst = {e.segment: e for e in sorted(verdict.lost, key=lambda e: -e.difference)}
    lost = [
        f"among {e.segment}, “{e.against}” has {-e.difference:.0f} points more support"
        + (" (a small group)" if e.segment in small else "" if e.is_clear else " (perhaps chance)")
        for e in sorted(worst.values(), key=lambda e: e.difference)
    ]
    if lost and verdict.winner:
        more = f", and so on in {counted(len(lost) - _MOST_LOST, 'more segment')}"
        found = "; ".join(lost[:_MOST_LOST]) + (more if lost[_MOST_LOST:] else "")
        yield "It loses a segment.", f"“{leader}” wins overall, but {found}."
    if verdict.disagreements:
        yield "The measures disagree.", disagreement(leader, verdict.disagreements)


def disagreement(leader: str, found: Sequence[Disagreement]) -> str:
    said = [
        f"{MEASURES[d.measure]} is {d.points:.0f} points "
        f"{'higher' if d.measure.sign > 0 else 'lower'} with “{d.variant}”"
        for d in found
    ]
    return f"“{leader}” has the most support, but {listed(said)}."


def standing(models: Sequence[Credentials]) -> str:
    """Each one's record, and the gate if it failed that."""
    said = []
    for each in models:
        if len(models) > 1:
            said.append(f"{each.model}:")
        said.append(record_in_words(each.records))
        if each.faults:
            said.append(f"It {' and '.join(each.faults)}.")
    return " ".join(said)


def record_in_words(records: Sequence[ModelRecord]) -> str:
    if not (pairs := sum(record.clear_pairs for record in records)):
        return (
            "This model has no record on real experiments, so its error is unknown. To measure it, "
            "run greenroom backtest."
        )
    right = sum(record.pairs_right for record in records)
    sources = listed([record.source for record in records], 3)
    text = (
        f"This model picked the better message in {right} of {pairs} real comparisons ({sources})."
    )
    slope = max(records, key=lambda record: record.clear_pairs).slope
    if slope is not None and slope > 0:
        text += f" Real effects were about {percent(slope)} of the size that it predicted."
    elif slope is not None:
        text += " The effects that it predicted did not go with the real ones."
    return text


def _unbeaten(verdict: Verdict) -> list[str]:
    leader, *rivals = verdict.ranking
    return [n for n in rivals if obstacle_in(verdict.effect(leader, n), verdict.least_lead)]
