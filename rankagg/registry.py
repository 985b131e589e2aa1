"""Every rule by name, with the axioms that it meets."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from rankagg.errors import InputError, check_choice
from rankagg.pairwise import Pairwise, as_pairwise
from rankagg.profile import Profile, as_profile
from rankagg.result import Consensus
from rankagg.rules.seats import Council, seats_to_fill
from rankagg.rules.settling import settled
from rankagg.rules.ties import draw_order
from rankagg.tabular import Item


class Rule(NamedTuple):
    """Where a rule is in `rankagg.rules`, what it reads, and its `AXIOMS`, less those implied.

    A rule that reads `"pairs"` sees ballots only through their tally, and takes a Pairwise too.
    """

    place: str
    reads: str
    axioms: str = ""


RULES = {
    "kemeny": Rule("median:kemeny", "pairs", "smith pareto monotone"),
    "slater": Rule("median:slater", "pairs", "smith"),
    "kemeny-snell": Rule("variants:kemeny_snell", "ballots"),
    "squared-kemeny": Rule("variants:squared_kemeny", "ballots", "pareto"),
    "minmax-kemeny": Rule("variants:minmax_kemeny", "ballots"),
    "local-kemeny": Rule("local:local_kemeny", "ballots", "condorcet"),
    "plurality": Rule("positional:plurality", "ballots", "majority pareto monotone consistent"),
    "borda": Rule("borda:borda", "ballots", "condorcet-loser pareto monotone consistent"),
    "copeland": Rule("condorcet:copeland", "pairs", "smith pareto monotone"),
    "minimax": Rule("condorcet:minimax", "pairs", "condorcet pareto monotone"),
    "schulze": Rule("condorcet:schulze", "pairs", "smith pareto monotone clones"),
    "split-cycle": Rule("condorcet:split_cycle", "pairs", "smith pareto monotone clones"),
    "ranked-pairs": Rule("ranked_pairs:ranked_pairs", "pairs", "smith pareto monotone"),
    "irv": Rule("runoff:instant_runoff", "ballots", "majority condorcet-loser pareto clones"),
    "baldwin": Rule("runoff:baldwin", "pairs", "smith pareto"),
    "nanson": Rule("runoff:nanson", "pairs", "smith pareto"),
    "stv": Rule("stv:stv", "ballots", "majority condorcet-loser pareto"),
    "mean": Rule("ratings:mean", "ballots", "condorcet-loser pareto monotone consistent"),
    "median": Rule("ratings:median", "ballots", "majority pareto monotone"),
    "trimmed-mean": Rule("ratings:trimmed_mean", "ballots", "pareto monotone"),
    "majority-judgment": Rule("ratings:majority_judgment", "ballots", "majority pareto monotone"),
    "majority-placement": Rule("judging:majority_placement", "ballots", "majority pareto"),
    "one-by-one": Rule("judging:one_by_one", "ballots", "smith pareto monotone"),
    "rrf": Rule("reciprocal:rrf", "ballots", "pareto monotone consistent"),
    "isr": Rule("reciprocal:isr", "ballots", "pareto monotone consistent"),
    "rbc": Rule("reciprocal:rbc", "ballots", "pareto monotone consistent"),
    "median-rank": Rule("footrule:median_rank", "ballots", "majority pareto monotone"),
    "footrule": Rule("footrule:footrule", "ballots"),
    "combsum": Rule("comb:combsum", "ballots", "pareto monotone consistent"),
    "combmnz": Rule("comb:combmnz", "ballots", "pareto monotone consistent"),
    "combanz": Rule("comb:combanz", "ballots", "pareto monotone consistent"),
    "combmax": Rule("comb:combmax", "ballots", "pareto monotone"),
    "combmin": Rule("comb:combmin", "ballots", "pareto monotone"),
    "combmed": Rule("comb:combmed", "ballots", "majority pareto monotone"),
    "mc1": Rule("markov:mc1", "ballots", "pareto"),
    "mc2": Rule("markov:mc2", "ballots", "pareto"),
    "mc3": Rule("markov:mc3", "ballots", "pareto"),
    "mc4": Rule("markov:mc4", "ballots", "condorcet"),
    "least-squares": Rule("strengths:least_squares", "ballots", "pareto monotone consistent"),
    "bradley-terry": Rule("strengths:bradley_terry", "ballots", "pareto"),
}
"""A rule is imported when it is used."""

CONSTRAINTS = ("above", "pinned", "top")
"""The options that limit which rankings may be chosen."""

ALIASES = {
    "instant-runoff": "irv",
    "ranked-choice": "irv",
    "kemeny-young": "kemeny",
    "beatpath": "schulze",
    "majority-judgement": "majority-judgment",
}

AXIOMS = {
    "majority": "The first choice of most voters wins alone.",
    "condorcet": "An item that beats each other head to head wins alone.",
    "condorcet-loser": "An item that loses to each other head to head does not win.",
    "smith": "The winners lie in the smallest set whose members beat all outside it.",
    "pareto": "An item does not win if every voter prefers one and the same other to it.",
    "monotone": "A winner still wins after a voter moves it up.",
    "consistent": "Whoever wins in two groups of voters wins when they are joined.",
    "clones": "Adding a twin, next to an item on every ballot, changes no other item's fate.",
}
"""What a rule may promise, with default options, on ballots that rank all items without ties."""


def rule_name(name: str) -> str:
    """A rule's name as `RULES` has it. Letter case, `_` and `-` do not matter."""
    name = str(name).lower().replace("_", "-").replace(" ", "-")
    name = ALIASES.get(name, name)
    check_choice("rule", name, RULES)
    return name


@cache
def find_rule(name: str) -> Callable[..., Consensus]:
    """The function behind a rule's name."""
    module, function = RULES[rule_name(name)].place.split(":")
    return getattr(import_module(f"rankagg.rules.{module}"), function)


@cache
def options_of(name: str) -> tuple[str, ...]:
    """The options that a rule takes."""
    return tuple(inspect.signature(find_rule(name)).parameters)[1:]


def without_idle_limit(rule: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """A job's options for its rule: without `time_limit`, if the rule does not search."""
    searches = "time_limit" in options_of(rule)
    return {name: value for name, value in options.items() if searches or name != "time_limit"}


def axioms_of(name: str) -> list[str]:
    """The `AXIOMS` that a rule meets.

    >>> axioms_of("minimax")
    ['majority', 'condorcet', 'pareto', 'monotone']
    """
    met = set(RULES[rule_name(name)].axioms.split())
    met |= {"condorcet", "condorcet-loser"} if "smith" in met else set()
    met |= {"majority"} if "condorcet" in met else set()
    return [axiom for axiom in AXIOMS if axiom in met]


def aggregate(
    profile: Any,
    rule: str = "kemeny",
    *,
    tie_break: Sequence[Item] | None = None,
    rng: Any = None,
    **options: Any,
) -> Consensus:
    """Combine ballots by the rule of that name.

    Ties stay ties, unless `tie_break` lists all the items, most favoured first, or `rng` is a seed
    to draw such an order from. The result's options record both.

    >>> aggregate([["a", "b"], ["b", "a"]], "borda").winners
    ['a', 'b']
    >>> aggregate([["a", "b"], ["b", "a"]], "borda", tie_break=["b", "a"]).winners
    ['b']
    """
    takes = options_of(rule)
    if unknown := [option for option in options if option not in takes]:
        listed = ", ".join(takes) or "none"
        raise InputError(f"{rule} has no option {unknown[0]!r}; it takes: {listed}")
    if rng is not None and "rng" in takes:  # The rule has its own use for a seed.
        options, rng = {**options, "rng": rng}, None
    if tie_break is None and rng is None:
        return find_rule(rule)(profile, **options)
    if tie_break is not None and rng is not None:
        raise InputError("give a tie-break order or a seed to draw one, not both")
    profile = as_data(profile)
    order = draw_order(profile.items, rng) if tie_break is None else tie_break
    count = partial(find_rule(rule), profile, **options)

    def led_by(leader: Item) -> Consensus:
        over_all = [(leader, item) for item in order if item != leader]
        return count(above=[*options.get("above", ()), *over_all])

    if "tie_break" in takes:
        result = count(tie_break=order)
    else:
        result = settled(count(), order, led_by if "above" in takes else None)
    seed = {"rng": rng} if isinstance(rng, int | np.integer) else {}
    return replace(result, options={**result.options, "tie_break": order, **seed})


def fill_seats(data: Any, rule: str, seats: int | None = None, **options: Any) -> Consensus:
    """`aggregate` with `seats` winners. Any rule but STV seats the top of its ranking."""
    seats = seats_to_fill(data := as_data(data), seats)
    if "seats" in options_of(rule):
        return aggregate(data, rule, seats=seats, **options)
    result = aggregate(data, rule, **options)
    return result if seats == 1 else Council.top_of(result, seats)


def as_data(data: Any) -> Profile | Pairwise:
    """`data` as ballots, or as a tally if it holds no ballots."""
    is_tally = isinstance(data, Pairwise) or hasattr(data, "is_directed")
    return as_pairwise(data) if is_tally else as_profile(data)
