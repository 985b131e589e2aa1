"""Which of the numbers beside an item vote."""

from collections.abc import Mapping

import numpy as np

from rankagg.tables.cells import Column
from rankagg.tables.guess.keys import names_people
from rankagg.tables.guess.roles import NO_SCORE, number_roles
from rankagg.tables.guess.samples import MOST_COLUMNS, are_whole, correlation, samples
from rankagg.tables.guess.support import leave_out_strays
from rankagg.tables.guess.totals import find_totals, follow_total
from rankagg.tables.plan import ASKED, Options, Plan, ask
from rankagg.tables.vocabulary import (
    Role,
    direction_of,
    is_numbered_voter,
    is_score,
    is_skill,
    measure_in,
    role_of,
)
from rankagg.tables.words import MERIT, SUMMARY

_ERRORS = frozenset(["mse", "rmse", "mae", "mape", "mase", "wer"])
_DERIVED = frozenset(["norm", "nom", "normalized", "normalised", "scaled", "round", "rounded"])


def assign_measures(plan: Plan) -> None:
    """Give the use "value" to the columns that vote, and say of each other why it does not."""
    table, settings = plan.table, plan.settings
    asked = table.select(settings.columns)
    if settings.value_column:
        asked = [table.column(settings.value_column)]
    if asked:
        plan.assign("value", [column for column in asked if column not in plan.uses], ASKED)
    else:
        _sort_out(plan)
    if not plan["value"]:
        raise table.refuse(
            "found no ranks or ratings. Name their columns with --columns, or list the words "
            "used as ratings with --grades"
        )


def _sort_out(plan: Plan) -> None:
    roles = number_roles(plan)
    find_totals(plan, [column for column, role in roles.items() if role not in NO_SCORE], roles)
    for column, role in roles.items():
        if role in NO_SCORE:
            plan.assign("unread", [column], NO_SCORE[role])
        else:
            plan.assign("value", [column])
    if not follow_total(plan, roles):
        _weigh_against_others(plan, roles)
    values = plan["value"]
    if not any(column.sample for column in values) and (instead := _next_best(roles)):
        plan.assign("unread", values, "it is empty")
        values = instead
    plan.assign("value", sorted(values, key=lambda column: column.number), "it holds scores")
    _drop_idle(plan)
    _follow_standings(plan)
    leave_out_strays(plan)
    _choose_headline(plan)


def _weigh_against_others(plan: Plan, roles: Mapping[Column, Role | None]) -> None:
    """See whether the ranks or times that were passed over are the votes, and not those kept."""
    scores = plan["value"]
    costs = [column for column, role in roles.items() if role == "cost"]
    ranks = [column for column, role in roles.items() if role == "rank" and column.name != "#"]
    if plan["voter"] and len(ranks) == 1 and not plan.benchmark:
        marked = len(scores) > 2 or any(is_score(column.name) for column in scores)
        if not (marked and names_people(plan["voter"])):
            plan.assign("unread", scores, f"{plan.label(ranks[0])} is the voter's verdict")
            plan.assign("value", ranks)
            return
    names = [column.name for column in scores]
    named_so = any(direction_of(x) or is_score(x) or is_skill(x) or role_of(x) for x in names)
    side_effects = all(direction_of(x) == "lower" and not measure_in(x) for x in names)
    if scores and side_effects and len(costs) > 2 * len(scores):  # As errors beside latencies.
        plan.assign("value", costs)
        return
    if not scores or named_so or any(map(is_numbered_voter, scores)):
        return
    for others in (costs, ranks if len(ranks) > 1 else []):
        if len(others) > 2 * len(scores) and are_whole(samples(plan.table, scores)):
            plan.assign("unread", scores, f"the items are ranked by {plan.listing(others, 2)}")
            plan.assign("value", _without_totals(others))
            return
        if others and (len(scores) == 1 or len(scores) < len(others)):
            readings: dict[str, Options] = {
                f"it is {plan.listing(columns)}": {"columns": plan.option(columns)}
                for columns in (others, scores)
            }
            raise ask(plan.table, "it does not say what ranks the items", readings)


def _next_best(roles: Mapping[Column, Role | None]) -> list[Column]:
    """What ranks the items where no column holds plain scores."""
    for wanted in ("summary", "cost", "rank", "error", "count"):
        found = [c for c, role in roles.items() if role == wanted and c.name != "#"]
        if found:
            return _without_totals(found)
    facts = [column for column, role in roles.items() if role in ("fact", "rank")]
    numbered = len({tuple(c.words[:-1]) for c in facts}) == 1  # As Level 1 and Level 2 are.
    return facts if len(facts) == 1 or (numbered and len(facts[0].words) > 1) else []


def _without_totals(columns: list[Column]) -> list[Column]:
    whole = SUMMARY | {"final"}
    return [column for column in columns if whole.isdisjoint(column.words)] or columns


def _drop_idle(plan: Plan) -> None:
    """Pass over measures that are the same in every row, or that repeat another on a new scale."""
    values = plan["value"]
    constant = [column for column in values if len(column.sample) < 2]
    if plan.benchmark and len(plan.table) > 2 and len(constant) < len(values):
        plan.assign("unread", constant, "it has one value only")
    tests = [column for column in values if measure_in(column.name) == "pvalue"]
    if any(measure_in(column.name) in MERIT | _ERRORS for column in values):
        plan.assign("unread", tests, "it tests a result, and is none")
    derived = [column for column in values if _DERIVED.intersection(column.words)]
    if len(plan.table) < 10 or not derived or len(values) > MOST_COLUMNS:
        return
    numbers = dict(zip(values, samples(plan.table, values), strict=True))
    for column in derived:
        for other in values[: values.index(column)]:
            rising = numbers[column][np.argsort(numbers[other], kind="stable")]
            if not (np.diff(rising) < 0).any() and correlation(numbers[other], numbers[column]) > 0:
                plan.assign("unread", [column], f"it repeats {plan.label(other)}")
                break


def _follow_standings(plan: Plan) -> None:
    """A league table is ranked by its points, and its losses and goals against are no merits."""
    names = {"".join(column.words): column for column in plan["value"]}
    points = names.get("pts") or names.get("points")
    if points and names.keys() & {"w", "won", "wins"} and names.keys() & {"l", "lost", "losses"}:
        others = [column for column in plan["value"] if column is not points]
        plan.assign("unread", others, f"the standings go by {plan.label(points)}")


def _choose_headline(plan: Plan) -> None:
    """On several tasks, precision and recall are parts of a measure, and the tasks vote once."""
    values = plan["value"]
    parts = [c for c in values if "".join(c.words) in ("precision", "recall")]
    lone = len(values) - len(parts) == 1 and plan.directed.isdisjoint(parts)
    if plan["voter"] and plan.benchmark and lone:
        plan.assign("unread", parts, "each task votes once, by its main measure")
