"""A column whose name says nothing votes only if its numbers are like those of one that does."""

import re
from collections.abc import Sequence

import numpy as np

from rankagg.numeric.arrays import Floats
from rankagg.tables.cells import Column
from rankagg.tables.guess.samples import (
    MOST_COLUMNS,
    are_near_full_marks,
    are_whole,
    consensus,
    correlation,
    on_one_scale,
    opposed,
    samples,
)
from rankagg.tables.plan import Options, Plan, ask
from rankagg.tables.table import Table
from rankagg.tables.values import holds_times, sample
from rankagg.tables.vocabulary import (
    Better,
    direction_of,
    is_measure,
    is_numbered_voter,
    is_score,
    is_skill,
    measure_in,
    role_of,
)
from rankagg.tables.words import VOTER

FULL_MARKS = (1, 5, 10, 100)
"""What ratings are out of."""


def named_direction(column: Column) -> Better | None:
    """The direction that a column's name gives, or its cells if they are times."""
    return direction_of(column.name) or ("lower" if holds_times(column) else None)


def named_directions(plan: Plan) -> dict[Column, Better | None]:
    """The same for each column of values, in the light of the others."""
    values = plan["value"]
    named = {column: named_direction(column) for column in values}
    named |= dict.fromkeys(plan.bare.intersection(values))
    short = [column for column in values if re.fullmatch(r"[A-Za-z]\d?", column.name)]
    if not all(named[column] for column in short):  # Beside R1, R2 is a round.
        named |= dict.fromkeys(short)
    parts = [column for column in values if column in plan.parts_of]
    if len({named[column] for column in parts}) > 1:  # What is averaged runs one way.
        named |= {column: None for column in parts if not is_measure(column.name)}
    return named


def merit(table: Table, columns: Sequence[Column]) -> Floats:
    """Each row's mean place in some columns, with more for better as far as their names say."""
    signs = (-1 if named_direction(column) == "lower" else 1 for column in columns)
    return consensus([sign * sample(table, c) for sign, c in zip(signs, columns, strict=True)])


def find_twins(
    table: Table, columns: Sequence[Column], measures: Sequence[Column]
) -> dict[Column, Column]:
    """For each column that improves as the known measures do, one of them whose scale it shares.

    Less is better by likeness only beside a technical measure, and on more evidence.
    """
    if not measures:
        return {}
    guide, twins = merit(table, measures), {}
    higher = [c for c in measures if named_direction(c) == "higher"]
    lower = [c for c in measures if named_direction(c) == "lower" and measure_in(c.name)]
    for column in columns:
        own = sample(table, column)
        agreement = correlation(own, guide)
        falls = agreement <= -0.7 and len(table) > 3
        alike = higher if agreement >= 0.5 else lower if falls else []
        if twin := next((c for c in alike if on_one_scale(own, sample(table, c))), None):
            twins[column] = twin
    return twins


def find_strays(plan: Plan) -> list[Column]:
    """The columns of values for which neither their names nor their numbers speak."""
    table, values = plan.table, [column for column in plan["value"] if column.sample]
    if not 1 < len(values) <= MOST_COLUMNS or all(map(is_numbered_voter, values)):
        return []
    named = named_directions(plan)
    measures = [column for column in values if named[column]]
    scores = [c for c in values if not named[c] and _is_called_score(plan, c)]
    unknown = [column for column in values if column not in measures + scores]
    if not unknown:
        return []
    numbers = {column: sample(table, column) for column in values}
    if 2 * len(unknown) > len(values):  # Then the usual ones among them are the tasks or voters.
        usual = _largest_family(numbers, unknown)
        scores += usual if len(usual) > len(values) - len(unknown) else []
    guide = merit(table, measures + scores)
    fractions = _are_measurements(samples(table, measures + scores))
    twins = find_twins(table, unknown, measures)

    def is_supported(column: Column) -> bool:
        own = numbers[column]
        rises = correlation(own, guide) >= 0.5
        few_levels = are_whole(own) and 2 * len(column.sample) <= min(len(table), 6)
        if plan.benchmark and fractions and few_levels and not rises:
            return False  # It is a setting.
        if column in scores or any(on_one_scale(own, numbers[other]) for other in scores):
            return True
        like_a_score = are_near_full_marks(own, (1, 100) if plan.benchmark else FULL_MARKS)
        return (rises and like_a_score) or column in twins

    return [column for column in unknown if not is_supported(column)]


def leave_out_strays(plan: Plan) -> None:
    """Pass over a few such columns among many others. If they are many, they may be the votes."""
    table, values = plan.table, plan["value"]
    if sum(map(is_numbered_voter, values)) > 1:
        _keep_to_judges(plan)
        return
    strays = find_strays(plan)
    rest = [column for column in values if column not in strays and column.sample]
    if not strays or not rest:
        return
    if _are_measurements(samples(table, rest)):
        counts = [column for column in strays if are_whole(sample(table, column))]
        plan.assign("unread", counts, "it holds whole numbers among measurements")
        strays = [column for column in strays if column not in counts]
    guide = merit(table, rest)
    if any(opposed(sample(table, column), guide) for column in strays):
        return  # It is likely to be a measure of which less is better.
    named = [c for c in rest if named_direction(c) or _is_called_score(plan, c)]
    if strays and len(strays) <= max(min(1, len(named)), len(named) // 2, len(rest) // 3):
        plan.assign("unread", strays, "nothing says what it is, or which way it runs")
        plan.notes.append(
            f"Nothing says which way {plan.listing(strays)} runs. To count a column, name it in "
            "--higher-is-better or --lower-is-better."
        )


def _is_called_score(plan: Plan, column: Column) -> bool:
    name = column.name
    if column in plan.parts_of or column in plan.directed or role_of(name) == "summary":
        return True
    return is_score(name) or is_skill(name)


def _are_measurements(numbers: Floats) -> bool:
    """Whether some column mostly holds fractions."""
    return bool(((numbers % 1 > 0).sum(axis=1) > np.isfinite(numbers).sum(axis=1) / 2).any())


def _largest_family(numbers: dict[Column, Floats], columns: list[Column]) -> list[Column]:
    """The most columns that share a scale with one of them. Fractions come before counts."""
    centres = [column for column in columns if not are_whole(numbers[column])] or columns
    centres = centres[:: 1 + len(centres) // 8]
    families = ([c for c in columns if on_one_scale(numbers[c], numbers[one])] for one in centres)
    return max(families, key=len)


def _keep_to_judges(plan: Plan) -> None:
    """Beside numbered judges, only numbers such as they give may be another judge's."""
    table, values = plan.table, plan["value"]
    judges = list(filter(is_numbered_voter, values))
    others = [c for c in values if not is_numbered_voter(c) and c not in plan.directed]
    if not others:
        return
    marks = samples(table, judges[:MOST_COLUMNS])
    given = {label for judge in judges for label in judge.sample}
    doubtful = []
    for column in others:
        own = sample(table, column)
        alike = column.sample.keys() <= given
        if not alike and (is_score(column.name) or not on_one_scale(own, marks.ravel())):
            plan.assign("unread", [column], "it is no judge's mark")
        elif not (alike and VOTER.intersection(column.words)):
            doubtful.append(column)
    if doubtful:
        values = plan["value"]
        readings: dict[str, Options] = {
            "they are to be left out": {
                "columns": plan.option([c for c in values if c not in doubtful])
            },
            "they count too": {"columns": plan.option(values)},
        }
        raise ask(table, f"the numbers in {plan.listing(doubtful)} may be no votes", readings)
