"""What the readers of tables share: counts, errors, directions, means and voters' names."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rankagg.numeric.arrays import Floats, Ints
from rankagg.tables.names import fold
from rankagg.tables.plan import Plan
from rankagg.tables.settings import weights_of
from rankagg.tables.wording import weights_in


class Marks(NamedTuple):
    """Values and their standard errors, as columns x rows, all in one direction."""

    values: Floats
    errors: Floats | None
    higher_is_better: bool

    def in_words(self, plan: Plan) -> str:
        """What the values are."""
        if plan.kind == "ranks":
            return "ranks (1 is best)"
        return f"ratings ({'higher' if self.higher_is_better else 'lower'} is better)"


def read_marks(plan: Plan) -> Marks:
    """The plan's values. Where directions differ, those in which less is better are negated."""
    table, values, origin = plan.table, plan.values.numbers, plan.values.origin
    lower = np.array([[column in plan.lower] for column in plan["value"]])[origin]
    if plan.row_signs is not None:
        lower = np.where(plan.row_signs == 0, lower, plan.row_signs < 0)
    if lower.any() and not lower.all():
        values = np.where(lower, 0 - values, values)
    if not plan["error"]:
        return Marks(values, None, not lower.all())
    errors = np.stack([table.numbers(column) for column in plan["error"]])[origin]
    for layer, row in np.argwhere(~np.isnan(values) & ~(errors >= 0))[:1]:
        raise table.refuse("a standard error must be 0 or more", row, plan["error"][origin[layer]])
    return Marks(values, errors, not lower.all())


def averaged(plan: Plan, marks: Marks, group: Ints, weights: Floats | None = None) -> Marks:
    """The mean of each group of rows. Without `weights` they are repeats, and give errors.

    A value that has no repeat takes the spread that its column's other repeats show.
    """
    size = int(group.max()) + 1
    shares = np.where(np.isnan(marks.values), 0.0, 1 if weights is None else weights)
    values = np.nan_to_num(marks.values)

    def sums(terms: Floats) -> Floats:
        return np.stack([np.bincount(group, layer, size) for layer in terms])

    counts = sums(shares)
    with np.errstate(all="ignore"):
        means = rounded(sums(shares * values) / counts)
        if np.isinf(means).any():
            raise plan.table.refuse("its numbers are too large to average")
        if (
            weights is not None
            or plan.kind == "ranks"
            or (counts.max() < 2 and marks.errors is None)
        ):
            return marks._replace(values=means, errors=None)
        squares = sums(shares * (values - np.nan_to_num(means)[:, group]) ** 2)
        pooled = squares.sum(axis=1) / np.maximum(counts - 1, 0).sum(axis=1)
        variances = np.where(counts > 1, squares / (counts - 1), np.nan_to_num(pooled)[:, None])
        errors = np.sqrt(variances / counts)
        if marks.errors is not None:
            stated = np.sqrt(sums(shares * np.nan_to_num(marks.errors) ** 2)) / counts
            errors = np.maximum(errors, stated)
    plan.notes.append(f"Each value is the mean of up to {counts.max():,.0f} repeated rows.")
    return marks._replace(values=means, errors=errors)


def criterion_weights(plan: Plan) -> Floats | None:
    """Each row's weight, where a column names its criterion."""
    column = plan.first("criterion")
    if not column:
        return None
    if plan["weight"] and not plan.settings.weights:
        stated = plan.table.numbers(plan["weight"][0])
        if not (stated >= 0).all():
            row = int(np.argmin(stated >= 0))
            raise plan.table.refuse("a weight must be 0 or more", row, plan["weight"][0])
        return stated
    if not plan.settings.weights:
        named = weights_in(column.labels, np.nan_to_num(plan.values.numbers).max())
        return np.array(named or [1.0] * len(column.labels))[column.codes]
    weights = {fold(name): weight for name, weight in weights_of(plan.settings.weights).items()}
    for name in weights.keys() - set(map(fold, column.labels)):
        raise plan.table.refuse(f"--weights names {name!r}, which it does not hold", column=column)
    return np.array([weights.get(fold(label), 1.0) for label in column.labels])[column.codes]


def rounded(means: Floats) -> Floats:
    """To 12 digits, so that means which are equal on paper are equal, in any order of adding."""
    sizes = np.log10(
        np.abs(means), where=np.isfinite(means) & (means != 0), out=np.zeros_like(means)
    )
    scale = 10.0 ** np.clip(11 - np.floor(sizes), -300, 300)
    return np.round(means * scale) / scale


def read_counts(plan: Plan) -> Floats:
    """How many voters each row stands for."""
    column = plan.first("count")
    if column is None:
        return np.ones(len(plan.table)) if plan.row_weights is None else plan.row_weights
    counts = plan.table.numbers(column)
    fine = (counts >= 0) & (counts < 1e100)
    if plan.layout == "long":  # A row that only declares an item has no voter.
        fine |= ~plan["voter"][0].filled
    if not fine.all():
        raise plan.table.refuse("a count must be a number, 0 or more", int(fine.argmin()), column)
    return counts if plan.row_weights is None else counts * plan.row_weights


def voter_names(plan: Plan, names: Sequence[str]) -> Sequence[str] | None:
    """The voters' names, if they may be shown and tell the voters apart."""
    return names if len(set(names) - {""}) == len(names) and plan.may_name_voters() else None
