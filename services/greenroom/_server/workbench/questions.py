"""Questions to a study. A conversation lives in the server's database, so it outlasts a reload."""

from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Annotated

from annotated_types import Ge, Le, MaxLen

from greenroom._results.notes import Notes
from greenroom._results.queries import Poll, Queries, When
from greenroom._runtime.stored import stored_plan
from greenroom._server.workbench.messages import Order
from greenroom_adapters.store.bodies import load
from greenroom_simulation.cast.profile import Name
from greenroom_simulation.progress import Progress
from greenroom_simulation.queries.interviews import Exchange
from greenroom_simulation.scene import Run
from greenroom_simulation.sections import Section, Text

_KEPT_RESPONSES = 200
Count = Annotated[int, Ge(0), Le(1_000_000_000)]


@dataclass(frozen=True)
class Asking(Section):
    text: Annotated[Text, MaxLen(2000)]
    agent: Name | None = None
    """For an interview."""
    options: Annotated[tuple[Text, ...], MaxLen(10)] | None = None
    """For a poll. With none it is open."""
    segment: Name | None = None
    sample: Annotated[Count, Ge(1)] | None = None
    variant: Text | None = None
    replicate: Count = 1
    round: Count | None = None

    @property
    def when(self) -> When:
        return When(self.variant, self.replicate, self.round)


@dataclass(frozen=True)
class Answer:
    exchange: Exchange | None = None
    poll: Poll | None = None
    """Its tallies count everyone, and it has up to 200 of the responses, evenly spread."""
    notes: Notes | None = None
    when: When | None = None
    """For an interview: the run and the round that it was answered from."""


async def answer(order: Order, progress: Progress) -> Answer:
    asked = load(Asking, order.task.request)
    earlier = [
        load(Answer, task.result)
        for task in reversed(order.earlier)
        if task.result and load(Asking, task.request).when == asked.when
    ]
    async with aclosing(Queries(order.places.study, progress, order.settings)) as queries:
        if order.task.kind == "poll":
            whom = asked.segment, asked.sample
            poll = await queries.poll(asked.text, asked.options, *whom, asked.when)
            stride = -(-len(poll.responses) // _KEPT_RESPONSES)
            return Answer(poll=replace(poll, responses=poll.responses[::stride]))
        if asked.agent:
            [interviewee] = await queries.interviewees([asked.agent], asked.when)
            interviewee.exchanges += [each.exchange for each in earlier if each.exchange]
            return Answer(exchange=await interviewee.answer(asked.text), when=_found(order, asked))
        consultation = await queries.consultation()
        consultation.answers += [each.notes for each in earlier if each.notes]
        return Answer(notes=await consultation.ask(asked.text))


def _found(order: Order, asked: Asking) -> When | None:
    """With its defaults filled in. A pretest has no runs."""
    with order.places.journal() as store:
        plan = stored_plan(store)
        variant = asked.variant or next(iter(plan.variants))
        if (journal := store.runs().get(Run(variant, asked.replicate, plan.seed))) is None:
            return None
        round = journal.last_round() if asked.round is None else asked.round
        return When(variant, asked.replicate, round)
