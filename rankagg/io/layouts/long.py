"""Tables with a row for each voter and item, and a column for each measure or criterion."""

from dataclasses import replace

import numpy as np

from rankagg.io.ballots import RawBallots
from rankagg.io.layouts.marks import (
    Marks,
    averaged,
    criterion_weights,
    read_counts,
    read_marks,
    rounded,
)
from rankagg.numeric.arrays import Floats, Ints
from rankagg.tables.cells import Column, first_repeat, group_rows
from rankagg.tables.guess.repeats import repeats_question
from rankagg.tables.names import quoted, unguarded
from rankagg.tables.plan import Plan
from rankagg.tables.table import Table
from rankagg.tables.values import without_opinion


def read_long(plan: Plan) -> RawBallots:
    """The marks. A row with only an item declares that item."""
    table, columns, marks = plan.table, plan["value"], read_marks(plan)
    who, what = _joined(table, plan["voter"]), _joined(table, plan["item"])
    valued = ~np.isnan(marks.values).all(axis=0)
    declared = dict.fromkeys(map(unguarded, filter(None, what.take(~who.filled & ~valued).cells)))
    voters, (voter,) = table.names(who)
    items, (item,) = table.names(what, declared=list(declared))
    for codes, column, role in ((voter, who, "voter"), (item, what, "item")):
        nameless = valued & (codes < 0)
        if nameless.any():
            raise table.refuse(f"the {role} is missing", int(nameless.argmax()), column)
    cast, owners = table.take(voter >= 0, "names an item only"), voter[voter >= 0]
    counts = _voter_counts(plan, cast, owners, read_counts(plan)[voter >= 0])

    where = plan.listing(columns)
    if plan.layout == "criteria":
        marks, where = _over_criteria(plan, marks), f"the mean of {where}"
    keys = [(len(voters) + 1, voter + 1), (len(items) + 1, item + 1)]
    if plan.averaged:
        firsts, group = group_rows(keys)
        marks = averaged(plan, marks, group, criterion_weights(plan))
        voter, item = voter[firsts], item[firsts]
    elif plan.kind == "ratings":
        rows = np.flatnonzero(valued)
        if again := first_repeat([(size, codes[rows]) for size, codes in keys]):
            raise repeats_question(plan, (rows[again[0]], rows[again[1]]))

    layer, row = np.nonzero(~np.isnan(marks.values))
    ballot = voter[row]
    if plan.layout == "long" and len(columns) > 1:  # Each task votes once for each measure.
        ballot = ballot * len(columns) + np.array(plan.values.origin)[layer]
        owners = owners * len(columns)
        counts = np.outer(counts, [plan.weights.get(column, 1.0) for column in columns]).ravel()
        voters = [f"{name} / {column.name}" for name in voters for column in columns]
    silent = plan.kind == "ranks" and without_opinion(columns[0]).any()
    return RawBallots(
        items=items,
        ballot=ballot,
        item=item[row],
        value=marks.values[layer, row],
        errors=None if marks.errors is None else marks.errors[layer, row],
        counts=counts,
        rows=cast.rows,
        owners=owners,
        unit="row",
        unread=cast.unread,
        voters=voters if plan.may_name_voters() else None,
        kind=plan.kind or "ratings",
        higher_is_better=marks.higher_is_better,
        places=False,
        default_missing="ignore" if silent else None,
        about={
            "description": f"{marks.in_words(plan)} in {where}, "
            f"with a row for each {quoted(who.name)} and {quoted(what.name)}",
            "grades": list(plan.values.grades),
        },
    )


def _joined(table: Table, columns: list[Column]) -> Column:
    if len(columns) == 1:
        return columns[0].compact()
    name = " / ".join(column.name for column in columns)
    return replace(Column.of(table.joined(columns)), name=name, named=True)


def _voter_counts(plan: Plan, cast: Table, owners: Ints, weights: Floats) -> Floats:
    """What each voter counts for, which all its rows must agree on."""
    counts = np.zeros(owners.max(initial=-1) + 1)
    counts[owners[::-1]] = weights[::-1]
    differs = counts[owners] != weights
    if differs.any():
        problem = "a voter's rows must all have one count"
        raise cast.refuse(problem, int(differs.argmax()), plan.first("count"))
    return counts


def _over_criteria(plan: Plan, marks: Marks) -> Marks:
    """Each row's weighted mean. A blank is passed over only if the criteria share one scale."""
    columns = [plan["value"][k] for k in plan.values.origin]
    weights = np.array([[plan.weights.get(column, 1.0)] for column in columns])
    shares = np.where(np.isnan(marks.values), 0, weights)
    values = np.nan_to_num(marks.values)
    gaps = (shares < weights) & (shares > 0).any(axis=0) & (shares > 0).any(axis=1, keepdims=True)
    if gaps.any():
        tops = values.max(axis=1)[(shares > 0).any(axis=1)]
        if np.abs(tops).max() > 2 * np.abs(tops).min() or tops.min() < 0 < tops.max():
            layer, row = np.argwhere(gaps)[0]
            problem = "the mark is missing, and the criteria differ in scale. Fill it in"
            raise plan.table.refuse(problem, row, columns[layer])
        plan.notes.append(
            f"Rows with a blank, which take the mean of the rest: {gaps.any(axis=0).sum()}."
        )
    with np.errstate(all="ignore"):
        shares = shares / shares.sum(axis=0)
        means = rounded((shares * values).sum(axis=0, keepdims=True))
    if marks.errors is None:
        return marks._replace(values=means)
    errors = np.sqrt((np.nan_to_num(shares * marks.errors) ** 2).sum(axis=0, keepdims=True))
    return marks._replace(values=means, errors=errors)
