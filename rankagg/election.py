"""One election, counted so that the result can be defended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rankagg.display import Columns, Displayed
from rankagg.errors import InputError, TooLargeError
from rankagg.pairwise import Pairwise, as_pairwise
from rankagg.profile import Profile
from rankagg.registry import RULES, as_data, fill_seats, options_of, rule_name, without_idle_limit
from rankagg.result import Consensus, plain
from rankagg.robustness import Robustness, assess_within
from rankagg.rules.seats import seats_to_fill
from rankagg.tabular import Item
from rankagg.tournament import condorcet_winner, smith_set, strongest_cycles, top_cycle

BY_PAIRS = (
    "kemeny",
    "schulze",
    "ranked-pairs",
    "split-cycle",
    "copeland",
    "minimax",
    "baldwin",
    "nanson",
    "borda",
)
BY_BALLOTS = {
    "ranks": ("irv", "plurality"),
    "ratings": (
        "majority-placement",
        "one-by-one",
        "mean",
        "trimmed-mean",
        "median",
        "majority-judgment",
    ),
}
"""The rules whose results are set beside the one that counts."""

MAX_COMPARED = 500
"""With more candidates than this, no other rule is tried."""

COMPARISON_SECONDS = 5
"""How long Kemeny may search when it is only a comparison, unless a time limit is given."""


@dataclass(frozen=True, eq=False, repr=False)
class Election(Displayed):
    """A result, and what bears on it.

    Attributes:
        result: The count by the chosen rule.
        seats: How many are to be elected.
        tally: The head-to-head votes.
        condorcet_winner: The candidate who beats all others head to head, or None.
        smith_set: The fewest candidates who each beat all the rest.
        cycle: Candidates who each beat the next, round to the first: among the leaders if there
            is such a cycle, or else the strongest. Empty if there is none.
        others: The results of other rules.
        not_counted: For each other rule that cannot count these ballots, the reason.
        data: The ballots or the tally that was counted.
        robustness: How firm the result is, if that was asked.
    """

    result: Consensus
    seats: int
    tally: Pairwise
    condorcet_winner: Item | None
    smith_set: list[Item]
    cycle: list[Item]
    others: Mapping[str, Consensus]
    not_counted: Mapping[str, str]
    data: Profile | Pairwise
    robustness: Robustness | None = None

    @property
    def winners(self) -> list[Item]:
        """Those elected. They outnumber the seats if there is a tie."""
        return self.result.winners

    @property
    def source(self) -> Mapping[str, Any]:
        """How the file was read, with the ballot accounting."""
        return self.data.source

    @property
    def dissenting(self) -> list[str]:
        """The other rules whose winners are not the same."""
        winners = set(self.winners)
        return [rule for rule, other in self.others.items() if set(other.winners) != winners]

    @property
    def runoff(self) -> Consensus | None:
        """The count whose rounds are shown: the result if it has any, or else instant runoff."""
        return self.result if "rounds" in self.result.working else self.others.get("irv")

    @property
    def side_by_side(self) -> dict[str, dict[Item, int]]:
        """For ratings, the places by rules that read the marks as rankings, and as ratings."""
        results = {**self.others, self.result.rule: self.result}
        rules = ("kemeny", *BY_BALLOTS["ratings"]) if {"mean", "median"} <= set(results) else ()
        return {rule: results[rule].ranking.ranks for rule in rules if rule in results}

    def to_dict(self) -> dict[str, Any]:
        """The result's own JSON data, with the rest beside it."""
        dissenting = self.dissenting
        others = {
            rule: {**other.to_dict(), "agrees": rule not in dissenting}
            for rule, other in self.others.items()
        }
        findings = {
            "seats": self.seats,
            "head_to_head": {"items": self.tally.items, "support": self.tally.support},
            "condorcet_winner": self.condorcet_winner,
            "smith_set": self.smith_set,
            "cycle": self.cycle,
            "not_counted": self.not_counted,
            "source": self.source,
        }
        firmness = {"robustness": self.robustness.to_dict()} if self.robustness else {}
        return {**self.result.to_dict(), **plain(findings), "other_rules": others, **firmness}

    def _columns(self) -> Columns:
        own, winners = self.result._columns(), set(self.winners)
        places = {rule: other.ranking.ranks for rule, other in self.others.items()}
        return {
            **own,
            "winner": [item in winners for item in own["item"]],
            **{rule: [ranks[item] for item in own["item"]] for rule, ranks in places.items()},
            **(self.robustness._columns() if self.robustness else {}),
        }

    def __repr__(self) -> str:
        return f"<Election by {self.result.rule}: {', '.join(map(str, self.winners))}>"


def elect(
    profile: Any,
    rule: str | None = None,
    seats: int | None = None,
    *,
    robustness: bool | float = False,
    name_voters: bool = False,
    **options: Any,
) -> Election:
    """Count an election, and compare the result with the head-to-head votes and with other rules.

    Args:
        profile: A Profile, a list of orders, or a Pairwise.
        rule: By default Kemeny for one seat, and STV for more.
        seats: By default as many as the file says, or one.
        robustness: Also run `rankagg.robustness.assess`. A number is the seconds for each check.
        name_voters: Keep the voters' names. Otherwise they are numbered from 1.
        options: For the rule, as in `aggregate`. `g`, `missing`, `time_limit` and the
            tie-break order apply to the other rules too.

    >>> election = elect(4 * [["a", "b", "c"]] + 3 * [["c", "b", "a"]] + 2 * [["b", "c", "a"]])
    >>> election.winners, election.dissenting
    (['b'], ['irv', 'plurality'])
    """
    data = as_data(profile)
    if isinstance(data, Profile) and not name_voters:
        data = replace(data, voters=None)
    seats = seats_to_fill(data, seats)
    rule = _chosen(rule, seats)
    tally = as_pairwise(data, options.get("g", "sign"), options.get("missing"))
    result = _count(data, tally, rule, seats, without_idle_limit(rule, options))

    others, not_counted = {}, {}
    shared = {"tie_break": result.options.get("tie_break"), "time_limit": COMPARISON_SECONDS}
    shared |= {name: options[name] for name in ("g", "missing", "time_limit") if name in options}
    for other in _rivals(data, rule, seats):
        takes = {"tie_break", *options_of(other)}
        try:
            if len(data.items) > MAX_COMPARED:
                raise TooLargeError(f"there are more than {MAX_COMPARED} candidates")
            settings = {name: value for name, value in shared.items() if name in takes}
            others[other] = _count(data, tally, other, seats, settings)
        except InputError as error:
            not_counted[other] = str(error)

    cycle = top_cycle(tally) or next((found.items for found in strongest_cycles(tally, 1)), [])
    return Election(
        result,
        seats,
        tally,
        condorcet_winner(tally),
        smith_set(tally),
        cycle,
        others,
        not_counted,
        data,
        assess_within(robustness, data, result, options) if robustness else None,
    )


def rules_shown(data: Profile | Pairwise, rule: str | None, seats: int | None) -> list[str]:
    """The rule that `elect` would count by, and instant runoff if its rounds stand beside it."""
    rule = _chosen(rule, seats := seats_to_fill(data, seats))
    return [rule, *{"irv"}.intersection(_rivals(data, rule, seats))]


def _chosen(rule: str | None, seats: int) -> str:
    return rule_name(rule or ("kemeny" if seats == 1 else "stv"))


def _count(
    data: Profile | Pairwise, tally: Pairwise, rule: str, seats: int, options: Mapping[str, Any]
) -> Consensus:
    """Count by a rule, from the tally that is at hand if that is all it reads."""
    if RULES[rule].reads == "pairs" and "normalize" not in options:
        data, options = tally, {name: options[name] for name in options.keys() - {"g", "missing"}}
    return fill_seats(data, rule, seats, **options)


def _rivals(data: Profile | Pairwise, rule: str, seats: int) -> Sequence[str]:
    rules = [*BY_PAIRS, *(BY_BALLOTS[data.kind] if isinstance(data, Profile) else ())]
    rules = ["stv" if other == "irv" and seats > 1 else other for other in rules]
    return [other for other in rules if other != rule]
