"""The plan for a cross table, in which each cell holds its row's result against its column."""

from collections.abc import Sequence

import numpy as np

from rankagg.tables.cells import Column, is_number_like, parse_numbers
from rankagg.tables.guess.keys import item_column, label_column
from rankagg.tables.guess.scales import strict_share
from rankagg.tables.guess.sides import SCORELINE
from rankagg.tables.names import fold
from rankagg.tables.plan import ASKED, Options, Plan, ask
from rankagg.tables.settings import TableSettings
from rankagg.tables.table import Table


def matrix_plan(table: Table, settings: TableSettings) -> Plan | None:
    """The plan, or None if the rows and the columns do not stand for the same items."""
    other = settings.layout or settings.columns or settings.kind or settings.voter_column
    if settings.layout != "matrix" and other:
        return None
    labels, crossed = _crossed_columns(table, settings)
    if not (labels and crossed):
        if settings.layout:
            raise table.refuse("a matrix needs its items' names in the header and the first column")
        return None
    plan = Plan(table, settings, "matrix")
    if any(SCORELINE.fullmatch(label) for column in crossed for label in column.sample):
        plan.assign("score", crossed, "it holds the scores of its row and itself")
    elif settings.layout or _share_a_whole(crossed):
        plan.assign("wins", crossed, "it stands for one of the rows")
    elif any(column.numeric for column in crossed):
        readings: dict[str, Options] = {
            "a cell holds its row's wins over its column": {"layout": "matrix"},
            "each row ranks or rates the columns": {"layout": "columns"},
        }
        raise ask(table, "its rows and columns have the same names", readings)
    else:
        return None
    plan.assign("item", [labels], "it names the rows")
    if settings.higher_is_better is False:
        plan.direct(crossed, True, ASKED)
    return plan


def off_diagonal(column: Column, k: int) -> list[str]:
    """A column's cells without that of row k, and with a half written as a number."""
    cells = [cell.replace("\u00bd", ".5") for cell in column.cells]
    cells[k] = ""
    return cells


def _crossed_columns(
    table: Table, settings: TableSettings
) -> tuple[Column | None, Sequence[Column]]:
    """The column of names, and the column for each row: with its name, or with its number."""
    if not 1 < len(table) < len(table.columns):
        return None, []
    by_name = {fold(column.name): column for column in table.columns if column.named}
    for labels in table.columns[:2]:  # A column of places may come first.
        names = dict.fromkeys(map(fold, table.joined([labels])))
        if len(names) == len(table) and names.keys() <= by_name.keys() - {fold(labels.name)}:
            crossed = [by_name[name] for name in names]
            if not labels.numeric:
                return labels, crossed
            worded = item_column(table) or label_column(table, settings)
            no_diagonal = not any(is_number_like(c.cell(k)) for k, c in enumerate(crossed))
            named = worded and no_diagonal and not worded[0].repeats and worded[0] not in crossed
            return (worded[0] if named else labels), crossed
    return None, []


def _share_a_whole(crossed: Sequence[Column]) -> bool:
    """Whether each cell and its mirror image add up to one total, as wins and losses do."""
    if not 3 < len(crossed) <= 2000:
        return False
    wins = np.stack([parse_numbers(off_diagonal(c, k), ".") for k, c in enumerate(crossed)])
    if strict_share(wins.T) == 1:
        return False  # Each row may rank the others.
    totals = (wins + wins.T)[~np.isnan(wins + wins.T)]
    return (
        len(totals) > 6 and totals.min() > 0 and bool(totals.max() <= 1.02 * totals.min() < np.inf)
    )
