"""Which of the numbers beside an item are its scores, and which are facts about it."""

from collections.abc import Mapping

import numpy as np

from rankagg.tables.cells import Column
from rankagg.tables.grades import strength
from rankagg.tables.guess.keys import is_key, is_timestamp, names_people
from rankagg.tables.guess.samples import (
    MOST_COLUMNS,
    are_marks,
    are_whole,
    correlation,
    sample,
    samples,
)
from rankagg.tables.guess.support import leave_out_strays
from rankagg.tables.guess.totals import find_totals, follow_total
from rankagg.tables.plan import ASKED, Options, Plan, ask
from rankagg.tables.values import holds_ticks, holds_times, holds_votes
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
from rankagg.tables.words import LABEL, MERIT, SUMMARY

_NO_SCORE: dict[Role | None, str] = {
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
    columns = _number_columns(plan)
    roles = {column: _role(plan, column) for column in columns}
    if any(c.numeric and c.sample and role not in _NO_SCORE for c, role in roles.items()):
        verdicts = [c for c in columns if not c.numeric and any(map(strength, c.sample))]
        roles |= dict.fromkeys(verdicts, "fact")
    if len(columns) > 1:
        _find_facts(plan, roles)
    find_totals(plan, [column for column, role in roles.items() if role not in _NO_SCORE], roles)
    for column, role in roles.items():
        if role in _NO_SCORE:
            plan.assign("unread", [column], _NO_SCORE[role])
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


def _find_facts(plan: Plan, roles: dict[Column, Role | None]) -> None:
    """Whatever its name, a column is no score if it counts the rows, or says the same each time.

    In a long table that is one which the voter alone fixes, or the item alone.
    """
    table, voters = plan.table, plan["voter"]
    scores = [c for c, role in roles.items() if role not in _NO_SCORE and c not in plan.directed]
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
    return facts if len(facts) == 1 else []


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
    if plan["voter"] and plan.benchmark and len(values) - len(parts) == 1:
        plan.assign("unread", parts, "each task votes once, by its main measure")
