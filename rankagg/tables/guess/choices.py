"""Plans for tables with an item's name in each cell: choices, lists and best-worst sets."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import product

from rankagg.tables.cells import Column
from rankagg.tables.guess.companions import assign_count
from rankagg.tables.names import fold
from rankagg.tables.plan import ASKED, AmbiguousError, Options, Plan, ask
from rankagg.tables.settings import TableSettings
from rankagg.tables.table import Table
from rankagg.tables.values import holds_ticks, holds_votes
from rankagg.tables.vocabulary import (
    KEYS,
    having,
    holds_emails,
    is_detail,
    is_numbered_voter,
    role_of,
)
from rankagg.tables.wording import grid_parts, ordinal, place_of
from rankagg.tables.words import ITEM

_ENDS = {
    "best": re.compile(r"(item |option |answer )?(best|most)( [^\W\d]+){0,2}"),
    "worst": re.compile(r"(item |option |answer )?(worst|least)( [^\W\d]+){0,2}"),
}


def starts_with_ballot(table: Table) -> bool:
    """Whether the row taken as the header names items, as the rows below it do."""
    if any(column.numeric for column in table.columns) or having("voter", table.columns[:1]):
        return False
    names = [fold(column.name) for column in table.columns if column.named]
    if len(table.columns) > 3 and _names_in(table.columns[1:]).isdisjoint(names):
        return False  # A cross table has the same names down its first column only.
    below = _names_in(table.columns) | set(map(fold, table.preamble))
    again = table.unread.get("the header again", ())
    return 2 * sum(name in below for name in names) > len(names) or table.header_row + 1 in again


def has_title(table: Table) -> bool:
    """Whether the rows above the header may be a title. That repeats nothing, and names no item."""
    above = list(map(fold, table.preamble))
    return len(set(above)) == len(above) and not _names_in(table.columns).issuperset(above)


def best_worst_plan(table: Table, settings: TableSettings) -> Plan | None:
    """Each row shows a few items, and says which is the best and which the worst."""
    asked = table.select(settings.columns)
    best, worst = (
        [c for c in asked or table.columns if pattern.fullmatch(" ".join(c.words)) and c.sample]
        for pattern in _ENDS.values()
    )
    if settings.layout == "best-worst" and not len(best) == len(worst) == 1:
        if len(asked) < 2:
            raise table.refuse("name the items shown, the best and the worst with --columns")
        best, worst = asked[-2:-1], asked[-1:]
    if not len(best) == len(worst) == 1:
        return None
    ends = best + worst
    others = [column for column in asked or table.columns if column not in ends]
    stems = Counter(re.sub(r"\d+$", "", c.name) for c in others if c.name[-1].isdecimal())
    stem = max(stems, key=stems.__getitem__, default=None)
    shown = [c for c in others if c.name[-1].isdecimal() and re.sub(r"\d+$", "", c.name) == stem]
    if asked:
        shown = others
    elif len(shown) < 2:
        chosen = _names_in(ends)
        texts = [column for column in others if not (column.numeric or holds_ticks(column))]
        shown = [c for c in texts if 4 * len(_names_in([c]) & chosen) > len(c.sample)]
        if not shown and chosen <= {fold(column.name) for column in texts}:  # As A, B and C.
            shown = [c for c in texts if fold(c.name) in chosen or len(c.name) == 1]
    separator = None
    for column, mark in product(others, ";|,[") if not shown or len(asked) == 3 else ():
        if all(mark in cell for cell in column.sample) and best[0].cell(0) in column.cell(0):
            shown, separator = [column], mark
    figures = any(holds_votes(column, settings) or holds_ticks(column) for column in ends)
    if figures and settings.layout != "best-worst":
        places = {str(k) for k in range(1, len(shown) + 1)}
        numbered = not shown and all(ITEM.intersection(column.words) for column in ends)
        if not numbered and (len(shown) < 2 or not _names_in(ends) <= places | _names_in(shown)):
            return None
    plan = Plan(table, settings, "best-worst", separator=separator)
    plan.assign("shown", shown, "it names an item of the set")
    plan.assign("best", best)
    plan.assign("worst", worst)
    assign_count(plan)
    return plan


def lists_plan(table: Table, settings: TableSettings) -> Plan | None:
    """Each column is one voter's list, from the top down: columns share names, and repeat none."""
    asked = table.select(settings.columns)
    worded = [c for c in asked or table.columns if c.sample and not holds_votes(c, settings)]
    if settings.layout:
        columns = asked or worded or table.besides(_place_column(table, (), settings))
    else:
        columns = _sharing_names(worded)
    places = _place_column(table, columns, settings)
    if not settings.layout and not _run_down(table, columns, places, settings):
        return None
    plan = Plan(table, settings, "lists", private=True)
    plan.assign("value", columns, "it is a list of items, best first")
    plan.private = not plan.may_name_voters()
    plan.assign("place", places, "it numbers the places")
    return plan


def choices_plan(table: Table, settings: TableSettings) -> Plan | None:
    """Each row is a ballot, with a column for the first choice, the second and so on."""
    columns = _choice_columns(table, settings)
    if not columns:
        return None
    plan = Plan(table, settings, "choices")
    plan.places = dict(zip(columns, _places(table, columns, settings), strict=True))
    in_order = sorted(columns, key=plan.places.__getitem__)
    plan.assign("value", in_order, ASKED if settings.columns else "it holds one choice")
    if not settings.columns:
        _check_none_left_out(plan)
        if not table.header_row:
            _check_typed_ends(plan)
    assign_count(plan)
    return plan


def _run_down(
    table: Table, columns: list[Column], places: list[Column], settings: TableSettings
) -> bool:
    repeats = any(max(column.sample.values()) > 1 for column in columns)
    others = [] if settings.columns else table.besides(columns + places)
    if (
        (repeats and not any(c.named and max(c.sample.values()) == 1 for c in places))
        or any(place_of(c) and not is_numbered_voter(c) for c in columns)
        or any(column.numeric or column.number == 1 for column in others)
        or (table.header_row and all(map(holds_ticks, columns)))
        or len({tuple(column.sample) for column in columns}) < 2
    ):
        return False
    runs_down = bool(places) or _repeats_in_a_row(table, columns)
    if runs_down != bool(table.header_row):
        readings: dict[str, Options] = {
            "each row is a ballot": {"layout": "choices"},
            "each column is a ballot": {"layout": "lists"},
        }
        raise ask(table, "the ballots may run across or down", readings)
    return runs_down


def _place_column(table: Table, lists: Sequence[Column], settings: TableSettings) -> list[Column]:
    """The column that numbers the places: one named for that, or an unnamed first one."""
    found = [c for c in having("rank", table.columns) if len(c.words) < 2]
    found = found or [column for column in table.columns[:1] if not column.named]
    return [
        c for c in found[:1] if table.header_row and c not in lists and holds_votes(c, settings)
    ]


def _choice_columns(table: Table, settings: TableSettings) -> list[Column]:
    columns = table.select(settings.columns) or list(table.columns)
    if settings.layout and settings.columns:
        return columns
    numbered = [column for column in columns if place_of(column)]
    if [column.words for column in numbered] == [["winner"]]:  # It needs a runner-up.
        numbered = []
    if numbered and settings.layout:
        return numbered
    if any(c.sample and not holds_votes(c, settings) and not holds_ticks(c) for c in numbered):
        return columns if settings.columns else numbered
    if any(column.sample and holds_ticks(column) for column in numbered):
        return numbered if len(_names_in(numbered)) > 1 else []  # Items may be called X and Y.
    placed = [c for c in numbered if ordinal((grid_parts(c) or ("", c.name))[1])]
    if len(placed) > 1 and not settings.kind and not having("item", table.columns):
        if any(column.words[0] == "choice" or "judge" in column.words for column in placed):
            readings: dict[str, Options] = {
                "they are the numbers of the items chosen": {"layout": "choices"},
                "they are ranks": {"kind": "ranks"},
            }
            problem = f"the cells under {table.listing(placed, 2)} may be items or ranks"
            raise ask(table, problem, readings)
        return placed
    if table.header_row and not settings.layout:
        return _unlabelled_choices(table, columns, settings)
    worded = [column for column in columns if not holds_votes(column, settings)]
    return _sharing_names(worded) if worded or not settings.layout else columns


def _unlabelled_choices(
    table: Table, columns: list[Column], settings: TableSettings
) -> list[Column]:
    """Columns that share names, and repeat none in a row, are choices if they are numbered."""
    worded = [c for c in columns[:200] if c.sample and not holds_votes(c, settings)]
    uses = Counter(name for column in worded for name in _names_in([column]))
    sharing = [c for c in worded if 2 * sum(uses[x] > 1 for x in _names_in([c])) > len(c.sample)]
    counted = _counted_from_one(worded)
    reused = any(uses[name] > 1 for name in _names_in(counted))
    if len(counted) > 2 and reused and not _repeats_in_a_row(table, counted):
        return counted
    if len(sharing) < 3 or _repeats_in_a_row(table, sharing):
        return []
    readings: dict[str, Options] = {
        "they are choices, best first": {"layout": "choices", "columns": table.option(sharing)}
    }
    if numbers := [c for c in columns if holds_votes(c, settings) and not is_detail(c)]:
        readings[f"the votes are in {table.listing(numbers, 3)}"] = {
            "columns": table.option(numbers)
        }
    raise ask(table, f"it does not say what the names in {table.listing(sharing, 3)} are", readings)


def _counted_from_one(columns: Sequence[Column]) -> list[Column]:
    """The columns whose names differ only in 1, 2, 3, unless they are called items or voters."""
    by_stem: dict[str, list[Column]] = {}
    for column in columns:
        by_stem.setdefault(re.sub(r"\d+", "#", column.name), []).append(column)
    stem, found = max(by_stem.items(), key=lambda pair: len(pair[1]), default=("", []))
    counting = [stem.replace("#", str(k)) for k in range(1, len(found) + 1)]
    named = role_of(stem.replace("#", "").strip() or "#") in KEYS
    return found if counting == [column.name for column in found] and not named else []


def _repeats_in_a_row(table: Table, columns: Sequence[Column]) -> bool:
    rows = ([fold(c.cell(k)) for c in columns if c.cell(k)] for k in range(min(len(table), 100)))
    return any(len(set(row)) < len(row) for row in rows)


def _places(table: Table, columns: Sequence[Column], settings: TableSettings) -> list[int]:
    found = list(filter(None, map(place_of, columns)))
    if len(found) < len(columns):
        return list(range(1, len(columns) + 1))
    places = [place for place, _ in found]
    several = len({question for _, question in found}) > 1 and not settings.columns
    if len(set(places)) < len(places) or (several and places != sorted(places)):
        contests: list[dict[int, Column]] = [{}]
        by_question = sorted(zip(found, columns, strict=True), key=lambda x: x[0][1])
        interleaved = len({question for _, question in found}) < len(set(places))
        for (place, _), column in by_question if interleaved else zip(found, columns, strict=True):
            if place in contests[-1]:
                contests.append({})
            contests[-1][place] = column
        readings: dict[str, Options] = {}
        for contest in contests[:12]:
            chosen = [contest[place] for place in sorted(contest)]
            meaning = f"you want {table.listing(chosen, 1)}, from column {chosen[0].number}"
            readings[meaning] = {"layout": "choices", "columns": table.option(chosen)}
        raise ask(table, "it holds several contests", readings)
    return [place + 1 for place in places] if min(places) == 0 else places


def _names_in(columns: Sequence[Column]) -> set[str]:
    return {fold(label) for column in columns[:200] for label in column.sample}


def _sharing_names(columns: Sequence[Column]) -> list[Column]:
    """The columns that share names with the others, as a column of voters would not."""
    names = [_names_in([column]) for column in columns[:200]]
    uses = Counter(name for some in names for name in some)
    shared = {name for name, count in uses.items() if count > 1}
    fitting = [k for k, some in enumerate(names) if 2 * len(some & shared) >= len(some) > 0]
    unanimous = [k for k, some in enumerate(names) if len(some) == 1 and not columns[k].named]
    found = columns[min(fitting + unanimous, default=len(columns)) :]
    return [column for column in found if not holds_emails(column) and not is_detail(column)]


def _check_typed_ends(plan: Plan) -> None:
    """Without a header, a first choice can pass for a voter, and a count for part of a name."""
    table, choices = plan.table, plan["value"]
    known = _names_in(choices)
    first, last = table.columns[0], choices[-1]
    left_out = first.sample and first not in choices and not holds_emails(first)

    def holds_a_name(cell: str) -> bool:
        parts = cell.partition(" ")[::2] + cell.rpartition(" ")[::2]
        return " " in cell and not known.isdisjoint(map(fold, parts))

    led = left_out and all(": " in cell or holds_a_name(cell) for cell in first.sample)
    if led or (len(last.sample) > 1 and all(map(holds_a_name, last.sample))):
        raise table.refuse(
            "it seems to hold a choice with a count or a voter. Write each line as "
            "'3: Ann, Ben' and give --format abif, or name the choices with --columns",
            column=first if led else last,
        )
    for column in plan.free:
        repeats = max(column.sample.values(), default=0) > 1
        if repeats and not (column.numeric or holds_emails(column)):
            raise _choice_question(plan, column)


def _check_none_left_out(plan: Plan) -> None:
    """A column such as "Last choice" holds the same names, and no number gives its place."""
    names, first = _names_in(plan["value"]), plan["value"][0]
    starts_at_one = place_of(first) and plan.places[first] == 1
    for column in plan.free:
        shared = sum(fold(label) in names for label in column.sample)
        alike = 2 * shared > len(column.sample) and not (column.numeric or is_detail(column))
        if starts_at_one and column.number < first.number:
            alike = False  # Nothing comes before the first choice.
        if alike or column.words[-2:] == ["last", "choice"]:
            raise _choice_question(plan, column)


def _choice_question(plan: Plan, column: Column) -> AmbiguousError:
    choices = plan["value"]
    first = column.number < choices[0].number
    wider = [column, *choices] if first else [*choices, column]
    readings: dict[str, Options] = {
        meaning: {"layout": "choices", "columns": plan.option(columns)}
        for meaning, columns in [
            (f"it is the {'first' if first else 'last'} choice", wider),
            ("it is no choice", choices),
        ]
    }
    return ask(plan.table, "it may hold a choice too", readings, column)
