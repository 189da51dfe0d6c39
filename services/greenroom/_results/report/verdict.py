"""A comparison in words and tables."""

from collections.abc import Iterable, Iterator

from greenroom._results.record import StudyRecord
from greenroom._results.report.blocks import Block, Paragraph, Table
from greenroom._results.wording import counted, gap, listed
from greenroom_simulation.analysis.comparison import NOTABLE_GAP, Comparison, Difference, lead
from greenroom_simulation.analysis.intervals import MOST_REPLICATES
from greenroom_simulation.analysis.outcomes import Outcome
from greenroom_simulation.cast.leaning import Lean

NO_DIFFERENCE = "no clear difference"
_SHARES = (Outcome.SUPPORT, Outcome.CRITICISM)


def headline(comparison: Comparison) -> str:
    if comparison.winner:
        return f"“{comparison.winner}” wins the most support."
    if comparison.replicates == 1:
        found = lead(comparison, *comparison.ranking[:2])
        if found and abs(found.difference) >= NOTABLE_GAP:
            return f"“{comparison.ranking[0]}” leads, but one replicate is an anecdote."
        return f"One replicate is an anecdote: it shows {NO_DIFFERENCE}."
    return f"There is {NO_DIFFERENCE} between {listed(_contenders(comparison))}."


def explanation(comparison: Comparison) -> str:
    """Of the leader's lead over the next."""
    first, second = comparison.ranking[:2]
    if (found := lead(comparison, first, second)) is None:
        return "No member of the public answered every poll, so support cannot be compared."
    size = abs(found.difference)
    # The same way round as in the tables.
    how = f"{size:.1f} points {'higher' if found.difference > 0 else 'lower'}"
    text = f"Support ended {how} with “{found.variant}” than with “{found.against}”"
    text = text if round(size, 1) else f"Support ended level with “{first}” and “{second}”"
    if found.low is None or found.high is None:
        return f"{text}. That may be chance: run five replicates or more to find out."
    low, high = found.low, found.high
    text += (
        f" (95% interval {gap(low)} to {gap(high)}, over {counted(found.replicates, 'replicate')})."
    )
    if not found.clear and found.replicates_needed:
        text += (
            " That may be chance. If the gap is real, about "
            f"{found.replicates_needed:,} replicates would show it."
        )
    elif not found.clear:
        text += f" If it is as small as it seems, {MOST_REPLICATES:,} replicates would not show it."
    beaten = [name for name in comparison.ranking if name not in _contenders(comparison)]
    if beaten and not comparison.winner:
        text += f" “{first}” did clearly better than {listed(beaten)}."
    return text


def sensitivity(record: StudyRecord) -> Iterator[Block]:
    if (assumed := record.comparison) is None or not record.plan.sensitivity:
        return
    others = {lean: c for lean, c in record.comparisons.items() if lean is not Lean.ASSUMED}
    if assumed.winner is None:
        verdict = "There is no winner to test."
    elif all(other.winner == assumed.winner for other in others.values()):
        verdict = "The winner holds under a friendlier and a more hostile public."
    else:
        verdict = "The winner does not hold under every public."
    lines = (f"With a {lean} public, {_briefly(other)}." for lean, other in others.items())
    yield Paragraph(" ".join(lines), verdict)


def tables(differences: Iterable[Difference]) -> Iterator[Block]:
    """One for each pair of variants and group."""
    rows: dict[tuple[str, str, str], list[list[str]]] = {}
    for found in sorted(differences, key=lambda found: list(Outcome).index(found.outcome)):
        rows.setdefault((found.group, found.against, found.variant), []).append(_row(found))
    for names, lines in rows.items():
        yield Table([*names, "Difference", "95% interval", "Verdict"], lines, even=True)


def _contenders(comparison: Comparison) -> list[str]:
    """The leader, and those that it does not clearly beat."""
    first, *others = comparison.ranking
    leads = {other: lead(comparison, first, other) for other in others}
    return [first, *(name for name, found in leads.items() if not (found and found.clear))]


def _briefly(comparison: Comparison) -> str:
    first, second = comparison.ranking[:2]
    found = lead(comparison, first, second)
    size = f"{abs(found.difference):.1f} points" if found else "an unknown margin"
    if comparison.winner:
        return f"“{first}” wins by {size}"
    return f"there is {NO_DIFFERENCE} (a gap of {size})"


def _row(found: Difference) -> list[str]:
    def level(value: float) -> str:
        if found.outcome is Outcome.CHANGE:
            return gap(value)
        return f"{value:.1f}%" if found.outcome in _SHARES else f"{value:.1f}"

    if found.low is None or found.high is None:
        interval, verdict = "none", "one replicate: anecdote"
    else:
        interval = f"{gap(found.low)} to {gap(found.high)}"
        interval = "too wide to say" if (found.low, found.high) == (-100, 100) else interval
        verdict = f"{'higher' if found.difference > 0 else 'lower'} with {found.variant}"
        verdict = verdict if found.clear else NO_DIFFERENCE
    levels = map(level, (found.against_mean, found.variant_mean))
    name = "Will to act" if found.outcome is Outcome.ACTION else found.outcome.capitalize()
    return [name, *levels, gap(found.difference), interval, verdict]
