"""Tables whose cells name the items: choices, orders, lists and best-worst sets."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

import numpy as np

from rankagg.io.ballots import OVERVOTE, RawBallots
from rankagg.io.formats.orders import order_marks
from rankagg.io.layouts.marks import read_counts, voter_names
from rankagg.numeric.arrays import Floats, Ints, spans
from rankagg.tables.cells import Column, distinct_rows
from rankagg.tables.delimited import check_cells
from rankagg.tables.names import fold, quoted, split_cell, unify
from rankagg.tables.plan import Plan
from rankagg.tables.table import Table
from rankagg.tables.values import NO_VOTE, read_values

_EMPTY = -2
_NO_CHOICE = re.compile(rf"{NO_VOTE.pattern}|--?|#?n/a|no\w{{0,7}}(choice|pref(erence)?s?)")
_NULLS = ("NA", "NaN", "nan", "NULL", "null")  # In other letter case, these are names.


def read_choices(plan: Plan) -> RawBallots:
    """A ballot in each row, with a choice in each column."""
    columns = plan["value"]
    names, codes = plan.table.names(*map(_without_fillers, columns))
    items, meanings = _meanings(names)
    firsts, owners = distinct_rows(columns)
    layers = [
        np.array(layer, np.int32)[codes.T[firsts]]
        for layer in zip_longest(*meanings, fillvalue=_EMPTY)
    ]
    grid = np.stack(layers, axis=-1).reshape(len(firsts), -1)
    marked = grid != _EMPTY
    places = np.broadcast_to(
        np.repeat([float(plan.places[c]) for c in columns], len(layers)), grid.shape
    )
    first, last = quoted(columns[0].name), quoted(columns[-1].name)
    description = f"choices in columns, from {first} to {last}"
    return _ballots(
        plan, items, marked.sum(axis=1), grid[marked], places[marked], owners, description
    )


def read_orders(plan: Plan) -> RawBallots:
    """A ballot in each row, all in one cell."""
    table, column = plan.table, plan["value"][0].compact()
    where = f"in column {quoted(column.name)}"
    if not plan.separator:
        marks = order_marks(column, table.rows, "row", plan.kind, {})
        about = {**marks.about, "description": f"orders {where}"}
        return replace(marks, counts=read_counts(plan), about=about)
    lists = [split_cell(cell, plan.separator) for cell in _without_fillers(column).labels]
    lengths = np.array(list(map(len, lists)))
    names = Column.of(chain.from_iterable(lists))
    items, item = unify(names.labels, np.bincount(names.codes, column.uses.repeat(lengths)))
    item = item[names.codes]
    ballot = np.arange(len(lists)).repeat(lengths)[item >= 0]
    item, lengths = item[item >= 0], np.bincount(ballot, minlength=len(lists))
    if plan.kind != "ratings":
        places = spans(1.0, lengths)
        return _ballots(plan, items, lengths, item, places, column.codes, f"orders {where}")
    check_cells(len(lists), len(items))
    ticks = np.zeros((len(lists), len(items)))
    ticks[ballot, item] = 1
    ticks, lengths = ticks[lengths > 0], np.where(lengths > 0, len(items), 0)
    item = np.tile(np.arange(len(items)), len(ticks))
    marks = _ballots(plan, items, lengths, item, ticks.ravel(), column.codes, f"ticks {where}")
    return replace(marks, kind="ratings", higher_is_better=True)


def read_best_worst(plan: Plan) -> RawBallots:
    """A set in each row. The best comes first and the worst last, and the rest tie between."""
    table, ends, shown = plan.table, plan["best"] + plan["worst"], plan["shown"]
    if plan.separator:
        lists = (split_cell(cell, plan.separator)[:100] for cell in shown[0].cells)
        shown = [Column.of(cells) for cells in zip_longest(*lists, fillvalue="")]
    offered = {fold(label) for column in shown for label in column.labels}
    if shown and all(c.numeric and not offered.issuperset(map(fold, c.sample)) for c in ends):
        ends = [_named_by_position(plan.table, column, shown) for column in ends]
    headings = {fold(column.name): str(k) for k, column in enumerate(shown, 1) if column.named}
    if headings and all(
        headings.keys() - offered >= set(map(fold, column.sample)) for column in ends
    ):
        numbered = [c.relabelled([headings.get(fold(x), "") for x in c.labels]) for c in ends]
        ends = [_named_by_position(table, column, shown) for column in numbered]
    items, (best, worst, *others) = table.names(*map(_without_fillers, ends + shown))
    sets = np.array(others, np.int32).reshape(len(shown), len(table)).T
    for column, chosen in zip(ends, (best, worst), strict=True):
        absent = (chosen >= 0) & ~(sets == chosen[:, None]).any(axis=1)
        if shown and absent.any():
            row = int(absent.argmax())
            raise table.refuse(f"{quoted(column.cell(row))} is not among those shown", row, column)
    answered = best != worst
    between = np.where((sets == best[:, None]) | (sets == worst[:, None]), -1, sets)
    grid = np.column_stack([best, between, worst])
    marked = (grid >= 0) & answered[:, None]
    places = np.broadcast_to(np.array([1.0, *[2] * len(shown), 3]), grid.shape)[marked]
    description = f"best-worst sets, by {quoted(ends[0].name)} and {quoted(ends[1].name)}"
    owners = np.arange(len(table))
    marks = _ballots(plan, items, marked.sum(axis=1), grid[marked], places, owners, description)
    return replace(marks, default_missing="ignore", gaps=False)


def read_lists(plan: Plan) -> RawBallots:
    """A ballot in each column, from the top down."""
    table, columns = plan.table, plan["value"]
    items, codes = table.names(*map(_without_fillers, columns))
    ballot, row = np.nonzero(codes >= 0)
    places = np.arange(1.0, len(table) + 1)
    if numbering := plan["place"]:
        places = read_values(table, numbering, plan.settings).numbers[0]
        lacking = ~(places[row] >= 0)
        if lacking.any():
            raise table.refuse("its place is missing", row[lacking.argmax()], numbering[0])
    return RawBallots(
        items=items,
        ballot=ballot,
        item=codes[ballot, row],
        value=places[row],
        counts=np.ones(len(columns)),
        rows=np.array([column.number for column in columns]),
        unit="column",
        spelled=True,
        voters=voter_names(plan, [column.name for column in columns]),
        about={"description": "a list in each column, best first"},
    )


def _ballots(
    plan: Plan,
    items: Sequence[str],
    lengths: Ints,
    item: Ints,
    value: Floats,
    owners: Ints,
    description: str,
) -> RawBallots:
    """Ballots of these `lengths`, of which each row of the table cast the one in `owners`."""
    return RawBallots(
        items=items,
        ballot=np.arange(len(lengths), dtype=np.int32).repeat(lengths),
        item=item,
        value=value,
        counts=np.bincount(owners, read_counts(plan), len(lengths)),
        rows=plan.table.rows,
        owners=owners,
        merged=len(lengths) < len(owners),
        unit="row",
        spelled=True,
        about={"description": description},
    )


def _named_by_position(table: Table, column: Column, sets: Sequence[Column]) -> Column:
    """A column that says 2 for the second item shown, with that item's name in its place."""
    shown = [column.cells for column in sets]
    positions = table.numbers(column)
    wrong = ~np.isnan(positions) & ~np.isin(positions, range(1, len(shown) + 1))
    if wrong.any():
        problem = f"expected an item's name, or its position from 1 to {len(shown)}"
        raise table.refuse(problem, int(wrong.argmax()), column)
    at = np.nan_to_num(positions).astype(int).tolist()
    names = Column.of(shown[k - 1][row] if k else "" for row, k in enumerate(at))
    return replace(names, name=column.name, named=True)


def _without_fillers(column: Column) -> Column:
    """The column with an empty cell wherever it says that there is no choice."""
    labels = [
        ""
        if label in _NULLS or _NO_CHOICE.fullmatch(fold(label))
        else re.sub(r"^(\d+)[.,]0+$", r"\1", label)
        for label in column.labels
    ]
    return column.relabelled(labels)


def _meanings(names: Sequence[str]) -> tuple[list[str], list[list[int]]]:
    """The items, and those that each name stands for: "Ann|Ben" is two. An empty cell is last."""
    known = set(map(fold, names))
    position: dict[str, int] = {"overvote": OVERVOTE}
    items: list[str] = []
    meanings = []
    for name in names:
        parts = re.split("[|=;,/]", name)
        if len(parts) > 30 or not known.issuperset(map(fold, parts)):
            parts = [part for part in name.split("|", 30) if fold(part)] or [name]
        for part in parts:
            if position.setdefault(fold(part), len(items)) == len(items):
                items.append(part.strip())
        meanings.append([position[fold(part)] for part in parts])
    return items, [*meanings, [_EMPTY]]
