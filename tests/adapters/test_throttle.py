import asyncio
import heapq
import random
from statistics import fmean

import pytest

from greenroom_adapters import loop
from greenroom_adapters.llm.limit import Limit
from greenroom_adapters.llm.throttle import Throttle
from greenroom_simulation.errors import Paused
from greenroom_simulation.tasks import together


def limits_against(slots, requests=20_000, most=1024, slowdown=0.0, cold=()):
    """The limit as each request begins, on a simulated server that queues beyond `slots(n)`."""
    limit, draw, now, seen = Limit(most), random.Random(0), 0.0, []
    serving, queued = [], []
    for number in range(requests):
        while True:
            while queued and len(serving) < slots(number):
                began, trial, size, order = queued.pop(0)
                takes = size * (1 + slowdown * len(serving)) * (3 if order in cold else 1)
                heapq.heappush(serving, (now + takes, order, began, trial, size))
            if len(serving) + len(queued) < int(limit):
                break
            now, _, began, trial, size = heapq.heappop(serving)
            limit.end(trial, now - began, size)
        full = len(serving) + len(queued) + 1 == int(limit)
        queued.append((now, limit.begin(queueing=full), draw.uniform(0.3, 1.7), number))
        seen.append(int(limit))
    return seen


@pytest.mark.parametrize("slowdown", [0, 0.003])
@pytest.mark.parametrize("slots", [8, 64, 200])
def test_the_limit_settles_where_the_server_is_full_and_its_queue_is_short(slots, slowdown):
    settled = limits_against(lambda n: slots, slowdown=slowdown)[5000:]
    assert fmean(min(limit / slots, 1) for limit in settled) > 0.93
    assert fmean(settled) < 1.5 * slots
    assert max(settled) < 3 * slots


def test_the_limit_follows_a_server_that_loses_and_regains_capacity():
    seen = limits_against(lambda n: 16 if 5000 < n < 12_000 else 64)
    assert fmean(seen[10_000:12_000]) < 26
    assert fmean(seen[18_000:]) > 58


def test_a_slow_spell_at_the_start_does_not_keep_the_limit_low():
    assert limits_against(lambda n: 64, 400, cold=range(30, 90))[-1] >= 64


def test_the_limit_never_passes_the_setting():
    assert max(limits_against(lambda n: 500, 3000, most=40)) == 40
    assert set(limits_against(lambda n: 500, 100, most=1)) == {1}


def test_an_interview_goes_ahead_of_batch_work():
    throttle, order = Throttle(1), []

    async def ask(name, urgent=False):
        async with throttle.slot(urgent=urgent):
            order.append(name)
            await asyncio.sleep(0)

    loop.run(together([ask("first"), ask("second"), ask("third"), ask("interview", urgent=True)]))
    assert order == ["first", "interview", "second", "third"]


def test_a_pause_lets_the_work_in_flight_finish():
    throttle, finished = Throttle(4), []

    def check():
        if finished:
            raise Paused

    async def ask(number):
        async with throttle.slot():
            await asyncio.sleep(0.01 * number)
            finished.append(number)

    throttle.check = check
    with pytest.raises(Paused):
        loop.run(together(map(ask, range(1, 20))))
    assert finished == [1, 2, 3, 4]


def test_work_that_is_cancelled_gives_its_slot_back():
    throttle = Throttle(1)

    async def ask(seconds):
        async with throttle.slot():
            await asyncio.sleep(seconds)
        return seconds

    async def scene():
        tasks = [asyncio.create_task(ask(60)) for _ in range(3)]
        await asyncio.sleep(0)
        for task in tasks:
            task.cancel()
        return await asyncio.wait_for(ask(0), 30)

    assert loop.run(scene()) == 0
