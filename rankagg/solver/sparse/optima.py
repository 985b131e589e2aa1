"""Questions about all the best orders of a sparse graph, given one.

Most functions take a graph whose items are numbered in a best order, so its upsets are the arcs
from a higher number to a lower. Costs that differ by no more than `tolerance` are equal.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from rankagg.errors import UndecidedError
from rankagg.numeric.arcs import Arcs, Links
from rankagg.numeric.arrays import MAX_WHOLE, Bools, Floats, Ints, is_whole
from rankagg.numeric.budget import Budget
from rankagg.numeric.components import members_of
from rankagg.numeric.jit import kernel
from rankagg.solver.optima import Optima
from rankagg.solver.search import TOLERANCE, check_time, finish, rounding_of, unit_of
from rankagg.solver.sparse.annealing import Annealer
from rankagg.solver.sparse.driver import solve
from rankagg.solver.sparse.part import SparsePart

WINNERS_SHARE = 0.1
"""The share of the time left that `winners` may take. Many items may each need a search."""


class SparseOptima(Optima):
    """The orders that cost as little as `order`. Its `cost` includes what every order pays."""

    def __init__(self, arcs: Arcs, order: Ints, cost: float) -> None:
        self._order, self._arcs = order, arcs.among(order)
        exact = is_whole(arcs.margins) and arcs.cost_of(order) < MAX_WHOLE
        self._tolerance = 0.0 if exact else rounding_of(cost)

    def rankings(self, budget: Budget) -> Iterator[Ints]:
        """Every other optimum first differs from a known one at some place: that makes a tree."""
        stack = [iter([(np.arange(self._arcs.n), -1)])]
        while stack:
            for order, place in stack[-1]:
                yield self._order[order].argsort()
                stack.append(self._branches(order, place + 1, budget))
                break
            else:
                stack.pop()

    def winners(self, budget: Budget) -> Iterator[int]:
        for tops, _ in _tops(self._arcs, self._tolerance, budget.share(WINNERS_SHARE)):
            yield from self._order[tops].tolist()

    def places(self, budget: Budget) -> tuple[Ints, Ints]:
        arcs, place = self._arcs, self._order.argsort()
        forced, optima = _forced_arcs(arcs, self._tolerance, budget)
        last = arcs.n - 1
        upside_down = Arcs(arcs.n, last - arcs.losers, last - arcs.winners, arcs.margins)
        above = _fewest_above(arcs, forced, optima, self._tolerance, budget)
        below = _fewest_above(upside_down, forced, optima, self._tolerance, budget)
        return above[place], last - below[last - place]

    def _branches(self, order: Ints, first: int, budget: Budget) -> Iterator[tuple[Ints, int]]:
        """For each place from `first` on, an optimum for each other item that can take it."""
        rest = order[first:]
        arcs = self._arcs.among(rest)
        between = arcs.take(~arcs.on_cycles)
        highest = np.zeros(arcs.n, dtype=np.intp)
        np.maximum.at(highest, between.losers, between.winners + 1)
        contested = np.bincount(highest, minlength=arcs.n).cumsum() > np.arange(1, arcs.n + 1)
        for place in np.flatnonzero(contested)[::-1].tolist():
            check_time(budget)
            tail = arcs.among(np.arange(place, arcs.n))
            for tops, some in _tops(tail, self._tolerance, budget):
                rank = np.arange(tail.n)
                rank[some] = np.arange(len(some))
                best = np.lexsort((rank, tail.components))
                for top in tops[tops > 0]:
                    check_time(budget)
                    rival = rest[place:][_raised(best, top)]
                    yield np.append(order[: first + place], rival), first + place


def _costs_to_top(arcs: Arcs) -> Floats:
    """What it costs each item to move to the top."""
    upset = arcs.winners > arcs.losers
    lost = np.bincount(arcs.losers[~upset], arcs.margins[~upset], arcs.n)
    return lost - np.bincount(arcs.winners[upset], arcs.margins[upset], arcs.n)


def _tops(arcs: Arcs, tolerance: float, budget: Budget) -> Iterator[tuple[Ints, Ints]]:
    """The items that top some optimum, some at a time.

    With them comes a best order of one or more whole components, in which they can rise freely.
    """
    inner = arcs.take(arcs.on_cycles)
    won = np.bincount(inner.winners, inner.margins, arcs.n)
    asked = np.bincount(inner.losers, inner.margins, arcs.n) <= won * (1 + TOLERANCE) + tolerance
    asked[arcs.losers[~arcs.on_cycles]] = False
    yield from _walk(inner, np.arange(arcs.n), asked, tolerance, budget)
    for members, graph in _cyclic_components(arcs, asked):
        for tops, order in _searched_tops(graph, asked[members], tolerance, budget):
            yield members[tops], members[order]


def _walk(
    arcs: Arcs, order: Ints, asked: Bools, tolerance: float, budget: Budget
) -> Iterator[tuple[Ints, Ints]]:
    """Wander among the optima by free moves, while that finds tops. They are no longer `asked`."""
    annealer, cost, misses = None, arcs.cost_of(order), 0
    for step in count():
        tops = order[(_costs_to_top(arcs.among(order)) <= tolerance) & asked[order]]
        asked[tops] = False
        yield tops, order
        misses = 0 if len(tops) else misses + 1
        if misses == 3 or not asked.any():
            return
        annealer = annealer or Annealer(arcs)
        order = finish(annealer.descend(order, seed=step), budget)
        if arcs.cost_of(order) > cost + tolerance:
            return


def _searched_tops(
    arcs: Arcs, asked: Bools, tolerance: float, budget: Budget
) -> Iterator[tuple[Ints, Ints]]:
    """Rule out most items by the packing, and put each other on top to see what that costs."""
    part = SparsePart(arcs, unit_of(arcs.margins))
    part.offer(np.arange(arcs.n))
    finish(part.relax(), budget)
    allowed, room = part.cost + tolerance, part.packing.room()
    asked &= part.packing.bound + np.bincount(arcs.losers, room, arcs.n) <= allowed
    for item in np.flatnonzero(asked).tolist():
        if asked[item]:
            losses = arcs.losers == item
            found = solve(
                arcs.take(~losses), budget, offset=arcs.margins[losses].sum(), target=allowed
            )
            if found.cost <= allowed:
                yield from _walk(arcs, _raised(found.order, item), asked, tolerance, budget)
            elif found.lower_bound <= allowed and not found.optimal:
                raise UndecidedError
            asked[item] = False


def _forced_arcs(arcs: Arcs, tolerance: float, budget: Budget) -> tuple[Bools, list[Bools]]:
    """The arcs that every optimum keeps, and those that each of some optima keeps."""
    forced = arcs.winners < arcs.losers
    optima = [forced.copy()]
    while True:
        doubted = arcs.take(forced & arcs.on_cycles)
        order = _most_pulled(arcs, doubted.losers, doubted.winners, tolerance, budget)
        if not doubted.against(order).any():
            return forced, optima
        optima.append(~arcs.against(order))
        forced &= optima[-1]


def _fewest_above(
    arcs: Arcs, forced: Bools, optima: list[Bools], tolerance: float, budget: Budget
) -> Ints:
    """For each item, the fewest above it in any optimum.

    Its ancestors along forced arcs must be. Often a known optimum gives it no others.
    """

    def ancestors(item: int, usable: Bools) -> Ints:
        return _ancestors.sized(len(arcs))(arcs.links, usable, item)

    fewest = np.empty(arcs.n, dtype=np.intp)
    for item in range(arcs.n):
        check_time(budget)
        must = ancestors(item, forced)
        fewest[item] = len(must) - 1
        if all(len(ancestors(item, kept)) > len(must) for kept in optima):
            may = np.sort(ancestors(item, np.ones_like(forced)))
            own, rivals = may.searchsorted(item), np.flatnonzero(~np.isin(may, must))
            order = _most_pulled(
                arcs.among(may), np.full(len(rivals), own), rivals, tolerance, budget
            )
            place = order.argsort()
            fewest[item] += np.count_nonzero(place[rivals] < place[own])
    return fewest


def _most_pulled(arcs: Arcs, uppers: Ints, lowers: Ints, tolerance: float, budget: Budget) -> Ints:
    """Of the optima, one that has the most `uppers` above their `lowers`.

    Each such pair gets a margin of 1. The others are scaled up until no worse order is worth it.
    """
    cost, unit = arcs.cost_of(np.arange(arcs.n)), unit_of(arcs.margins)
    if not len(uppers):
        return np.arange(arcs.n)
    pulls, stiffness = Arcs(arcs.n, uppers, lowers, np.ones(len(uppers))), len(uppers) + 1.0
    while True:
        scaled = arcs.weighted(
            stiffness * (arcs.margins / (unit or max(1e-4 * cost, 1000 * tolerance)))
        )
        found = solve(scaled.joined(pulls), budget)
        if not found.optimal:
            raise UndecidedError
        if found.cost >= (MAX_WHOLE if unit else 0.25 / rounding_of(1)):
            raise UndecidedError("some orders cost too nearly the same to tell apart")
        if arcs.cost_of(found.order) <= cost + tolerance:
            return found.order
        stiffness *= 4


@kernel
def _ancestors(links: Links, usable: Bools, item: int) -> Ints:
    """The item, and all from which usable arcs lead to it."""
    starts, arcs, others = links
    seen, found = np.zeros(len(starts) // 2, np.bool_), np.empty(len(starts) // 2, np.int64)
    seen[item], found[0], done, count = True, item, 0, 1
    while done < count:
        for link in range(starts[2 * found[done] + 1], starts[2 * found[done] + 2]):
            if usable[arcs[link]] and not seen[others[link]]:
                seen[others[link]], found[count] = True, others[link]
                count += 1
        done += 1
    return found[:count]


def _cyclic_components(arcs: Arcs, wanted: Bools) -> Iterator[tuple[Ints, Arcs]]:
    """The items and the graph of each component that has a cycle and a wanted item."""
    component, inner = arcs.components, np.flatnonzero(arcs.on_cycles)
    numbers = np.intersect1d(component[wanted], component[arcs.losers[inner]]).tolist()
    if numbers:
        items_of, arcs_of = members_of(component), members_of(component[arcs.losers[inner]])
    for number in numbers:
        members, inside = items_of[number], inner[arcs_of[number]]
        ends = members.searchsorted(arcs.winners[inside]), members.searchsorted(arcs.losers[inside])
        yield members, Arcs(len(members), *ends, arcs.margins[inside])


def _raised(order: Ints, item: int) -> Ints:
    return np.append(item, order[order != item])
