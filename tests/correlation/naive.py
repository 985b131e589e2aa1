"""Slow twins, written from the definitions."""

import math
from itertools import combinations

import numpy as np
from scipy.special import ndtr


def over(top, bottom):
    return np.where(top == 0, 0, top / np.where(top == 0, 1, bottom))


FORMULAS = {
    "sign": lambda u, v, s, t: np.sign(u - v),
    "difference": lambda u, v, s, t: u - v,
    "relative": lambda u, v, s, t: over(u - v, abs(u) + abs(v)),
    "angular": lambda u, v, s, t: over(u - v, np.sqrt(u * u + v * v)),
    "damped": lambda u, v, s, t: over(u - v, u * u + v * v),
    "reciprocal": lambda u, v, s, t: over(np.sign(u - v), abs(u - v)),
    "deadzone(width=0.5)": lambda u, v, s, t: np.sign(u - v) * (abs(u - v) > 0.5),
    "significant": lambda u, v, s, t: np.sign(u - v) * (abs(u - v) > np.sqrt(s * s + t * t)),
    "soft": lambda u, v, s, t: np.clip(over(u - v, s + t), -1, 1),
    "expected": lambda u, v, s, t: 2 * ndtr((u - v) / np.sqrt(s * s + t * t)) - 1,
}


def evidence(g, values, errors=1.0):
    values = np.asarray(values, dtype=float)
    errors = np.broadcast_to(errors, values.shape)
    i, j = np.triu_indices(len(values), 1)
    if callable(g):
        return g(values[i], values[j])
    return FORMULAS[g](values[i], values[j], errors[i], errors[j])


def cosine(a, b):
    return a @ b / math.sqrt((a @ a) * (b @ b))


def tau(x, y, g, x_err=1.0, y_err=1.0):
    return cosine(evidence(g, x, x_err), evidence(g, y, y_err))


def five_counts(a, b):
    kinds = [a * b > 0, a * b < 0, (a == 0) & (b != 0), (a != 0) & (b == 0), (a == 0) & (b == 0)]
    return tuple(int(kind.sum()) for kind in kinds)


def fagin(a, b, p):
    cost = 0
    for i, j in combinations({*a, *b}, 2):
        if any(i not in top and j not in top for top in (a, b)):
            cost += p
        else:
            first, second = ([*top, i, j].index(i) < [*top, i, j].index(j) for top in (a, b))
            cost += first != second
    return cost


def rbo(a, b, p):
    """Equation 32 of Webber, Moffat and Zobel."""
    s, long = sorted([len(a), len(b)])
    x = [len(set(a[:d]) & set(b[:d])) for d in range(long + 1)]
    seen = sum(x[d] / d * p**d for d in range(1, long + 1))
    unseen = sum(x[s] * (d - s) / (s * d) * p**d for d in range(s + 1, long + 1))
    return (1 - p) / p * (seen + unseen) + ((x[long] - x[s]) / long + x[s] / s) * p**long


def ap_correlation(reference, other):
    shares = [
        sum(reference.index(above) < reference.index(item) for above in other[:k]) / k
        for k, item in enumerate(other)
        if k
    ]
    return 2 * np.mean(shares) - 1
