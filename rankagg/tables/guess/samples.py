"""The first numbers of some columns: their scale, and how far they agree."""

from collections.abc import Sequence

import numpy as np

from rankagg.numeric.arrays import Floats
from rankagg.tables.cells import Column
from rankagg.tables.table import Table
from rankagg.tables.values import sample

MOST_COLUMNS = 200
"""With more columns of numbers than this, they are not compared with each other."""


def samples(table: Table, columns: Sequence[Column]) -> Floats:
    """Some columns' first numbers, as columns x rows."""
    return np.stack([sample(table, column) for column in columns])


def are_whole(numbers: Floats) -> bool:
    """Whether no number has a fraction."""
    return not (numbers % 1 > 0).any()


def are_marks(numbers: Floats) -> bool:
    """Whether numbers are on such a scale as judges use: whole or half points, up to 10."""
    given = numbers[~np.isnan(numbers)]
    return bool(((given >= 0) & (given <= 10) & (given % 0.5 == 0)).all())


def are_near_full_marks(numbers: Floats, scales: Sequence[int] = (1, 100)) -> bool:
    """Whether numbers fit one of these scales, and most reach 40% of it, as errors seldom do."""
    given = np.sort(numbers[~np.isnan(numbers)])
    full = next((scale for scale in scales if len(given) and given[-1] <= scale), None)
    return full is not None and bool(given[len(given) // 2] >= 0.4 * full)


def on_one_scale(x: Floats, y: Floats) -> bool:
    """Whether two columns could hold the same kind of number: they overlap, or nearly."""
    x, y = x[~np.isnan(x)], y[~np.isnan(y)]
    if not (len(x) and len(y)):
        return True
    low, high = sorted([abs(x.mean()), abs(y.mean())])
    overlap = x.min() <= y.max() and y.min() <= x.max()
    return bool(high <= (8 if overlap else 2.5) * low or (overlap and high <= 10))


def blends_in(own: Floats, others: Floats) -> bool:
    """Whether nothing sets a column apart from others: not its range, nor its being whole."""
    own, others = own[~np.isnan(own)], others[~np.isnan(others)]
    if not (len(own) and len(others)):
        return False
    if are_marks(others):
        return are_marks(own) and own.max() <= (5 if others.max() <= 5 else 10)
    margin = np.ptp(others) / 3
    within = others.min() - margin <= own.min() and own.max() <= others.max() + margin
    return bool(within) and (not are_whole(own) or are_whole(others) or len(own) < 4)


def correlation(x: Floats, y: Floats) -> float:
    """Spearman's correlation over the rows that have both, or 0 if there is none."""
    both = ~np.isnan(x + y)
    x, y = _places(x[both]) - 0.5, _places(y[both]) - 0.5
    size = np.sqrt((x @ x) * (y @ y))
    return float(x @ y / size) if size else 0.0


def opposed(x: Floats, y: Floats) -> bool:
    """Whether two columns run against each other, further than chance takes the rows they share."""
    shared = np.count_nonzero(~np.isnan(x + y))
    if shared < min(len(x), 6) or shared < 3:
        return False
    return bool(correlation(x, y) <= -np.clip(1.5 / np.sqrt(shared - 1), 0.4, 0.95))


def consensus(columns: Sequence[Floats]) -> Floats:
    """Each row's mean place in some columns."""
    places = np.stack([_places(numbers) for numbers in columns])
    counts = (~np.isnan(places)).sum(axis=0)
    return np.where(counts, np.nansum(places, axis=0) / np.maximum(counts, 1), np.nan)


def _places(numbers: Floats) -> Floats:
    """Each number's mid-rank among them, from 0 to 1, with gaps left as they are."""
    given = np.sort(numbers[~np.isnan(numbers)])
    twice = given.searchsorted(numbers, "left") + given.searchsorted(numbers, "right")
    return np.where(np.isnan(numbers), np.nan, twice / max(1, 2 * len(given)))
