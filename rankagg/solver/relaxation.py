"""The triangle relaxation, solved without a simplex method.

Relabel the items into a good order. For i < j let x_ij be 1 if i stays above j and -1 if not. An
order keeps -1 <= x_ij + x_jk - x_ik <= 1 on every triangle, and the relaxation lets x range over
[-1, 1]. Put any price on each triangle, and each pair can choose its side alone: that gives a
lower bound, whatever the prices. Proximal steps, each solved by a few sweeps of Hildreth's
row-action method, find the best ones.

Only pairs that point backward or lie in a priced triangle are stored. The others rest at x = 1.
"""

import copy
import math
from typing import Self

import numpy as np

from rankagg.arrays import Array, Bools, Floats, Ints
from rankagg.solver import triangles as kernels
from rankagg.solver.part import SLICE, TOLERANCE, Part

MAX_UPSETS = 1_500_000
"""Past this many backward pairs, only the nearest become variables. The bound stays valid."""

MAX_TRIANGLES = 5_000_000
import os

MV = int(os.environ.get("MV", 5))
SW = int(os.environ.get("SW", 2))
AD = float(os.environ.get("AD", 2))


class Relaxation:
    """A fractional order and triangle prices, which each `step` improves.

    Attributes:
        pairs: The variables.
        triangles: The constraints in use, with their prices.
        bound: What the current prices prove about orders that obey the forced pairs.
        estimate: The cost of x, which meets `bound` as both converge.
        gamma: The size of a proximal step.
    """

    def __init__(self, part: Part) -> None:
        self.part = part
        self.labels = part.order
        self.items = part.items[part.order]
        n = len(self.items)
        i, j = _backward_pairs(part.margin, self.items)
        self.pairs = np.zeros(len(i), dtype=kernels.PAIR)
        self.pairs["i"], self.pairs["j"], self.pairs["x"] = i, j, -1
        self.pairs["margin"] = part.margin[self.items[i], self.items[j]]
        self.triangles = np.zeros(0, dtype=kernels.TRIANGLE)
        self.bound, self.estimate = 0.0, math.inf
        self.scale = float(-self.pairs["margin"].mean())
        self.gamma = 1 / self.scale
        places = np.arange(n, dtype=np.int16)
        self._table = np.sign(places - places[:, None]) * np.int16(kernels.ONE)
        self._slots = np.zeros((n, n), dtype=np.int32)
        self._cursor = 0

    def copy(self) -> Self:
        """A copy to force pairs in. It shares scratch space, so only one may step at a time."""
        twin = copy.copy(self)
        twin.pairs, twin.triangles = _grown(self.pairs, 0), _grown(self.triangles, 0)
        return twin

    def step(self, adapt: bool = True) -> float:
        """Add violated triangles, then improve x and the prices. Return the work done."""
        work = self._renew()
        size = len(self.pairs) + len(self.triangles)
        z, x = np.empty((2, len(self.pairs)))
        x_went = kernels.ascend.sized(20 * size)(
            self.pairs, self.triangles, z, x, self.gamma, MV, SW
        )
        self.bound, self.estimate, flow_went = kernels.appraise.sized(size)(
            self.pairs, self.triangles, z
        )
        if adapt and x_went and flow_went:  # Keep x and the prices moving at a like pace.
            pace = AD * math.sqrt(x_went / flow_went) / self.gamma
            gap = max(self.part.cost - self.bound, self.part.unit, 1e-7 * self.scale)
            self.gamma *= min(max(pace, 0.1), 10) ** 0.15
            self.gamma = min(max(self.gamma, 0.05 / self.scale), max(100 / self.scale, 10 / gap))
        return work / 8 + 50 * size + 30_000

    @property
    def fractional(self) -> Ints:
        """The positions in `pairs` of the variables that have not chosen a side."""
        return np.flatnonzero(np.abs(self.pairs["x"]) < 0.999)

    def rounded(self) -> Ints:
        """The order by row sums of x."""
        n, turned = len(self.items), 1 - self.pairs["x"]
        drop = np.bincount(self.pairs["i"], turned, n) - np.bincount(self.pairs["j"], turned, n)
        return self.labels[np.argsort(2 * np.arange(n) + drop, kind="stable")]

    def barred(self) -> Bools:
        """Pairs (i, j) of the part such that i above j would cost more than its best order."""
        gain = self.part.margin[np.ix_(self.items, self.items)]
        i, j = self.pairs["i"], self.pairs["j"]
        gain[np.triu(gain < 0) | np.tril(gain > 0)] = (
            0  # Unless stored, these are not in the bound.
        )
        gain[i, j] = self.pairs["margin"] - self.pairs["flow"]
        gain[j, i] = -gain[i, j]
        place = np.argsort(self.labels)
        barred = self.bound - gain > self.part.cost * (1 + TOLERANCE)
        return barred[place].take(place, axis=1)

    def priced_triangles(self) -> Ints:
        """Rows (i, j, k) of the part, each for the side of a triangle that has a price."""
        priced = self.triangles[self.triangles["price"] != 0]
        first, second = self.pairs[priced["ij"]], self.pairs[priced["jk"]]
        rows = self.labels[np.column_stack([first["i"], first["j"], second["j"]])]
        return np.where(priced["price"][:, None] < 0, rows, rows[:, ::-1])

    def _renew(self) -> int:
        size = len(self.pairs) + len(self.triangles)
        renamed = np.zeros(len(self.pairs), dtype=np.uint32)
        active, priced = kernels.prune.sized(size)(self.pairs, self.triangles, renamed)
        room = min(active, SLICE // 50, MAX_TRIANGLES - priced)
        pairs = _grown(self.pairs[:active], 2 * room + 2)
        triangles = _grown(self.triangles[:priced], room)
        counts = np.array([active, priced, self._cursor + 1])
        reach = np.zeros((len(self.items), 2), dtype=np.int32)
        known = np.zeros(4 * len(triangles) + 1, dtype=np.int64)
        work = kernels.separate.sized(active * len(self.items) / 4)(
            *(pairs, triangles, counts, self.part.margin, self.items),
            *(self._table, self._slots, reach, known, 20 * SLICE),
        )
        self.pairs, self.triangles = pairs[: counts[0]], triangles[: counts[1]]
        self._cursor = int(counts[2])
        return work


def _backward_pairs(margin: Floats, items: Ints) -> tuple[Ints, ...]:
    backward = np.triu((margin < 0)[items].take(items, axis=1))
    reach = len(items)
    while np.count_nonzero(backward) > MAX_UPSETS:
        backward = np.tril(backward, reach := reach // 2)
    return np.nonzero(backward)


def _grown(records: Array, room: int) -> Array:
    """A copy with room for more. numpy copies bytes far faster than records."""
    grown = np.empty(len(records) + room, dtype=records.dtype)
    grown.view(np.uint8)[: records.nbytes] = records.view(np.uint8)
    return grown
