"""Counting the pairs that two orders agree and disagree on, in O(n log n)."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rankagg.arrays import Array, Ints
from rankagg.jit import Kernel, kernel

BITS = 4
FAN = 1 << BITS
"""The branches at a node of the counting tree. Their counters fill one cache line."""

_HUGE = np.finfo(float).max


@dataclass(eq=False)
class Ladder:
    """Items on rungs from the lowest value up, where values within some width count as level.

    Attributes:
        order: The item on each rung.
        below: For each rung, how many items are clearly lower. They hold the first rungs.
        up_to: For each rung, how many items are not clearly higher.
        rung: The rung of each item.
    """

    order: Ints
    below: Ints
    up_to: Ints
    rung: Ints

    @classmethod
    def of(cls, values: Array, width: float = 0.0) -> Self:
        """Sort the values. With a width, they must be finite floats."""
        order, ascending = sort(values)
        below, up_to, rung = np.empty((3, len(values)), dtype=np.uint32)
        if width:
            _reach.sized(4 * len(values))(ascending, width, below, up_to)
        else:
            _level_runs.sized(2 * len(values))(ascending[1:] != ascending[:-1], below, up_to)
        rung[order] = np.arange(len(values), dtype=np.uint32)
        return cls(order, below, up_to, rung)

    @property
    def ordered(self) -> int:
        """The number of pairs that are not level."""
        return int(self.below.sum(dtype=np.int64))

    def lower_and_higher(self) -> tuple[Ints, Ints]:
        """For each item, how many are clearly lower, and how many are clearly higher."""
        below, up_to = self.below[self.rung], self.up_to[self.rung]
        return below.astype(np.int64), len(below) - up_to.astype(np.int64)

    def against(self, other: "Ladder") -> tuple[Ints, Ints]:
        """For each rung: of the items lower here, how many are lower in `other`, and higher."""
        n = len(self.order)
        sizes = [(n >> shift | FAN - 1) + 1 for shift in range(0, n.bit_length(), BITS)]
        starts = np.cumsum([0, *sizes], dtype=np.uint64)
        tree = np.zeros(int(starts[-1]) + FAN, dtype=np.uint32)
        tree = tree[-tree.ctypes.data // tree.itemsize % FAN :]
        lower, higher = np.empty((2, n), dtype=np.uint32)
        rungs = other.rung.take(self.order)
        floors, ceilings = other.below.take(rungs), other.up_to.take(rungs)
        _sweep.compiled(self.below, rungs, floors, ceilings, tree, starts[:-1], lower, higher)
        return lower, higher


def sort(values: Array) -> tuple[Ints, Array]:
    """The order that sorts the values, and the sorted values.

    numpy sorts numbers several times faster than it finds their order. So each position rides in
    the last bits of its value, and the few neighbours that differ only there are put right after.
    """
    mask = (1 << len(values).bit_length()) - 1
    keys = np.clip(values, -_HUGE, _HUGE, dtype=float).view(np.int64)
    keys &= ~mask
    keys |= np.arange(len(values), dtype=np.uint32)
    keys.view(float).sort()
    order = keys & mask
    ascending = values.take(order)
    if (ascending[1:] < ascending[:-1]).any():
        keys -= order
        alike = keys[1:] == keys[:-1]
        unsure = np.flatnonzero(np.append(alike, False) | np.append(False, alike))
        sure = unsure[np.argsort(ascending[unsure])]
        order[unsure], ascending[unsure] = order[sure], ascending[sure]
    return order, ascending


def beats_numpy(job: Kernel[Any, Any], microseconds: float) -> bool:
    """Whether to compile `job`, in place of numpy code that takes about so long."""
    return job.sized(microseconds) is not vars(job)["__wrapped__"]


def worth_sweeping(n: int) -> bool:
    """Whether `Ladder.against` is better than comparing all pairs in numpy."""
    return n > 2000 or (n > 250 and beats_numpy(_sweep, n * n / 200))


@kernel
def _level_runs(rises: Array, below: Ints, up_to: Ints) -> None:
    n = len(below)
    first, end = 0, n
    below[:1], up_to[-1:] = first, end
    for k in range(1, n):
        first = max(first, k * rises[k - 1])
        end = min(end, n - k * rises[n - 1 - k])
        below[k], up_to[n - 1 - k] = first, end


@kernel
def _reach(ascending: Array, width: float, below: Ints, up_to: Ints) -> None:
    first = end = 0
    for k, value in enumerate(ascending):
        while value - ascending[first] > width:
            first += 1
        while end < len(ascending) and ascending[end] - value <= width:
            end += 1
        below[k], up_to[k] = first, end


@kernel
def _sweep(
    below: Ints,
    rungs: Ints,
    floors: Ints,
    ceilings: Ints,
    tree: Ints,
    starts: Ints,
    lower: Ints,
    higher: Ints,
) -> None:
    """Climb one ladder, keeping the other's rungs of the items left behind in a tree.

    A cell counts the entries under its elder siblings. So a query adds one cell a level, an entry
    is one vector addition a level, and neither branches. Unsigned indices let numba see that.
    """
    bits, last = np.uint64(BITS), np.uint64(FAN - 1)
    entered = 0
    for k in range(len(rungs)):
        while entered < below[k]:
            rung = np.uint64(rungs[entered])
            for start in starts:
                node, branch = start + (rung & ~last), np.uint32(rung & last)
                for sibling in range(FAN):
                    tree[node + np.uint64(sibling)] += np.uint32(sibling) > branch
                rung >>= bits
            entered += 1
        floor, ceiling = np.uint64(floors[k]), np.uint64(ceilings[k])
        under, not_over = 0, 0
        for start in starts:
            under += tree[start + floor]
            not_over += tree[start + ceiling]
            floor >>= bits
            ceiling >>= bits
        lower[k], higher[k] = under, entered - not_over
