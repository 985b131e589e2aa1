"""Spoilers: losers who decide the winner by standing."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rankagg.pairs import Pairs
from rankagg.pairwise import Pairwise, as_pairwise
from rankagg.profile import Profile
from rankagg.registry import as_data
from rankagg.robustness.recount import Recount
from rankagg.rules.seats import is_decided
from rankagg.tabular import Item


@dataclass(frozen=True)
class Spoilers:
    """The losers whose withdrawal changes who wins.

    Attributes:
        winners_without: For each of them, who would win instead.
        untried: The losers for whom time ran out.
    """

    winners_without: dict[Item, list[Item]]
    untried: list[Item]


def spoilers(
    data: Any, rule: str = "kemeny", *, time_limit: float = 60, **options: Any
) -> Spoilers:
    """Count again without each loser, the strongest first, for at most `time_limit` in all.

    >>> spoilers(4 * [["a"]] + 3 * [["b", "c"]] + 2 * [["c", "b"]], "plurality").winners_without
    {'b': ['c'], 'c': ['b']}
    """
    return withdraw_each(Recount(as_data(data), rule, {**options, "time_limit": time_limit}))


def withdraw_each(recount: Recount) -> Spoilers:
    """The spoilers of an election that has been counted."""
    data, winners, options = recount.data, set(recount.first.winners), recount.options
    if recount.by_tally or isinstance(data, Pairwise):
        data = as_pairwise(data, options.get("g", "sign"), options.get("missing"))
    losers = [item for item in recount.first.ranking.order if item not in winners]
    found: dict[Item, list[Item]] = {}
    budget = recount.budget()
    for k, loser in enumerate(losers):
        order = recount.tie_break and [item for item in recount.tie_break if item != loser]
        result = (
            recount(_without(data, loser), order, budget.remaining) if budget.goes_on() else None
        )
        if result is None or not is_decided(result):
            return Spoilers(found, losers[k:])
        if set(result.winners) != winners:
            found[loser] = result.winners
    return Spoilers(found, [])


def _without(data: Profile | Pairwise, item: Item) -> Profile | Pairwise:
    if isinstance(data, Profile):
        return data.without([item])
    gone, pairs = data.items.index(item), data.pairs
    first, second, *rest = (
        column[(pairs.first != gone) & (pairs.second != gone)] for column in pairs
    )
    items = data.labels(np.delete(np.arange(len(data.items)), gone))
    return Pairwise.from_pairs(
        items, Pairs(first - (first > gone), second - (second > gone), *rest)
    )
