"""Where each GPU's memory goes. The allowances are generous, so the KV cache is underestimated."""

import math
from dataclasses import dataclass

from greenroom._ops.planner.gpus import Gpus
from greenroom._ops.planner.shapes import Shape

MIB, GIB = 2**20, 2**30
UTILIZATION = 0.92
BATCHED_TOKENS = 4096
SEQUENCES = 256
"""As many as Greenroom has in flight by default."""
_DRIVER = 920 * MIB
"""CUDA sees this much less than `nvidia-smi` shows."""
_KERNELS_AND_GRAPHS = 1536 * MIB
_NCCL = 512 * MIB
_COPIES_OF_LOGITS = 9
"""Sampling with top-p sorts the logits, and holds several tensors of their size."""
_BLOCK_TOKENS = 16


@dataclass(frozen=True)
class Budget:
    """Sizes are bytes on each GPU."""

    shape: Shape
    gpus: Gpus
    utilization: float = UTILIZATION

    @property
    def usable(self) -> int:
        return int((self.gpus.memory_mib * MIB - _DRIVER) * self.utilization)

    @property
    def weights(self) -> int:
        return self.shape.weight_bytes(self.gpus.count)

    @property
    def working(self) -> int:
        """What vLLM sets aside after a trial batch: activations, sampling and the runtime."""
        shape, count = self.shape, self.gpus.count
        activations = BATCHED_TOKENS * (4 * shape.hidden + 3 * shape.intermediate // count) * 2
        sampling = SEQUENCES * shape.vocabulary * 4 * _COPIES_OF_LOGITS
        return activations + sampling + _KERNELS_AND_GRAPHS + (_NCCL if count > 1 else 0)

    @property
    def left(self) -> int:
        """For the KV cache. Below zero, it is the shortfall."""
        return self.usable - self.weights - self.working

    @property
    def per_token(self) -> int:
        return self.shape.token_bytes(self.gpus.count)

    @property
    def tokens(self) -> int:
        """vLLM keeps one block empty."""
        return max(0, self.left // (self.per_token * _BLOCK_TOKENS) - 1) * _BLOCK_TOKENS

    def needs_mib(self, context: int) -> int:
        """The smallest GPU that starts. vLLM demands room for one request of the whole context."""
        blocks = math.ceil(context / _BLOCK_TOKENS) + 1
        used = self.weights + self.working + blocks * _BLOCK_TOKENS * self.per_token
        return math.ceil((used / self.utilization + _DRIVER) / MIB)

    def arithmetic(self) -> str:
        memory = f"({self.gpus.memory_mib} - {_DRIVER // MIB} for the driver) MiB"
        cache = f"{self.tokens:,} tokens at {self.per_token:,} bytes each"
        rows = [
            (" ", self.usable, f"usable: {self.utilization} x {memory}"),
            ("-", self.weights, "weights"),
            ("-", self.working, "activations, sampling, CUDA graphs and buffers"),
            ("=", self.left, f"KV cache: {cache}" if self.left > 0 else "nothing for the KV cache"),
        ]
        lines = (f"  {sign} {size / GIB:7.2f} GiB  {what}" for sign, size, what in rows)
        return "\n".join(["On each GPU:", *lines])
