"""What it means that several rows have one voter and item: seeds, tasks, criteria or variants."""

from itertools import takewhile

import numpy as np

from rankagg.tables.cells import Column
from rankagg.tables.guess.keys import is_key, is_timestamp, names_people, text_columns
from rankagg.tables.guess.samples import are_whole
from rankagg.tables.plan import AmbiguousError, Options, Plan, Use, ask
from rankagg.tables.values import holds_ticks, sample, says_best_and_worst
from rankagg.tables.vocabulary import (
    direction_of,
    having,
    is_detail,
    is_score,
    is_skill,
    rank_columns,
    role_of,
)
from rankagg.tables.words import CRITERION, METRIC


def tell_rows_apart(plan: Plan) -> None:
    """Give a use to the columns in which such rows differ."""
    settings = plan.settings
    spare = _spare_keys(plan)
    seeds = [c for c in having("seed", spare) if plan.benchmark or "seed" in c.words]
    for column in [] if settings.average_repeats else spare:
        tells = column not in seeds and _repeat(plan) and _divides(plan, column)
        if tells and (use := _use_of(plan, column)):
            plan.assign(use, [column], _WHY[use])
    if plan["voter"]:  # Each task may have a measure of its own.
        plan.assign("voter", having("task", plan.free, METRIC)[:1], _WHY["voter"])
    if settings.average_repeats or (seeds and plan["item"][0].repeats):
        plan.assign("seed", seeds, _WHY["seed"])
    plan.averaged = settings.average_repeats or bool(plan["seed"] or plan["criterion"])


def settle_repeats(plan: Plan) -> None:
    """Deal with the rows that no key tells apart: by a label, as repeats by design, or ask."""
    table = plan.table
    texts = [c for c in plan.unread if not c.numeric and len(c.labels) > 1 and not is_detail(c)]
    lone_value = len(plan["value"]) == 1 and not (plan.averaged or texts)
    if plan.settings.average_repeats or (plan["voter"] and lone_value and not plan.benchmark):
        return  # The reader looks for repeats, since an item may just be ranked twice.
    if not (rows := _repeat(plan)):
        return
    facts = [column for column in having("fact", plan.unread) if _divides(plan, column)]
    telling = next((c for c in texts + plan["value"][:-1] if _completes(plan, c)), None)
    telling = telling or next(iter(facts), None)
    sizes = np.bincount(table.groups(_keys(plan))[1])
    if telling in texts and not plan["voter"] and len(table) < 1.5 * len(sizes):
        plan.assign("item", [telling], "it tells apart the few rows that share a name")
    elif plan.benchmark and sizes.min() == sizes.max() and (plan["seed"] or not telling):
        plan.averaged = True
    elif telling or plan.averaged or len(plan["value"]) > 1 or not plan["voter"]:
        raise repeats_question(plan, rows, telling)


def repeats_question(
    plan: Plan, rows: tuple[int, int], telling: Column | None = None
) -> AmbiguousError:
    """The error for two rows with one voter and item, which the column `telling` tells apart."""
    readings: dict[str, Options] = {}
    if telling:
        readings[f"{plan.label(telling)} is part of the item"] = {
            "item_column": plan.option([*plan["item"], telling])
        }
        readings[f"each {plan.label(telling)} counts as a voter"] = {
            "layout": "leaderboard" if plan.benchmark else "long",
            "item_column": plan.option(plan["item"]),
            "voter_column": plan.option([*plan["voter"], telling]),
        }
    for name in [c for c in plan.table.find({"name", "title"}) if not c.repeats][:1]:
        readings[f"{plan.label(name)} names the items"] = {"item_column": plan.option([name])}
    averaged: dict[str, object] = {"average_repeats": True}
    if len(plan["voter"]) > 1 or (plan["voter"] and not role_of(plan["voter"][0].name)):
        averaged["voter_column"] = plan.option(plan["voter"])
    if len(plan["item"]) > 1:
        averaged["item_column"] = plan.option(plan["item"])
    readings["they are repeats, to be averaged"] = averaged
    if _may_be_errors(plan):
        readings["they are repeats, and lower is better"] = averaged | {"higher_is_better": False}
    if not plan["voter"] and not plan.settings.layout and len(plan["value"]) > 1:
        readings["each row is a voter, and each column an item"] = {"layout": "columns"}
    first, second = plan.table.rows[list(rows)]
    shared = "voter and item" if plan["voter"] else "item"
    return ask(plan.table, f"rows {first} and {second} have the same {shared}", readings)


_APART = frozenset(["contest", "office", "election", "race", "event", "category"])
"""A person's votes in several of these are not to be pooled unasked."""
_WHY: dict[Use, str] = {
    "item": "it tells apart the rows that share a name",
    "voter": "the items are compared within each of its values",
    "criterion": "a voter's marks are averaged over it",
    "seed": "its rows are averaged",
}


def _spare_keys(plan: Plan) -> list[Column]:
    """The columns that may tell rows apart: named keys, then other text, then settings.

    A setting holds whole numbers, and comes before the results.
    """
    table, settings = plan.table, plan.settings
    asked = [*table.select(settings.columns), *table.select(settings.value_column or ())]
    if not plan["item"][0].repeats:
        return []
    free = [c for c in plan.free if c not in asked and len(c.labels) > 1]
    numbers = [column for column in free if column.numeric]
    early = list(takewhile(lambda column: _may_be_setting(plan, column), numbers[:-1]))
    named = [c for c in free if is_key(table, c) and (c in early or not _may_be_mark(c))]
    texts = [c for c in text_columns(table, settings) if c in free and not holds_ticks(c)]
    others = [column for column in texts + early if not is_detail(column)]
    return [c for c in dict.fromkeys(named + others) if not is_timestamp(c)]


def _may_be_mark(column: Column) -> bool:
    """Whether numbers called Team or Execution may be marks for a criterion of that name."""
    return column.numeric and (role_of(column.name) == "item" or is_skill(column.name))


def _may_be_setting(plan: Plan, column: Column) -> bool:
    result = direction_of(column.name) or is_score(column.name) or is_skill(column.name)
    return (not result or role_of(column.name) == "rank") and are_whole(sample(plan.table, column))


def _use_of(plan: Plan, column: Column) -> Use | None:
    """What a column that tells some rows apart is, if its name or its cells show it."""
    role = role_of(column.name)
    others = [] if plan["voter"] else plan.free
    ranks = [rank for rank in rank_columns(others) if rank.numeric and rank is not column]
    if ranks and not column.numeric and not ranks[0].repeats:
        return "item" if column.repeats else None  # The table ranks each row for itself.
    if role == "variant" or (role == "item" and not column.numeric):
        return "item"
    if plan["voter"] and having("task", [column], CRITERION):
        return "criterion"
    if names_people(plan["voter"]) and _APART.intersection(column.words):
        return None
    if ranks and _holds_rankings(plan, column, ranks[0]):
        return "voter"
    if role != "task" and (role == "rank" or not _is_crossed(plan, column)):
        return None
    if names_people(plan["voter"]) and not _holds_orders(plan):
        return "seed"  # A judge is one voter, however many rounds there were.
    return "voter"


def _holds_rankings(plan: Plan, column: Column, ranks: Column) -> bool:
    """Whether the rows that share a cell of some column each give another item another place."""
    table = plan.table
    several = 2 * column.kinds[0] <= len(table)
    return several and not any(table.repeated_rows([column, *x]) for x in ([ranks], plan["item"]))


def _holds_orders(plan: Plan) -> bool:
    """Whether the values only compare the items of one set, as ranks do."""
    ranks = [c for c in having("rank", plan.free) if _divides(plan, c)]
    marks = plan.table.find({"best", "worst"}) or any(map(says_best_and_worst, plan.free))
    return bool(ranks or marks or plan.settings.kind == "ranks")


def _is_crossed(plan: Plan, column: Column) -> bool:
    """Whether a column holds levels at which most items were tried, about equally often."""
    table, (levels, level) = plan.table, column.kinds
    items = len(table.groups(plan["item"])[0])
    tried = len(table.groups([*plan["item"], column])[0])
    uses = np.bincount(level)
    if role_of(column.name) in ("occasion", "contest", "seed", "voter"):
        return tried >= 2 * levels and tried > items
    even = uses.max() <= (1 if column.numeric else 3) * uses.min()
    return bool(even and column.filled.all() and tried >= 0.7 * levels * items)


def _may_be_errors(plan: Plan) -> bool:
    """Whether the values have no direction yet, as a Score in a log of submissions has none."""
    settings = plan.settings
    if plan["voter"] or settings.kind == "ranks" or settings.higher_is_better is not None:
        return False
    return not any(direction_of(column.name) for column in plan["value"])


def _keys(plan: Plan) -> list[Column]:
    return plan["voter"] + plan["item"] + plan["criterion"] + plan["seed"]


def _repeat(plan: Plan) -> tuple[int, int] | None:
    """The first two rows that the keys found so far do not tell apart."""
    return plan.table.repeated_rows(_keys(plan)) if plan["item"][0].repeats else None


def _completes(plan: Plan, column: Column) -> bool:
    """Whether a label, or a setting that each item was tried at, tells all rows apart."""
    if column.numeric and not _is_crossed(plan, column):
        return False
    return not plan.table.repeated_rows([*_keys(plan), column])


def _divides(plan: Plan, column: Column) -> bool:
    """Whether a column differs among some rows that share their keys."""
    return not plan.table.determine(_keys(plan), column)
