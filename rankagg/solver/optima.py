"""Questions about all the optimal rankings, given one."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from rankagg.errors import UndecidedError
from rankagg.numeric.arrays import MAX_WHOLE, Bools, Floats, Ints, is_whole
from rankagg.numeric.budget import Budget
from rankagg.numeric.components import component_numbers, strong_components
from rankagg.solver import moves, subsets
from rankagg.solver.component import Component
from rankagg.solver.driver import solve
from rankagg.solver.search import check_time, rounding_of


class Optima(ABC):
    """The optimal rankings of one problem. Each is given as every item's level, 0 for the best.

    A question that the budget leaves open raises UndecidedError.
    """

    @abstractmethod
    def rankings(self, budget: Budget) -> Iterator[Ints]:
        """Each optimum once, the known one first."""

    @abstractmethod
    def winners(self, budget: Budget) -> Iterator[int]:
        """The items that top some optimum."""

    @abstractmethod
    def places(self, budget: Budget) -> tuple[Ints, Ints]:
        """The fewest and the most items above each item in any optimum."""


class OptimalOrders(Optima):
    """The orders that cost as little as `order`. `proved` and `cost` are from its Solution.

    No optimum goes against a margin between strong components. So an order is optimal if it keeps
    those, and is optimal within each.
    """

    def __init__(
        self, margin: Floats, order: Ints, proved: Sequence[Component] = (), cost: float = 0.0
    ) -> None:
        self._margin, self._order, self._tolerance = margin, order, 0.0
        if not is_whole(margin):
            self._tolerance = rounding_of(cost or moves.cost_of(margin, order))
        elif cost >= MAX_WHOLE and moves.cost_of(margin, order) >= MAX_WHOLE:
            self._tolerance = rounding_of(cost)
        sizes = map(len, strong_components(margin >= 0))  # No optimum mixes these blocks.
        spans = pairwise([0, *accumulate(sizes)])
        self._blocks = [slice(start, end) for start, end in spans if end > start + 1]
        self._solved = proved

    @cached_property
    def _component(self) -> Ints:
        return component_numbers(self._margin > 0)

    @cached_property
    def _proved(self) -> dict[int, Component]:
        numbers = [self._component[one.items] for one in self._solved]
        pairs = zip(numbers, self._solved, strict=True)
        return {int(own[0]): one for own, one in pairs if not np.ptp(own)}

    def rankings(self, budget: Budget) -> Iterator[Ints]:
        """Every other optimum first differs from a known one at some place: that makes a tree.

        All the branches that need no search are listed before any is followed.
        """
        yield np.argsort(self._order)
        stack = [self._branches(self._order, 0, budget)]
        while stack:
            check_time(budget)
            match next(stack[-1], None):
                case None:
                    stack.pop()
                case (order, None):
                    yield np.argsort(order)
                case (order, place):
                    stack.append(self._branches(order, place + 1, budget))

    def winners(self, budget: Budget) -> Iterator[int]:
        yield int(self._order[0])
        if self._blocks and self._blocks[0].start == 0:
            order = self._order[self._blocks[0]]
            free = self._free_moves(order, 1)[:, 0]
            yield from order[1:][free[1:]].tolist()
            yield from (int(one[0]) for one in self._other_tops(order, ~free, budget))

    def places(self, budget: Budget) -> tuple[Ints, Ints]:
        from rankagg.solver.places import extreme_places

        places = np.tile(np.argsort(self._order), (2, 1))
        for block in self._blocks:
            order = self._order[block]
            within = extreme_places(self._margin, order, self._tolerance, budget)
            places[:, order] = block.start + within
        return places[0], places[1]

    def _branches(
        self, order: Ints, kept: int, budget: Budget
    ) -> Iterator[tuple[Ints, int | None]]:
        """For each place from `kept` on, an optimum for each other item that can take it.

        Each comes twice: with None, to be listed, and later with its place, to be followed.
        """
        tails = []
        for block in self._blocks:
            first, end = max(block.start, kept), block.stop
            if first < end - 1:
                free = self._free_moves(order[first:end], end - first)
                tails.append((first, end, free))
                for item, place in np.argwhere(np.tril(free, -1)) + first:
                    yield moves.moved(order, item, place), None
        for first, end, free in tails:
            for place, item in np.argwhere(np.triu(free.T, 1)) + first:
                yield moves.moved(order, item, place), place
            for k, place in enumerate(range(first, end - 1)):
                check_time(budget)
                for rest in self._other_tops(order[place:end], ~free[k:, k], budget):
                    rival = np.concatenate([order[:place], rest, order[end:]])
                    yield from ((rival, None), (rival, place))

    def _free_moves(self, order: Ints, places: int) -> Bools:
        """Whether each item of an optimum can rise to each of the first `places` at no cost."""
        free = np.empty((len(order), places), dtype=bool)
        for rows, margin, above in moves.rows_in_order(self._margin, order):
            gain = np.cumsum((margin * above)[:, ::-1], axis=1)[:, ::-1]
            free[rows] = gain[:, :places] >= -self._tolerance
        return free

    def _other_tops(self, order: Ints, asked: Bools, budget: Budget) -> Iterator[Ints]:
        """For each item asked that can top these at no extra cost, an order where it does."""
        component = self._component[order]
        unbeaten = np.empty(len(order), dtype=bool)
        for rows, margin, _ in moves.rows_in_order(self._margin, order):
            unbeaten[rows] = ~((margin < 0) & (component[rows, None] != component)).any(axis=1)
        asked = asked & unbeaten
        for number in sorted(set(component[asked].tolist())):
            inside = component == number
            for found in self._tops_among(number, order[inside], asked[inside], budget):
                rest = np.concatenate([found[1:], order[~inside]])
                yield np.append(found[0], rest[self._component[rest].argsort(kind="stable")])

    def _tops_among(self, number: int, order: Ints, asked: Bools, budget: Budget) -> Iterator[Ints]:
        """The same, for items of one component."""
        most = moves.cost_of(self._margin, order) + self._tolerance
        for item in order[asked].tolist():
            leads, rest = self._margin[item, order], order[order != item]
            on_top = float(-leads[leads < 0].sum())
            if leads.sum() < -self._tolerance or on_top > most:
                continue
            if len(rest) > subsets.MAX_ITEMS and self._rules_out(number, item, rest, budget):
                continue
            found = solve(self._margin[np.ix_(rest, rest)], budget, offset=on_top, target=most)
            if found.cost <= most:
                yield np.append(item, rest[found.order])
            elif found.lower_bound <= most:
                raise UndecidedError

    def _rules_out(self, number: int, item: int, below: Ints, budget: Budget) -> bool:
        optimum = self._order[self._component[self._order] == number]
        if number not in self._proved:
            self._proved[number] = Component(self._margin, optimum)
        return self._proved[number].rules_out(item, below, optimum, self._tolerance, budget)
