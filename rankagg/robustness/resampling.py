"""A bootstrap over voters."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from rankagg.arrays import Floats, is_whole
from rankagg.display import Columns, Displayed
from rankagg.errors import InputError
from rankagg.pairwise import Pairwise
from rankagg.profile import Profile, as_profile
from rankagg.registry import options_of
from rankagg.robustness.recount import Recount
from rankagg.rules.seats import is_decided
from rankagg.rules.ties import draw_order
from rankagg.tabular import Item

MAX_CELLS = 1 << 24
"""Each ballot's own table of pairs is kept for recounts if all have no more cells than this."""


@dataclass(frozen=True)
class Bootstrap(Displayed):
    """What happens when the voters are drawn again, with replacement.

    Attributes:
        chances: Each item's share of the wins. Joint winners share theirs.
        intervals: The best and worst place that hold a share `level` of each item's results.
        level: That share.
        samples: How many electorates were counted. It is fewer than asked if time ran out.
        unproved: How many of those counts stopped before they proved who wins.
    """

    chances: dict[Item, float]
    intervals: dict[Item, tuple[int, int]]
    level: float
    samples: int
    unproved: int

    def _columns(self) -> Columns:
        best, worst = zip(*self.intervals.values(), strict=True)
        items, chances = list(self.chances), list(self.chances.values())
        return {"item": items, "chance": chances, "best": best, "worst": worst}


def bootstrap(
    profile: Any,
    rule: str = "kemeny",
    *,
    samples: int = 1000,
    level: float = 0.95,
    rng: Any = 0,
    time_limit: float = 60,
    **options: Any,
) -> Bootstrap:
    """Count again and again, each time with as many voters drawn from those who voted.

    Whole weights are numbers of voters. If any is not whole, each row is one voter, who keeps
    their weight. `rng` seeds the draws, `time_limit` bounds all the counts together, and other
    options go to the rule.

    >>> found = bootstrap(30 * [["a", "b", "c"]] + 24 * [["b", "a", "c"]], "borda")
    >>> round(found.chances["a"], 1), found.intervals["c"]
    (0.8, (3, 3))
    """
    recount = Recount(as_profile(profile), rule, {**options, "time_limit": time_limit})
    return resample(recount, samples, level, rng)


def resample(recount: Recount, samples: int, level: float = 0.95, rng: Any = 0) -> Bootstrap:
    """The bootstrap of an election that has been counted."""
    if not isinstance(samples, int | np.integer) or samples < 1 or not 0 < level < 1:
        raise InputError("samples must be a whole number above 0, and level between 0 and 1")
    items, rng = recount.data.items, np.random.default_rng(rng)
    wins, spans, unproved = dict.fromkeys(recount.first.ranking.order, 0.0), [], 0
    budget = recount.budget()
    for sample in islice(_electorates(recount, rng), samples):
        order = recount.tie_break
        if order is None and "tie_break" in options_of(recount.rule):
            order = draw_order(items, rng)  # Far quicker than following every tie.
        result = recount(sample, order, min(recount.time_limit / 50, budget.remaining))
        winners = result.winners
        tied = set(result.working.get("tied") or winners)
        for item in winners:
            wins[item] += 1 - (item in tied) * (len(winners) - recount.seats) / len(tied)
        sizes = np.bincount(levels := result.ranking.levels)
        spans.append([(sizes.cumsum() - sizes + 1)[levels], sizes.cumsum()[levels]])
        unproved += not is_decided(result)
        if not budget.goes_on():
            break
    ordered, tail = np.sort(spans, axis=0), int(len(spans) * (1 - level) / 2 + 1e-9)
    best, worst = ordered[tail, 0].tolist(), ordered[-1 - tail, 1].tolist()
    ends = dict(zip(items, zip(best, worst, strict=True), strict=True))
    chances = {item: won / len(spans) for item, won in wins.items()}
    return Bootstrap(chances, {item: ends[item] for item in wins}, level, len(spans), unproved)


def _electorates(recount: Recount, rng: np.random.Generator) -> Iterator[Profile | Pairwise]:
    """Electorates without end, as tallies if those are all that the rule needs."""
    profile = as_profile(recount.data)
    voters = profile.weights
    if not is_whole(voters):
        rows = np.arange(len(voters)) if profile.ballot_of is None else profile.ballot_of
        voters = np.bincount(rows) * (voters > 0)
    if not 0 < (total := int(voters.sum())) < 2**63:
        raise InputError(f"a bootstrap cannot draw from {total:,} voters")
    each, n = profile.weights / np.maximum(voters, 1), len(profile.items)
    tables = None
    if recount.by_tally and len(voters) * n * n <= MAX_CELLS:
        tables = _pair_tables(profile, recount.options.get("missing"))
    while True:
        weights = each * rng.multinomial(total, voters / total, size=20)
        if tables is None:
            yield from (replace(profile, weights=row) for row in weights)
        else:
            yield from (Pairwise(row.reshape(n, n), profile.items) for row in weights @ tables)


def _pair_tables(profile: Profile, missing: str | None) -> Floats:
    """Whether each ballot prefers i to j, as ballots x pairs."""
    places = profile.table(profile.tie_spans[0])
    if profile.missing(missing) == "bottom":
        places[np.isnan(places)] = np.inf
    return (places[:, :, None] < places[:, None, :]).reshape(len(places), -1).astype(float)
