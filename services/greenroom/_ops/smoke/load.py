"""Real agent turns at rising concurrency, until the model servers give no more."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

from greenroom._ops.smoke.debate import Debate, debate_for
from greenroom._runtime.models import Proven
from greenroom._runtime.throughput import Level
from greenroom_adapters.graph.database import Database
from greenroom_adapters.llm.guided import GuidedModel, NoLog
from greenroom_adapters.llm.pool import Pool
from greenroom_adapters.llm.replies import parse
from greenroom_adapters.llm.wire import Completion, Request
from greenroom_simulation.errors import GateFailed, NoUsableReply
from greenroom_simulation.model import Embedder, Rejected
from greenroom_simulation.progress import Progress
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.swarm.player import Player
from greenroom_simulation.tasks import each
from greenroom_simulation.world import Turn

_TURNS_A_SLOT = 4
"""Slots run empty as a level ends, so its rate errs low, by less with more turns."""
_WORTHWHILE = 1.1
_TOLERATED_SHARE = 0.1


@dataclass
class _Meter(NoLog):
    """A `ReplyLog` that keeps only counts."""

    replies: int = 0
    schema_failures: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    cached_tokens: int | None = None

    def log_reply(self, request: Request, completion: Completion) -> None:
        read, written = completion.counted(request)
        self.replies += 1
        self.prompt_tokens += read
        self.reply_tokens += written
        if completion.usage and completion.usage.prompt_tokens_details:
            self.cached_tokens = (self.cached_tokens or 0) + completion.usage.cached_tokens
        try:
            parse(completion, request.schema)
        except Rejected:
            self.schema_failures += 1


async def rising(
    model: Proven, most: int, database: Database, embedder: Embedder, progress: Progress
) -> AsyncIterator[Level]:
    """It doubles, up to `most`, until two doublings together have gained next to nothing."""
    rates: list[float] = []
    for concurrency in sorted({min(2**power, most) for power in range(most.bit_length() + 1)}):
        debate = await debate_for(_TURNS_A_SLOT * concurrency, database, embedder)
        progress.stage(f"Load, {concurrency} at once", len(debate.turns))
        yield (level := await _measure(model, debate, concurrency, progress))
        rates.append(level.tokens_a_second)
        if len(rates) > 2 and max(rates[-2:]) < _WORTHWHILE * max(rates[:-2]):
            return


def best_of(levels: Sequence[Level]) -> Level:
    broken, replies = sum(n.schema_failures for n in levels), sum(n.replies for n in levels)
    if broken > max(_TOLERATED_SHARE * replies, 1):
        raise GateFailed(
            f"Under load, {broken} of {replies} replies broke their schema or were cut short.\n"
            "Check the model server's log, and try another structured-outputs backend."
        )
    return max(levels, key=lambda level: level.turns_a_minute)


async def _measure(model: Proven, debate: Debate, concurrency: int, progress: Progress) -> Level:
    meter, done = _Meter(), 0
    unthrottled = Pool(model.pool.chats, None, progress.say)
    guided = GuidedModel(
        unthrottled, model.tier, meter, debate.world.run.seed, model.reasoning_tokens
    )
    player = Player(debate.world, ModelRouter({None: guided}), debate.concerns)
    player.advance(debate.so_far)

    async def play(turn: Turn) -> None:
        nonlocal done
        with suppress(NoUsableReply):
            decision = await player.perform(turn)
            done += decision is not None
        progress.step()

    began = monotonic()
    await each(debate.turns, play, concurrency)
    seconds, cached = monotonic() - began, meter.cached_tokens
    return Level(
        concurrency,
        round(60 * done / seconds, 2),
        round(meter.prompt_tokens / seconds, 2),
        round(meter.reply_tokens / seconds, 2),
        None if cached is None else round(cached / meter.prompt_tokens, 3),
        meter.replies,
        meter.schema_failures,
    )
