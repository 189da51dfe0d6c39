"""`greenroom smoke` as a pytest suite, aimed at the stack that the GREENROOM_* settings name."""

import pytest

from greenroom._settings import load_settings
from greenroom._smoke import STACK_CHECKS, smoke
from greenroom._terminal import Terminal
from greenroom_adapters import loop

pytestmark = pytest.mark.timeout(1800)


@pytest.fixture(scope="module")
def checks():
    with Terminal() as terminal:
        return {check.name: check for check in loop.run(smoke(load_settings(), None, terminal))}


@pytest.mark.parametrize("name", STACK_CHECKS)
def test_the_stack_passes(checks, name):
    assert name in checks, "not reached, because an earlier check failed"
    assert checks[name].exit_status == 0, checks[name].detail
