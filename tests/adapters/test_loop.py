import asyncio
import subprocess
import sys

import pytest

from greenroom_adapters import loop


def test_the_loop_can_still_use_a_thread_after_the_main_one_has_ended():
    program = (
        "import asyncio, atexit; from greenroom_adapters import loop\n"
        "atexit.register(lambda: loop.run(asyncio.to_thread(print, 'done')))\n"
        "loop.run(asyncio.to_thread(int))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "done\n"


def test_the_loop_outlives_a_job_that_exits():
    async def leave():
        raise SystemExit(3)

    with pytest.raises(SystemExit):
        loop.run(leave())
    assert loop.run(asyncio.sleep(0, "alive")) == "alive"
