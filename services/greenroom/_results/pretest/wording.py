"""A pretest's verdict in words, for the terminal and for reports."""

from collections.abc import Iterator, Sequence

from greenroom._results.pretest.record import PretestRecord
from greenroom._results.translation import _
from greenroom._results.wording import counted, gap, listed, measured, percent
from greenroom._runtime.credentials import Credentials, ModelRecord
from greenroom_simulation.advice.panels import Shift
from greenroom_simulation.analysis.comparison import Disagreement
from greenroom_simulation.pretest.effects import Effect
from greenroom_simulation.pretest.verdict import Obstacle, Verdict, obstacle_in

_MOST_LOST = 3


def verdict_lines(record: PretestRecord) -> Iterator[str]:
    yield _("First reaction: {}", headline(record.verdict))
    yield explanation(record)
    yield from (f"{lead} {text}" for lead, text in warnings(record.verdict))
    yield standing(record.credentials)


def headline(verdict: Verdict) -> str:
    leader, *rivals = verdict.ranking
    if verdict.winner:
        return _("“{}” is the best draft.", leader)
    if verdict.obstacle is Obstacle.GATE:
        return _("No winner is named, because this model failed the reader gate.")
    if verdict.obstacle is Obstacle.MISSING:
        return _("No winner is named, because too many answers are missing.")
    if rivals:
        close = [f"“{name}”" for name in (leader, *_unbeaten(verdict))]
        return _("There is no clear difference between {}.", listed(close))
    if not (moved := movement(verdict)):
        return _("There is no clear difference between “{}” and reading nothing.", leader)
    return _("“{}” raises support.", leader) if moved > 0 else _("“{}” lowers support.", leader)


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
    other = _("no draft") if rival is None else f"“{rival}”"
    text = _(
        "Among {}, support was {:.1f} points {} with “{}” than with {}{}.",
        counted(verdict.groups[0].people, "reader"),
        abs(lead.difference),
        _("lower") if lead.difference < 0 else _("higher"),
        leader,
        other,
        interval(lead),
    )
    least = _("{:.1f} points", verdict.least_lead)
    obstacle = obstacle_in(lead, verdict.least_lead) if rival else None
    if verdict.winner:
        text += _(
            " It led under every wording, and by more than the {} allowed for the model's error.",
            least,
        )
    elif obstacle is Obstacle.ERROR:
        text += _(" That is within the model's own error: a winner needs a lead of {}.", least)
    elif obstacle is Obstacle.WORDINGS:
        text += _(" It did not lead under every wording of the question.")
    elif obstacle is Obstacle.CHANCE:
        text += _(" That may be chance, in the choice of readers or of wordings.")
    if verdict.missing:
        text += _(
            " {} missed an answer, and did not count.", counted(verdict.missing, "more reader")
        )
    return text


def interval(effect: Effect | Shift) -> str:
    if effect.low is None or effect.high is None:
        return ""
    return _(" (95% interval {} to {})", gap(effect.low), gap(effect.high))


def warnings(verdict: Verdict) -> Iterator[tuple[str, str]]:
    """Each with its lead."""
    leader, small = verdict.ranking[0], {g.segment for g in verdict.groups if g.small}
    worst = {e.segment: e for e in sorted(verdict.lost, key=lambda e: -e.difference)}
    lost = []
    for e in sorted(worst.values(), key=lambda e: e.difference):
        behind = -e.difference
        text = _("among {}, “{}” has {:.0f} points more support", e.segment, e.against, behind)
        if e.segment in small:
            text += _(" (a small group)")
        elif not e.is_clear:
            text += _(" (perhaps chance)")
        lost.append(text)
    if lost and verdict.winner:
        more = _(", and so on in {}", counted(len(lost) - _MOST_LOST, "more segment"))
        found = "; ".join(lost[:_MOST_LOST]) + (more if lost[_MOST_LOST:] else "")
        yield _("It loses a segment."), _("“{}” wins overall, but {}.", leader, found)
    if verdict.disagreements:
        yield _("The measures disagree."), disagreement(leader, verdict.disagreements)


def disagreement(leader: str, found: Sequence[Disagreement]) -> str:
    said = []
    for d in found:
        name, way = measured(d.measure), _("higher") if d.measure.sign > 0 else _("lower")
        said.append(_("{} is {:.0f} points {} with “{}”", name, d.points, way, d.variant))
    return _("“{}” has the most support, but {}.", leader, listed(said))


def standing(models: Sequence[Credentials]) -> str:
    """Each one's record, and the gate if it failed that."""
    said = []
    for each in models:
        if len(models) > 1:
            said.append(f"{each.model}:")
        said.append(record_in_words(each.records))
        if each.faults:
            said.append(_("It {}.", faults_in_words(each)))
    return " ".join(said)


def faults_in_words(model: Credentials) -> str:
    return listed([_("{} in {} of {} cases", _(what), *counts) for what, *counts in model.faults])


def record_in_words(records: Sequence[ModelRecord]) -> str:
    if not (pairs := sum(record.clear_pairs for record in records)):
        return _(
            "This model has no record on real experiments, so its error is unknown. To "
            "measure it, run a backtest."
        )
    right = sum(record.pairs_right for record in records)
    sources = listed([record.source for record in records], 3)
    text = _(
        "This model picked the better message in {} of {} real comparisons ({}).",
        right,
        pairs,
        sources,
    )
    slope = max(records, key=lambda record: record.clear_pairs).slope
    if slope is not None and slope > 0:
        text += _(" Real effects were about {} of the size that it predicted.", percent(slope))
    elif slope is not None:
        text += _(" The effects that it predicted did not go with the real ones.")
    return text


def _unbeaten(verdict: Verdict) -> list[str]:
    leader, *rivals = verdict.ranking
    return [n for n in rivals if obstacle_in(verdict.effect(leader, n), verdict.least_lead)]
