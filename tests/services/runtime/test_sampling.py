import math

import numpy as np
import pytest

from greenroom._runtime.embedded.sampling import Sampling, sample


def draws(candidates, top_p=1.0):
    sampling = Sampling(1, 1.0, top_p, None)
    return [sample(candidates, sampling, np.random.default_rng(seed), 10) for seed in range(1000)]


def test_two_near_equal_tokens_that_swap_ranks_give_the_same_draws():
    assert draws({3: -0.693147, 7: -0.693148}) == draws({7: -0.693147, 3: -0.693148})


def test_tokens_are_drawn_in_proportion_within_top_p():
    drawn = draws({3: math.log(0.6), 7: math.log(0.3), 1: math.log(0.1)}, top_p=0.85)
    assert set(drawn) == {3, 7}
    assert drawn.count(3) / len(drawn) == pytest.approx(2 / 3, abs=0.04)
