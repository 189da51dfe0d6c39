import asyncio
import sys

import pytest

from greenroom_adapters import loop
from greenroom_adapters.child import ServerDied, child_server
from greenroom_adapters.endpoint import Endpoint, Patience
from greenroom_simulation.errors import Unreachable
from tests.support.command import free_port, wait_until

# It dies of the signal that it is given, on every request.
CRASHING = """
import os, resource, socket, sys
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as listener:
    open(sys.argv[3], "w").close()
    connection = listener.accept()
    print("decoding the first batch", flush=True)
    os.kill(os.getpid(), int(sys.argv[2]))
"""


def test_a_server_that_dies_is_blamed_in_its_own_words():
    async def use():
        dying = [sys.executable, "-c", "import sys; sys.exit('out of memory')"]
        async with child_server("The model server", dying, lambda: True) as child:
            await asyncio.to_thread(wait_until, child.death)
            await asyncio.sleep(1)  # For its tether to exit too.
            raise Unreachable("Check the URL.")

    with pytest.raises(ServerDied, match=r"(?s)server stopped with status 1.*out of memory"):
        loop.run(use())


def failure_of(tmp_path, signal, retries):
    port, ready = free_port(), tmp_path / "ready"
    command = [sys.executable, "-c", CRASHING, str(port), str(signal), str(ready)]

    async def use():
        async with (
            child_server("The embedded model server", command, ready.exists, revive=True) as child,
            Endpoint(
                f"http://127.0.0.1:{port}/v1",
                name="model server",
                prefix="GREENROOM_LLM",
                patience=Patience(retries=retries, first_wait=0.2),
                child=child,
            ) as endpoint,
        ):
            await endpoint.post("chat/completions", {})

    with pytest.raises(Unreachable) as raised:
        loop.run(use())
    return raised.value


def test_a_server_that_keeps_crashing_is_given_up_with_its_signal_and_last_words(tmp_path):
    failure = failure_of(tmp_path, 11, retries=8)
    assert isinstance(failure, ServerDied)
    assert "died of SIGSEGV" in str(failure)
    assert "decoding the first batch" in str(failure)
    assert "GREENROOM_LLM_URL" not in str(failure)


def test_a_server_that_is_killed_is_started_again_and_no_setting_is_blamed(tmp_path):
    failure = failure_of(tmp_path, 9, retries=3)
    assert not isinstance(failure, ServerDied)
    assert "died of SIGKILL" in str(failure)
    assert "started again" in str(failure)
    assert "GREENROOM_LLM_URL" not in str(failure)
