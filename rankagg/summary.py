"""A consensus with the facts that help to judge it: the job behind `rankagg aggregate`."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rankagg import tournament
from rankagg.display import Columns, Displayed
from rankagg.errors import InputError, UndecidedError, UndefinedWarning
from rankagg.pairwise import Pairwise, as_pairwise
from rankagg.profile import Profile
from rankagg.ranking import Ranking
from rankagg.registry import (
    CONSTRAINTS,
    RULES,
    aggregate,
    as_data,
    axioms_of,
    options_of,
    rule_name,
    without_idle_limit,
)
from rankagg.result import Consensus, plain
from rankagg.rules.optimum import Optimum
from rankagg.tabular import Item

if TYPE_CHECKING:
    from rankagg.robustness import Robustness

MAX_ITEMS_TALLIED = 3000
"""Past this, pairs are not tallied just to look for a cycle."""

FEW_BALLOTS = 10


class OtherReading(NamedTuple):
    """Who wins under the other setting of `missing`, and whether that is proved."""

    missing: str
    winners: list[Item]
    proved: bool


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Displayed):
    """What `summarize` returns.

    Attributes:
        data: The ballots or the tally that was given.
        result: The consensus.
        settings: The options that the rule was given.
        tally: The head-to-head evidence, unless the rule needs none and there are many items.
        optima: Optimal rankings, if asked for.
        all_optima: Whether there are no others.
        places: Each item's best and worst place over all optima, if asked for and settled.
        undecided: Why a question about the optima was left open, if one was.
        robustness: How firm the result is, if asked for.
    """

    data: Profile | Pairwise
    result: Consensus
    settings: Mapping[str, Any]
    tally: Pairwise | None
    optima: list[Ranking] = field(default_factory=list)
    all_optima: bool = False
    places: dict[Item, tuple[int, int]] | None = None
    undecided: str | None = None
    robustness: "Robustness | None" = None

    @cached_property
    def agreement(self) -> float:
        """Kendall's W: 1 if all voters agree, 0 if their views cancel. NaN without two voters."""
        from rankagg.correlation import kendall_w

        if not isinstance(self.data, Profile) or np.array_equal(self.data.weights, [1]):
            return math.nan
        with warnings.catch_warnings(action="ignore", category=UndefinedWarning):
            return kendall_w(self.data, self.result.options.get("missing"))

    @cached_property
    def condorcet_winner(self) -> Item | None:
        """The item that beats every other head to head."""
        return self.tally and tournament.condorcet_winner(self.tally)

    @cached_property
    def cycle(self) -> list[Item] | None:
        """Items at the top of which each beats the next, and the last beats the first."""
        return tournament.top_cycle(self.tally) if self.tally else None

    @property
    def few_ballots(self) -> bool:
        """Whether there are ballots, and few enough to show one by one."""
        return isinstance(self.data, Profile) and len(self.data.weights) <= FEW_BALLOTS

    @property
    def missing(self) -> str | None:
        """How unlisted items were read, if there were any."""
        incomplete = isinstance(self.data, Profile) and not self.data.complete
        return self.result.options.get("missing") if incomplete else None

    @cached_property
    def other_reading(self) -> OtherReading | None:
        """Who wins with unlisted items read the other way, if none of them wins here."""
        if not self.missing or "missing" not in options_of(self.result.rule):
            return None
        try:
            other = self._reading("ignore" if self.missing == "bottom" else "bottom")
        except InputError:  # The rule cannot be counted the other way.
            return None
        return other if set(other.winners).isdisjoint(self.result.winners) else None

    def _reading(self, missing: str) -> OtherReading:
        """A Condorcet winner needs no search. A search gets a small part of this result's time."""
        rule, proof, data = self.result.rule, self.result.certificate, self.data
        settings = {**self.settings, "missing": missing}
        if RULES[rule].reads == "pairs":
            data, settings = _tallied(data, rule, settings)
            if "condorcet" in axioms_of(rule) and not any(map(settings.get, CONSTRAINTS)):
                winner = tournament.condorcet_winner(data)
                if winner is not None:
                    return OtherReading(missing, [winner], proved=True)
        if proof and "time_limit" in options_of(rule):
            settings["time_limit"] = 0.1 + proof.seconds / 40
        other = aggregate(data, rule, **settings)
        return OtherReading(missing, other.winners, other.optimal or not other.certificate)

    def to_dict(self) -> dict[str, Any]:
        """The consensus as JSON data, with the other facts beside it."""
        facts: dict[str, Any] = {"agreement": self.agreement}
        if self.tally:
            facts |= {"condorcet_winner": self.condorcet_winner, "cycle": self.cycle}
        if self.optima:
            facts |= {"optima": [r.groups for r in self.optima], "all_optima": self.all_optima}
        asked = {
            "places": self.places,
            "undecided": self.undecided,
            "other_reading": self.other_reading and self.other_reading._asdict(),
            "robustness": self.robustness and self.robustness.to_dict(),
        }
        return self.result.to_dict() | plain(facts | {k: v for k, v in asked.items() if v})

    def _columns(self) -> Columns:
        columns = dict(self.result._columns())
        if self.places:
            best, worst = zip(*(self.places[item] for item in columns["item"]), strict=True)
            columns |= {"best_in_optima": best, "worst_in_optima": worst}
        return columns | dict(self.robustness._columns() if self.robustness else {})

    def __repr__(self) -> str:
        return f"<Summary of {self.result!r}>"


def summarize(
    data: Any,
    rule: str = "kemeny",
    *,
    optima: int = 0,
    places: bool = False,
    robustness: bool | float = False,
    **options: Any,
) -> Summary:
    """`aggregate`, with the voters' agreement and any cycle at the top.

    >>> summarize([["a", "b", "c"], ["b", "c", "a"], ["c", "a", "b"]], optima=10).all_optima
    True

    Args:
        data: Ballots or a tally.
        rule: The rule's name.
        optima: List up to this many optimal rankings.
        places: Find each item's best and worst place over all optimal rankings.
        robustness: Resample the voters, and look for spoilers. A number is the seconds for each.
        options: The rule's options. Each question above gets a `time_limit` of its own.
    """
    data, rule = as_data(data), rule_name(rule)
    settings = without_idle_limit(rule, options)
    tally: Pairwise | None = None
    if RULES[rule].reads == "pairs":
        tally, rest = _tallied(data, rule, settings)
        count = partial(aggregate, tally, rule, **rest)
    else:
        count = partial(aggregate, data, rule, **settings)
    result = count()
    if not tally and len(data.items) <= MAX_ITEMS_TALLIED:
        tally, _ = _tallied(data, rule, settings)
    answers: dict[str, Any] = {}
    if optima or places:
        best = count(tie_break=None, rng=None) if "tie_break" in result.options else result
        if not isinstance(best, Optimum):
            raise InputError(f"{rule} has no optima to list: use kemeny or one of its variants")
        answers = _about_optima(best, optima, places, options.get("time_limit", 60))
    if robustness:
        from rankagg.robustness import assess_within

        answers["robustness"] = assess_within(robustness, data, result, options)
    return Summary(data, result, settings, tally, **answers)


def _tallied(
    data: Profile | Pairwise, rule: str, options: Mapping[str, Any]
) -> tuple[Pairwise, dict[str, Any]]:
    """The tally under the rule's options, and the options that it did not use."""
    used = {"g", "missing", "normalize"}.intersection(options, options_of(rule))
    tally = as_pairwise(data, **{name: options[name] for name in used})
    return tally, {name: value for name, value in options.items() if name not in used}


def _about_optima(best: Optimum, most: int, places: bool, limit: float | None) -> dict[str, Any]:
    listed: list[Ranking] = []
    answers: dict[str, Any] = {}
    try:
        if most:
            listed.extend(best.optima(most + 1, limit))
            answers["all_optima"] = len(listed) <= most
        if places:
            answers["places"] = best.place_ranges(limit)
    except UndecidedError as error:
        answers["undecided"] = str(error)
    return answers | {"optima": listed[:most]}
