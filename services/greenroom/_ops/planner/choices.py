"""The planner's closed choices, apart from it so that the command line can load them quickly."""

from typing import Literal

Backend = Literal["auto", "xgrammar", "guidance", "outlines"]
"""What enforces schemas in vLLM. `auto` lets the first request choose for every client."""
DEFAULT_BACKEND: Backend = "guidance"
Quantization = Literal["auto", "awq", "none"]
Format = Literal["vllm", "compose", "helm"]
