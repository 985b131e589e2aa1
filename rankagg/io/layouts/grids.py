"""Tables with a cell for each voter and item: the items head the columns, or the rows."""

from collections import Counter
from dataclasses import replace

import numpy as np

from rankagg.data.profile import Missing
from rankagg.io.ballots import RawBallots
from rankagg.io.layouts.marks import (
    Marks,
    averaged,
    criterion_weights,
    read_counts,
    read_marks,
    rounded,
    voter_names,
)
from rankagg.io.settings import Settings
from rankagg.numeric.arrays import Floats, Ints
from rankagg.tables.cells import distinct_rows, words_of
from rankagg.tables.names import quoted
from rankagg.tables.plan import Plan
from rankagg.tables.values import without_opinion
from rankagg.tables.wording import grid_parts


def read_columns(plan: Plan) -> RawBallots:
    """A column for each item, and a row for each voter."""
    table, counts = plan.table, read_counts(plan)
    marks, missing = _read(plan)
    firsts = owners = np.arange(len(table))
    if plan.averaged:
        firsts, owners = table.groups(plan["voter"])
        weights = criterion_weights(plan)
        marks, counts = averaged(plan, marks, owners, weights), counts / np.bincount(owners)[owners]
    voters = None
    if plan["voter"] and plan.may_name_voters():
        voters = voter_names(plan, np.array(table.joined(plan["voter"]), object)[firsts].tolist())
    if not (voters or plan.averaged or plan.row_signs is not None):
        firsts, owners = distinct_rows(plan["value"] + plan["error"])
    wanted = slice(None) if plan.averaged else firsts
    errors = None if marks.errors is None else marks.errors.T[wanted]
    ballots = _best_first(
        plan, marks._replace(values=marks.values.T[wanted], errors=errors), "columns"
    )
    return replace(
        ballots,
        items=_headings(plan),
        default_missing=missing,
        item=np.array(plan.values.origin)[ballots.item],
        counts=np.bincount(owners, counts),
        owners=owners,
        merged=len(firsts) < len(table) and not plan.averaged,
        voters=voters,
    )


def read_rows(plan: Plan) -> RawBallots:
    """A row for each item, and a column for each voter or task."""
    table, columns = plan.table, plan["value"]
    marks, missing = _read(plan)
    items = table.joined(plan["item"])
    if "" in items:
        raise table.refuse("the item has no name", items.index(""), plan["item"][0])
    if plan.averaged:
        firsts, group = table.groups(plan["item"])
        marks, items = averaged(plan, marks, group), [items[k] for k in firsts.tolist()]
    origin, names = np.array(plan.values.origin), [column.name for column in columns]
    if plan.judge_of:
        names = list(dict.fromkeys(plan.judge_of.values()))
        marks, origin = _by_judge(plan, marks, names), np.arange(len(names))
        columns = [next(c for c in columns if plan.judge_of[c] == name) for name in names]
    ballots = _best_first(plan, marks, "rows")
    return replace(
        ballots,
        items=items,
        default_missing=missing,
        ballot=origin[ballots.ballot],
        counts=np.array([1.0 if plan.judge_of else plan.weights.get(c, 1.0) for c in columns]),
        rows=np.array([column.number for column in columns]),
        unit="column",
        voters=voter_names(plan, names),
    )


def _by_judge(plan: Plan, marks: Marks, judges: list[str]) -> Marks:
    """Each judge's weighted mean over the columns that hold that judge's criteria."""
    columns = [plan["value"][k] for k in plan.values.origin]
    shares = np.array(
        [
            [plan.weights.get(c, 1.0) * (plan.judge_of[c] == judge) for c in columns]
            for judge in judges
        ]
    )
    plan.notes.append("A judge's mark is the mean of that judge's criteria.")
    with np.errstate(all="ignore"):
        means = shares @ np.nan_to_num(marks.values) / (shares @ ~np.isnan(marks.values))
    return marks._replace(values=rounded(means), errors=None)


def _read(plan: Plan) -> tuple[Marks, Missing | None]:
    """The marks, and what an item without one means, if the cells tell.

    Beside "No opinion", which compares with nothing, a blank rank is still last.
    """
    marks = read_marks(plan)
    silent = [without_opinion(column) for column in plan["value"] if plan.kind == "ranks"]
    if not any(cells.any() for cells in silent):
        return marks, None
    if len(marks.values) > len(silent):
        return marks, "ignore"
    plan.notes.append("'No opinion' counts neither for nor against an item.")
    blank = np.isnan(marks.values) & ~np.stack(silent)
    ties_are_faults = isinstance(plan.settings, Settings) and plan.settings.overvotes != "tie"
    if ties_are_faults or not blank.any():
        return marks, "ignore"
    plan.notes.append("Items left blank share the last place.")
    last = np.fmax.reduce(marks.values, axis=0 if plan.layout == "columns" else 1, keepdims=True)
    return marks._replace(values=np.where(blank, last + 1, marks.values)), "ignore"


def _best_first(plan: Plan, marks: Marks, items_in: str) -> RawBallots:
    """The ballots in marks that are ballots x items. Sorting is cheapest in this shape."""
    grid: Floats = marks.values
    order: Ints = np.argsort(-grid if marks.higher_is_better else grid, kind="stable")
    ordered = np.take_along_axis(grid, order, axis=1)
    given = ~np.isnan(ordered)
    ballot, item = np.arange(len(grid)).repeat(given.sum(axis=1)), order[given]
    description = f"{marks.in_words(plan)}, with items in {items_in}"
    return RawBallots(
        items=(),
        ballot=ballot,
        item=item,
        value=ordered[given],
        errors=None if marks.errors is None else marks.errors[ballot, item],
        counts=np.ones(len(grid)),
        rows=plan.table.rows,
        unit="row",
        kind=plan.kind or "ranks",
        higher_is_better=marks.higher_is_better,
        places=False,
        about={"description": description, "grades": list(plan.values.grades)},
    )


def _headings(plan: Plan) -> list[str]:
    """The items' names, without a form's question."""
    votes = plan["value"]
    parts = list(filter(None, map(grid_parts, votes)))
    names = [column.name if column.named else str(column.number) for column in votes]
    if len(parts) == len(votes) and len({tuple(words_of(question)) for question, _ in parts}) == 1:
        names = [item for _, item in parts]
    if len(set(names)) < len(names):
        twice = quoted(Counter(names).most_common(1)[0][0])
        raise plan.table.refuse(f"two columns are for {twice}. Choose by number with --columns")
    return names
