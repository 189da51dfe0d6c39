"""The ready-made plans, which the Compose stack, the chart and `greenroom llm serve` share."""

from dataclasses import replace

from greenroom._ops.planner.checkpoints import QWEN, QWEN_AWQ
from greenroom._ops.planner.gpus import Gpus, named
from greenroom._ops.planner.planner import Serving, plan
from greenroom_simulation.errors import BadInput, GateFailed

# Each is planned for the smallest GPU of its class.
PROFILES = {
    "awq-1x80": plan([QWEN_AWQ], named("h100", 1)),
    "awq-2x48": plan([QWEN_AWQ], named("l40s", 2)),
    "bf16-2x141": plan([QWEN], named("h200", 2)),
    "bf16-4x80": plan([QWEN], named("h100", 4)),
}


def profile(name: str) -> Serving:
    if name.lower() not in PROFILES:
        raise BadInput(f"There is no profile {name!r}. Choose one of: {', '.join(PROFILES)}.")
    return PROFILES[name.lower()]


def profile_on(name: str, gpus: Gpus) -> Serving:
    """The same arguments on these GPUs, of which it takes as many as it was planned for."""
    planned = profile(name)
    needs = planned.budget.needs_mib(planned.context)
    moved = replace(planned, gpus=replace(gpus, count=planned.gpus.count))
    if gpus.count < planned.gpus.count or gpus.memory_mib < needs:
        raise GateFailed(
            f"The profile {name} needs {planned.gpus.count} x {needs} MiB for its context of "
            f"{planned.context} tokens, and {gpus} is {gpus.count} x {gpus.memory_mib} MiB. "
            f"{moved.budget.arithmetic()}\nLeave out --profile, and the planner chooses what fits."
        )
    return moved
