"""A comparison in words and tables."""

from collections.abc import Iterable, Iterator

from greenroom._results.record import StudyRecord
from greenroom._results.report.blocks import Block, Paragraph, Table
from greenroom._results.translation import _
from greenroom._results.wording import counted, gap, listed
from greenroom_simulation.analysis.comparison import NOTABLE_GAP, Comparison, Difference, lead
from greenroom_simulation.analysis.intervals import MOST_REPLICATES
from greenroom_simulation.analysis.outcomes import Outcome
from greenroom_simulation.cast.leaning import Lean

_SHARES = (Outcome.SUPPORT, Outcome.CRITICISM)


def headline(comparison: Comparison) -> str:
    if comparison.winner:
        return _("“{}” wins the most support.", comparison.winner)
    if comparison.too_many_missing:
        return _("No winner is named, because too many answers are missing.")
    if comparison.replicates == 1:
        found = lead(comparison, *comparison.ranking[:2])
        if found and abs(found.difference) >= NOTABLE_GAP:
            return _("“{}” leads, but one replicate is an anecdote.", comparison.ranking[0])
        return _("One replicate is an anecdote: it shows no clear difference.")
    return _("There is no clear difference between {}.", listed(_contenders(comparison)))


def explanation(comparison: Comparison) -> str:
    """Of the leader's lead over the next."""
    first, second = comparison.ranking[:2]
    text = between(comparison, first, second)
    beaten = [name for name in comparison.ranking if name not in _contenders(comparison)]
    if beaten and not comparison.winner:
        text += _(" “{}” did clearly better than {}.", first, listed(beaten))
    return text


def between(comparison: Comparison, first: str, second: str) -> str:
    if (found := lead(comparison, first, second)) is None:
        return _("No member of the public answered every poll, so support cannot be compared.")
    size = abs(found.difference)
    # The same way round as in the tables.
    how = _("higher") if found.difference > 0 else _("lower")
    text = _(
        "Support ended {:.1f} points {} with “{}” than with “{}”",
        size,
        how,
        found.variant,
        found.against,
    )
    text = text if round(size, 1) else _("Support ended level with “{}” and “{}”", first, second)
    if found.low is None or found.high is None:
        return _("{}. That may be chance: run five replicates or more to find out.", text)
    low, high = found.low, found.high
    text += _(
        " (95% interval {} to {}, over {}).",
        gap(low),
        gap(high),
        counted(found.replicates, "replicate"),
    )
    if comparison.too_many_missing:
        return text
    if not found.clear and found.replicates_needed:
        text += _(
            " That may be chance. If the gap is real, about {:,} replicates would show it.",
            found.replicates_needed,
        )
    elif not found.clear:
        text += _(
            " If it is as small as it seems, {:,} replicates would not show it.", MOST_REPLICATES
        )
    return text


def sensitivity(record: StudyRecord) -> Iterator[Block]:
    if (assumed := record.comparison) is None or not record.plan.sensitivity:
        return
    others = {lean: c for lean, c in record.comparisons.items() if lean is not Lean.ASSUMED}
    if assumed.winner is None:
        verdict = _("There is no winner to test.")
    elif all(other.winner == assumed.winner for other in others.values()):
        verdict = _("The winner holds under a friendlier and a more hostile public.")
    else:
        verdict = _("The winner does not hold under every public.")
    lines = (_("With a {} public, {}.", _(lean), _briefly(other)) for lean, other in others.items())
    yield Paragraph(" ".join(lines), verdict)


def tables(differences: Iterable[Difference]) -> Iterator[Block]:
    """One for each pair of variants and group."""
    rows: dict[tuple[str, str, str], list[list[str]]] = {}
    for found in sorted(differences, key=lambda found: list(Outcome).index(Outcome(found.outcome))):
        rows.setdefault((found.group, found.against, found.variant), []).append(_row(found))
    for names, lines in rows.items():
        yield Table(
            [_(names[0]), *names[1:], _("Difference"), _("95% interval"), _("Verdict")],
            lines,
            even=True,
        )


def judged(found: Difference) -> tuple[str, str]:
    """Its interval and its verdict."""
    if found.low is None or found.high is None:
        return _("none"), _("one replicate: anecdote")
    interval = _("{} to {}", gap(found.low), gap(found.high))
    interval = _("too wide to say") if (found.low, found.high) == (-100, 100) else interval
    if not found.clear:
        return interval, _("no clear difference")
    is_higher = found.difference > 0
    return interval, _("higher with {}", found.variant) if is_higher else _(
        "lower with {}", found.variant
    )


def _contenders(comparison: Comparison) -> list[str]:
    """The leader, and those that it does not clearly beat."""
    first, *others = comparison.ranking
    leads = {other: lead(comparison, first, other) for other in others}
    return [first, *(name for name, found in leads.items() if not (found and found.clear))]


def _briefly(comparison: Comparison) -> str:
    first, second = comparison.ranking[:2]
    found = lead(comparison, first, second)
    size = _("{:.1f} points", abs(found.difference)) if found else _("an unknown margin")
    if comparison.winner:
        return _("“{}” wins by {}", first, size)
    return _("there is no clear difference (a gap of {})", size)


def _row(found: Difference) -> list[str]:
    def level(value: float) -> str:
        if found.outcome is Outcome.CHANGE:
            return gap(value)
        return f"{value:.1f}%" if found.outcome in _SHARES else f"{value:.1f}"

    levels = map(level, (found.against_mean, found.variant_mean))
    name = _("Will to act") if found.outcome is Outcome.ACTION else _(found.outcome).capitalize()
    return [name, *levels, gap(found.difference), *judged(found)]
