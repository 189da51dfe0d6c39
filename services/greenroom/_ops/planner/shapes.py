"""A model's dimensions, and the memory that follows from them."""

import math
from dataclasses import dataclass

_VOCABULARY_PADDING = 64


@dataclass(frozen=True)
class Shape:
    """A dense transformer with grouped attention and a gated feed-forward block, as Llama is."""

    layers: int
    hidden: int
    intermediate: int
    heads: int
    kv_heads: int
    head_size: int
    vocabulary: int
    positions: int
    tied_embeddings: bool = False
    attention_bias: bool = False
    awq_group: int | None = None
    """The inputs that share a scale at 4 bits. With none, weights have 16 bits."""

    def weight_bytes(self, gpus: int = 1) -> int:
        """On each GPU."""
        queries, keys = self.heads // gpus * self.head_size, self._kv_width(gpus)
        linear = self.hidden * (2 * queries + 2 * keys + 3 * self.intermediate // gpus)
        small = 2 * self.hidden + (queries + 2 * keys if self.attention_bias else 0)
        # Each group has a 16-bit scale and a 4-bit zero point.
        bits = 4 + 20 / self.awq_group if self.awq_group else 16
        tables = (1 if self.tied_embeddings else 2) * self.vocabulary * self.hidden // gpus
        return round(self.layers * (linear * bits / 8 + 2 * small)) + 2 * (tables + self.hidden)

    def token_bytes(self, gpus: int = 1) -> int:
        """A token's keys and values on each GPU, at 16 bits."""
        return self.layers * 2 * self._kv_width(gpus) * 2

    def indivisible(self, gpus: int) -> str | None:
        """Why tensor parallelism cannot split it over so many GPUs."""
        if self.heads % gpus:
            return f"its {self.heads} attention heads do not divide by {gpus}"
        if self.kv_heads % gpus and gpus % self.kv_heads:
            return f"its {self.kv_heads} KV heads neither divide by {gpus} nor go into it"
        padded = math.ceil(self.vocabulary / _VOCABULARY_PADDING) * _VOCABULARY_PADDING
        if padded % gpus:
            return f"its vocabulary, padded to {padded}, does not divide by {gpus}"
        widths = {"intermediate": self.intermediate, "attention": self.heads * self.head_size}
        for name, width in widths.items():
            if width % ((self.awq_group or 1) * gpus):
                groups = f" x {self.awq_group}, the size of an AWQ group" if self.awq_group else ""
                return f"its {name} size of {width} does not divide by {gpus}{groups}"
        return None

    def _kv_width(self, gpus: int) -> int:
        """With more GPUs than KV heads, each still holds a whole one."""
        return max(1, self.kv_heads // gpus) * self.head_size
