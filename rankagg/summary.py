"""A consensus with the facts that help to judge it: the job behind `rankagg aggregate`."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from rankagg import tournament
from rankagg.errors import InputError, UndecidedError, UndefinedWarning
from rankagg.pairwise import Pairwise, as_pairwise
from rankagg.profile import Profile
from rankagg.ranking import Ranking
from rankagg.registry import RULES, aggregate, as_data, options_of, rule_name
from rankagg.result import Consensus, plain
from rankagg.rules.optimum import Optimum
from rankagg.tabular import Item

if TYPE_CHECKING:
    from rankagg.robustness import Robustness

MAX_ITEMS_TALLIED = 3000
"""Past this, pairs are not tallied just to look for a cycle."""


@dataclass(frozen=True, eq=False)
class Summary:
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
        """Kendall's W: 1 if all voters agree, 0 if their views cancel. NaN without ballots."""
        from rankagg.correlation import kendall_w

        if not isinstance(self.data, Profile):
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
        return self.tally and tournament.top_cycle(self.tally)

    @property
    def missing(self) -> str | None:
        """How unlisted items were read, if there were any."""
        incomplete = isinstance(self.data, Profile) and not self.data.complete
        return self.result.options.get("missing") if incomplete else None

    @cached_property
    def other_reading(self) -> Consensus | None:
        """The result with unlisted items read the other way, if it shares no winner with this.

        A search gets a small part of the time that this result took, so it may be unproved.
        """
        rule, proof = self.result.rule, self.result.certificate
        if not self.missing or "missing" not in options_of(rule):
            return None
        settings = {**self.settings, "missing": "ignore" if self.missing == "bottom" else "bottom"}
        if proof and "time_limit" in options_of(rule):
            settings["time_limit"] = 0.1 + proof.seconds / 40
        try:
            other = aggregate(self.data, rule, **settings)
        except InputError:  # The rule cannot be counted the other way.
            return None
        return other if set(other.winners).isdisjoint(self.result.winners) else None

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
            "robustness": self.robustness and self.robustness.to_dict(),
        }
        return self.result.to_dict() | plain(facts | {k: v for k, v in asked.items() if v})


def summarize(
    data: Any,
    rule: str = "kemeny",
    *,
    optima: int = 0,
    places: bool = False,
    robustness: bool = False,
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
        robustness: Resample the voters, and look for spoilers.
        options: The rule's options. Each question above gets a `time_limit` of its own.
    """
    data, rule = as_data(data), rule_name(rule)
    tallying = {
        k: options[k]
        for k in ("g", "missing", "normalize")
        if k in options and k in options_of(rule)
    }
    if RULES[rule].reads == "pairs":
        tally: Pairwise | None = as_pairwise(data, **tallying)
        result = aggregate(tally, rule, **{k: v for k, v in options.items() if k not in tallying})
    else:
        result = aggregate(data, rule, **options)
        tally = as_pairwise(data, **tallying) if len(data.items) <= MAX_ITEMS_TALLIED else None
    answers: dict[str, Any] = {}
    if optima or places:
        if not isinstance(result, Optimum):
            raise InputError(f"{rule} minimises no cost, so it has no optima to list: use kemeny")
        answers = _about_optima(result, optima, places, options.get("time_limit", 60))
    if robustness:
        from rankagg.robustness import assess

        answers["robustness"] = assess(data, rule, **options)
    return Summary(data, result, options, tally, **answers)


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
