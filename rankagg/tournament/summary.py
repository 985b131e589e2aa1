"""All that `rankagg cycles` reports, as one result."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rankagg.display import Columns, Displayed
from rankagg.errors import InputError
from rankagg.pairwise import Pairwise, as_pairwise
from rankagg.result import plain
from rankagg.tabular import Item
from rankagg.tournament import hodge, sets
from rankagg.tournament.cycles import Cycle, strongest_cycles
from rankagg.tournament.feedback import Upsets, upsets
from rankagg.tournament.triples import consistency_of, three_cycles

UPSETS_ITEMS = 300
"""Unless asked to, `structure` seeks the upsets only of at most this many items."""

TOP_SETS = ("smith_set", "schwartz_set", "uncovered_set")


@dataclass(frozen=True, repr=False)
class Structure(Displayed):
    """The structure of some results. Most attributes hold what the function of that name returns.

    Attributes:
        options: How the results were tallied.
        pairs: How many pairs are `decided`, are `tied` and `never_met`.
        groups: The items, split so that no item met any of another group.
        consistency: None if some pairs never met.
        cyclic_share: The share of the evidence that least-squares ratings cannot explain.
        upsets: None if they were not sought.
        tally: The head-to-head evidence.
    """

    items: list[Item]
    options: Mapping[str, Any]
    pairs: Mapping[str, int]
    groups: list[list[Item]]
    condorcet_winner: Item | None
    condorcet_loser: Item | None
    smith_set: list[Item]
    schwartz_set: list[Item]
    uncovered_set: list[Item]
    components: list[list[Item]]
    three_cycles: int
    consistency: float | None
    strongest_cycles: list[Cycle]
    cyclic_share: float
    upsets: Upsets | None
    tally: Pairwise = field(compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON data."""
        cycles = [cycle._asdict() for cycle in self.strongest_cycles]
        found = self.upsets and self.upsets.to_dict()
        facts = {name: value for name, value in vars(self).items() if name != "tally"}
        return plain({**facts, "strongest_cycles": cycles, "upsets": found})

    def _columns(self) -> Columns:
        component = {item: k for k, members in enumerate(self.components, 1) for item in members}
        items = self.upsets.order if self.upsets else list(component)
        tops = {name: set(getattr(self, name)) for name in TOP_SETS}
        return {
            "item": items,
            "component": [component[item] for item in items],
            **{name: [item in members for item in items] for name, members in tops.items()},
        }

    def __repr__(self) -> str:
        return f"<Structure: {len(self.items)} items, {self.three_cycles} 3-cycles>"


def structure(
    data: Any, *, cycles: int = 5, find_upsets: bool | None = None, time_limit: float | None = 10
) -> Structure:
    """Who is on top, what goes round in circles, and how much no ranking can explain.

    Args:
        data: The results.
        cycles: How many of the strongest cycles to list, at least 1.
        find_upsets: Whether to seek the best order. By default, up to `UPSETS_ITEMS` items.
        time_limit: The seconds that this search may take.
    """
    if cycles < 1:
        raise InputError("cycles must be 1 or more")
    tally = as_pairwise(data)
    n, met, decided = len(tally.items), len(tally.pairs.met), int(np.count_nonzero(tally.beats))
    find_upsets = n <= UPSETS_ITEMS if find_upsets is None else find_upsets
    return Structure(
        items=list(tally.items),
        options=tally.options,
        pairs={"decided": decided, "tied": met - decided, "never_met": n * (n - 1) // 2 - met},
        groups=tally.groups,
        condorcet_winner=sets.condorcet_winner(tally),
        condorcet_loser=sets.condorcet_loser(tally),
        smith_set=sets.smith_set(tally),
        schwartz_set=sets.schwartz_set(tally),
        uncovered_set=sets.uncovered_set(tally),
        components=sets.components(tally),
        three_cycles=(count := three_cycles(tally)),
        consistency=consistency_of(count, n) if tally.all_met else None,
        strongest_cycles=list(strongest_cycles(tally, cycles)),
        cyclic_share=hodge.split(tally).cyclic_share,
        upsets=upsets(tally, time_limit=time_limit) if find_upsets else None,
        tally=tally,
    )
