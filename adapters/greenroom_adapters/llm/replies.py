"""Finding the answer in what a model wrote."""

import json
import math
import re
from collections.abc import Sequence

from jsonschema import Draft202012Validator

from greenroom_adapters.llm.wire import Completion
from greenroom_simulation.model import Rejected, Reply
from greenroom_simulation.schemas import Schema

_OPENING = re.compile(r"```(?:json)?\s*+(?=\{)", re.IGNORECASE)
_ROUNDING = 0.01
_ANSWER = re.compile(r'"answer"\s*:\s*"')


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
    written = "".join(token.token for token in completion.tokens)
    starts = [match.end() for match in _ANSWER.finditer(written)]
    if not starts:
        raise Rejected("it came with no token probabilities")
    mass = dict.fromkeys(options, 0.0)
    position = 0
    for token in completion.tokens:
        if position + len(token.token) > starts[-1]:
            lead = written[position : starts[-1]]  # A token may take in the opening quote.
            for candidate in token.top_logprobs:
                stem = candidate.token.removeprefix(lead)
                meant = [option for option in options if f'{option}"'.startswith(stem)]
                if candidate.token.startswith(lead) and len(meant) == 1:
                    mass[meant[0]] += _probability(candidate.logprob)
            break
        position += len(token.token)
    total = sum(mass.values())
    if not total > 0:
        raise Rejected("its token probabilities held none of the options")
    return {option: share / total for option, share in mass.items()}
