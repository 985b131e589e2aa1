"""Counting a changed version of an election by the same rule."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from rankagg.gfunctions import Sign, as_g
from rankagg.pairwise import Pairwise
from rankagg.profile import Profile
from rankagg.registry import (
    CONSTRAINTS,
    RULES,
    fill_seats,
    options_of,
    rule_name,
    without_idle_limit,
)
from rankagg.result import Consensus
from rankagg.solver import Budget
from rankagg.tabular import Item


class Recount:
    """An election, a rule and its options.

    Attributes:
        first: The result of the election as it is.
        seats: How many seats it filled.
        tie_break: The order that broke its ties, if any did.
        time_limit: The seconds that a series of recounts may take.
        by_tally: The rule sees only how many voters prefer each item to each other.
    """

    def __init__(
        self,
        data: Profile | Pairwise,
        rule: str,
        options: Mapping[str, Any],
        first: Consensus | None = None,
    ) -> None:
        self.data, self.rule = data, rule_name(rule)
        self.options = without_idle_limit(rule, options)
        self.time_limit: float = (
            math.inf if (limit := options.get("time_limit", 60)) is None else limit
        )
        self.first = first or fill_seats(data, rule, **self.options)
        self.seats: int = self.first.options.get("seats", 1)
        self.tie_break: Sequence[Item] | None = self.first.options.get("tie_break")
        by_sign = isinstance(as_g(options.get("g", "sign")), Sign)
        self.by_tally = by_sign and RULES[self.rule].reads == "pairs"

    def __call__(
        self, data: Profile | Pairwise, tie_break: Sequence[Item] | None, seconds: float
    ) -> Consensus:
        """The result on other data. A rule that searches stops after `seconds`."""
        options = {**self.options, **self._constraints_on(data.items), "seats": self.seats}
        options.pop("target", None)
        if tie_break is not None:
            options |= {"tie_break": tie_break, "rng": None}
        if "time_limit" in options_of(self.rule):
            options["time_limit"] = max(0, seconds)
        if isinstance(data, Pairwise) and data.matches is None:  # It is tallied already.
            options = {name: options[name] for name in options.keys() - {"g", "missing"}}
        return fill_seats(data, self.rule, **options)

    def budget(self) -> Budget:
        """The time for a series of recounts. A watcher hears of it as a cost and bound of 0."""
        budget = Budget(self.time_limit)
        budget.report(0, 0)
        return budget

    def _constraints_on(self, items: Sequence[Item]) -> dict[str, Any]:
        """Kemeny's constraints on those who still stand. Pinned places close up."""
        options = self.options
        if not any(map(options.get, CONSTRAINTS)):
            return {}
        standing = set(items)
        left = [item for item in self.first.ranking.order if item in standing]
        return {
            "above": [pair for pair in options.get("above", ()) if standing.issuperset(pair)],
            "pinned": {a: k for k, a in enumerate(left, 1) if a in (options.get("pinned") or ())},
            "top": {a: k for a, k in (options.get("top") or {}).items() if a in standing},
        }
