"""From a table to a plan for reading it. What the table does not say is asked, not assumed."""

import re
from collections import Counter

import numpy as np

from rankagg.tables.guess.choices import best_worst_plan, choices_plan, lists_plan
from rankagg.tables.guess.columns import columns_plan
from rankagg.tables.guess.companions import check_no_ballot_count
from rankagg.tables.guess.keys import text_columns, vote_columns
from rankagg.tables.guess.matches import check_no_matches, match_plan
from rankagg.tables.guess.matrix import matrix_plan
from rankagg.tables.guess.orders import orders_plan
from rankagg.tables.guess.orientation import row_keys
from rankagg.tables.guess.rows import rows_plan
from rankagg.tables.guess.sheets import rows_of_votes
from rankagg.tables.names import fold, quoted
from rankagg.tables.plan import Options, Plan, ask
from rankagg.tables.settings import TableSettings
from rankagg.tables.table import Table
from rankagg.tables.values import holds_ticks
from rankagg.tables.vocabulary import having
from rankagg.tables.wording import grid_parts

_NEEDS = {
    "weights": ("rows", "long", "criteria"),
    "cluster_column": ("matches",),
    "error_column": ("rows", "long", "criteria", "columns"),
    "count_column": ("choices", "orders", "best-worst", "columns", "long", "criteria", "matches"),
    "average_repeats": ("rows", "long", "criteria", "columns"),
}
"""The options that only some layouts take."""


@np.errstate(over="ignore", invalid="ignore")  # Huge numbers only make a guess less sure.
def guess(table: Table, settings: TableSettings) -> Plan:
    """How to read a table. Raises AmbiguousError if it could mean several things."""
    table = _wanted_rows(table, settings)
    plan = match_plan(table, settings) or matrix_plan(table, settings)
    if not plan:
        _check_width(table, settings)
        _check_no_machine_export(table)
        plan = _names_plan(table, settings) or _numbers_plan(table, settings)
        if not (settings.layout or settings.columns):
            _check_one_contest(plan)
        check_no_ballot_count(plan)
    for option, layouts in _NEEDS.items():
        if getattr(settings, option) and plan.layout not in layouts:
            flag = option.replace("_", "-")
            raise table.refuse(f"--{flag} does not apply to the layout {plan.layout!r}")
    return plan


def _names_plan(table: Table, settings: TableSettings) -> Plan | None:
    """The plan for a table whose cells name items, among the layouts that the options allow."""
    layout = settings.layout
    free = not (layout or settings.item_column or settings.value_column)
    if free or layout in ("best-worst", "choices"):
        plan = best_worst_plan(table, settings)
        if plan:
            return plan
    for name, find in {"lists": lists_plan, "choices": choices_plan, "orders": orders_plan}.items():
        plan = find(table, settings) if free or layout == name else None
        if plan and plan["value"]:
            return plan
        if layout == name:
            raise table.refuse(f"name the columns that hold the {layout} with --columns")
    return None


def _numbers_plan(table: Table, settings: TableSettings) -> Plan:
    open_ended = not (settings.layout or settings.columns or settings.item_column)
    if open_ended and not settings.grades:
        check_no_matches(table)
        _check_no_grades(table, settings)
    table, settings = rows_of_votes(table, settings)
    if keys := row_keys(table, settings):
        return rows_plan(table, settings, keys)
    return columns_plan(table, settings)


def _check_no_grades(table: Table, settings: TableSettings) -> None:
    """Many columns that share a few words hold grades, whatever numbers stand beside them."""
    few = [c for c in text_columns(table, settings) if len(c.sample) <= 8 and not holds_ticks(c)]
    uses = Counter(label for column in few for label in column.sample)
    graded = [column for column in few if all(uses[label] > 1 for label in column.sample)]
    words = [label for label, count in uses.most_common() if count > 1]
    votes = vote_columns(table, settings)
    if 1 < len(words) <= 8 and len(graded) > max(2, len(votes)) and not any(map(grid_parts, votes)):
        raise table.refuse(
            f"{table.listing(graded, 2)} hold the words {', '.join(map(quoted, words))}. "
            "If these are ratings, list them worst first with --grades"
        )


def _wanted_rows(table: Table, settings: TableSettings) -> Table:
    for name, wanted in (settings.where or {}).items():
        column = table.column(name)
        keep = np.array([fold(x) == fold(str(wanted)) for x in column.labels])[column.codes]
        if not keep.any():
            raise table.refuse(f"no row holds {wanted!r}", column=column)
        table = table.take(keep, "left out by --where")
    return table


def _check_width(table: Table, settings: TableSettings) -> None:
    """A cell beyond the last name is often the tail of a cell that holds the separator."""
    last = table.columns[-1]
    if table.header_row and not settings.columns and not last.named:
        raise table.refuse(
            "it has more cells than the header has names. Put quotes around a cell that holds "
            "the separator, or name the columns of votes with --columns",
            int(last.filled.argmax()),
        )


def _check_no_machine_export(table: Table) -> None:
    if any(re.match(r"Choice_\d+_\d+:", column.name) for column in table.columns[:50]):
        raise table.refuse(
            "it is an export from Clear Ballot: save it as CSV, and give no --layout"
        )


def _check_one_contest(plan: Plan) -> None:
    if plan.layout == "best-worst" or plan.benchmark:
        return
    for column in having("contest", plan.unread):
        contests = {fold(label): label for label in reversed(column.sample)}
        if len(contests) > 1:
            name = plan.table.option([column])
            readings: dict[str, Options] = {
                f"you want {quoted(label)}": {"where": {**(plan.settings.where or {}), name: label}}
                for label in [*reversed(contests.values())][:6]
            }
            readings["they are to be pooled"] = {"layout": plan.layout}
            raise ask(plan.table, "it names several contests", readings, column)
