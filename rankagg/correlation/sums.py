"""The sums over pairs that make tau, each by the cheapest route that is right."""

from typing import NamedTuple

import numpy as np

from rankagg.arrays import Array, Floats
from rankagg.correlation.counting import worth_sweeping
from rankagg.correlation.lowrank import Expansion
from rankagg.correlation.sides import Side, bands
from rankagg.correlation.uncertain import uncertain_sums
from rankagg.errors import InputError
from rankagg.gfunctions import Difference, Reciprocal, Sign

EXPAND_FROM = 1500
"""The fewest items for which the low-rank expansion is tried."""


class Sums(NamedTuple):
    """Sums over pairs i < j of the two sides' evidence, a and b.

    `both` is the sum of |ab|. It is known if a and b take only the values -1, 0 and 1.
    """

    ab: float
    aa: float
    bb: float
    both: float = np.nan


def pair_sums(x: Side, y: Side) -> Sums:
    """The sums for two aligned sides."""
    n, direction = len(x), x.direction * y.direction
    if n < 2:
        return Sums(0, 0, 0, 0)
    if x.width is not None and y.width is not None:
        agree, differ, aa, bb = _counts(x, y)
        return Sums(direction * (agree - differ), aa, bb, agree + differ)
    if isinstance(x.g, Difference) and isinstance(y.g, Difference):
        a, b = row_sums(x), row_sums(y)
        return Sums(float(a @ b) / n, float(a @ a) / n, float(b @ b) / n)
    if isinstance(y.g, Difference) and x.width is not None:
        b = row_sums(y)
        return Sums(float(row_sums(x) @ b) / n, x.ladder.ordered, float(b @ b) / n)
    if isinstance(x.g, Difference) and y.width is not None:
        ab, bb, aa, _ = pair_sums(y, x)
        return Sums(ab, aa, bb)
    if _may_expand(y) and (left := _expansion(x)) and (right := _expansion(y)):
        return Sums(direction * left.dot(right) / 2, left.square / 2, right.square / 2)
    sums = uncertain_sums(x, y)
    if sums is None:
        sums = _every_pair(x, y)
    if not np.isfinite(sums).all():
        raise InputError("g overflows on these values: rescale them")
    return Sums(*sums.tolist())


def row_sums(side: Side) -> Floats:
    """Each item's summed evidence against all the others."""
    if side.width is not None:
        return side.direction * np.subtract(*side.ladder.lower_and_higher(), dtype=float)
    if isinstance(side.g, Difference):
        shifted = side.values - side.values[0]
        shifted -= shifted.mean()
        return np.multiply(shifted, side.direction * len(side), out=shifted)
    if expansion := _expansion(side):
        return side.direction * expansion.row_sums()
    sums = np.zeros(len(side))
    for rows in bands(len(side)):
        evidence = side.evidence(rows, slice(rows.start, None))
        sums[rows] += evidence.sum(axis=1)
        sums[rows.stop :] -= evidence[:, len(evidence) :].sum(axis=0)
    return sums


def _counts(x: Side, y: Side) -> tuple[int, int, int, int]:
    """The pairs that rise together, that rise apart, that x orders and that y orders."""
    if worth_sweeping(len(x)):
        agree, differ = (int(part.sum(dtype=np.int64)) for part in x.ladder.against(y.ladder))
        return agree, differ, x.ladder.ordered, y.ladder.ordered
    a, b, count = _over(x), _over(y), np.count_nonzero
    return int(count(a & b)), int(count(a & b.T.copy())), int(count(a)), int(count(b))


def _over(side: Side) -> Array:
    """Whether each value is clearly greater than each other."""
    if isinstance(side.g, Sign):
        ranks = np.sort(side.values).searchsorted(side.values).astype(np.int16)
        return ranks[:, None] > ranks
    return side.values[:, None] - side.values > side.width


def _may_expand(side: Side) -> bool:
    rough = side.width is not None or side.g.uses_errors or isinstance(side.g, Reciprocal)
    return len(side) >= EXPAND_FROM and not rough


def _expansion(side: Side) -> Expansion | None:
    return Expansion.of(side.g, side.values) if _may_expand(side) else None


def _every_pair(x: Side, y: Side) -> Floats:
    sums = np.zeros(4)
    with np.errstate(over="ignore", invalid="ignore"):
        for rows in bands(len(x)):
            a, b = (side.evidence(rows, slice(rows.start, None)) for side in (x, y))
            for k, terms in enumerate((a * b, a * a, b * b, np.abs(a * b))):
                sums[k] += terms.sum() - terms[:, : len(a)].sum() / 2  # The square has pairs twice.
    return sums
