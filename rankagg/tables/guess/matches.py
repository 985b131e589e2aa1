"""The plan for a table with a row for each match: which columns say who won."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from rankagg.errors import InputError
from rankagg.tables.cells import Column, words_of
from rankagg.tables.guess.companions import assign_count
from rankagg.tables.guess.sides import (
    SCORE,
    SCORELINE,
    WINNER_FIRST,
    Sides,
    by_side,
    find_sides,
    rival_columns,
)
from rankagg.tables.names import normalized_name
from rankagg.tables.plan import ASKED, Options, Plan, ask
from rankagg.tables.settings import TableSettings
from rankagg.tables.table import Table
from rankagg.tables.vocabulary import having, role_of
from rankagg.tables.words import JUDGE

BY_POSITION = "winner,loser or a,b,result or a,b,score of a,score of b"
EXPECTED = (
    "columns such as winner,loser or home,away,home_score,away_score or model_a,model_b,winner"
)

_RESULT = words_of("""
    winner result outcome res ftr won preferred preference choice verdict
    ergebnis sieger resultado ganador vainqueur""")
_WINNING = frozenset(words_of("winner winning won selected preferred chosen result outcome"))
_NO_WIN = frozenset(words_of("toss least less not date day time slot kickoff start ht half season"))
_BETTER = frozenset(["better", "best", "easier", "stronger", "prefer", "favourite", "favorite"])
_POINTS = frozenset(["0", "1", "0.0", "1.0", "0.5", "0,5", "1/2", "\u00bd"])
_DRAW = "(is|winner)?(draws?|drawn|ties?|tied)"
_COUNT = (
    "n|times|wins|(n|num|no|number|total)?(of)?(games|matches|wins|battles|comparisons)(count)?"
)
_WHEN = "(game|match)?(date|day|id)|datetime|week|round|season|year"


def match_plan(table: Table, settings: TableSettings) -> Plan | None:
    """The plan, or None if the table holds no matches."""
    other_columns = not settings.layout and (settings.item_column or settings.value_column)
    if settings.layout not in (None, "matches") or other_columns:
        return None
    names = {column: normalized_name(column.name) for column in table.columns}
    plan = _plan_by_names(table, settings, names) or _edge_plan(table, settings, names)
    if settings.columns and (plan or settings.layout):
        plan = _plan_by_position(table, settings)
    if not plan:
        if settings.layout:
            raise table.refuse(
                f"matches need {EXPECTED}, and it has {table.listing(table.columns)}. "
                f"Name the columns with --columns, as {BY_POSITION}"
            )
        return None
    plan.per_side = any(re.match("opp|vs|versus", names[side]) for side in plan["side"])
    plan.fixed_sides = bool(re.search("home|host|heim|white", names[plan["side"][0]]))
    if not settings.columns:
        _check_order_of_scores(plan)
    plan.assign(
        "date", [c for c in plan.free if re.fullmatch(_WHEN, names[c]) and names[c] != "id"]
    )
    if settings.cluster_column:
        plan.cluster = table.column(settings.cluster_column)
        plan.assign("cluster", {plan.cluster}.intersection(plan.free), ASKED)
    if settings.count_column:
        plan.assign("unread", plan["count"], "another column gives the counts")
        assign_count(plan)
    elif not (plan["count"] or settings.columns or settings.layout):
        _check_no_count(plan)
    higher = settings.higher_is_better
    low_wins = not all(higher.values()) if isinstance(higher, Mapping) else higher is False
    plan.direct(plan["score"], low_wins, "the higher score wins" if higher is None else ASKED)
    return plan


def check_no_matches(table: Table) -> None:
    """Refuse a table that has two sides in each row, and no result that is understood."""
    if having("item", table.columns) and having("voter", table.columns, JUDGE):
        return
    for sides in rival_columns(table).values():
        for column in table.besides(sides)[:100]:
            if column.sample and _names_a_side(column, sides):
                way: Options = {"layout": "matches", "columns": table.option([*sides, column])}
                problem = "it names one side of each match, and does not say that this side won"
                raise ask(table, problem, {"it names the winner": way}, column)
        raise table.refuse(
            f"{table.listing(sides)} seem to be the sides of matches, and no column says who won. "
            f"Give --layout matches, and name the columns with --columns, as {BY_POSITION}"
        )


def _check_order_of_scores(plan: Plan) -> None:
    """Where the second side's column comes first, 3-1 may follow the columns or the custom."""
    sides, result = plan["side"], plan.first("result")
    if sides[0].number < sides[1].number or plan.winner_first or "white" in sides[0].words:
        return
    if result and any(map(SCORELINE.fullmatch, result.sample)):
        readings: dict[str, Options] = {
            f"that of {plan.label(order[0])} comes first": {
                "columns": plan.option([*order, result])
            }
            for order in (sides[::-1], sides)
        }
        raise ask(plan.table, "it does not say whose score comes first", readings, result)


def _plan_by_position(table: Table, settings: TableSettings) -> Plan:
    named = table.select(settings.columns)
    if len(named) not in (2, 3, 4):
        raise table.refuse(f"for matches, --columns names {BY_POSITION}")
    plan = Plan(table, settings, "matches", winner_first=len(named) == 2)
    plan.assign("side", named[:2], ASKED)
    plan.assign("result" if len(named) == 3 else "score", named[2:], ASKED)
    return plan


def _plan_by_names(
    table: Table, settings: TableSettings, names: Mapping[Column, str]
) -> Plan | None:
    plans = (_plan_for(table, settings, names, sides) for sides in find_sides(table, names))
    return min(filter(None, plans), key=lambda plan: plan["side"][0].numeric, default=None)


def _plan_for(
    table: Table, settings: TableSettings, names: Mapping[Column, str], sides: Sides
) -> Plan | None:
    """The plan with these sides, if something says who won."""
    plan = Plan(table, settings, "matches", winner_first=sides.pairing is WINNER_FIRST)
    plan.assign("side", sides.names)

    def named(*patterns: str) -> Column | None:
        return next((c for p in patterns for c in plan.free if re.fullmatch(p, names[c])), None)

    def is_settled() -> bool:
        return bool(plan.winner_first or plan["score"] or plan["wins"] or plan["result"])

    scores = list(sides.scores)
    for k, pattern in enumerate(sides.pairing.scores):
        scores[k] = scores[k] or named(pattern)
    plan.assign("score", _both(scores) or _twins(names, sides.names) or _pair(plan, sides, SCORE))
    plan.assign("draw", [named(_DRAW)])
    if plan.winner_first:
        plan.assign("result", [named("result|outcome")])
    else:
        counted = [column for column in (named("won"), named("lost")) if column and column.numeric]
        plan.assign("wins", _both(sides.wins) or _both(counted))
        scoreline = None if plan["score"] else named("(final)?score")
        plan.assign("result", [named(*_RESULT) or scoreline])
    if not is_settled():
        plan.assign("wins", _pair(plan, sides, "wins?|won"))
    if not is_settled():
        points = [c for c in scores if c and c.sample and _POINTS.issuperset(c.sample)]
        plan.assign("result", points[:1] or _result_by_cells(plan))
    if not is_settled():
        if not named("wins") or any(side.numeric for side in sides.names):
            return None
        plan.assign("wins", _both([named("wins"), named("losses")]))
        plan.winner_first = not plan["wins"]  # The first side's wins over the second.
        if plan.winner_first and named("games|matches|played|total"):
            raise table.refuse("wins out of games leave the draws open: add a column 'losses'")
    if not (plan["wins"] and named(_COUNT)):
        plan.assign("count", having("count", plan.free)[:1] or [named(_COUNT)])
    return plan


def _both(columns: Sequence[Column | None]) -> Sequence[Column]:
    """The columns for the two sides, or none if one is lacking."""
    found = list(filter(None, columns))
    return found if len(found) == 2 else ()


def _pair(plan: Plan, sides: Sides, pattern: str) -> Sequence[Column]:
    """The only two columns of numbers that are named for the sides, and for a score or wins."""
    usual = {"final", "total", "by", "for", *(word for side in sides.names for word in side.words)}
    extra = {column: set(column.words) - usual for column in plan.free}
    named = [c for c, words in extra.items() if re.fullmatch(pattern, " ".join(words))]
    found = by_side([column for column in named if column.numeric], sides.pairing)
    return _both(found[0]) if len(found) == 1 else ()


def _result_by_cells(plan: Plan) -> list[Column]:
    """The column that holds scores such as 2-1, or whose name speaks of winning or being better."""
    sides, rows = plan["side"], range(min(len(plan.table), 50))
    if plan.settings.columns or not all(side.sample for side in sides):
        return []

    def holds_results(column: Column) -> bool:
        if not _NO_WIN.isdisjoint(column.words):
            return False
        if _WINNING.intersection(column.words):
            return len(column.sample) < 8 or not column.numeric
        if _names_a_side(column, sides):
            return bool(_BETTER.intersection(column.words))
        lines = [cell for cell in map(column.cell, rows) if SCORELINE.fullmatch(cell)]
        scores = [list(map(int, re.findall(r"\d+", line))) for line in lines]
        spans = all(first < second for first, second in scores)  # As hours and dates may be.
        called_so = not {"ft", "final"}.isdisjoint(column.words)
        return 2 * len(lines) > len(rows) and (called_so or not spans)

    found = [column for column in plan.free[:100] if column.sample and holds_results(column)]
    if len(found) > 1:
        readings: dict[str, Options] = {
            f"it is {plan.label(column)}": {
                "layout": "matches",
                "columns": plan.option([*sides, column]),
            }
            for column in found[:6]
        }
        raise ask(plan.table, "several columns may say who won", readings)
    return found


def _edge_plan(table: Table, settings: TableSettings, names: Mapping[Column, str]) -> Plan | None:
    """A graph's edges, and no more than their weights. Each points from winner to loser."""
    first, rest = tuple(names.values())[:2], tuple(names.values())[2:]
    if first not in (("source", "target"), ("from", "to")) or rest not in ((), ("weight",)):
        return None
    plan = Plan(table, settings, "matches", winner_first=True)
    plan.assign("side", table.columns[:2], "an edge points from winner to loser")
    plan.assign("count", table.columns[2:])
    return plan


def _check_no_count(plan: Plan) -> None:
    """Where each result is listed once, a lone column of whole numbers may count them."""
    if len(plan.free) != 1 or not plan.winner_first or plan["date"] or plan["score"]:
        return
    table, (column,) = plan.table, plan.free
    if role_of(column.name) in ("id", "voter", "contest", "task") or not column.named:
        return
    try:
        numbers = table.numbers(column)
    except InputError:
        return
    winners, losers = table.names(*plan["side"])[1].astype(np.int64)
    once = len(np.unique(winners * (2 * len(table) + 1) + losers)) == len(table)
    if once and (numbers >= 0).all() and not (numbers % 1).any() and (np.diff(numbers) != 1).any():
        readings: dict[str, Options] = {
            "it does": {"count_column": plan.option([column])},
            "each row is one match": {"layout": "matches"},
        }
        raise ask(table, "it may say how many matches a row stands for", readings, column)


def _names_a_side(column: Column, sides: Sequence[Column]) -> bool:
    rows = range(min(len(column.codes), 50))
    return all(column.cell(k) in ("", sides[0].cell(k), sides[1].cell(k)) for k in rows)


def _twins(names: Mapping[Column, str], sides: Sequence[Column]) -> tuple[Column, ...]:
    """Two columns of scores with one name, as in Team 1, Score, Team 2, Score."""
    found = [column for column, name in names.items() if re.fullmatch(SCORE, name)]
    alike = len(found) == 2 and names[found[0]] == names[found[1]]
    in_order = found if sides[0].number < sides[1].number else found[::-1]
    return tuple(in_order) if alike else ()
