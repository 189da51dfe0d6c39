"""`greenroom smoke` as a pytest suite, aimed at the stack that the GREENROOM_* settings name."""

import pytest

from greenroom._cli.terminal import Terminal
from greenroom._ops.smoke.checking import smoke
from greenroom._ops.smoke.steps import STACK_CHECKS
from greenroom._runtime.settings import load_settings
from greenroom_adapters import loop

pytestmark = pytest.mark.timeout(1800)


@pytest.fixture(scope="module")
def checks():
    with Terminal() as terminal:
        return {check.name: check for check in loop.run(smoke(load_settings(), terminal)).checks}


@pytest.mark.parametrize("name", STACK_CHECKS)
def test_the_stack_passes(checks, name, request):
    if name not in checks or checks[name].exit_status:
        failed = list(checks.values())[-1]
        request.session.shouldfail = f"Stopping at the first failure: {failed.name}"
        pytest.fail(failed.detail, pytrace=False)
