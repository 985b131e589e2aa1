"""What every search has: the best cost found, a bound, and a rule for when the two have met."""

import math
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from rankagg.errors import UndecidedError
from rankagg.numeric.arrays import ROUNDING, Floats, Ints, is_whole, row_blocks
from rankagg.numeric.budget import Budget

Method: TypeAlias = Literal["auto", "ilp", "heuristic"]

T = TypeVar("T")
Steps: TypeAlias = Generator[float, None, T]
"""A search in short slices, so that a caller can stop it. Each yields roughly its nanoseconds."""

TOLERANCE = 1e-9
"""Where floats cannot add up costs exactly, a bound within this share of the cost proves it."""


@dataclass(frozen=True)
class Solution:
    """An order, best first, with its cost, a bound on any order's, and whether the two meet.

    `components` holds the work of the proof, for questions about other optima.
    """

    order: Ints
    cost: float
    lower_bound: float
    optimal: bool
    components: Sequence[Any] = ()


class Search:
    """Where a search stands.

    Attributes:
        cost: The least cost found.
        bound: No order costs less.
        unit: A number that divides every cost, or 0.
        noise: The rounding error that fractional margins keep from the evidence that cancelled.
        ceiling: Orders that cost more than this are of no interest.
        max_tolerance: A cap on `tolerance`, so that light voters count beside heavy ones.
    """

    cost: float
    bound = unit = noise = 0.0
    ceiling = math.inf
    max_tolerance = 1e-4

    @property
    def tolerance(self) -> float:
        """By how much a cost may differ from `cost` and be equal to it."""
        cost, unit = self.cost, self.unit
        if cost < 2.0**53 and cost < 2.0**53 * unit:  # Sums of units are exact.
            return unit / 4
        return max(min(TOLERANCE * cost, self.max_tolerance), rounding_of(cost), self.noise)

    @property
    def resolution(self) -> float:
        """The least difference in cost that counts."""
        return max(self.unit, self.tolerance)

    @property
    def enough(self) -> float:
        """A bound that reaches this leaves nothing to look for."""
        return min(self.cost - self.tolerance, math.nextafter(self.ceiling, math.inf))

    @property
    def goal(self) -> float:
        """A bound above this rounds up to `enough`."""
        return self.rounded_up(self.enough) - self.unit

    def rounded_up(self, bound: float) -> float:
        """The least cost that an order could have, given a bound."""
        return math.ceil(bound / self.unit) * self.unit if self.unit else bound

    def closes(self, bound: float) -> bool:
        """Whether `bound` rules out every order of interest."""
        return self.rounded_up(bound) >= self.enough

    def prove(self, bound: float) -> None:
        """Record a bound that holds for every order."""
        self.bound = self.rounded_up(max(self.bound, bound))


def rounding_of(cost: float) -> float:
    """By how much two orders that tie may seem to differ, if their evidence is not whole.

    `cost` must hold what every order pays: that cancels in the margins, but its rounding does not.
    """
    return 4 * ROUNDING * cost


def unit_of(*arrays: Floats) -> float:
    """The greatest common divisor of numbers that are whole, halves or quarters; or else 0."""
    divisor = 0
    for quarters in (4 * array[rows] for array in arrays for rows in row_blocks(array)):
        if np.abs(quarters).max(initial=0) > 2**55 or not is_whole(quarters):
            return 0.0
        if divisor not in (1, 2, 4) or not is_whole(quarters / divisor):  # Spare the divisions.
            divisor = np.gcd.reduce(quarters.astype(np.int64), axis=None, initial=divisor)
    return float(divisor) / 4


def meets(cost: float, target: float) -> bool:
    """Whether a cost is at most `target`, allowing for the rounding of a sum of fractions."""
    return cost <= (target if cost % 1 == 0 else target * (1 + 1e-12))


def take_turns(
    searches: Sequence[tuple[Search, Steps[None]]],
    budget: Budget,
    offset: float = 0.0,
    target: float | None = None,
) -> tuple[float, float, bool]:
    """Advance searches whose costs add up, until all are proved or `target` is settled.

    Returns the total cost with `offset`, a bound on it, and whether it is proved least.
    """
    waiting, parts = deque(searches), [search for search, _ in searches]
    for search in parts:
        search.noise = ROUNDING / 4 * offset
    while True:
        cost = offset + math.fsum([part.cost for part in parts])
        bound = min(cost, offset + math.fsum([part.bound for part in parts]))
        if not budget.report(cost, bound) or not waiting:
            break
        search, steps = waiting.popleft()
        if target is not None:
            if meets(cost, target) or not meets(bound, target):
                break
            search.ceiling = target * (1 + TOLERANCE) - (bound - search.bound)
        if not search.closes(search.bound) and next(steps, None) is not None:
            waiting.append((search, steps))
    return cost, bound, all(part.bound >= part.cost - part.tolerance for part in parts)


def check_time(budget: Budget) -> None:
    """Raise UndecidedError if the time has run out."""
    if not budget.goes_on():
        raise UndecidedError


def finish(steps: Steps[T], budget: Budget) -> T:
    """A search's answer, or UndecidedError if the time runs out first."""
    with closing(steps):
        while budget.goes_on():
            try:
                next(steps)
            except StopIteration as end:
                return end.value
    raise UndecidedError
