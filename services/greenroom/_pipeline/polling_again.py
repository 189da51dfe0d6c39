"""Readings of two methods are never compared. A study with older ones that has more to play is
polled again from its journal, in new runs, and the older runs stay as they were.
"""

from greenroom._runtime.stored import stored_plan
from greenroom._spec.plan import Injection, Plan, with_injections
from greenroom_adapters.store.study import StudyStore
from greenroom_simulation.brief import Brief
from greenroom_simulation.events import Origin
from greenroom_simulation.model import Model
from greenroom_simulation.progress import Progress
from greenroom_simulation.proposition import Framing, framed


async def poll_again(store: StudyStore, model: Model, progress: Progress) -> None:
    plan, journals, brief = stored_plan(store), store.runs(), store.get("brief", Brief)
    outdated = [journal for journal in journals.values() if journal.is_outdated()]
    if len(outdated) == len(journals) and _is_played(store, plan):
        return
    if brief.proposition and brief.author is None:
        store.put("brief", await framed(model, brief, _framing(plan, brief)))
    if outdated:
        progress.say(
            "An earlier Greenroom polled this study in another way. The rounds that it has played "
            "are kept, and are polled again."
        )
    for journal in outdated:
        store.begin_run(journal.run, journal, journal.last_round() + 1)


def _is_played(store: StudyStore, plan: Plan) -> bool:
    journals, variants = store.runs(), with_injections(plan.variants, store.injections(Injection))
    return all(
        run in journals
        and journals[run].facts() is not None
        and sum(event.scheduled for event in journals[run].events()) == len(variants[run.variant])
        for run in plan.runs
    )


def _framing(plan: Plan, brief: Brief) -> Framing:
    """Format 1 did not mark drafts, so the first statement of the last variant stands for them."""
    events = (event for own in reversed(plan.variants.values()) for event in own)
    if draft := next((event for event in events if event.origin is Origin.STATEMENT), None):
        return Framing([draft.text], draft.names[0], proposition=brief.proposition)
    return Framing(proposition=brief.proposition)
