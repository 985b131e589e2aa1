"""What each column of numbers beside an item is: by its name, as far as its numbers agree."""

import re

import numpy as np

from rankagg.tables.cells import Column
from rankagg.tables.grades import strength
from rankagg.tables.guess.keys import is_key, is_timestamp, names_people
from rankagg.tables.guess.samples import (
    MOST_COLUMNS,
    are_marks,
    are_whole,
    blends_in,
    consensus,
    correlation,
    samples,
)
from rankagg.tables.plan import Plan
from rankagg.tables.values import holds_ticks, holds_times, holds_votes, sample
from rankagg.tables.vocabulary import (
    KEYS,
    Role,
    direction_of,
    is_detail,
    is_numbered_voter,
    is_score,
    is_skill,
    measure_in,
    role_of,
    stated_direction,
)
from rankagg.tables.words import CERTAIN_FACT, LABEL

NO_SCORE: dict[Role | None, str] = {
    "rank": "it is the table's own ranking",
    "summary": "it sums up other columns",
    "error": "it is a standard error",
    "spread": "it is a spread or a bound",
    "cost": "it is a cost or a speed, not a score",
    "count": "it is a count, not a score",
    "fact": "it is a fact, not a score",
    "seed": "it numbers the runs",
    **dict.fromkeys(["id", "item", "task", "variant", "contest", "occasion"], "it is a label"),
}
_DOUBTFUL = ("fact", "cost", "spread", "task", "variant", "contest", "occasion")


def number_roles(plan: Plan) -> dict[Column, Role | None]:
    """The role of each column that could hold votes. That of scores is not in `NO_SCORE`."""
    columns = _number_columns(plan)
    roles = {column: _role(plan, column) for column in columns}
    if len(columns) > 1:
        _part_grades_from_numbers(roles)
        _find_facts(plan, roles)
        _find_scores(plan, roles)
    return roles


def _number_columns(plan: Plan) -> list[Column]:
    """The columns that could hold votes. Among voters' columns, an empty one is a blank ballot."""
    table, settings = plan.table, plan.settings
    errors = table.select(settings.error_column)
    columns = [c for c in plan.free if (c.named or not table.header_row) and c not in errors]
    may_be_blank = not (plan.benchmark or plan["voter"])
    numbers = [
        c
        for c in columns
        if holds_votes(c, settings) or (may_be_blank and not c.sample and not is_detail(c))
    ]
    if any(column.sample for column in numbers):
        return numbers
    return [column for column in columns if holds_ticks(column) and not is_detail(column)]


def _role(plan: Plan, column: Column) -> Role | None:
    """The role of a column of numbers, or None for scores. One given a direction holds such."""
    role = role_of(column.name)
    if is_numbered_voter(column) or (role == "voter" and len(column.words) == 1):
        return "id" if plan["voter"] or is_timestamp(column) else None
    if column in plan.directed and role != "summary":
        return None
    if role == "cost" and stated_direction(column.name):
        return None
    if column.words in (["best"], ["worst"]) and len(column.sample) > 2:
        return "spread"
    if column.words == ["result"] and not plan["voter"]:
        return "summary"
    if role is None and holds_times(column):
        return "cost"
    if role in (None, "voter") and is_detail(column):
        return "fact"
    criterion = column.name.endswith("?") or is_skill(column.name)
    doubtful = role == "cost" or (role == "fact" and criterion)
    if doubtful and not plan.benchmark and are_marks(sample(plan.table, column)):
        return None  # Price may be a criterion.
    if role in KEYS and not LABEL.intersection(column.words) and _holds_marks(plan, column):
        return None
    return role


def _holds_marks(plan: Plan, column: Column) -> bool:
    """Whether a column called Team, Agent or Execution holds the marks for that, and no labels."""
    if not is_key(plan.table, column):
        return True
    on_a_sheet = plan["voter"] and not plan.benchmark and are_marks(sample(plan.table, column))
    return bool(on_a_sheet) and role_of(column.name) != "occasion"


def _part_grades_from_numbers(roles: dict[Column, Role | None]) -> None:
    """Beside marks, Accept is a decision. Beside one unknown number, it is the mark."""
    scores = [column for column, role in roles.items() if column.sample and role not in NO_SCORE]
    grades = [c for c in scores if not c.numeric and any(map(strength, c.sample))]
    numbers = [column for column in scores if column.numeric]
    if grades and numbers:
        name = numbers[0].name
        marks = len(numbers) > 1 or is_score(name) or is_skill(name) or direction_of(name)
        roles |= dict.fromkeys(grades if marks else numbers, "fact")


def _find_facts(plan: Plan, roles: dict[Column, Role | None]) -> None:
    """Whatever its name, a column is no score if it counts the rows, or says the same each time.

    In a long table that is one which the voter alone fixes, or the item alone.
    """
    table, voters = plan.table, plan["voter"]
    scores = [c for c, role in roles.items() if role not in NO_SCORE and c not in plan.directed]
    facts = []
    if voters and plan["item"][0].repeats and len(voters[0].labels) > 1:
        ranks = [column for column, role in roles.items() if role == "rank"]
        unsure = [c for c in scores + ranks if not is_skill(c.name) and len(c.sample) > 2]
        unsure += [c for c in scores if plan.benchmark and not direction_of(c.name)]
        facts = [c for c in unsure if any(table.determine(k, c) for k in (voters, plan["item"]))]
    elif len(table) > 3:
        unsure = [c for c in scores[:1] if not (direction_of(c.name) or is_numbered_voter(c))]
        counting = [c for c in unsure if (np.diff(sample(table, c)) == 1).all()]
        facts = [] if are_whole(samples(table, scores[:20] or [*roles])) else counting
    if any(role in (None, "rating", "rank", "cost") for c, role in roles.items() if c not in facts):
        roles |= dict.fromkeys(facts, "fact")


def _find_scores(plan: Plan, roles: dict[Column, Role | None]) -> None:
    """A name such as Language, Size or Max does not rule out numbers just like the scores."""
    table = plan.table
    scores = [column for column, role in roles.items() if role not in NO_SCORE and column.sample]
    bare = [column for column in scores if not measure_in(column.name)]
    least = 1 if names_people(plan["voter"]) else 2
    if not least <= len(bare) <= MOST_COLUMNS or any(map(is_numbered_voter, scores)):
        return
    doubtful = [c for c, role in roles.items() if role in _DOUBTFUL and len(c.words) < 3]
    extremes = len(table.find({"min", "max", "lo", "hi", "low", "high", "best", "worst"})) > 1
    for column in doubtful:
        if CERTAIN_FACT.intersection(column.words) or re.search(r"[(#$_]", column.name):
            continue
        own, others = sample(table, column), samples(table, bare)
        rises = not plan.benchmark or correlation(own, consensus(list(others))) >= 0.5
        if blends_in(own, others) and rises and not (extremes and roles[column] == "spread"):
            roles[column] = None
            plan.bare.add(column)
