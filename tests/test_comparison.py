"""`ra.compare` on unusual values."""

import math

import rankagg as ra


def test_infinite_values_are_compared_by_their_order():
    x, y = [1, 2, math.inf, -math.inf], [2, 1, 0, -5]
    found = ra.compare(x, y)
    assert found.tau == {"sign": ra.tau(x, y)}
    assert {pair[:2] for pair in found.reversals} == {(1, 0), (2, 0), (2, 1)}
    assert "disagree on 3" in found._repr_html_()
