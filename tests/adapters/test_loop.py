import subprocess
import sys


def test_the_loop_can_still_use_a_thread_after_the_main_one_has_ended():
    program = (
        "import asyncio, atexit; from greenroom_adapters import loop\n"
        "atexit.register(lambda: loop.run(asyncio.to_thread(print, 'done')))\n"
        "loop.run(asyncio.to_thread(int))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "done\n"
