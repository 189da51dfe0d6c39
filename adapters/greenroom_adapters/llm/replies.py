"""Finding the answer in what a model wrote."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from jsonschema import Draft202012Validator

from greenroom_adapters.llm.wire import Completion, Request
from greenroom_simulation.model import Rejected, Reply
from greenroom_simulation.schemas import Schema

_OPENING = re.compile(r"```(?:json)?\s*+(?=\{)", re.IGNORECASE)
_ROUNDING = 0.01
_ANSWER = re.compile(r'"answer"\s*:\s*"')
_SPACE_MARKS = str.maketrans("Ġ▁Ċĉ", "  \n\t")
"""Some servers give a token as its vocabulary spells it."""
IN_REASONING = "its JSON was in the reasoning field"


@dataclass(frozen=True)
class Examined:
    """A completion, and what can be read from it."""

    completion: Completion
    reply: Reply = field(default_factory=dict)
    shares: dict[str, float] = field(default_factory=dict)
    """By option, if probabilities were asked for."""
    fault: str = ""
    is_garbled: bool = False
    """A sound server never gives this: its only fault is a reply that uses up all of its tokens."""
    replaces: Completion | None = None
    """A garbled one that came first."""


def examine(completion: Completion, request: Request) -> Examined:
    try:
        reply = parse(completion, request.schema)
        options = request.schema["properties"]["answer"]["enum"] if request.logprobs else None
        return Examined(completion, reply, probabilities(completion, options) if options else {})
    except Rejected as fault:
        ran_out = completion.truncated and completion.counted(request)[1] >= request.max_tokens
        return Examined(completion, fault=str(fault), is_garbled=not ran_out)


def parse(completion: Completion, schema: Schema) -> Reply:
    """The JSON object in a reply, checked against the schema. Nothing is repaired."""
    text = completion.text.strip()
    if not text.startswith("{"):
        # Some templates open the reasoning themselves, so only its end is sure to be there.
        text = text.partition("</think>")[2].strip() if "think>" in text else text
        text = text if text.startswith("{") else _unfenced(text)
    try:
        reply: Reply = json.loads(text, strict=False)
        # NaN passes every bound of a schema, and a lone surrogate cannot be stored.
        json.dumps(reply, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        if completion.truncated:
            raise Rejected("it was cut short") from None
        if not text and completion.reasoning.rstrip().endswith("}"):
            raise Rejected(IN_REASONING) from None
        raise Rejected("it was not JSON" if text else "it was empty") from None
    for error in Draft202012Validator(schema).iter_errors(reply):
        raise Rejected(f"it broke the schema's {error.validator} rule at {error.json_path}")
    return reply


def _unfenced(text: str) -> str:
    opening = _OPENING.search(text)
    inside = text[opening.end() :].split("```") if opening else []
    ends = (n for n in range(len(inside) - 1, 0, -1) if inside[n - 1].rstrip().endswith("}"))
    return "```".join(inside[: next(ends, 0)]) or text


def _probability(logprob: float | None) -> float:
    if logprob is not None and not logprob < _ROUNDING:
        raise Rejected("its token probabilities were not probabilities")
    return 0 if logprob is None else math.exp(logprob)


def probabilities(completion: Completion, options: Sequence[str]) -> dict[str, float]:
    """Each option's share of the probability at the first token of the `answer` field."""
    written = "".join(token.token for token in completion.tokens).translate(_SPACE_MARKS)
    starts = [match.end() for match in _ANSWER.finditer(written)]
    if not starts:
        raise Rejected("it came with no token probabilities")
    mass = dict.fromkeys(options, 0.0)
    position = 0
    for token in completion.tokens:
        if position + len(token.token) > starts[-1]:
            lead = written[position : starts[-1]]  # A token may take in the opening quote.
            for candidate in token.top_logprobs:
                spelt = candidate.token.translate(_SPACE_MARKS)
                stem = spelt.removeprefix(lead)
                meant = [option for option in options if f'{option}"'.startswith(stem)]
                if spelt.startswith(lead) and len(meant) == 1:
                    mass[meant[0]] += _probability(candidate.logprob)
            break
        position += len(token.token)
    total = sum(mass.values())
    if not total > 0:
        raise Rejected("its token probabilities held none of the options")
    return {option: share / total for option, share in mass.items()}
