"""The columns that go with the votes: their counts and their standard errors."""

import re

import numpy as np

from rankagg.tables.cells import Column
from rankagg.tables.plan import ASKED, Options, Plan, ask
from rankagg.tables.values import sample
from rankagg.tables.vocabulary import having, is_detail, role_of
from rankagg.tables.words import ERROR


def assign_count(plan: Plan) -> None:
    """Find the column that says how many voters each row stands for."""
    table, settings = plan.table, plan.settings
    if settings.count_column:
        plan.assign("count", _unused(plan, [table.column(settings.count_column)]), ASKED)
        return
    asked = table.select(settings.columns)
    found = [c for c in having("count", plan.free) if c.numeric and c not in asked]
    if len(found) > 1:
        readings: dict[str, Options] = {
            f"it is {plan.label(column)}": {"count_column": plan.option([column])}
            for column in found
        }
        raise ask(table, "several columns may say how many voters a row stands for", readings)
    plan.assign("count", found)


def check_no_ballot_count(plan: Plan) -> None:
    """Where no ballot is there twice, a column of numbers beside them may hold counts."""
    ranks = plan.layout == "columns" and plan.kind == "ranks"
    if (
        plan["count"]
        or plan.settings.columns
        or not (ranks or plan.layout in ("choices", "orders"))
    ):
        return
    ballots = list(zip(*(column.codes[:2000].tolist() for column in plan["value"]), strict=True))
    serials = [[str(k + start) for k in range(len(ballots))] for start in (0, 1)]
    for column in plan.unread if len(set(ballots)) == len(ballots) else ():
        known = is_detail(column) and column.words not in (["number"], ["total"])
        known = known or role_of(column.name) == "contest" or column.words == ["total", "points"]
        known = known or (ranks and column.words[:1] not in (["n"], ["num"], ["number"]))
        if column.numeric and not known and column.cells[:2000] not in serials:
            readings: dict[str, Options] = {
                "it does": {"count_column": plan.table.option([column])},
                "each row is one voter": {
                    "layout": plan.layout,
                    "columns": plan.option(plan["value"]),
                },
            }
            raise ask(plan.table, "it may say how many voters cast each ballot", readings, column)


def assign_errors(plan: Plan) -> None:
    """Give each column of values its standard errors, if each has such a column."""
    table, settings = plan.table, plan.settings
    if settings.error_column:
        plan.assign("error", _unused(plan, table.select(settings.error_column)), ASKED)
        if len(plan["error"]) != len(plan["value"]):
            raise table.refuse("--error-column needs one column for each of the --columns")
        return
    errors = [
        c for c in plan.unread + plan["value"] if ERROR.intersection(c.words[-1:]) and c.numeric
    ]
    if not errors:
        return
    votes = [column for column in plan["value"] if column not in errors]
    by_stem = {_stem(column): column for column in errors}
    pairs = {vote: by_stem[_stem(vote)] for vote in votes if _stem(vote) in by_stem}
    bare = having("error", errors)
    if not pairs and len(votes) == len(bare) == 1 and (plan["voter"] or not settings.columns):
        pairs = {votes[0]: bare[0]}
    paired = [error for vote, error in pairs.items() if not _are_complements(plan, vote, error)]
    if len(set(paired)) == len(set(plan["value"]) - set(paired)):
        plan.assign("error", paired)
    else:
        plan.assign("unread", paired, "other columns of values have no standard errors")


def _unused(plan: Plan, columns: list[Column]) -> list[Column]:
    """Refuse columns that have a use already, unless they are values and others stay."""
    for column in columns:
        use = plan.uses.get(column, ("unread",))[0]
        if use not in ("unread", "value", "date") or plan["value"] == [column]:
            raise plan.table.refuse("it cannot have two roles", column=column)
    return columns


def _stem(column: Column) -> str:
    """What "accuracy_mean" and "accuracy std error" share."""
    return re.sub(rf"( (mean|avg|standard|std|{'|'.join(ERROR)}))+$", "", " ".join(column.words))


def _are_complements(plan: Plan, one: Column, other: Column) -> bool:
    """Whether two columns add up to a whole, as an accuracy and its error rate do."""
    total = sample(plan.table, one) + sample(plan.table, other)
    return bool(np.allclose(total, 1, atol=0.002) or np.allclose(total, 100, atol=0.2))
