import asyncio

from greenroom_adapters import loop
from greenroom_simulation.tasks import each


def test_the_first_job_gets_under_way_before_the_last_is_prepared():
    steps = []

    async def job(number):
        steps.append(("prepared", number))
        await asyncio.sleep(0)
        steps.append(("sent", number))
        await asyncio.sleep(0.01)
        return -number

    assert loop.run(each(range(20), job, 10)) == [-number for number in range(20)]
    assert steps.index(("sent", 0)) < steps.index(("prepared", 9))
