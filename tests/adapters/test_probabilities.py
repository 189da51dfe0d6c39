import math

import pytest

from greenroom_adapters.llm.replies import probabilities
from greenroom_adapters.llm.wire import Completion
from greenroom_simulation.model import Rejected

OPTIONS = ("agree", "disagree")


def completion(*tokens):
    """Each token is a string, or its candidates with their probabilities, the chosen one first."""
    content = []
    for token in tokens:
        shares = {token: 1} if isinstance(token, str) else token
        top = [{"token": text, "logprob": math.log(share)} for text, share in shares.items()]
        content.append({**top[0], "top_logprobs": top})
    return Completion.model_validate(
        {"choices": [{"message": {}, "logprobs": {"content": content}}]}
    )


def test_every_token_that_starts_an_option_counts_for_it():
    shares = {"dis": 0.4, "ag": 0.1, "agree": 0.1, "d": 0.2, "maybe": 0.2}
    found = probabilities(completion('{"', "answer", '":', ' "', shares, "agree", '"}'), OPTIONS)
    assert found == pytest.approx({"agree": 0.25, "disagree": 0.75})


@pytest.mark.parametrize("space", ["Ġ", "▁"])
def test_a_space_may_be_spelt_as_the_vocabulary_has_it(space):
    apart = completion('{"', "answer", '":', f'{space}"', {"agree": 0.7, "dis": 0.3}, '"}')
    joined = completion('{"answer":', {f'{space}"agree': 0.7, f'{space}"dis': 0.3}, '"}')
    for each in (apart, joined):
        assert probabilities(each, OPTIONS) == pytest.approx({"agree": 0.7, "disagree": 0.3})


def test_a_token_may_take_in_the_opening_quote():
    shares = {' "agree': 0.6, ' "dis': 0.2, ' "': 0.2}
    assert probabilities(completion('{"answer":', shares, '"}'), OPTIONS)["agree"] == pytest.approx(
        0.75
    )


def test_an_answer_drafted_while_reasoning_is_not_read():
    draft = ('{"answer": "', {"agree": 0.9, "dis": 0.1}, '"}</think>')
    final = ('{"answer": "', {"disagree": 0.8, "agree": 0.2}, '"}')
    assert probabilities(completion(*draft, *final), OPTIONS)["agree"] == pytest.approx(0.2)


@pytest.mark.parametrize("tokens", [(), ('{"answer": "', {"maybe": 1}, '"}')])
def test_missing_probabilities_are_not_guessed(tokens):
    with pytest.raises(Rejected):
        probabilities(completion(*tokens), OPTIONS)
