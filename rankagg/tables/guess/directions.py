"""Whether more or less is better, for each measure."""

import re
from collections.abc import Mapping

from rankagg.tables.cells import Column
from rankagg.tables.guess.doubts import (
    check_against_the_rest,
    check_harms_in_passing,
    check_higher_is_usual,
    check_not_rising,
    check_own_ranking,
    direction_question,
)
from rankagg.tables.guess.samples import MOST_COLUMNS, are_marks, consensus, correlation
from rankagg.tables.guess.support import (
    find_strays,
    find_twins,
    merit,
    named_direction,
    named_directions,
)
from rankagg.tables.guess.totals import total_of
from rankagg.tables.names import fold, quoted
from rankagg.tables.plan import ASKED, NAMED, AmbiguousError, Options, Plan, ask
from rankagg.tables.settings import TableSettings
from rankagg.tables.table import Table
from rankagg.tables.values import TICKS, holds_ticks, holds_times, holds_votes, sample
from rankagg.tables.vocabulary import (
    Better,
    direction_of,
    having,
    is_measure,
    is_numbered_voter,
    is_score,
    is_skill,
    names_measures,
    rank_columns,
    role_of,
    stated_direction,
)
from rankagg.tables.words import METRIC

USUAL = "higher is better, as nothing says otherwise"
_TIME = r"([mun\u00b5\u03bc]?s|sec|seconds|min)"


def direct_rows(plan: Plan, name: str) -> None:
    """Set the direction where the values have one `name`, and each row may name its measure."""
    table, values = plan.table, plan["value"]
    asked = _asked(plan)
    titles = [table.title, *(column.name for column in plan["voter"])]
    better = direction_of(name) if plan.layout == "long" or is_measure(name) else None
    if plan.benchmark and len(named := set(map(named_direction, values))) == 1:
        better = better or named.pop()
    opinions = plan.layout == "columns" and not plan.benchmark and are_marks(plan.values.numbers)
    if opinions and role_of(name) == "cost" and not stated_direction(name):
        raise direction_question(plan, values, f"it does not say which way {quoted(name)} runs")
    better = better or next(filter(None, _titled(plan, titles)), None)
    better = better or ("lower" if all(map(holds_times, values)) else _by_unit(table))
    by_row = any(_directs_rows(plan, column) for column in plan["voter"])
    if not plan.settings.higher_is_better and _follow_flag(plan):
        return
    if not (better or by_row or plan.settings.higher_is_better):
        check_higher_is_usual(plan, values, scored=is_score(name) or is_skill(name))
    plan.direct(values, better == "lower", "the wording says so" if better else USUAL)
    for column in [column for column in values if column in asked]:
        if plan.layout == "columns":
            raise table.refuse("it is an item, so it cannot have a direction", column=column)
        plan.direct([column], not asked[column], ASKED)
    _direct_named_rows(plan, known=bool(better))


def direct_columns(plan: Plan) -> None:
    """Set each column's direction: by an option, its name, or the table's own ranking."""
    table, asked, values = plan.table, _asked(plan), plan["value"]
    named = named_directions(plan)
    for column, better in named.items():
        plan.direct([column], better == "lower", NAMED if better else USUAL)
    unknown = [c for c in values if not named[c] and c not in asked]
    marks = {c for c in values if named[c] == "lower" and are_marks(sample(table, c))}
    if plan.layout == "criteria" or (marks and not plan.benchmark):
        if unknown and not asked:
            check_higher_is_usual(plan, unknown, scored=any(is_score(c.name) for c in unknown))
        _check_criteria(plan, [c for c in values if named[c] == "lower" and c not in asked], marks)
    elif len(values) <= MOST_COLUMNS and len(table) > 1:
        known = [column for column in values if named[column]]
        strays = find_strays(plan) if unknown else []
        one_kind = len(strays) < 2  # Columns of many kinds need not run one way.
        if unknown and not (one_kind and _follow_table(plan, unknown, known)):
            unknown = _follow_twins(plan, unknown, known)
            if unknown and not asked:
                _check_unknown(plan, unknown, known, [c for c in strays if c in unknown])
        if not asked and not any(map(is_numbered_voter, values)):
            check_own_ranking(plan)
            check_harms_in_passing(plan)
            check_against_the_rest(plan, [c for c in values if plan.direction_reasons[c] == USUAL])
    totals = [higher for column, higher in asked.items() if role_of(column.name) == "summary"]
    for higher in totals[:1]:  # What is said of an average is said of its parts.
        plan.direct(unknown, not higher, ASKED)
    for column, higher in asked.items():
        if column in plan.direction_reasons:
            plan.direct([column], not higher, ASKED)
        elif role_of(column.name) != "summary":
            raise table.refuse("it has a direction, and is not read as votes", column=column)
    _direct_named_rows(plan, known=bool(asked) or len(unknown) < len(values))


def is_lower_better(table: Table, column: Column) -> bool:
    """The direction of the one column that stands for a whole leaderboard."""
    if better := named_direction(column):
        return better == "lower"
    plan = Plan(table, TableSettings(), "rows", benchmark=True)
    plan.assign("value", [column])
    if not _follow_table(plan, [column], []) and total_of(plan, [column]):
        check_not_rising(plan, [column])
    return bool(plan.lower)


def _asked(plan: Plan) -> dict[Column, bool]:
    """The directions that the options give to columns."""
    higher = plan.settings.higher_is_better
    if not isinstance(higher, Mapping):
        return {}
    in_rows = plan.row_names()
    names = [name for name in higher if fold(name) not in in_rows]
    chosen = {name: plan["value"] if name == "*" else plan.table.select([name]) for name in names}
    return {column: higher[name] for name in names for column in chosen[name]}


def _follow_flag(plan: Plan) -> bool:
    """Direct each row by a column such as higher_is_better. Returns whether there is one."""
    for column in filter(holds_ticks, plan.unread):
        if better := stated_direction(" ".join(column.words)):
            other: Better = "lower" if better == "higher" else "higher"
            plan.direct(plan["value"], False, f"{plan.label(column)} says so for each row")
            ticks = (TICKS.get(fold(label)) for label in column.labels)
            plan.direct_rows(column, [better if tick == "1" else other for tick in ticks])
            return True
    return False


def _directs_rows(plan: Plan, column: Column) -> bool:
    """Whether a column of voters names measures, or tasks that all carry one, as "Sort (ms)"."""
    few = plan.benchmark and len(column.labels) <= MOST_COLUMNS
    return names_measures(column) or (few and all(map(direction_of, column.labels)))


def _by_unit(table: Table) -> Better | None:
    """The direction that a column of units gives: less of "ms/op", and more of "ops/s"."""
    for column in table.find({"unit", "units"}):
        if all(re.fullmatch(f"{_TIME}(/.+)?", unit) for unit in column.labels):
            return "lower"
        if all(re.fullmatch(f".+/{_TIME}", unit) for unit in column.labels):
            return "higher"
    return None


def _titled(plan: Plan, titles: list[str]) -> list[Better | None]:
    """The direction that each title gives. Only a benchmark's may speak of errors in passing."""
    return list(map(direction_of if plan.benchmark else stated_direction, titles))


def _direct_named_rows(plan: Plan, known: bool) -> None:
    """Give a direction of their own to the tasks, measures or criteria that rows name.

    Where that of the values is `known`, a task's name counts only if it has an arrow.
    """
    higher = plan.settings.higher_is_better
    asked = {fold(name): up for name, up in higher.items()} if isinstance(higher, Mapping) else {}
    for column in plan["voter"] + plan["criterion"]:
        metrics = having("task", [column], METRIC) or (not known and _directs_rows(plan, column))
        people = having("voter", [column]) or len(column.labels) > MOST_COLUMNS
        if people and not (metrics or asked):
            continue
        says = direction_of if metrics else stated_direction
        better = {label: says(label) for label in column.labels}
        better |= {x: "higher" if asked[fold(x)] else "lower" for x in better if fold(x) in asked}
        unknown = [x for x, way in better.items() if x and not (way or is_score(x) or is_skill(x))]
        if metrics and unknown and not (known or asked or are_marks(plan.values.numbers)):
            raise _measures_question(plan, column, unknown)
        if any(better.values()):
            plan.direct_rows(column, [better[label] for label in column.labels])
        if names := [quoted(label) for label, way in better.items() if way == "lower"]:
            plan.notes.append(f"Lower is better in {', '.join(names[:12])}.")


def _measures_question(plan: Plan, column: Column, unknown: list[str]) -> AmbiguousError:
    """Which way some measures run that rows name."""
    listed = ", ".join(map(quoted, unknown[:6]))
    readings: dict[str, Options] = {
        f"{better} is better in them": {"higher_is_better": dict.fromkeys(unknown[:50], higher)}
        for better, higher in (("lower", False), ("higher", True))
    }
    return ask(plan.table, f"it does not say which way {listed} runs", readings, column)


def _check_criteria(plan: Plan, doubtful: list[Column], marks: set[Column]) -> None:
    """On a judging sheet, Cost or Risk may be an amount, or a mark for doing well on it."""
    doubtful = [c for c in doubtful if not stated_direction(c.name) and role_of(c.name) != "rank"]
    skills = [c for c in doubtful if c in marks and not direction_of(c.words[-1])]
    plan.direct(skills, False, "it is a mark, as one for time management is")
    if doubtful := [column for column in doubtful if column not in skills]:
        readings: dict[str, Options] = {
            "a high number is a good mark": {"higher_is_better": plan.directions(doubtful, True)},
            "less is better": {"higher_is_better": plan.directions(doubtful, False)},
        }
        raise ask(plan.table, f"it does not say which way {plan.listing(doubtful)} runs", readings)


def _follow_table(plan: Plan, unknown: list[Column], known: list[Column]) -> bool:
    """Direct some columns by the table's own total, title or ranking. Returns whether one tells."""
    table, total = plan.table, total_of(plan, unknown)
    if total and named_direction(total):
        plan.direct(unknown, named_direction(total) == "lower", f"as for {plan.label(total)}")
        return True
    if titled := _titled(plan, [table.title])[0] or _by_unit(table):
        plan.direct(unknown, titled == "lower", "the title or the unit says so")
        return True
    ranks = [column for column in rank_columns(plan.unread) if holds_votes(column, plan.settings)]
    if ranks and not plan["voter"] and (total or not known):
        guide = consensus([sample(table, column) for column in ([total] if total else unknown)])
        rank = max(ranks, key=lambda c: abs(correlation(sample(table, c), guide)))
        agreement = correlation(sample(table, rank), guide)
        if abs(agreement) >= 0.7:
            plan.direct(unknown, agreement > 0, f"{plan.label(rank)} says so")
            plan.ranked_by = rank
            return True
    return False


def _follow_twins(plan: Plan, unknown: list[Column], known: list[Column]) -> list[Column]:
    """Direct the columns that are like a known measure as that runs. Returns the others."""
    others, twins = [], find_twins(plan.table, unknown, known)
    for column in unknown:
        twin = None if is_score(column.name) else twins.get(column)
        if twin and not (twin in plan.lower and is_skill(column.name)):
            plan.direct([column], twin in plan.lower, f"it is like {plan.label(twin)}")
        else:
            others.append(column)
    return others


def _check_unknown(
    plan: Plan, unknown: list[Column], known: list[Column], strays: list[Column]
) -> None:
    """Higher is better in what is left, if all are of one kind and that is usual for it."""
    if strays:
        columns = strays if known or 2 * len(strays) < len(unknown) else unknown
        problem = f"the numbers in {plan.listing(strays)} are unlike the rest"
        raise direction_question(plan, columns, problem)
    table = plan.table
    bare = [c for c in unknown if not (is_score(c.name) or is_skill(c.name))]
    scored = 2 * len(bare) <= len(unknown)
    if known:
        guide = merit(table, known)
        apart = [column for column in bare if correlation(guide, sample(table, column)) < 0.5]
        if apart and not scored:
            problem = f"the numbers in {plan.listing(apart)} do not rise with the known measures"
            raise direction_question(plan, bare, problem)
        if correlation(guide, merit(table, unknown)) >= 0.5:
            return
    check_higher_is_usual(plan, unknown, scored=scored)
