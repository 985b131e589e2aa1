import numpy as np
import pytest

from rankagg.correlation.merging import merge_counts


@pytest.mark.parametrize("n", [1, 2, 31, 32, 33, 64, 65, 700, 1025])
@pytest.mark.parametrize("kinds", [(2, 2), (5, 10**9), (10**9, 5), (40, 40), (10**9, 10**9)])
def test_each_items_counts_agree_with_all_pairs(n, kinds):
    rng = np.random.default_rng(n)
    x, y = np.sort(rng.integers(kinds[0], size=n)), rng.integers(kinds[1], size=n)
    x_over, y_over = x[:, None] > x, y[:, None] > y
    lower, higher = merge_counts(x_over.sum(axis=1), y_over.sum(axis=1))
    assert lower.tolist() == (x_over & y_over).sum(axis=1).tolist()
    assert higher.tolist() == (x_over & y_over.T).sum(axis=1).tolist()
