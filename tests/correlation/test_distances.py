import numpy as np
import pytest
from scipy import stats

import rankagg as ra
from rankagg.correlation import Scores, ap_correlation, rank_biased_overlap, weighted_tau
from rankagg.correlation.distances import METRICS
from tests.correlation import naive


@pytest.mark.parametrize("seed", range(20))
def test_top_lists_of_unequal_length(seed):
    rng = np.random.default_rng(seed)
    a, b = (rng.permutation(10)[: rng.integers(1, 10)].tolist() for _ in "ab")
    assert ra.distance(a, b, "fagin", p=0.3) == pytest.approx(naive.fagin(a, b, 0.3))
    assert rank_biased_overlap(a, b, 0.8) == pytest.approx(naive.rbo(a, b, 0.8))
    moves = [abs([*a, item].index(item) - [*b, item].index(item)) for item in {*a, *b}]
    assert ra.distance(a, b, "footrule") == sum(moves)


@pytest.mark.parametrize("seed", range(5))
def test_whole_orders(seed):
    a, b = (np.random.default_rng([seed, k]).permutation(12).tolist() for k in (0, 1))
    assert ra.distance(a, b) == pytest.approx(naive.fagin(a, b, 0) / 66)
    assert ap_correlation(a, b) == pytest.approx(naive.ap_correlation(a, b))
    rho = stats.spearmanr(np.argsort(a), np.argsort(b)).statistic
    assert ra.distance(a, b, g="difference") == pytest.approx((1 - rho) / 2)


@pytest.mark.parametrize("n", [15, 2500])
def test_weighted_tau_agrees_with_scipy_under_ties(n):
    x, y = np.random.default_rng(0).integers(n // 3, size=(2, n))
    expected = stats.weightedtau(x, y).statistic
    assert weighted_tau(Scores.of(x), Scores.of(y)) == pytest.approx(expected)


def test_known_values():
    assert ra.distance([1, 2, 3, 4], [2, 1, 3, 4], "weighted") == pytest.approx((1 - 13 / 25) / 2)
    assert ra.distance([0, 3, 1, 2], [3, 0, 1, 2]) == pytest.approx(1 / 6)
    assert ra.distance(["a", {"b", "c"}], ["a", "b", "c"], "footrule") == 1
    assert ra.distance(["a", {"b", "c"}], ["a", "b", "c"], "fagin") == 0.5
    assert rank_biased_overlap([{"a", "b"}], ["a", "b"], 0.5) == pytest.approx(2 / 3 / 2 + 1 / 2)
    assert ra.distance(["a"], ["b"], "rbo") == ra.distance([], ["b"], "rbo") == 1


@pytest.mark.parametrize("metric", METRICS)
def test_an_order_and_its_ratings_are_at_zero(metric):
    order, ratings = [{"a", "b"}, "c", {"d", "e"}], {"e": 0, "d": 0, "c": 4, "b": 9, "a": 9}
    assert ra.distance(order, ratings, metric) == pytest.approx(0)
    assert ra.distance(ra.borda([order]), ra.Ranking(order), metric) == pytest.approx(0)


def test_unlisted_items():
    a, b = ["x", "y", "z"], ["y", "z"]
    assert ra.distance(a, b) == pytest.approx(2 / 3)
    assert ra.distance(a, b, missing="ignore") == 0
    a, b = {"x": 9, "y": 5, "z": 1}, {"y": 7, "z": 2}
    assert ra.distance(a, b) == 0
    expected = (1 - ra.tau([9, 5, 1], [2, 7, 2], "angular")) / 2
    assert ra.distance(a, b, g="angular", missing="bottom") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("a", "options", "message"),
    [
        ([0.3, 0.9], {}, "ratings as a mapping"),
        (["a", "a"], {}, "twice"),
        (["a"], {"metric": "euclid"}, "unknown metric"),
        (["a"], {"metric": "rbo", "p": 1}, "between 0 and 1"),
        (["a"], {"metric": "rbo", "g": "angular"}, "only the order"),
        (["a"], {"p": 0.5}, "takes no p"),
    ],
)
def test_bad_input_is_explained(a, options, message):
    with pytest.raises(ra.InputError, match=message):
        ra.distance(a, ["a", "b"], **options)
