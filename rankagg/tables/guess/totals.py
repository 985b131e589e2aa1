"""A table's own average or total, and the columns that it is made of."""

from collections.abc import Mapping
from itertools import compress

import numpy as np

from rankagg.tables.cells import Column
from rankagg.tables.guess.keys import names_people
from rankagg.tables.guess.samples import (
    MOST_COLUMNS,
    are_whole,
    blends_in,
    consensus,
    correlation,
    samples,
)
from rankagg.tables.plan import Plan
from rankagg.tables.values import sample
from rankagg.tables.vocabulary import (
    Role,
    direction_of,
    having,
    is_numbered_voter,
    measure_in,
    stated_direction,
)
from rankagg.tables.words import SUMMARY


def find_totals(plan: Plan, scores: list[Column], roles: dict[Column, Role | None]) -> None:
    """Correct the roles: Score may sum up the others, and Mean F1 may be one measure of several."""
    measures = [c for c, role in roles.items() if role == "summary" and direction_of(c.name)]
    if len(scores) < 2 or len(measures) > len(scores) or _are_means_of_runs(measures, scores):
        roles |= dict.fromkeys(measures)
    for column in [c for c in having("rating", scores) if not direction_of(c.name)][:1]:
        rest = [other for other in scores if other is not column]
        sums_up = (plan.benchmark and _lies_among(plan, column, rest)) or _ranks(plan, column, rest)
        placed = having("rank", roles) and not (plan.benchmark or names_people(plan["voter"]))
        criterion = column.words == ["value"] and len(rest) > 1 and _may_agree(plan, column, scores)
        if rest and not criterion and (sums_up or (plan["voter"] and not placed)):
            roles[column] = "summary"
    bare = [column for column in scores if not direction_of(column.name)]
    means = [column for column in bare if not {"avg", "average"}.isdisjoint(column.words)]
    if 4 * len(means) < len(scores) and plan.benchmark:  # Each is that of a group of tasks.
        roles |= dict.fromkeys(means, "summary")
    ends = [c for c in dict.fromkeys(scores[:1] + scores[-2:]) if not is_numbered_voter(c)]
    for column in ends if 3 < len(scores) <= MOST_COLUMNS and len(plan.table) > 3 else ():
        if "summary" in roles.values() or _may_agree(plan, column, scores):
            continue
        if len(_parts(plan, column, scores, scores)) > 2:
            roles[column] = "summary"


def follow_total(plan: Plan, roles: Mapping[Column, Role | None]) -> bool:
    """Read the parts of the table's own total, or a voter's verdict. Returns whether it did."""
    totals = [column for column, role in roles.items() if role == "summary"]
    if not totals:
        return False
    plan.totals = totals[::-1] if plan["voter"] else totals
    fits = {total: _parts(plan, total, list(roles), plan["value"]) for total in plan.totals[:3]}
    total = next(filter(fits.get, fits), plan.totals[0])
    parts = fits[total] or _weighted_parts(plan, total)
    others = [c for c in plan["value"] if c.sample and not _is_directed(plan, c)]
    if parts:
        if len(totals) == 1 or 2 * len(parts) > len(plan["value"]):
            plan.assign("unread", others, f"it is no part of {plan.label(total)}")
        plan.assign("value", parts)
        plan.parts_of |= dict.fromkeys(parts, total)
        return True
    measured = having("summary", [total]) and any(measure_in(column.name) for column in others)
    if plan["voter"] and total.filled.mean() >= 0.5 and not (plan.settings.weights or measured):
        plan.assign("unread", others, f"{plan.label(total)} is the voter's verdict")
        plan.assign("value", [total])
        return True
    return False


def total_of(plan: Plan, columns: list[Column]) -> Column | None:
    """The table's own average or total, if it follows these columns."""
    table = plan.table
    totals = [plan.parts_of[c] for c in columns if c in plan.parts_of]
    totals += [c for c in having("summary", table.columns) if c.numeric] + plan.totals
    if not totals:
        return None
    together = consensus([sample(table, column) for column in columns])
    following = (c for c in dict.fromkeys(totals) if correlation(sample(table, c), together) > 0.5)
    return next(following, None)


def _are_means_of_runs(means: list[Column], scores: list[Column]) -> bool:
    """Whether means are of measures that no other column holds, and so sum up none."""
    single = {measure_in(c.name) for c in scores if SUMMARY.isdisjoint(c.words)} - {None}
    averaged = [c for c in means + scores if not SUMMARY.isdisjoint(c.words)]
    measures = {measure_in(column.name) for column in averaged} - {None, "winrate"}
    return bool(measures) and len(measures | single) > 1 and measures.isdisjoint(single)


def _is_directed(plan: Plan, column: Column) -> bool:
    return bool(stated_direction(column.name)) or column in plan.directed


def _may_agree(plan: Plan, column: Column, scores: list[Column]) -> bool:
    """Whether a column holds marks like the rest, and so equals their mean only by agreeing."""
    own = sample(plan.table, column)
    others = samples(plan.table, [other for other in scores if other is not column])
    return are_whole(2 * own) and blends_in(own, others)


def _ranks(plan: Plan, column: Column, others: list[Column]) -> bool:
    """Whether the table is ranked by a column that stands beside many others, as by its points."""
    table, own = plan.table, sample(plan.table, column)
    if len(others) < 4 or len(table) < 5:
        return False
    places = (sample(table, rank) for rank in having("rank", table.columns))
    return not (np.diff(own) > 0).any() or any(correlation(own, rank) < -0.5 for rank in places)


def _lies_among(plan: Plan, column: Column, others: list[Column]) -> bool:
    """Whether a column is never outside the range of several others, as a mean of them is not."""
    if not 1 < len(others) <= MOST_COLUMNS:
        return False
    own, rest = sample(plan.table, column), samples(plan.table, others)
    return not ((own < np.fmin.reduce(rest)) | (own > np.fmax.reduce(rest))).any()


def _weighted_parts(plan: Plan, total: Column) -> list[Column]:
    """The columns of scores, if a total is their sum with positive weights that nothing states."""
    columns = [column for column in plan["value"] if column.sample]
    if plan["voter"] or not 1 < len(columns) <= 30:
        return []
    grid = samples(plan.table, [*columns, total]).T
    grid = grid[np.isfinite(grid).all(axis=1)]
    if len(grid) < len(columns) + 3:
        return []
    parts, own = grid[:, :-1], grid[:, -1]
    weights = np.linalg.lstsq(parts, own)[0]
    shares = weights * parts.std(axis=0) / (own.std() or 1)
    if np.abs(parts @ weights - own).max() > 0.01 * own.std() or shares.min() < -0.01:
        return []
    unweighed = list(compress(columns, np.abs(weights) < 0.05 * weights.mean()))
    found = [column for column in columns if column not in unweighed]
    return found if 2 * len(found) > len(columns) else []


def _parts(plan: Plan, total: Column, numbers: list[Column], values: list[Column]) -> list[Column]:
    """The columns whose mean or sum a column holds: the scores, or else some neighbours."""
    columns = [c for c in numbers if c is not total and np.isfinite(sample(plan.table, c)).any()]
    own = sample(plan.table, total)
    given = ~np.isnan(own)
    if given.sum() < 2 or not 1 < len(columns) <= MOST_COLUMNS:
        return []
    own, grid = own[given], samples(plan.table, columns)[:, given]
    decimals = next((d for d in range(6) if np.allclose(own.round(d), own, rtol=0)), 6)
    slack = (1.1 * 0.1**decimals if decimals else 0.51) + 1e-4 * np.abs(own)
    filled, present = np.nan_to_num(grid), ~np.isnan(grid)

    def fits(some: list[int] | slice) -> list[bool]:
        """Whether the first one, two, three... of some columns give the total."""
        sums, counts = filled[some].cumsum(axis=0), present[some].cumsum(axis=0)
        misses = np.minimum(np.abs(sums - own), np.abs(sums / np.maximum(counts, 1) - own))
        return ((misses <= slack).mean(axis=1) >= 0.9).tolist()

    scores = [k for k, column in enumerate(columns) if column in values]
    if len(scores) > 1 and fits(scores)[-1]:
        return [columns[k] for k in scores]
    if len(own) < 3:
        return []  # Some neighbours would fit by chance.
    runs = [
        columns[start : start + size]
        for start in range(len(columns))
        for size, fit in enumerate(fits(slice(start, None)), 1)
        if fit and size > 1 and (not scores or any(start <= k < start + size for k in scores))
    ]
    return max(runs, key=len, default=[])
