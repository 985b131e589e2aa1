"""Generated profiles against their distributions."""

from itertools import combinations, permutations

import numpy as np
import pytest
from scipy.stats import chisquare

import rankagg as ra

STRENGTHS = np.array([4, 2, 1, 0.5])


def mallows_odds(order):
    return 0.6 ** sum(a > b for a, b in combinations(order, 2))


def luce_odds(order):
    return np.prod(
        [STRENGTHS[item] / STRENGTHS[list(order[k:])].sum() for k, item in enumerate(order)]
    )


@pytest.mark.parametrize(
    ("draw", "odds"),
    [
        (lambda rng: ra.generate.uniform(4, 20_000, rng=rng), lambda order: 1),
        (lambda rng: ra.generate.mallows(4, 20_000, 0.6, rng=rng), mallows_odds),
        (lambda rng: ra.generate.plackett_luce(STRENGTHS, 20_000, rng=rng), luce_odds),
    ],
)
def test_orders_come_with_the_right_chances(draw, odds):
    profile = draw(1)
    counts = dict(zip((tuple(r.order) for r in profile.rankings()), profile.weights, strict=True))
    orders = list(permutations(range(4)))
    expected = np.array([odds(order) for order in orders])
    seen = [counts.get(order, 0) for order in orders]
    assert chisquare(seen, 20_000 * expected / expected.sum()).pvalue > 0.001
    assert draw(1).rankings() == profile.rankings() != draw(2).rankings()


def test_mallows_at_0_is_unanimous():
    assert ra.generate.mallows(5, 9, 0).rankings() == [ra.Ranking(range(5))]
