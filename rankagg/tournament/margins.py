"""A tally's margins in the form that suits them: a matrix, or arcs if few pairs have one."""

from typing import Any, TypeAlias

import numpy as np

from rankagg.data.pairwise import Pairwise
from rankagg.data.tally import MAX_ITEMS
from rankagg.errors import TooLargeError
from rankagg.numeric.arcs import Arcs, suits_a_table
from rankagg.numeric.arrays import MAX_WHOLE, Floats, row_blocks
from rankagg.numeric.budget import Budget
from rankagg.solver.search import Solution

Margins: TypeAlias = Floats | Arcs

MAX_PAIRS = 20_000_000
"""The most pairs that are held as arcs."""


def margins_of(tally: Pairwise) -> Margins:
    """The margins as a matrix or as arcs."""
    n = len(tally.items)
    arcs = len(tally.pairs.met) if tally.is_sparse else np.count_nonzero(tally.margin > 0)
    if n <= MAX_ITEMS and suits_a_table(n, int(arcs)):
        return tally.margin
    if arcs > MAX_PAIRS:
        raise TooLargeError(f"{arcs:,} pairs met, and the limit is {MAX_PAIRS:,}")
    return majorities(tally)


def majorities(tally: Pairwise) -> Arcs:
    """An arc from each item to each that it beats."""
    if not tally.is_sparse:
        return Arcs.of_matrix(tally.margin)
    pairs = tally.pairs
    return Arcs.signed(len(tally.items), pairs.first, pairs.second, pairs.margin)


def minorities(tally: Pairwise) -> float:
    """The support for the losing side of each pair, which even the best order goes against."""
    if tally.is_sparse:
        return float(np.minimum(tally.pairs.ahead, tally.pairs.behind).sum())
    support, blocks = tally.support, row_blocks(tally.support)
    if len(blocks) > 1 and tally.is_whole and (total := support.sum()) < MAX_WHOLE / 2:
        return float(total - sum(np.abs(tally.margin[b]).sum() for b in blocks) / 2) / 2
    return float(sum(np.minimum(support[rows], support.T[rows]).sum() for rows in blocks)) / 2


def unweighted(margins: Margins) -> Margins:
    """Each majority as a margin of 1."""
    if isinstance(margins, Arcs):
        return margins.weighted(np.ones(len(margins)))
    return np.sign(margins)


def best_order(margins: Margins, budget: Budget, **options: Any) -> Solution:
    """The order that goes against the least total margin, by the solver for that form."""
    if isinstance(margins, Arcs):
        from rankagg.solver.sparse import driver as sparse

        return sparse.solve(margins, budget, **options)
    from rankagg.solver import driver as dense

    return dense.solve(margins, budget, **options)
