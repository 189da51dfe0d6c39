"""A closed question's options, put so that their order cannot decide the answer."""

import re
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

from greenroom_simulation.errors import BadInput
from greenroom_simulation.model import Model, Prompt
from greenroom_simulation.text import estimate_tokens, one_line

_MOST_OPTIONS = 10
_OPTIONS_TOKENS = 300
_PLAIN = re.compile(r"[A-Za-z][A-Za-z ]{0,24}")


def checked_options(typed: Sequence[str]) -> list[str]:
    options = list(map(one_line, typed))
    distinct = {option.casefold() for option in options if option}
    if not 2 <= len(distinct) == len(options) <= _MOST_OPTIONS:
        raise BadInput(f"A closed question needs 2 to {_MOST_OPTIONS} different options.")
    if estimate_tokens(" ".join(options)) > _OPTIONS_TOKENS:
        raise BadInput("The options are too long. Put them in about 120 words in all.")
    return options


def listing(options: Sequence[str]) -> tuple[str, list[str]]:
    """How they are put, and the answer that stands for each.

    Probabilities are read at an answer's first token, so options that begin alike get letters.
    """
    distinct = len({option[0].casefold() for option in options}) == len(options)
    if distinct and all(map(_PLAIN.fullmatch, options)):
        return f"\nAnswer {', '.join(options[:-1])} or {options[-1]}.", list(options)
    letters = list(ascii_uppercase[: len(options)])
    lines = "".join(f"\n{n}. {option}" for n, option in zip(letters, options, strict=True))
    return f"{lines}\nAnswer with the letter.", letters


async def choose(model: Model, prompt: Prompt, options: Sequence[str]) -> dict[str, float]:
    """Each option's probability, as the mean over turns in which it takes every place once."""
    shares = dict.fromkeys(options, 0.0)
    for turn in range(len(options)):
        order = [*options[turn:], *options[:turn]]
        ending, answers = listing(order)
        asked = replace(prompt, subject=f"{prompt.subject}, {turn}", user=prompt.user + ending)
        weighed = await model.weigh(asked, answers)
        for option, answer in zip(order, answers, strict=True):
            shares[option] += weighed[answer] / len(options)
    return shares
