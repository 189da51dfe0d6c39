"""The planner's closed choices, apart from it so that the command line can load them quickly."""

from enum import StrEnum


class Backend(StrEnum):
    """What enforces schemas in vLLM. `auto` lets the first request choose for every client."""

    AUTO = "auto"
    XGRAMMAR = "xgrammar"
    GUIDANCE = "guidance"
    OUTLINES = "outlines"


class Quantization(StrEnum):
    AUTO = "auto"
    AWQ = "awq"
    NONE = "none"


class Format(StrEnum):
    VLLM = "vllm"
    COMPOSE = "compose"
    HELM = "helm"
