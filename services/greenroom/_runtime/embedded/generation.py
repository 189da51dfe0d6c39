"""Sampling a reply under a JSON schema.

Outlines supplies the constraint but does not drive the model: it resets the model after each call,
which would lose the prefix cache.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import outlines
from numpy.typing import NDArray
from outlines.backends.llguidance import LLGuidanceBackend

from greenroom._runtime.embedded.runtime import Runtime
from greenroom._runtime.embedded.sampling import Sampling, likeliest, sample
from greenroom_simulation.schemas import Schema

# Fixed spacing makes the keys and punctuation forced, so they are evaluated as a batch, which is
# several times cheaper than sampling them.
_SPACING = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


@dataclass
class Generation:
    cached: int
    tokens: list[int] = field(default_factory=list)
    candidates: list[dict[int, float]] = field(default_factory=list)
    """For each token, the log-probabilities of the likeliest allowed there, best first."""
    finished: bool = False


class Constraint:
    def __init__(self, backend: LLGuidanceBackend, schema: Schema) -> None:
        # llguidance, because without numba outlines_core constrains nothing and raises nothing.
        text = json.dumps({**schema, "x-guidance": _SPACING})
        self._processor = backend.get_json_schema_logits_processor(text)
        self._processor._setup(1)
        self._matcher = self._processor.ll_matchers[0]
        self._check()

    @property
    def complete(self) -> bool:
        return bool(self._matcher.is_stopped())

    def mask(self, logits: NDArray[np.float32]) -> None:
        self._processor._bias_logits(np.zeros((1, 1)), logits[np.newaxis])

    def forced(self) -> list[int]:
        return list(self._matcher.compute_ff_tokens())

    def accept(self, tokens: list[int]) -> None:
        self._matcher.consume_tokens(tokens)
        self._check()

    def _check(self) -> None:
        # Outlines only warns here, and would go on unconstrained.
        if self._matcher.is_error():
            raise ValueError(f"The schema cannot be enforced: {self._matcher.get_error()[:200]}")


class Generator:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._backend = LLGuidanceBackend(outlines.from_llamacpp(runtime.llama))

    def generate(
        self, prompt: Sequence[int], schema: Schema | None, sampling: Sampling
    ) -> Generation:
        constraint = None if schema is None else Constraint(self._backend, schema)
        random = np.random.default_rng(sampling.seed)
        reply = Generation(cached=self._runtime.begin(prompt))
        pending = list(prompt[reply.cached :])
        while not reply.finished and (room := sampling.max_tokens - len(reply.tokens)):
            tokens = constraint.forced()[:room] if constraint else []
            if tokens:
                reply.candidates += [{token: 0.0} for token in tokens]
            else:
                logits, pending = self._runtime.evaluate(pending), []
                if constraint:
                    constraint.mask(logits)
                candidates = likeliest(logits)
                tokens = [sample(candidates, sampling, random, len(logits))]
                if self._runtime.ends_reply(tokens[0]):
                    reply.finished = True
                    break
                reply.candidates.append(candidates)
            reply.tokens += tokens
            pending += tokens
            if constraint:
                constraint.accept(tokens)
                reply.finished = constraint.complete
        return reply
