"""When a search must stop, and who hears how it goes."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from rankagg import jit
from rankagg.errors import InputError

Progress: TypeAlias = Callable[[float, float, float], object]
"""Called with the seconds so far, the cost and the lower bound. It may raise StopIteration."""


class Budget:
    """A time limit that starts now, and the record of a search."""

    def __init__(self, time_limit: float | None = None, progress: Progress | None = None) -> None:
        if time_limit is not None and not time_limit >= 0:
            raise InputError("time_limit must be 0 or more seconds, or None for no limit")
        self._start = jit.clock()
        self._limit = math.inf if time_limit is None else time_limit
        self._progress = progress
        self.history: list[tuple[float, float, float]] = []

    @property
    def elapsed(self) -> float:
        """Seconds so far, without compiling."""
        return jit.clock() - self._start

    @property
    def remaining(self) -> float:
        """Seconds left."""
        return max(0.0, self._limit - self.elapsed)

    def report(self, cost: float, bound: float) -> bool:
        """Record where the search stands, and say whether it may go on."""
        now = self.elapsed
        if not self.history or self.history[-1][1:] != (cost, bound):
            self.history.append((now, cost, bound))
        if self._progress:
            try:
                self._progress(now, cost, bound)
            except StopIteration:
                self._limit = 0.0
        return now < self._limit

    def share(self, fraction: float) -> "Budget":
        """A budget for a side problem, whose own cost and bound are not reported."""

        def relay(*_: float) -> None:
            if not self.report(*self.history[-1][1:]):
                raise StopIteration

        return Budget(fraction * self.remaining, relay if self.history else None)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock."""
        since = jit.clock()
        yield
        self._start += jit.clock() - since
