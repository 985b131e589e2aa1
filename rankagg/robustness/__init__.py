"""How firm a result is: under other voters, for each voter, and without each loser."""

from collections.abc import Hashable
from dataclasses import asdict, dataclass
from typing import Any

from rankagg.profile import Profile
from rankagg.registry import as_data
from rankagg.result import Consensus, plain
from rankagg.robustness.recount import Recount
from rankagg.robustness.resampling import Bootstrap, bootstrap, resample
from rankagg.robustness.voters import agreement
from rankagg.robustness.withdrawals import Spoilers, spoilers, withdraw_each

__all__ = ["Bootstrap", "Robustness", "Spoilers", "agreement", "assess", "bootstrap", "spoilers"]


@dataclass(frozen=True)
class Robustness:
    """The three checks together. A table of pairs has no voters, so it has only `spoilers`."""

    spoilers: Spoilers
    bootstrap: Bootstrap | None = None
    agreement: dict[Hashable, float] | None = None

    def to_dict(self) -> dict[str, Any]:
        """The checks as JSON data."""
        parts = {"spoilers": self.spoilers, "bootstrap": self.bootstrap}
        found = {name: part and asdict(part) for name, part in parts.items()}
        return plain({**found, "agreement": self.agreement})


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
    if not isinstance(data, Profile):
        return Robustness(withdraw_each(recount))
    return Robustness(
        withdraw_each(recount), resample(recount, samples), agreement(data, recount.first)
    )
