"""The plan for a table whose rows name their items: leaderboards, marks and long tables."""

import re

import numpy as np

from rankagg.numeric.arrays import Floats, Ints
from rankagg.tables.cells import Column
from rankagg.tables.guess.companions import assign_count, assign_errors
from rankagg.tables.guess.directions import direct_columns, direct_rows
from rankagg.tables.guess.keys import names_people
from rankagg.tables.guess.measures import assign_measures
from rankagg.tables.guess.orientation import Keys
from rankagg.tables.guess.repeats import settle_repeats, tell_rows_apart
from rankagg.tables.guess.samples import MOST_COLUMNS
from rankagg.tables.guess.scales import BALLOTS, settle_kind
from rankagg.tables.names import fold
from rankagg.tables.plan import ASKED, NAMED, Options, Plan, ask
from rankagg.tables.settings import TableSettings, weights_of
from rankagg.tables.table import Table
from rankagg.tables.vocabulary import (
    having,
    is_measure,
    is_numbered_voter,
    is_skill,
    role_among,
    role_of,
)
from rankagg.tables.wording import grid_parts, weights_in
from rankagg.tables.words import CRITERION, ELECTED, SYSTEM

_JUDGE_AND_CRITERION = re.compile(r"([^\W\d]+[ _]?(?:\d+|[A-Z]))(?: - |: |[ _.])(.+)")


def rows_plan(table: Table, settings: TableSettings, keys: Keys) -> Plan:
    """Which columns hold values, what tells the rows apart, and which way each value runs."""
    plan = Plan(table, settings, "long" if keys.voters else "rows")
    plan.assign("item", keys.items, ASKED if settings.item_column else "it names the rows")
    plan.assign("voter", keys.voters, ASKED if settings.voter_column else NAMED)
    if len(plan["item"]) < len(keys.items):
        raise table.refuse("a column cannot name both the voter and the item")
    plan.benchmark = settings.layout != "criteria" and _is_benchmark(plan)
    plan.private = not keys.voters and bool(having("item", table.columns, ELECTED))
    if keys.voters and (settings.count_column or not plan.benchmark):
        assign_count(plan)
    tell_rows_apart(plan)
    for weight in plan["count"] if plan["criterion"] and not settings.count_column else ():
        if table.determine(plan["criterion"], weight):
            plan.assign("weight", [weight], "it weighs the criteria")
    assign_measures(plan)
    assign_errors(plan)
    settle_repeats(plan)
    _check_several_items(plan)
    values = plan["value"]
    if plan["voter"]:
        several = len(values) > 1 and not plan.benchmark
        plan.layout = "criteria" if several or settings.layout == "criteria" else "long"
    _assign_weights(plan)
    if plan.layout == "rows" and not plan.benchmark:
        plan.private = plan.private or settings.name_voters is False
    names = [(grid_parts(column) or [column.name])[0] for column in values]
    items = len(keys.items[0].labels)
    if not settle_kind(plan, _first_ballots(plan), items, ["rating"] if plan["error"] else names):
        if plan.layout == "long" and len(values) == 1:
            direct_rows(plan, values[0].name)
        else:
            direct_columns(plan)
    _check_one_ranking(plan)
    if plan.layout == "rows":
        plan.judge_of = _judges_of_criteria(plan)
        plan.private = plan.private or plan.kind == "ranks"  # Those who rank are not judges.
        plan.private = not plan.may_name_voters()
    return plan


def _is_benchmark(plan: Plan) -> bool:
    """Whether the values are measurements on tasks, and not people's opinions."""
    if plan.settings.layout == "leaderboard":
        return True
    voters, numbers = plan["voter"], [column for column in plan.free if column.numeric]
    people = names_people(voters)
    if people or any(map(is_numbered_voter, numbers)) or having("item", plan["item"], ELECTED):
        return False
    if having("task", voters) and not having("task", voters, CRITERION):
        return True
    if any(SYSTEM.intersection(column.words) for column in plan["item"]):
        return True
    return any(is_measure(c.name) and role_of(c.name) not in ("cost", "rank") for c in numbers)


def _check_one_ranking(plan: Plan) -> None:
    """A voter's several columns of places under bare names need not be criteria to average."""
    values = plan["value"]
    bare = not any(role_of(c.name) or is_skill(c.name) or len(c.words) > 1 for c in values)
    asked = plan.settings.columns or plan.settings.layout
    if plan.layout == "criteria" and plan.kind == "ranks" and bare and not asked:
        readings: dict[str, Options] = {
            f"it is {plan.label(column)}": {"columns": plan.option([column])}
            for column in values[:6]
        }
        readings["they are to be averaged"] = {"columns": plan.option(values)}
        raise ask(plan.table, "several columns may hold each voter's ranks", readings)


def _judges_of_criteria(plan: Plan) -> dict[Column, str]:
    """The judge in each name such as "Judge 1 - Design", if all judges mark the same criteria."""
    found = {c: _JUDGE_AND_CRITERION.fullmatch(c.name) for c in plan["value"][: MOST_COLUMNS + 1]}
    pairs = {column: (said[1], said[2]) for column, said in found.items() if said}
    judges, criteria = ({pair[k] for pair in pairs.values()} for k in (0, 1))
    crossed = len(pairs) == len(plan["value"]) == len(judges) * len(criteria) > len(judges)
    if plan.kind == "ratings" and crossed and role_among(judges) == "voter":
        return {column: judge for column, (judge, _) in pairs.items()}
    return {}


def _check_several_items(plan: Plan) -> None:
    """If the column taken for the items holds one name, another must name them."""
    table = plan.table
    if plan.settings.item_column or len(plan["item"]) > 1 or len(plan["item"][0].labels) > 1:
        return
    others = [c for c in plan["voter"] + plan.unread if not c.numeric and len(c.sample) > 1]
    if others and plan.benchmark:
        readings: dict[str, Options] = {
            f"{plan.label(c)} names the items": {"item_column": plan.option([c])}
            for c in others[:6]
        }
        raise ask(table, "it names only one item", readings, plan["item"][0])


def _assign_weights(plan: Plan) -> None:
    """What each criterion or task counts for: by an option, or else as its name says."""
    table, values = plan.table, plan["value"]
    asked = {} if plan["criterion"] else weights_of(plan.settings.weights)
    in_rows = plan.row_names() if asked else set()
    for name, weight in asked.items():
        if fold(name) in in_rows:
            named = [[fold(cell) == fold(name) for cell in c.cells] for c in plan["voter"]]
            earlier = 1.0 if plan.row_weights is None else plan.row_weights
            plan.row_weights = np.where(np.any(named, axis=0), weight, earlier)
            continue
        for column in table.select([name]):
            if column not in values:
                raise table.refuse("it has a weight, and is not read as votes", column=column)
            plan.weights[column] = weight
    if not (asked or plan.benchmark) and 1 < len(values) <= MOST_COLUMNS:
        top = np.nan_to_num(plan.values.numbers).max()
        stated = weights_in([column.name for column in values], top)
        plan.weights = dict(zip(values, stated, strict=False))


def _first_ballots(plan: Plan) -> Floats:
    """The values of the first voters, as voters x values."""
    numbers = plan.values.numbers
    if not plan["voter"]:
        return numbers[:BALLOTS, :BALLOTS]
    voter: Ints = plan.table.groups(plan["voter"])[1]
    value = numbers[0]
    early = np.flatnonzero((voter < BALLOTS) & ~np.isnan(value))
    early = early[np.lexsort((value[early], voter[early]))]
    place = np.arange(len(early)) - np.searchsorted(voter[early], voter[early])
    early, place = early[place < BALLOTS], place[place < BALLOTS]
    ballots = np.full((voter[early].max(initial=0) + 1, place.max(initial=0) + 1), np.nan)
    ballots[voter[early], place] = value[early]
    return ballots
