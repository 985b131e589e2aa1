"""Every rule by name."""

import inspect
import pkgutil
from collections.abc import Callable
from functools import cache
from typing import Any

from rankagg.errors import InputError, check_choice
from rankagg.result import Consensus

RULES = {
    "kemeny": "median:kemeny",
    "slater": "median:slater",
    "kemeny-snell": "variants:kemeny_snell",
    "squared-kemeny": "variants:squared_kemeny",
    "minmax-kemeny": "variants:minmax_kemeny",
    "borda": "borda:borda",
    "rrf": "reciprocal:rrf",
    "isr": "reciprocal:isr",
    "rbc": "reciprocal:rbc",
    "median-rank": "footrule:median_rank",
    "footrule": "footrule:footrule",
    "combsum": "comb:combsum",
    "combmnz": "comb:combmnz",
    "combanz": "comb:combanz",
    "combmax": "comb:combmax",
    "combmin": "comb:combmin",
    "combmed": "comb:combmed",
    "mc1": "markov:mc1",
    "mc2": "markov:mc2",
    "mc3": "markov:mc3",
    "mc4": "markov:mc4",
    "copeland": "condorcet:copeland",
    "least-squares": "strengths:least_squares",
    "bradley-terry": "strengths:bradley_terry",
}
"""From a rule's name to its place in `rankagg.rules`. A rule is imported when it is used."""


@cache
def find_rule(name: str) -> Callable[..., Consensus]:
    """The function behind a rule's name. Letter case, `_` and `-` do not matter."""
    name = str(name).lower().replace("_", "-").replace(" ", "-")
    check_choice("rule", name, RULES)
    return pkgutil.resolve_name(f"rankagg.rules.{RULES[name]}")


@cache
def options_of(name: str) -> tuple[str, ...]:
    """The options that a rule takes."""
    return tuple(inspect.signature(find_rule(name)).parameters)[1:]


def aggregate(profile: Any, rule: str = "kemeny", **options: Any) -> Consensus:
    """Combine ballots by the rule of that name.

    >>> aggregate([["a", "b"], ["a", "b"], ["b", "a"]], "borda").winners
    ['a']
    """
    if unknown := [option for option in options if option not in options_of(rule)]:
        takes = ", ".join(options_of(rule)) or "none"
        raise InputError(f"{rule} has no option {unknown[0]!r}; it takes: {takes}")
    return find_rule(rule)(profile, **options)
