"""Slow twins of the tally and of Kemeny's rule, from the definitions. They import no rankagg."""

import math
from itertools import combinations, permutations, product

import numpy as np


def sign(u, v):
    return int(u > v) - int(u < v)


def support(table, weights, g=sign, missing="ignore", normalize=False):
    """From a voters x items table in which higher is better and NaN is unlisted."""
    n = table.shape[1]
    total = np.zeros((n, n))
    for row, weight in zip(table, weights, strict=True):
        if np.isnan(row).all():
            continue
        if missing == "bottom":
            row = np.where(np.isnan(row), -math.inf if g is sign else np.nanmin(row), row)
        pairs = list(permutations(np.flatnonzero(~np.isnan(row)), 2))
        evidence = [0 if row[i] == row[j] else g(row[i], row[j]) for i, j in pairs]
        size = math.sqrt(np.mean(np.square(evidence))) if normalize and any(evidence) else 1
        for pair, value in zip(pairs, evidence, strict=True):
            total[pair] += weight * max(value, 0) / size
    return total


def all_places(n):
    """Every strict order of n items, as a row of each item's place."""
    return np.array(list(permutations(range(n))))


def all_levels(n):
    """Every ranking with ties, as a row of each item's level."""
    rows = product(range(n), repeat=n)
    return np.array([row for row in rows if len(set(row)) == max(row) + 1])


def costs(support, places):
    """The Kemeny cost of each row of places."""
    total = np.zeros(len(places))
    for i, j in combinations(range(len(support)), 2):
        total += np.where(places[:, i] < places[:, j], support[j, i], support[i, j])
    return total


def least_cost(support):
    """The optimum for up to about 20 items, over sets of items placed first."""
    n = len(support)
    sets = np.arange(1 << n)
    inside = (sets[:, None] >> np.arange(n) & 1).astype(float)
    under = inside @ support.T
    best = np.full(1 << n, np.inf)
    best[0] = 0
    for size in range(n):
        layer = sets[inside.sum(axis=1) == size]
        for item in range(n):
            free = layer[inside[layer, item] == 0]
            grown = free | 1 << item
            best[grown] = np.minimum(best[grown], best[free] + under[free, item])
    return best[-1]


def random_table(rng, items, voters, *, levels=None, gaps=0.0):
    """Ratings with ties, if there are few `levels`, and with a share of `gaps`."""
    shape = voters, items
    table = rng.integers(levels, size=shape).astype(float) if levels else rng.normal(size=shape)
    table[rng.random(shape) < gaps] = np.nan
    return table
