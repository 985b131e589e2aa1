"""What people add to a table of numbers, or leave out: weights, averages and repeated names."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from rankagg.tables.cells import carried, parse_numbers
from rankagg.tables.guess.keys import mentions_voter
from rankagg.tables.names import fold, quoted
from rankagg.tables.settings import TableSettings
from rankagg.tables.table import Table
from rankagg.tables.vocabulary import having, role_of
from rankagg.tables.words import JUDGE, METRIC, SUMMARY


def rows_of_votes(table: Table, settings: TableSettings) -> tuple[Table, TableSettings]:
    """The rows that hold votes, each with its names, and the settings with any weights found."""
    table, settings = _without_row_of_weights(table, settings)
    return _without_idle_rows(_filled_down(table), settings), settings


def _without_row_of_weights(table: Table, settings: TableSettings) -> tuple[Table, TableSettings]:
    """A first or last row called Weight gives the weights, if they add up to 1 or to 100."""
    for k in (0, len(table) - 1):
        if fold(table.columns[0].cell(k)) in ("weight", "weights", "weighting") and len(table) > 2:
            given = [column for column in table.columns[1:] if column.cell(k)]
            shares = parse_numbers([c.cell(k).replace(",", ".") for c in given], ".")
            if np.isclose(shares.sum(), [1, 100]).any() and (shares >= 0).all():
                weights = {
                    table.option([c]): x for c, x in zip(given, shares.tolist(), strict=True)
                }
                rest = table.take(np.arange(len(table)) != k, "weights")
                return rest, replace(settings, weights=settings.weights or weights)
    return table, settings


def _filled_down(table: Table) -> Table:
    """A judging sheet that names each judge or entry once, above its block, with a name a row."""
    if len(table) > 100_000 or not any("" in column.labels for column in table.columns[:4]):
        return table
    judges = [c for c in table.columns[:6] if having("voter", [c], JUDGE) or mentions_voter(c)]
    if not judges:
        return table
    columns, notes = list(table.columns), list(table.notes)
    for key in [c for c in columns[:4] if c in judges or having("item", [c])]:
        names = [cell for cell in key.cells if cell]
        heads_blocks = key.cell(0) and len(set(names)) == len(names) <= len(table) / 2
        if heads_blocks and any(c.numeric and c.filled[~key.filled].all() for c in columns):
            columns[columns.index(key)] = key.with_cells(carried(key.cells))
            notes.append(f"A blank under {quoted(key.name)} stands for the name above it.")
    filled = replace(table, columns=columns, notes=notes)
    judge = columns[table.columns.index(judges[0])]
    means = np.array([fold(label) in SUMMARY for label in judge.labels])[judge.codes]
    return filled.take(~means, "totals") if len(notes) > len(table.notes) else table


def _without_idle_rows(table: Table, settings: TableSettings) -> Table:
    """A long leaderboard without its own averages, and without measures that are no scores."""
    higher = settings.higher_is_better
    directed = set(map(fold, higher)) if isinstance(higher, Mapping) else set()
    tasks = [c for c in having("task", table.columns) if len(c.labels) <= 10_000]
    if not tasks or having("voter", table.columns):
        return table
    for number in [c.number for c in tasks if c not in table.select(settings.item_column)]:
        column = next(c for c in table.columns if c.number == number)
        measures = bool(having("task", [column], METRIC))
        idle = [
            role_of(x) in ("fact", "count", "spread") if measures else fold(x) in SUMMARY
            for x in column.labels
        ]
        keep = ~np.array(idle) | [fold(label) in directed for label in column.labels]
        if keep.sum() > (not measures):
            table = table.take(keep[column.codes], "no score" if measures else "an average")
    return table
