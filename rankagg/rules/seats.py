"""Results with several seats."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rankagg.errors import InputError, UndecidedError
from rankagg.result import Consensus
from rankagg.tabular import Item


def seats_to_fill(data: Any, seats: int | None) -> int:
    """The seats asked for, or else those that the file names, or else one."""
    seats = (data.source.get("seats") or 1) if seats is None else seats
    if not isinstance(seats, int | np.integer) or not 1 <= seats <= len(data.items):
        raise InputError(f"seats must be a whole number from 1 to {len(data.items)}, not {seats!r}")
    return int(seats)


def is_decided(result: Consensus) -> bool:
    """Whether the winners are known to be right and complete. A search may run out of time."""
    return getattr(result, "winners_decided", result.working.get("winners_decided", True))


@dataclass(frozen=True, eq=False, repr=False)
class Council(Consensus):
    """A result whose winners are those `elected`.

    Where they outnumber the seats, `working["tied"]` names those who are tied for the last ones.
    """

    elected: tuple[Item, ...] = ()

    @classmethod
    def top_of(cls, result: Consensus, seats: int) -> Self:
        """Seat the first places of a ranking, or of all the rankings that are as good."""
        ranking, working = result.ranking, dict(result.working)
        last = np.bincount(ranking.levels).cumsum()[ranking.levels[ranking.indices]].tolist()
        spans = dict(
            zip(ranking.order, zip(ranking.ranks.values(), last, strict=True), strict=True)
        )
        if hasattr(result, "place_ranges"):
            working["winners_decided"] = False
            with suppress(UndecidedError):
                ranges = result.place_ranges(result.options.get("time_limit"))
                spans = {item: (a, max(b, spans[item][1])) for item, (a, b) in ranges.items()}
                working["winners_decided"] = True
        elected = tuple(item for item, (best, _) in spans.items() if best <= seats)
        working["tied"] = [item for item in elected if spans[item][1] > seats]
        options = {**result.options, "seats": seats}
        return cls(
            result.rule, ranking, options, result.points, result.certificate, working, elected
        )

    @property
    def winners(self) -> list[Item]:
        """Those elected, and any who tie for the last seats."""
        return list(self.elected)
