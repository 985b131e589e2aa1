"""How firm a result is: under other voters, for each voter, and without each loser."""

from collections.abc import Hashable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from rankagg.display import Columns, Displayed
from rankagg.pairwise import Pairwise
from rankagg.profile import Profile
from rankagg.registry import as_data
from rankagg.result import Consensus, plain
from rankagg.robustness.recount import Recount
from rankagg.robustness.resampling import Bootstrap, bootstrap, resample
from rankagg.robustness.voters import agreement
from rankagg.robustness.withdrawals import Spoilers, spoilers, withdraw_each
from rankagg.tabular import Item

__all__ = ["Bootstrap", "Robustness", "Spoilers", "agreement", "assess", "bootstrap", "spoilers"]


@dataclass(frozen=True)
class Robustness(Displayed):
    """The three checks together. A table of pairs has no voters, so it has only `spoilers`."""

    items: list[Item]
    spoilers: Spoilers
    bootstrap: Bootstrap | None = None
    agreement: dict[Hashable, float] | None = None

    def to_dict(self) -> dict[str, Any]:
        """The checks as JSON data."""
        parts = {"spoilers": self.spoilers, "bootstrap": self.bootstrap}
        found = {name: part and asdict(part) for name, part in parts.items()}
        return plain({**found, "agreement": self.agreement})

    def _columns(self) -> Columns:
        """A row for each item, best first. `spoiler` is None where time ran out."""
        untried, spoils = set(self.spoilers.untried), self.spoilers.winners_without
        return {
            "item": self.items,
            **(self.bootstrap._columns() if self.bootstrap else {}),
            "spoiler": [None if item in untried else item in spoils for item in self.items],
        }


def assess(
    data: Any,
    rule: str = "kemeny",
    *,
    result: Consensus | None = None,
    samples: int = 1000,
    **options: Any,
) -> Robustness:
    """`spoilers`, `bootstrap` and `agreement`. Pass the rule's `result` if it is at hand.

    Other options go to the rule. A `time_limit` also bounds each of the first two checks.
    """
    recount = Recount(data := as_data(data), rule, options, result)
    found = recount.first.ranking.order, withdraw_each(recount)
    if not isinstance(data, Profile):
        return Robustness(*found)
    return Robustness(*found, resample(recount, samples), agreement(data, recount.first))


def assess_within(
    seconds: bool | float, data: Profile | Pairwise, result: Consensus, options: Mapping[str, Any]
) -> Robustness:
    """`assess` a result with so many seconds for each check. True keeps the count's own limit."""
    limit = {} if seconds is True else {"time_limit": seconds}
    return assess(data, result.rule, result=result, **{**options, **limit})
