"""Confidence intervals for tau: by a jackknife over items, or a bootstrap over topics."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from rankagg.correlation.coefficients import coefficient
from rankagg.correlation.scores import Scores, normal_reach
from rankagg.correlation.sides import Side
from rankagg.correlation.sums import pair_sums
from rankagg.gfunctions import G

ONE_BY_ONE = 250
"""Up to this many items are left out singly. More are left out in `GROUPS` random groups."""

GROUPS = 40
TOPIC_DRAWS = 400


def over_topics(x: Scores, y: Scores) -> bool:
    """Whether the interval treats the topics as the sample, and the items as fixed."""
    return x.samples is not None and y.samples is not None


def interval(
    x: Scores,
    y: Scores,
    g: tuple[G, G],
    estimate: float,
    variant: str = "b",
    losses: bool = False,
    level: float = 0.95,
    rng: Any = 0,
) -> tuple[float, float]:
    """An interval around the `estimate` of tau for aligned scores, symmetric in Fisher's z."""
    n, reach, generator = len(x.values), normal_reach(level), np.random.default_rng(rng)
    if math.isnan(estimate):
        return math.nan, math.nan
    draws = _topic_draws if over_topics(x, y) else _leave_outs
    sides = (
        (Side.of(u, g[0], losses), Side.of(v, g[1], losses)) for u, v in draws(x, y, generator)
    )
    taus = np.array([coefficient(a, b, pair_sums(a, b), variant) for a, b in sides])
    if over_topics(x, y):
        margin = reach * float(np.nan_to_num(taus).std())
        return max(-1.0, estimate - margin), min(1.0, estimate + margin)
    if n < 4 or np.isnan(taus).any():  # All the evidence hangs on an item or two.
        return -1.0, 1.0
    if abs(estimate) > 1 - 1e-12:
        # No spread to measure. Bound the chance that n // 2 independent pairs would all agree.
        least = 2 * ((1 - level) / 2) ** (1 / (n // 2)) - 1
        return (least, 1.0) if estimate > 0 else (-1.0, -least)
    from scipy.special import stdtrit

    error = math.sqrt(len(taus) - 1) * float(taus.std()) / (1 - estimate**2)
    margin = float(stdtrit(len(taus) - 1, (1 + level) / 2)) * error
    return math.tanh(math.atanh(estimate) - margin), math.tanh(math.atanh(estimate) + margin)


def _leave_outs(x: Scores, y: Scores, rng: np.random.Generator) -> Iterator[tuple[Scores, Scores]]:
    n = len(x.values)
    groups = n if n <= ONE_BY_ONE else GROUPS
    group = np.empty(n, dtype=np.intp)  # Dealt by value, so the order of the input does not show.
    group[np.lexsort((y.values, x.values))] = rng.permutation(n) % groups
    for left_out in range(groups):
        kept = group != left_out
        yield x.take(kept), y.take(kept)


def _topic_draws(x: Scores, y: Scores, rng: np.random.Generator) -> Iterator[tuple[Scores, Scores]]:
    """Resampled topics: the same on both sides if the sides have the same topics."""
    assert x.samples is not None and y.samples is not None
    x_count, y_count = x.samples.shape[1], y.samples.shape[1]
    twin = np.arange(x_count) if x_count == y_count else None
    if x.topics is not None and y.topics is not None:
        place = {topic: k for k, topic in enumerate(y.topics)}
        twin = np.array([place[t] for t in x.topics]) if place.keys() == set(x.topics) else None
    for _ in range(TOPIC_DRAWS):
        drawn = rng.integers(x_count, size=x_count)
        others = rng.integers(y_count, size=y_count) if twin is None else twin[drawn]
        yield x.on_topics(drawn), y.on_topics(others)
