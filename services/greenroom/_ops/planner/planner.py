"""Which build of a model to serve on some GPUs, and with what arguments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from greenroom._ops.planner.budget import BATCHED_TOKENS, SEQUENCES, UTILIZATION, Budget
from greenroom._ops.planner.checkpoints import Checkpoint
from greenroom._ops.planner.gpus import Gpus
from greenroom_simulation.errors import BadInput, GateFailed
from greenroom_simulation.tier import TURN_TOKENS

_CONTEXTS = (32768, 16384, 8192, 4096, 2048)
"""A long one costs nothing until it is used, and lets agents read longer documents whole."""
SHARED_TOKENS = 11_000
"""What the turns share in a study of two drafts of 3,000 words."""
_FEW_TURNS = 8
_GPUS_IN_A_MACHINE = 8


@dataclass(frozen=True)
class Serving:
    """A model that fits its GPUs."""

    checkpoint: Checkpoint
    gpus: Gpus
    context: int

    @property
    def budget(self) -> Budget:
        return Budget(self.checkpoint.shape, self.gpus)

    @property
    def turns(self) -> int:
        """Agents' turns at once, beside the prefix that they share."""
        return min(SEQUENCES, max(1, (self.budget.tokens - SHARED_TOKENS) // TURN_TOKENS))

    @property
    def marginal(self) -> bool:
        return self.turns < _FEW_TURNS

    @property
    def warnings(self) -> list[str]:
        marginal = (
            f"This is marginal: the KV cache has room for {self.turns} of the agents' turns, so "
            "studies will be slow. If vLLM does not start, add --enforce-eager and raise "
            "--gpu-memory-utilization to 0.98."
        )
        spread = (
            "All the GPUs must be in one machine. Over several machines, plan for one of them and "
            "run a server on each."
        )
        applying = {marginal: self.marginal, spread: self.gpus.count > _GPUS_IN_A_MACHINE}
        return [warning for warning, applies in applying.items() if applies]

    @property
    def arguments(self) -> list[str]:
        """Not --quantization: left alone, vLLM detects AWQ and picks its fastest kernel."""
        return [
            f"--tensor-parallel-size={self.gpus.count}",
            f"--max-model-len={self.context}",
            f"--gpu-memory-utilization={UTILIZATION}",
            f"--max-num-seqs={SEQUENCES}",
            f"--max-num-batched-tokens={BATCHED_TOKENS}",
            "--enable-prefix-caching",
            "--enable-prompt-tokens-details",  # Without it, no cache hit is reported.
            "--max-logprobs=20",  # Polls read that many.
            "--generation-config=vllm",  # Or the checkpoint's own penalties apply to every reply.
        ]


class DoesNotFit(GateFailed):
    def __init__(self, reason: str, options: Sequence[Serving]) -> None:
        super().__init__(f"{reason}\n\n{_offered(options)}")
        self.reason = reason
        self.options = options


def plan(
    builds: Sequence[Checkpoint], gpus: Gpus, quantization: str = "auto", context: int | None = None
) -> Serving:
    """The first of the builds that fits with room to work, or else the roomiest that fits."""
    wanted = _wanted(builds, quantization, context)
    fitting = [serving for build in wanted if (serving := _fit(build, gpus, context))]
    if not fitting:
        reasons = "\n\n".join(_why_not(build, gpus, context) for build in wanted)
        raise DoesNotFit(reasons, _options(builds, gpus, context))
    roomiest = max(fitting, key=lambda serving: serving.turns)
    return next((serving for serving in fitting if not serving.marginal), roomiest)


def _wanted(
    builds: Sequence[Checkpoint], quantization: str, context: int | None
) -> list[Checkpoint]:
    model = builds[0]
    wanted = [build for build in builds if quantization in ("auto", build.quantization)]
    if not wanted:
        raise BadInput(
            f"{model.name} is {'an' if model.shape.awq_group else 'not an'} AWQ checkpoint, and "
            "vLLM loads weights as they are. Give the other build as --model, or leave out "
            "--quantization."
        )
    if context is not None and context < _CONTEXTS[-1]:
        raise BadInput(f"Greenroom needs a --context of at least {_CONTEXTS[-1]} tokens.")
    if (least := context or _CONTEXTS[-1]) > model.shape.positions:
        raise GateFailed(
            f"{model.name} has {model.shape.positions} positions, too few for a context of "
            f"{least} tokens. Choose another model{', or a lower --context' if context else ''}."
        )
    return wanted


def _fit(build: Checkpoint, gpus: Gpus, context: int | None) -> Serving | None:
    if build.shape.indivisible(gpus.count):
        return None
    room = min(Budget(build.shape, gpus).tokens, build.shape.positions)
    lengths = [context] if context else _CONTEXTS
    return next((Serving(build, gpus, length) for length in lengths if length <= room), None)


def _why_not(build: Checkpoint, gpus: Gpus, context: int | None) -> str:
    if reason := build.shape.indivisible(gpus.count):
        return f"{build.name} cannot have a tensor-parallel size of {gpus.count}: {reason}."
    budget, least = Budget(build.shape, gpus), context or _CONTEXTS[-1]
    return (
        f"{build.name} does not fit {gpus}. {budget.arithmetic()}\n"
        f"With a context of {least} tokens, each GPU needs {budget.needs_mib(least)} MiB."
    )


def _options(builds: Sequence[Checkpoint], gpus: Gpus, context: int | None) -> list[Serving]:
    """For each build: the most that these GPUs can do, and the fewest more that give it room."""
    options = []
    for build in builds:
        sizes = (replace(gpus, count=count) for count in range(1, _GPUS_IN_A_MACHINE + 1))
        fits = [s for size in sizes if (s := _fit(build, size, context) or _fit(build, size, None))]
        within = [serving for serving in fits if serving.gpus.count <= gpus.count][-1:]
        beyond = [s for s in fits if s.gpus.count > gpus.count and not s.marginal][:1]
        options += within if within and not within[0].marginal else within + beyond
    return options


def _offered(options: Sequence[Serving]) -> str:
    if not options:
        return (
            f"It fits no number of these GPUs up to {_GPUS_IN_A_MACHINE}. "
            "Choose larger GPUs, a smaller model or an AWQ build."
        )
    lines = (
        f"  --gpus {s.gpus.count} --quantization {s.checkpoint.quantization:4} "
        f"--context {s.context:<5}  {s.turns} turns at once{' (marginal)' if s.marginal else ''}"
        for s in options
    )
    return "\n".join([f"These fit, with {options[0].gpus.name}:", *lines])
