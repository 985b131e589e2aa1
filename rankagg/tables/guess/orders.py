"""The plan for a table with a whole ballot in one cell."""

import re
from itertools import combinations

from rankagg.tables.cells import Column, is_number_like
from rankagg.tables.guess.companions import assign_count
from rankagg.tables.names import split_cell
from rankagg.tables.plan import ASKED, Options, Plan, ask
from rankagg.tables.settings import TableSettings
from rankagg.tables.table import Table
from rankagg.tables.values import holds_votes
from rankagg.tables.vocabulary import having, holds_emails, is_detail, role_of
from rankagg.tables.words import RANK

_TYPED = re.compile(r"[>\u2192\u227b]")
_RATED = re.compile(r"/ *-?[\d.]+ *(,|$)")
_ORDERING = RANK | {"order", "orders", "sort", "arrange", "preferences", "prioritize", "prioritise"}
_TICKING = frozenset(["tick", "select", "check", "approve", "approval", "apply"])


def orders_plan(table: Table, settings: TableSettings) -> Plan | None:
    """Each row is a ballot such as "Ann > Ben", "Ann;Ben;" or "ann ben"."""
    columns = table.select(settings.columns) or list(table.columns)
    if not (settings.layout and len(columns) == 1):
        if {"item", "voter"} <= {role_of(c.name) for c in columns} and len(columns) > 2:
            columns = [c for c in columns if role_of(c.name) not in ("item", "voter")]
        others = [c for c in columns if not is_detail(c) and role_of(c.name) != "contest"]
        votes = sum(holds_votes(column, settings) for column in others)
        if votes > 1 and any(not column.repeats for column in having("item", columns)):
            return None
        columns = [column for column in columns if _holds_orders(column, rivalled=votes > 1)]
    ordering = [column for column in columns if _ORDERING.intersection(column.words)]
    if not columns:
        return None
    column, *others = ordering or columns
    if others:
        readings: dict[str, Options] = {
            f"you want {table.listing([one])}": {"layout": "orders", "columns": table.option([one])}
            for one in columns[:12]
        }
        raise ask(table, "it holds several questions", readings)
    if table.header_row and ">" in column.name and not settings.header:
        readings = {
            "it is a ballot": {"header": 0},
            "it is a heading": {"header": table.header_row},
        }
        raise ask(table, f"row {table.header_row} looks like a ballot", readings)
    plan = Plan(table, settings, "orders", kind=settings.kind, separator=_separator(column))
    plan.assign("value", [column], ASKED if settings.columns else "each cell lists several items")
    if plan.separator and not (settings.layout or settings.kind or ordering):
        _settle_ticks(plan, column)
    assign_count(plan)
    return plan


def _holds_orders(column: Column, rivalled: bool) -> bool:
    """Whether its cells list items. If other columns hold votes, they must clearly be ranked."""
    remark = is_detail(column) and not having("voter", [column])
    if not column.sample or column.numeric or remark or holds_emails(column):
        return False
    marked = [x for x in column.sample if ">" in x or x.endswith(";") or x.startswith('["')]
    separator = _separator(column)
    lists = _lists(column, separator or ">")
    names = {name for some in lists for name in some}
    if 2 * len(marked) > len(column.sample):
        ordering = _ORDERING.intersection(column.words)
        return not rivalled or bool(ordering) or _are_permutations(lists) or _reordered(lists)
    if any(len(set(some)) < len(some) for some in lists) or any(map(is_number_like, names)):
        return False
    if _are_permutations(lists) and len(lists) > 1:
        return not rivalled or len(names) > 2
    reused = sum(map(len, lists)) >= 1.5 * len(names) > 0
    return reused and not rivalled and role_of(column.name) not in ("item", "task", "voter")


def _separator(column: Column) -> str | None:
    """What parts the names in a cell, or None if the ballots are typed with signs."""
    cells = list(column.sample)
    if 2 * sum(cell.endswith(";") for cell in cells) > len(cells):
        return ";"  # As Microsoft Forms writes them, whatever signs the names hold.
    if cells and all(cell.startswith('["') for cell in cells):
        return "["
    if any(_TYPED.search(cell) or _RATED.search(cell) for cell in cells):
        return ";" if _are_permutations(_lists(column, ";")) else None
    if all(cell.startswith("1") and "\n2" in cell for cell in cells):
        return "\n"
    for separator in ";|,\n":
        if any(separator in cell for cell in cells):
            return None if "=" in "".join(cells) and separator == "," else separator
    words = _lists(column, " ")
    codes = "".join(cells).islower() and max(map(len, words)) > 2
    return " " if _reordered(words) or (codes and _are_permutations(words)) else None


def _lists(column: Column, separator: str) -> list[list[str]]:
    return [split_cell(cell, separator)[:100] for cell in column.sample if len(cell) < 20_000]


def _are_permutations(lists: list[list[str]]) -> bool:
    return len(set(map(frozenset, lists))) == 1 and len(lists[0]) > 1


def _reordered(lists: list[list[str]]) -> bool:
    """Whether two lists put some pair in opposite orders, as ticked boxes never would."""
    pairs = {pair for names in lists for pair in combinations(names[:20], 2)}
    return any((second, first) in pairs for first, second in pairs if first != second)


def _settle_ticks(plan: Plan, column: Column) -> None:
    """Forms write the boxes that were ticked just as they write a ranking."""
    if _are_permutations(_lists(column, plan.separator or "")):
        return
    if _TICKING.intersection(column.words):
        plan.kind = "ratings"
    elif not _reordered(_lists(column, plan.separator or "")):
        readings: dict[str, Options] = {
            "they are in order, best first": {"kind": "ranks"},
            "they were ticked, and their order means nothing": {"kind": "ratings"},
        }
        raise ask(plan.table, "its cells list items, always in one order", readings, column)
