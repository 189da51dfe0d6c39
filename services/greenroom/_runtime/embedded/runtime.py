"""A GGUF model in llama.cpp: text to tokens, and tokens to logits."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import llama_cpp
import numpy as np
from llama_cpp.llama_chat_format import Jinja2ChatFormatter
from numpy.typing import NDArray

from greenroom._runtime.embedded.prefixes import Prefixes

_SLOTS = 64
_BATCH = 256
_CACHE_FULL = 1


class Runtime:
    def __init__(self, path: Path, context: int) -> None:
        # `Llama` serves as the vocabulary alone: its context has a single sequence, and it cannot
        # be told how to lay out the weights.
        self.llama = llama_cpp.Llama(str(path), vocab_only=True, n_ctx=8, n_batch=8, verbose=False)
        model = llama_cpp.llama_model_load_from_file(os.fsencode(path), model_params())
        if model is None:
            raise ValueError(f"llama.cpp cannot load {path}. Is there memory enough for it?")
        self._vocabulary = llama_cpp.llama_model_get_vocab(model)
        self._template = self._chat_template()
        self.context = min(context, llama_cpp.llama_model_n_ctx_train(model))
        # A recurrent state cannot be cut back to a prefix.
        self._reuses = not (
            llama_cpp.llama_model_is_recurrent(model) or llama_cpp.llama_model_is_hybrid(model)
        )
        slots = _SLOTS if self._reuses else 1
        params = llama_cpp.llama_context_default_params()
        params.n_ctx, params.n_seq_max, params.kv_unified = self.context, slots, True
        params.n_batch = params.n_ubatch = _BATCH
        params.n_threads = params.n_threads_batch = _threads()
        self._context = llama_cpp.llama_init_from_model(model, params)
        if self._context is None:
            raise ValueError(f"There is not enough memory for a context of {self.context} tokens.")
        self._memory = llama_cpp.llama_get_memory(self._context)
        self._batch = llama_cpp.llama_batch_init(_BATCH, 0, 1)
        self._prefixes = Prefixes(self, slots)
        self._slot = 0

    def tokenize(self, text: str) -> list[int]:
        return self.llama.tokenize(text.encode(), add_bos=False, special=True)

    def render(self, messages: Sequence[Mapping[str, str]]) -> list[int]:
        return self.tokenize(self._template(messages=list(messages)).prompt)  # type: ignore[arg-type]

    def piece(self, token: int) -> bytes:
        return self.llama.detokenize([token])

    def ends_reply(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_is_eog(self._vocabulary, token))

    def begin(self, prompt: Sequence[int]) -> int:
        """Start a sequence, and return how many of the prompt's tokens need no evaluation."""
        if not self._reuses:
            self._prefixes.forget()
        self._slot, cached = self._prefixes.begin(prompt)
        return cached

    def evaluate(self, tokens: Sequence[int]) -> NDArray[np.float32]:
        """Append tokens to the sequence, and return the logits of the next."""
        for start in range(0, len(tokens), _BATCH):
            self._decode(tokens[start : start + _BATCH])
        logits = llama_cpp.llama_get_logits_ith(self._context, -1)
        return np.ctypeslib.as_array(logits, (self.llama.n_vocab(),)).copy()

    def share(self, source: int, target: int, length: int) -> None:
        llama_cpp.llama_memory_seq_cp(self._memory, source, target, 0, length)

    def cut(self, slot: int, length: int) -> None:
        llama_cpp.llama_memory_seq_rm(self._memory, slot, length, -1)

    def _decode(self, tokens: Sequence[int]) -> None:
        batch, first = self._batch, self._prefixes.length(self._slot)
        batch.n_tokens = len(tokens)
        for index, token in enumerate(tokens):
            batch.token[index], batch.pos[index] = token, first + index
            batch.n_seq_id[index], batch.seq_id[index][0] = 1, self._slot
            batch.logits[index] = index == len(tokens) - 1
        while status := llama_cpp.llama_decode(self._context, batch):
            if status != _CACHE_FULL or not self._prefixes.shed(self._slot):
                self._prefixes.forget()
                raise RuntimeError(f"llama.cpp could not evaluate a batch (status {status}).")
        self._prefixes.extend(self._slot, tokens)

    def _chat_template(self) -> Jinja2ChatFormatter:
        template = self.llama.metadata.get("tokenizer.chat_template")
        if template is None:
            raise ValueError("This GGUF file has no chat template. Use an instruct model.")
        eos, bos = (
            self.llama.detokenize([token], special=True).decode() if token >= 0 else ""
            for token in (self.llama.token_eos(), self.llama.token_bos())
        )
        return Jinja2ChatFormatter(template, eos_token=eos, bos_token=bos)


def model_params() -> llama_cpp.llama_model_params:
    params: llama_cpp.llama_model_params = llama_cpp.llama_model_default_params()
    params.n_gpu_layers = -1
    # Mapped weights would be resident twice once repacked.
    params.load_mode = llama_cpp.LLAMA_LOAD_MODE_NONE
    # A build for a CPU with AMX crashes on its first decode if weights go into AMX's own buffers.
    # The switch also gives up the other fast layouts, so it stays on for every other build.
    params.use_extra_bufts = b"AMX" not in llama_cpp.llama_print_system_info()
    return params


def _threads() -> int:
    """Past eight, threads wait on memory and on each other."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, 8)
