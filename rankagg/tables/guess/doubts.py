"""The signs that more may not be better in a column, and the question that follows."""

import re
from collections.abc import Mapping

import numpy as np

from rankagg.numeric.arrays import Floats
from rankagg.tables.cells import Column
from rankagg.tables.grades import strength
from rankagg.tables.guess.keys import names_people
from rankagg.tables.guess.samples import (
    MOST_COLUMNS,
    are_marks,
    are_near_full_marks,
    are_whole,
    blends_in,
    consensus,
    correlation,
    opposed,
    samples,
)
from rankagg.tables.guess.support import FULL_MARKS
from rankagg.tables.guess.totals import total_of
from rankagg.tables.names import quoted
from rankagg.tables.plan import NAMED, AmbiguousError, Options, Plan, ask
from rankagg.tables.values import ROWS, holds_times, sample
from rankagg.tables.vocabulary import (
    direction_of,
    having,
    is_detail,
    is_measure,
    is_numbered_voter,
    is_skill,
    rank_columns,
    stated_direction,
)
from rankagg.tables.wording import ANCHOR, grid_parts
from rankagg.tables.words import HARM, NO_CUSTOM, RACER


def check_higher_is_usual(plan: Plan, columns: list[Column], scored: bool) -> None:
    """Ask unless more is better by custom. `scored` says that the columns are called scores."""
    table = plan.table
    asked = plan.settings.voter_column or plan.settings.layout == "criteria"
    people = names_people(plan["voter"]) or (asked and not plan.benchmark)
    people = people or any(map(is_numbered_voter, columns))
    if people or (plan.layout == "columns" and not plan.benchmark and _is_a_poll(plan, columns)):
        _check_anchors(plan, columns)
        return
    problem = f"it does not say which way {plan.listing(columns, 3)} runs"
    skills = sum(is_skill(column.name) for column in columns) if plan.layout != "columns" else 0
    if 2 * skills >= len(columns):
        return
    if any(NO_CUSTOM.intersection(column.words) for column in table.columns):
        raise direction_question(plan, columns, problem)
    if plan.layout == "rows":
        check_not_rising(plan, columns)
    numbers = samples(table, columns[:MOST_COLUMNS])
    if _lists_highest_first(plan, columns):
        return
    if (scored or skills > 1) and (numbers > 0).any():
        return
    if plan["voter"] and plan.layout != "columns" and not plan.benchmark:
        raise direction_question(plan, columns, problem)  # A round or a race gives no marks.
    if are_marks(numbers):
        return
    if having("item", plan["item"], RACER) or _are_golf_rounds(columns, numbers):
        raise direction_question(plan, columns, problem)
    if not _look_like_scores(plan, numbers):
        problem = f"the numbers in {plan.listing(columns, 3)} may be scores, or errors or times"
        raise direction_question(plan, columns, problem)


def check_not_rising(plan: Plan, columns: list[Column]) -> None:
    """Tables list the best first, so one that is sorted upwards is likely to hold errors."""
    total = total_of(plan, columns)
    key = total or columns[0]
    numbers = sample(plan.table, key)
    steps = np.diff(numbers[~np.isnan(numbers)])
    if any(column.name == "#" for column in plan.table.columns) or (total and plan.benchmark):
        enough = 2
    else:
        enough = 4 if total or plan.benchmark or (numbers * 100 % 1 > 0.01).any() else 9
    if (steps > 0).sum() >= enough and (steps < 0).mean() <= 0.05:
        problem = f"it lists the lowest {plan.label(key)} first, and does not say which is better"
        raise direction_question(plan, columns, problem)


def check_against_the_rest(plan: Plan, unknown: list[Column]) -> None:
    """Ask about columns that put last what the others agree to put first.

    Among people's marks that is only one judge's taste, unless the table has its own ranking.
    """
    table, values = plan.table, plan["value"]
    if len(table) < (3 if len(values) > 2 else 5) or len(values) < 2 or plan["voter"]:
        return
    merits = {column: _merit(plan, column) for column in values}
    sure = [c for c in values if _is_sure(c) and plan.direction_reasons[c] == NAMED]
    doubtful = [c for c in values if c not in sure and (c in unknown or c not in plan.parts_of)]
    if plan.ranked_by:
        guide = -sample(table, plan.ranked_by)
    else:
        guide = consensus([merits[c] for c in sure or (values[:1] if len(values) == 2 else values)])
    against = [column for column in doubtful if opposed(merits[column], guide)]
    if against and (sure or plan.ranked_by):  # One may just miss the bar that its kin pass.
        theirs = consensus([merits[column] for column in against])
        against = [c for c in doubtful if c in against or correlation(merits[c], theirs) >= 0.7]
    usual = [column for column in values if column not in against]
    if not against or not usual:
        return
    guide = consensus([merits[column] for column in usual])
    agreed = np.mean([correlation(merits[column], guide) for column in usual]) >= 0.7
    if not (plan.ranked_by or (agreed and (plan.benchmark or sure))):
        scale = samples(table, usual)
        against = [c for c in against if agreed and _lie_apart(sample(table, c), scale)]
    if against:
        problem = f"the numbers in {plan.listing(against)} run against the rest"
        raise direction_question(plan, against, problem)


def check_own_ranking(plan: Plan) -> None:
    """Ask if the directions that names gave would turn the table's own ranking upside down."""
    table, values = plan.table, plan["value"]
    ranks = [column for column in rank_columns(plan.unread) if column.numeric]
    if len(ranks) != 1 or plan["voter"] or any(stated_direction(c.name) for c in values):
        return
    merit = consensus([_merit(plan, column) for column in values])
    if len(table) > 2 and correlation(merit, sample(table, ranks[0])) > 0.9:
        problem = f"{plan.label(ranks[0])} puts first what {plan.listing(values, 3)} would put last"
        raise direction_question(plan, values, problem)


def check_harms_in_passing(plan: Plan) -> None:
    """Ask about a task such as Error detection, if its numbers are just like the others' scores."""
    table, values = plan.table, plan["value"]
    higher = [column for column in values if column not in plan.lower]
    lower = [c for c in values if c in plan.lower and plan.direction_reasons[c] == NAMED]
    unsure = [column for column in lower if not _is_sure(column) and not holds_times(column)]
    for column in unsure if len(higher) > 1 else ():
        own = sample(table, column)
        if are_near_full_marks(own) and blends_in(own, samples(table, higher)):
            problem = f"{plan.label(column)} may be a task, or what goes wrong"
            raise direction_question(plan, [column], problem)


def direction_question(plan: Plan, columns: list[Column], problem: str) -> AmbiguousError:
    """Which way some columns run. Those that fall as the others rise may differ from them."""
    everything = len(columns) == len(plan["value"])
    readings: dict[str, Options] = {
        f"{better} is better in {plan.listing(columns, 3)}": {
            "higher_is_better": higher if everything else plan.directions(columns, higher)
        }
        for better, higher in (("lower", False), ("higher", True))
    }
    falling = _falling(plan, columns) if plan.layout != "columns" else []
    if 0 < len(falling) < len(columns):
        mixed = plan.directions(columns, True) | plan.directions(falling, False)
        readings[f"lower is better only in {plan.listing(falling, 3)}"] = {
            "higher_is_better": mixed
        }
    if not everything:
        rest = [column for column in plan["value"] if column not in columns]
        readings["they are to be left out"] = {"columns": plan.option(rest)}
    apart = not (plan.settings.columns or plan.parts_of)  # A total runs as its parts do.
    for total in plan.totals[:1] if apart else []:
        readings[f"{plan.label(total)} alone ranks the items"] = {"columns": plan.option([total])}
    return ask(plan.table, problem, readings)


def _is_a_poll(plan: Plan, columns: list[Column]) -> bool:
    """Whether a grid holds what people give: marks, or whole points, or answers in a form."""
    numbers = plan.values.numbers[:MOST_COLUMNS, :ROWS]
    unlabelled = not plan["voter"] or is_detail(plan["voter"][0])
    return unlabelled or are_whole(2 * numbers) or any(map(grid_parts, columns))


def _check_anchors(plan: Plan, columns: list[Column]) -> None:
    """A scale that is spelled out in unknown words may start at either end."""
    for text in (columns[0].name, plan.values.legend):
        anchors = {found[1]: found[0] for found in ANCHOR.finditer(text[:2000])}
        if len(anchors) > 1 and not _rise(anchors):
            first = anchors[min(anchors, key=int)].strip()
            problem = f"it does not say whether {quoted(first)} is the good end"
            raise direction_question(plan, columns, problem)


def _rise(anchors: Mapping[str, str]) -> bool:
    """Whether the known grades among the steps of a scale get better as their numbers rise."""
    steps = [strength(anchors[number].lstrip("0123456789")) for number in sorted(anchors, key=int)]
    known = [step for step in steps if step is not None]
    return len(known) > 1 and known[0] < known[-1]


def _falling(plan: Plan, columns: list[Column]) -> list[Column]:
    """Those of some columns that fall as the other values, or the table's own ranking, improve."""
    table = plan.table
    guides = [-sample(table, c) for c in having("rank", plan.unread) if c.numeric]
    guides = guides or [_merit(plan, c) for c in plan["value"] if c not in columns]
    if not guides or len(columns) > MOST_COLUMNS:
        return []
    guide = consensus(guides)
    return [column for column in columns if correlation(guide, sample(table, column)) < 0]


def _look_like_scores(plan: Plan, numbers: Floats) -> bool:
    """Benchmarks share one scale. Sites and judges may each have their own."""
    if plan.benchmark:
        return are_near_full_marks(numbers)
    given = [own[~np.isnan(own)] for own in numbers]
    scales = (5, 10, 20, 50, 100) if are_whole(2 * numbers) else FULL_MARKS
    each = all(are_near_full_marks(own, scales) for own in given if len(own))
    return each or are_near_full_marks(numbers, scales)


def _lists_highest_first(plan: Plan, columns: list[Column]) -> bool:
    table = plan.table
    if plan.layout != "rows" or len(table) < 4:
        return False
    keys = [
        sample(table, total_of(plan, columns) or columns[0]),
        consensus([sample(table, column) for column in columns]),
    ]
    return any((np.diff(key) < 0).any() and not (np.diff(key) > 0).any() for key in keys)


def _are_golf_rounds(columns: list[Column], numbers: Floats) -> bool:
    rounds = all(re.fullmatch(r"(r|rd|round|day) ?\d", " ".join(c.words)) for c in columns)
    return rounds and are_whole(numbers) and not (numbers < 58).any()


def _is_sure(column: Column) -> bool:
    """Whether a column's direction is beyond doubt. That of "Error detection" is not."""
    if stated_direction(column.name) or is_measure(column.name):
        return True
    words = column.words
    in_passing = HARM.intersection(words[:-1]) and words[-1] != "rate"
    return bool(direction_of(column.name)) and not in_passing


def _lie_apart(one: Floats, others: Floats) -> bool:
    """Whether some numbers lie outside the rest. One judge's marks do not, however contrary."""
    return not ((one <= np.nanmax(others)).any() and (one >= np.nanmin(others)).any())


def _merit(plan: Plan, column: Column) -> Floats:
    numbers = sample(plan.table, column)
    return -numbers if column in plan.lower else numbers
