import asyncio
import sys

import pytest

from greenroom_adapters import loop
from greenroom_adapters.child import child_server
from greenroom_simulation.errors import Unreachable


def test_a_server_that_dies_is_blamed_in_its_own_words():
    async def use():
        dying = [sys.executable, "-c", "import sys; sys.exit('out of memory')"]
        async with child_server("The model server", dying, lambda: True):
            await asyncio.sleep(2)
            raise Unreachable("Check the URL.")

    with pytest.raises(Unreachable, match=r"(?s)The model server has stopped.*out of memory"):
        loop.run(use())
