"""Breaking the ties in a finished result by an order that the caller gave."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from rankagg.arrays import Ints, score_levels
from rankagg.errors import TooLargeError, UndecidedError
from rankagg.ranking import Ranking
from rankagg.result import Consensus
from rankagg.rules.ties import precedence
from rankagg.tabular import Item

MAX_OPTIMA = 1000
"""How many equally good rankings are compared."""


def settled(
    result: Consensus, order: Sequence[Item], led_by: Callable[[Item], Consensus] | None
) -> Consensus:
    """The result with no ties left. `working["ties_broken"]` lists those that it had.

    `led_by` finds a best ranking with a given item first, if the rule can.
    """
    places = precedence(result.ranking.items, order)
    broken = [group for group in result.ranking.groups if len(group) > 1]
    if hasattr(result, "optima"):
        if len(result.winners) > len(result.ranking.groups[0]):
            broken = [result.winners, *broken]
        result = _favoured_optimum(result, places, led_by)
    working = {**result.working, "ties_broken": broken}
    return replace(result, ranking=_strict(result.ranking, places), working=working)


def _strict(ranking: Ranking, places: Ints) -> Ranking:
    return Ranking.from_levels(ranking.items, score_levels(-ranking.levels * len(places) - places))


def _favoured_optimum(
    best: Any, places: Ints, led_by: Callable[[Item], Consensus] | None
) -> Consensus:
    """Of the rankings that cost least, the one that has the most favoured items earliest."""
    items = best.ranking.items
    favourite = min(best.winners, key=lambda item: places[items.index(item)])
    found = [best.ranking]
    with suppress(UndecidedError):
        found.extend(best.optima(MAX_OPTIMA, best.options.get("time_limit")))
    ranking = min(found, key=lambda one: places[np.lexsort((places, one.levels))].tolist())
    if favourite not in ranking.groups[0]:
        led = led_by and led_by(favourite)
        if not led or not led.optimal:
            raise TooLargeError(
                f"{favourite!r} wins the tie, but too many rankings are equally good to find "
                "one that it leads. Count without a tie-break to see the joint winners"
            )
        ranking = led.ranking
    working = {"winners_decided": best.winners_decided}
    return Consensus(best.rule, ranking, best.options, None, best.certificate, working)
