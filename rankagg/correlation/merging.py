"""Counting pairs by a merge sort in plain numpy, for jobs that end before numba would load."""

import numpy as np

from rankagg.arrays import Ints

LOW = (1 << 32) - 1
"""Two numbers are packed in a word, and this marks the one that sorts second."""

RUN = 32
"""Runs of this length are compared directly, and merging starts from them."""


def merge_counts(x: Ints, y: Ints) -> tuple[Ints, Ints]:
    """For each item: of the items lower in x, how many are lower in y, and how many higher.

    An item's value is the number of items below it on that side, and x rises.

    >>> merge_counts(np.array([0, 1, 1, 3]), np.array([1, 3, 0, 1]))
    (array([0, 1, 0, 1]), array([0, 0, 1, 1]))
    """
    x, y, places = x.astype(np.int64), y.astype(np.int64), np.arange(len(x))
    by_x = (x << 32 | y).argsort(kind="stable")
    pairs = np.sort(y[by_x] << 32 | places)
    y_rising, by_y = pairs >> 32, pairs & LOW
    higher, level = np.empty_like(x), np.zeros_like(x)
    higher[by_x] = _lower_after(by_y)
    if (y_rising != places).any():
        opens = np.diff(y_rising << 32 | x[by_y], prepend=-1) != 0
        level[by_x[by_y]] = np.maximum.accumulate(places * opens) - y_rising
    return x - higher - level, higher


def _lower_after(sequence: Ints) -> Ints:
    """For each of 0 to n - 1, how many lower numbers follow it in this permutation of them.

    When two sorted runs merge, an entry of the first moves right past just those. It carries its
    count in its low bits, with a flag for as long as it is in a first run.
    """
    n, flag = len(sequence), 1 << 31
    keys = np.arange(max(RUN, 1 << (n - 1).bit_length()))
    keys[:n] = sequence
    runs = keys[: n + -n % RUN].reshape(-1, RUN)
    columns = runs.T.astype(np.int32, order="C")
    passed = [(columns[k:] < columns[k]).sum(axis=0, dtype=np.uint8) for k in range(RUN)]
    keys <<= 32
    runs += np.array(passed).T
    runs.sort()
    width = RUN
    while width < n:
        runs, marks = keys[: n + -n % (2 * width)].reshape(-1, 2 * width), np.arange(2 * width)
        runs[:, :width] += flag + width - marks[:width]
        runs.sort()
        flagged = runs >> 31
        flagged &= 1
        flagged *= flag + width - marks
        runs -= flagged
        width *= 2
    return keys[:n] & LOW
