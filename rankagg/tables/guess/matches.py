"""The plan for a table with a row for each match, going by the names of its columns."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from rankagg.errors import InputError
from rankagg.tables.cells import Column
from rankagg.tables.guess.companions import assign_count
from rankagg.tables.names import normalized_name
from rankagg.tables.plan import ASKED, Options, Plan, ask
from rankagg.tables.settings import TableSettings
from rankagg.tables.table import Table
from rankagg.tables.values import holds_ticks
from rankagg.tables.vocabulary import having, role_of
from rankagg.tables.wording import place_of
from rankagg.tables.words import ITEM, JUDGE

BY_POSITION = "winner,loser or a,b,result or a,b,score of a,score of b"
EXPECTED = (
    "columns such as winner,loser or home,away,home_score,away_score or model_a,model_b,winner"
)

_SCORE = "(?:scores?|goals?|points|pts|runs|votes|g)"
_SIDES = {
    ("home|host", "away|visitor|guest|road"): ("(ft)?hg", "(ft)?ag"),
    ("white", "black"): (),
    ("left", "right"): (),
    ("red", "blue"): (),
    ("challenger", "defender"): (),
    ("a", "b", "c"): (),
    ("1|one|first", "2|two|second", "3|three|third"): (),
    ("team|club|player|model", "opponent|opp|vs|versus"): (
        f"{_SCORE}(for|f)?",
        f"{_SCORE}(against|a)",
    ),
    ("winner|winnertie|winning|preferred|chosen|won", "loser|losertie|losing|rejected|lost"): (
        f"w{_SCORE}|{_SCORE}w",
        f"l{_SCORE}|{_SCORE}l",
    ),
}
"""Words for the two sides, any for a third, which no match has, and short names of the scores."""

_SIDE_OF = {word: side for sides in _SIDES for side in sides for word in side.split("|")}
_NOUNS = {*ITEM, "club", "p", "side", "name", "fighter", "bot", "variant", "image", "response"}
_NOUN = f"(?:{'|'.join(sorted(_NOUNS))})?"
_ABOUT_A_SIDE = re.compile(
    f"(winner|wins?|{_SCORE})??{_NOUN}({'|'.join(_SIDE_OF)}){_NOUN}?(name|id|wins?|won|{_SCORE})?"
)
_RESULT = "winner|result|outcome|res|ftr|won|preferred|preference|choice|verdict"
_WINNING = frozenset(["winner", "won", "selected", "preferred", "chosen", "result", "outcome"])
_BETTER = frozenset(["better", "best", "easier", "stronger", "prefer", "favourite", "favorite"])
_POINTS = frozenset(["0", "1", "0.0", "1.0", "0.5", "0,5", "1/2", "\u00bd"])
SCORELINE = re.compile(r"\d{1,3} ?[-\u2013] ?\d{1,3}|\d:\d")
_DRAW = "(is|winner)?(draws?|drawn|ties?|tied)"
_COUNT = (
    "n|times|wins|(n|num|no|number|total)?(of)?(games|matches|wins|battles|comparisons)(count)?"
)
_WHEN = "(game|match)?(date|day|id)|datetime|week|round|season|year"


def match_plan(table: Table, settings: TableSettings) -> Plan | None:
    """The plan, or None if the table holds no matches."""
    if settings.layout not in (None, "matches"):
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
    plan.assign(
        "date", [c for c in plan.free if re.fullmatch(_WHEN, names[c]) and names[c] != "id"]
    )
    if settings.cluster_column:
        plan.cluster = table.column(settings.cluster_column)
        plan.assign("cluster", {plan.cluster}.intersection(plan.free), ASKED)
    if settings.count_column:
        plan.assign("unread", plan["count"], "another column gives the counts")
        assign_count(plan)
    elif not (plan["count"] or settings.columns):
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
        raise table.refuse(
            f"{table.listing(sides)} seem to be the sides of matches, and no column says who won. "
            f"Give --layout matches, and name the columns with --columns, as {BY_POSITION}"
        )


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
    about = {_about_a_side(names[column]): column for column in reversed(table.columns)}

    def of_side(side: str, *roles: str) -> Column | None:
        return next((about[side, role] for role in roles if (side, role) in about), None)

    def named(*patterns: str) -> Column | None:
        return next((c for p in patterns for c in plan.free if re.fullmatch(p, names[c])), None)

    found, paired = [], rival_columns(table)
    mentioned = {said[0] for said in about if said} | paired.keys()
    for marks, short_names in _SIDES.items():
        if marks[0] not in mentioned:
            continue
        sides = _all([of_side(mark, "name", "", "id") for mark in marks[:2]])
        if not sides or sides[0].words == ["won"]:  # That may count a team's wins.
            sides = paired.get(marks[0], ())
        if not sides or any((third, "") in about for third in marks[2:]):
            continue
        plan = Plan(table, settings, "matches", winner_first=marks[0].startswith("winner"))
        plan.assign("side", sides)
        scores = [of_side(mark, "score") for mark in marks[:2]]
        for k, pattern in enumerate(short_names):
            scores[k] = scores[k] or named(pattern)
        plan.assign("score", _all(scores) or _twins(names, sides) or _pair(plan, marks, _SCORE))
        plan.assign("draw", [named(_DRAW)])
        if plan.winner_first:
            plan.assign("result", [named("result|outcome")])
        else:
            plan.assign("wins", _all([of_side(mark, "won") for mark in marks[:2]]))
            if all(c and c.numeric for c in (named("won"), named("lost"))):
                plan.assign("wins", [named("won"), named("lost")])
            scoreline = None if plan["score"] else named("(final)?score")
            plan.assign("result", [named(*_RESULT.split("|")) or scoreline])
        if not (plan.winner_first or plan["score"] or plan["wins"] or plan["result"]):
            plan.assign("wins", _pair(plan, marks, "wins?|won"))
            lone = [c for c in scores if c and c.sample and _POINTS.issuperset(c.sample)]
            plan.assign("result", [] if plan["wins"] else lone[:1] or _result_by_cells(plan))
        if not (plan.winner_first or plan["score"] or plan["wins"] or plan["result"]):
            if not named("wins") or any(side.numeric for side in sides):
                continue
            if losses := named("losses"):
                plan.assign("wins", [named("wins"), losses])
            elif named("games|matches|played|total"):
                raise table.refuse("wins out of games leave the draws open: add a column 'losses'")
            plan.winner_first = not losses  # The first side's wins over the second.
        if not (plan["wins"] and named(_COUNT)):
            plan.assign("count", having("count", plan.free)[:1] or [named(_COUNT)])
        found.append(plan)
    return min(found, key=lambda plan: plan["side"][0].numeric, default=None)


def rival_columns(table: Table) -> dict[str, tuple[Column, ...]]:
    """Pairs of columns that hold the same names, and are called alike but for their side."""
    texts = [c for c in table.columns[:100] if _SIDE_OF.keys() & c.words and not place_of(c)]
    texts = [c for c in texts if c.sample and not c.numeric and not holds_ticks(c)]
    found: dict[str, tuple[Column, ...]] = {}
    for marks in _SIDES:
        for first, second, *third in _by_side(texts, marks):
            shared = first.sample.keys() & second.sample.keys()
            if not third and 3 * len(shared) >= min(len(first.sample), len(second.sample)):
                found.setdefault(marks[0], (first, second))
    return found


def _by_side(columns: Sequence[Column], marks: Sequence[str]) -> list[list[Column]]:
    """The groups of columns whose names differ only in their word for a side, first side first."""
    groups: dict[tuple[str, ...], dict[str, Column]] = {}
    for column in columns:
        for k, word in enumerate(column.words):
            if _SIDE_OF.get(word) in marks:
                rest = (*column.words[:k], *column.words[k + 1 :])
                groups.setdefault(rest, {})[_SIDE_OF[word]] = column
    whole = [group for group in groups.values() if group.keys() >= set(marks[:2])]
    return [[group[mark] for mark in marks if mark in group] for group in whole]


def _pair(plan: Plan, marks: Sequence[str], pattern: str) -> Sequence[Column]:
    """The only two columns of numbers that are named for the sides, and for a score or wins."""
    numbers = [c for c in plan.free if any(re.fullmatch(pattern, word) for word in c.words)]
    found = _by_side([column for column in numbers if column.numeric], marks)
    return found[0] if len(found) == 1 and len(found[0]) == 2 else ()


def _result_by_cells(plan: Plan) -> list[Column]:
    """The column that holds scores such as 2-1, or whose name speaks of winning or being better."""
    sides, rows = plan["side"], range(min(len(plan.table), 50))
    if plan.settings.columns or not all(side.sample for side in sides):
        return []

    def holds_results(column: Column) -> bool:
        if _WINNING.intersection(column.words):
            return len(column.sample) < 8 or not column.numeric
        if all(column.cell(k) in ("", *(side.cell(k) for side in sides)) for k in rows):
            return bool(_BETTER.intersection(column.words))
        lines = sum(bool(SCORELINE.fullmatch(column.cell(k))) for k in rows)
        clock = {"time", "kickoff", "start", "ht", "half", "season"}.intersection(column.words)
        return not clock and 2 * lines > len(rows)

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
            "each row is one match": {"layout": "matches", "columns": plan.option(plan["side"])},
        }
        raise ask(table, "it may say how many matches a row stands for", readings, column)


def _about_a_side(name: str) -> tuple[str, str] | None:
    """The side that a column is about, and what it says: "", "name", "id", "score" or "won"."""
    found = _ABOUT_A_SIDE.fullmatch(name)
    if not found or (found[1] and found[3]):
        return None
    said = found[1] or found[3] or ""
    role = said if said in ("", "name", "id") else "won" if said.startswith("w") else "score"
    return _SIDE_OF[found[2]], role


def _twins(names: Mapping[Column, str], sides: Sequence[Column]) -> tuple[Column, ...]:
    """Two columns of scores with one name, as in Team 1, Score, Team 2, Score."""
    found = [column for column, name in names.items() if re.fullmatch(_SCORE, name)]
    alike = len(found) == 2 and names[found[0]] == names[found[1]]
    in_order = found if sides[0].number < sides[1].number else found[::-1]
    return tuple(in_order) if alike else ()


def _all(columns: Sequence[Column | None]) -> tuple[Column, ...]:
    return () if None in columns else tuple(filter(None, columns))
