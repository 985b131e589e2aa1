"""Tables with a row for each match, and cross tables."""

import numpy as np

from rankagg.data.matches.tables import table_matches
from rankagg.data.matches.verdicts import UNPLAYED, scoreline, spelled
from rankagg.data.pairwise import Pairwise
from rankagg.tables.guess.matrix import off_diagonal
from rankagg.tables.names import naming
from rankagg.tables.plan import Plan
from rankagg.tables.table import set_aside_notes


def read_matches(plan: Plan) -> Pairwise:
    """The tally of a table of matches. Its `source` says which rows were set aside, and why."""
    table = plan.table
    matches, _, left_out = table_matches(plan)
    if not matches.items:
        raise table.refuse("it holds no match with a result")
    with naming(table.path):
        tally = Pairwise.from_matches(matches)
    set_aside = {why: table.rows[rows].tolist() for why, rows in left_out.items() if rows.any()}
    set_aside = {**table.unread, **set_aside}
    draws = np.count_nonzero(matches.scores[:, 0] == matches.scores[:, 1])
    read = plan.listing([c for c in plan.uses if c not in plan["date"] + plan.unread], 12)
    tally.source = {
        "description": f"{len(matches.weights):,} match results, {draws:,} drawn, in {read}",
        "notes": set_aside_notes(set_aside),
        "set_aside": set_aside,
    }
    return tally


def read_matrix(plan: Plan) -> Pairwise:
    """The tally in a cross table. The diagonal does not count, and an empty cell is 0."""
    table, columns = plan.table, plan["wins"] or plan["score"]
    numbered = all(column.name.isdecimal() for column in columns)
    items = table.joined(plan["item"]) if numbered else [column.name for column in columns]
    if plan["score"]:
        tally, description = _scorelines(plan, items), "a cross table of scores, the row's first"
    else:
        cells = (column.with_cells(off_diagonal(column, k)) for k, column in enumerate(columns))
        wins = np.column_stack([table.numbers(column) for column in cells])
        tally = Pairwise(np.nan_to_num(wins.T if plan.lower else wins), items)
        description = (
            f"a matrix of each row's {'losses to' if plan.lower else 'wins over'} each column"
        )
    tally.source = {"description": description, "notes": []}
    return tally


def _scorelines(plan: Plan, items: list[str]) -> Pairwise:
    """The matches in a cross table whose cells hold scores, the row's first."""
    matches = []
    for k, column in enumerate(plan["score"]):
        for row, cell in enumerate(map(spelled, off_diagonal(column, k))):
            if scores := scoreline(cell):
                matches.append((items[row], items[k], *(scores[::-1] if plan.lower else scores)))
            elif not UNPLAYED.fullmatch(cell):
                raise plan.table.refuse("expected a score such as 2-1", row, column)
    return Pairwise.from_matches(matches, items=items)
