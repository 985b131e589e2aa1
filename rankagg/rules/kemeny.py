"""The orders nearest to the voters: Kemeny's and Slater's."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rankagg.data.door import DataLike, as_pairwise
from rankagg.data.entries import Item
from rankagg.data.pairwise import Pairwise
from rankagg.data.profile import Missing
from rankagg.data.tally import check_size
from rankagg.gfunctions import GLike
from rankagg.numeric.arcs import Arcs
from rankagg.numeric.arrays import Ints
from rankagg.numeric.budget import Budget
from rankagg.rules.optimum import Optimum, check_finite
from rankagg.rules.options import CONSTRAINTS, TIME_LIMIT, Solver
from rankagg.rules.unordered import compared_items, with_shared_places, with_the_rest_last
from rankagg.solver.optima import Optima, OptimalOrders
from rankagg.solver.search import Method, Solution
from rankagg.tournament.margins import Margins, best_order, margins_of, minorities, unweighted


def kemeny(
    profile: DataLike,
    g: GLike | None = None,
    missing: Missing | None = None,
    method: Method = "auto",
    time_limit: float | None = TIME_LIMIT,
    solver: Solver | None = None,
    *,
    normalize: bool | None = None,
    above: Iterable[tuple[Item, Item]] = (),
    pinned: Mapping[Item, int] | None = None,
    top: Mapping[Item, int] | None = None,
    target: float | None = None,
) -> Optimum:
    """The order that goes against the least evidence, with a proof if the time allows.

    The cost of an order is the sum of `support[j, i]` over all i placed above j. With `sign` that
    is the total Kendall distance to the voters (Kemeny, 1959). The problem is NP-hard.

    >>> best = kemeny([["a", "b", "c"], ["b", "a", "c"], ["a", "c", "b"]])
    >>> best.ranking.order, best.certificate.cost, best.optimal
    (['a', 'b', 'c'], 2.0, True)

    Args:
        profile: A Profile, a list of orders, or a Pairwise.
        g: How a voter's two values become evidence.
        missing: `"bottom"` or `"ignore"`. By default the first for ranks, else the second.
        method: `"auto"`; `"ilp"` gives the whole problem to PuLP; `"heuristic"` is Borda and
            local search.
        time_limit: Seconds, after which the best order and bound come back. None has no limit.
        solver: A PuLP solver or its name. `"auto"` uses it in place of its own branching.
        normalize: Let every voter's evidence count alike, whatever their scale.
        above: Pairs (a, b) such that a must be above b.
        pinned: `{item: place}`, from 1.
        top: `{item: k}` keeps an item within the first k places.
        target: Stop once it is known whether some order costs at most this: see `target_met`.
    """
    budget = Budget(time_limit)
    tally = as_pairwise(profile, g, missing, normalize)
    limits = {"above": list(above), "pinned": dict(pinned or {}), "top": dict(top or {})}
    options = {**tally.options, "method": method, "time_limit": time_limit}
    options |= {name: given for name, given in limits.items() if given}
    if target is not None:
        options["target"] = target
    return _solve_kemeny(
        "kemeny", tally, margins_of(tally), minorities(tally), options, budget, solver
    )


def slater(
    profile: DataLike,
    g: GLike | None = None,
    missing: Missing | None = None,
    method: Method = "auto",
    time_limit: float | None = TIME_LIMIT,
    solver: Solver | None = None,
    *,
    normalize: bool | None = None,
) -> Optimum:
    """The order that goes against the fewest majorities, however large each is (Slater, 1961).

    Its options mean what they do in `kemeny`.
    """
    budget = Budget(time_limit)
    tally = as_pairwise(profile, g, missing, normalize)
    options = {**tally.options, "method": method, "time_limit": time_limit}
    margins = unweighted(margins_of(tally))
    return _solve_kemeny("slater", tally, margins, 0.0, options, budget, solver)


def _solve_kemeny(
    rule: str,
    tally: Pairwise,
    margins: Margins,
    offset: float,
    options: Mapping[str, Any],
    budget: Budget,
    solver: Solver | None,
) -> Optimum:
    """Minimise `offset` plus the margins gone against, under the constraints in `options`."""
    values = margins.margins if isinstance(margins, Arcs) else margins
    check_finite(offset + 4 * float(values.max(initial=0)) * values.size)
    compared = compared_items(tally, options)
    if compared is None or "pinned" in options:  # A pin may need the others to fill places.
        best = _optimum(rule, tally.items, margins, offset, options, budget, solver, compared)
    else:
        among = (
            margins.among(compared)
            if isinstance(margins, Arcs)
            else margins[np.ix_(compared, compared)]
        )
        best = _optimum(rule, tally.labels(compared), among, offset, options, budget, solver)
        best = with_the_rest_last(best, tally.items, compared)
    if options.keys().isdisjoint(CONSTRAINTS):
        best = with_shared_places(best, tally, margins)
    return best


def _optimum(
    rule: str,
    items: Sequence[Item],
    margins: Margins,
    offset: float,
    options: Mapping[str, Any],
    budget: Budget,
    solver: Solver | None,
    compared: Ints | None = None,
) -> Optimum:
    if isinstance(margins, Arcs) and ("pinned" in options or "top" in options):
        check_size(len(items))
        margins = margins.matrix()
    method, target = options["method"], options.get("target")
    search = partial(best_order, method=method, solver=solver, offset=offset, target=target)
    if options.keys().isdisjoint(CONSTRAINTS):
        found = search(margins, budget)
    elif isinstance(margins, Arcs):
        required = _required(items, options["above"], 2 * margins.margins.sum() or 1)
        joined = margins.joined(required)
        found = search(joined, budget)
        if required.against(found.order).any():  # The search was cut short.
            order = _obeying(required, found.order)
            found = replace(found, order=order, cost=offset + margins.cost_of(order))
        margins = joined
    else:
        from rankagg.rules.constraints import constrained_optimum

        return constrained_optimum(rule, items, margins, offset, options, budget, solver, compared)
    return Optimum.of(rule, items, options, found, budget, partial(_optima, margins, found))


def _optima(margins: Margins, found: Solution) -> Optima:
    if isinstance(margins, Arcs):
        from rankagg.solver.sparse.optima import SparseOptima

        return SparseOptima(margins, found.order, found.cost)
    return OptimalOrders(margins, found.order, found.components, found.cost)


def _required(items: Sequence[Item], above: list[tuple[Item, Item]], margin: float) -> Arcs:
    """The constraints as arcs, each with a margin that no optimum would go against."""
    from rankagg.rules.constraints import as_limits

    limits = as_limits(items, above, {}, {})
    return Arcs(len(items), limits.upper, limits.lower, np.full(len(above), margin, dtype=float))


def _obeying(required: Arcs, order: Ints) -> Ints:
    """The order, with each item moved down below those that must be above it."""
    place, depth = order.argsort(), required.components
    for arc in depth[required.winners].argsort().tolist():
        upper, lower = required.winners[arc], required.losers[arc]
        place[lower] = max(place[lower], place[upper])
    return np.lexsort((depth, place))
