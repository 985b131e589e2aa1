"""The plan for a table with a column for each item, and a row for each voter."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rankagg.numeric.arrays import Floats
from rankagg.tables.cells import Column, words_of
from rankagg.tables.grades import strength
from rankagg.tables.guess.companions import assign_count, assign_errors
from rankagg.tables.guess.directions import direct_rows
from rankagg.tables.guess.keys import is_timestamp, names_people
from rankagg.tables.guess.samples import MOST_COLUMNS, are_marks, are_whole, blends_in, samples
from rankagg.tables.guess.scales import (
    BALLOTS,
    look_like_ranks,
    settle_kind,
    strict_share,
)
from rankagg.tables.names import fold, quoted
from rankagg.tables.plan import ASKED, NAMED, Options, Plan, ask
from rankagg.tables.settings import TableSettings
from rankagg.tables.table import Table
from rankagg.tables.values import TICKS, holds_ticks, holds_votes, read_values, sample
from rankagg.tables.vocabulary import (
    having,
    is_detail,
    is_measure,
    measure_in,
    role_among,
    role_of,
    task_columns,
)
from rankagg.tables.wording import grid_parts
from rankagg.tables.words import CRITERION, JUDGE, RANK, RATING, SLOW, SOURCE

_ALSO_ITEMS = frozenset(["ward", "style", "progress", "time", "address"])
_TRIALS = ("contest", "occasion")


def columns_plan(table: Table, settings: TableSettings) -> Plan:
    """Which columns are items, and what their numbers are."""
    plan = Plan(table, settings, "columns")
    assign_count(plan)
    plan.assign("voter", table.select(settings.voter_column), ASKED)
    tasks = task_columns(plan["voter"] or table.columns)
    systems = role_among(table.header) == "item" or role_of(table.header[0]) in _TRIALS
    if systems and not tasks and not are_whole(sample(table, table.columns[-1])):
        tasks = [c for c in table.columns[:1] if not c.numeric and not is_detail(c)]
    plan.benchmark = bool(tasks) and not having("voter", table.columns)
    if settings.columns:
        plan.assign("value", table.select(settings.columns), ASKED)
    elif form := _form_grid(plan):
        plan.assign("value", form, "it is a row of the form's question")
    else:
        plan.assign("value", _vote_columns(plan), "it holds votes for an item")
    if not plan["value"]:
        raise table.refuse(
            "found no ballots, ranks, ratings or matches. Name their columns with --columns, and "
            "give --layout choices (a name in each cell), orders (several in a cell) or matches, "
            "or list the words used as ratings with --grades"
        )
    assign_errors(plan)
    if not settings.columns:
        _check_items(plan)
    if not plan["voter"]:
        texts = [column for column in plan.free if not column.numeric]
        free_tasks = [column for column in tasks if column in plan.free]
        plan.assign("voter", (having("voter", plan.free) or free_tasks or texts)[:1], NAMED)
    if plan.benchmark and plan["voter"] and plan["voter"][0].repeats:
        plan.assign("seed", having("seed", plan.free))
    folds = plan.benchmark and plan["voter"] and _come_equally_often(plan["voter"][0])
    if names_people(plan["voter"]) and plan["voter"][0].repeats:
        plan.assign("criterion", having("task", plan.free, CRITERION)[:1], "its marks are averaged")
    repeats = plan["seed"] or plan["criterion"] or folds or settings.average_repeats
    plan.averaged = bool(plan["voter"] and repeats)
    if not (plan.averaged or settings.layout or settings.columns):
        _check_one_row_each(plan)
    said = ["rating"] if plan["error"] else _questions(plan["value"])
    if not settle_kind(plan, plan.values.numbers.T[:BALLOTS], len(plan["value"]), said):
        direct_rows(plan, said[0])
    return plan


def _come_equally_often(tasks: Column) -> bool:
    """Whether each task has several rows, as many as the others: those are its folds or runs."""
    uses = np.bincount(tasks.kinds[1])
    return bool(uses.min() == uses.max() > 1) and len(uses) > 1


def _check_one_row_each(plan: Plan) -> None:
    """A judge with many rows is likely to mark something else in each."""
    judges = having("voter", plan["voter"], JUDGE - SOURCE)
    if not judges or 2 * judges[0].kinds[0] > len(plan.table):
        return
    others = [c for c in plan.free if len(c.sample) > 1 and c.repeats and not is_detail(c)]
    readings: dict[str, Options] = {
        f"{plan.label(c)} names the items": {"item_column": plan.option([c])} for c in others[:3]
    }
    if readings:
        readings["each column is an item"] = {"layout": "columns"}
        raise ask(plan.table, "each judge has several rows", readings, judges[0])


def _questions(votes: Sequence[Column]) -> list[str]:
    """What the items' names say of the values: a form's question, or the words that all share."""
    parts = list(filter(None, map(grid_parts, votes)))
    if len(parts) == len(votes):
        return [question for question, _ in parts]
    shared = set.intersection(*(set(column.name.split()) for column in votes))
    shared |= set.intersection(*(set(column.words) for column in votes))
    first = votes[0]
    return [" ".join(dict.fromkeys(w for w in [*first.name.split(), *first.words] if w in shared))]


def _vote_columns(plan: Plan) -> list[Column]:
    others = ("id", "task", "seed", "summary") if plan.benchmark else ("id",)
    columns = [
        column
        for column in plan.free
        if column.named or not plan.table.header_row
        if not is_detail(column) and role_of(column.name) not in others
    ]
    if any(map(is_timestamp, plan.table.columns)):  # Google Forms adds this to a quiz.
        columns = [column for column in columns if column.name != "Score"]
    unvoted = {c for c in columns if not (c.sample or c.name.endswith("?") or having("count", [c]))}
    votes = [c for c in columns if c in unvoted or holds_votes(c, plan.settings)]
    ticked = list(filter(holds_ticks, columns))
    if unvoted.issuperset(votes) and len(set(ticked) - unvoted) > 1:
        return ticked
    graded = [c for c in votes if not c.numeric and any(strength(x) is not None for x in c.sample)]
    numeric = [column for column in votes if column.numeric]
    if len(graded) > 2 and len(numeric) > 2:
        readings: dict[str, Options] = {
            f"you want {plan.listing(some, 2)}": {"columns": plan.option(some)}
            for some in (numeric, graded)
        }
        raise ask(plan.table, "it holds several questions", readings)
    if len(graded) > len(numeric):
        said = {fold(label) for column in graded for label in column.sample}
        ticks = ticked if not said.isdisjoint(["maybe", *TICKS, "oui", "non"]) else []
        first, last = graded[0].number, graded[-1].number
        words = [c for c in columns if c.sample and said.issuperset(map(fold, c.sample))]
        alike = {*graded, *ticks, *words}
        return [c for c in columns if c in alike or first < c.number < last]
    return _without_facts(plan, [column for column in votes if column not in graded])


def _without_facts(plan: Plan, votes: list[Column]) -> list[Column]:
    """Without the columns that are named for something else, and do not hold what the rest do.

    An item may be called Price or Max.
    """
    table = plan.table
    stems = Counter(word for column in votes for word in set(column.words) & (RANK | RATING | SLOW))
    stem = next((word for word, count in stems.items() if 2 * count > max(4, len(votes))), None)
    usual = [c for c in votes if (stem in c.words if stem else not role_of(c.name))]
    others = [column for column in table.besides(usual) if column in votes]
    if len(usual) < 2 or not others or len(votes) > MOST_COLUMNS:
        return votes
    numbers = samples(table, usual)
    for column in others:
        own, sums = sample(table, column), np.nansum(numbers, axis=0)
        summed = any(np.allclose(own, total, atol=0.051) for total in (sums, sums / len(usual)))
        unlike = not _is_like_votes(own, numbers) if column.sample else bool(stem)
        if role_of(column.name) == "summary" and summed:
            plan.assign("unread", [column], "it sums up other columns")
        elif unlike:
            plan.assign("unread", [column], "it is a fact, not a vote")
    return [column for column in votes if column not in plan.uses]


def _is_like_votes(own: Floats, votes: Floats) -> bool:
    """Whether a column completes some ranks, or blends in with some ratings."""
    if strict_share(votes.T) == 1:
        return look_like_ranks(np.vstack([votes, own]).T)
    places = are_whole(votes) and np.isin(own[~np.isnan(own)], range(len(votes) + 2)).all()
    return bool(places) or blends_in(own, votes)


def _form_grid(plan: Plan) -> list[Column]:
    """The columns of the one question that asks about several items, if there is one."""
    asked: dict[tuple[str, ...], dict[Column, str]] = {}
    for column in plan.free:
        if parts := grid_parts(column):
            asked.setdefault(tuple(words_of(parts[0])), {})[column] = parts[0]
    grids = [grid for grid in asked.values() if len(grid) > 1]
    grids = [grid for grid in grids if any(holds_votes(c, plan.settings) for c in grid)] or grids
    if len(grids) > 1:
        readings: dict[str, Options] = {
            f"you want {quoted(min(grid.values()))}": {"columns": plan.option(list(grid))}
            for grid in grids[:12]
        }
        raise ask(plan.table, "it holds several questions", readings)
    return [column for grid in grids for column in grid]


def _check_items(plan: Plan) -> None:
    """Take in a column that completes the ranks, and ask about one that may be no item."""
    table, votes = plan.table, plan["value"]
    if len(votes) == 1 and (RANK | RATING).issuperset(votes[0].words):
        raise table.refuse("say which column names the items with --item-column")
    if len(votes) < 2 or all(map(grid_parts, votes)):
        return
    ballots = _first_ballots(plan, votes)
    if not (plan.settings.layout or plan.settings.kind) and _list_numbered_items(ballots):
        ways: dict[str, Options] = {
            "each row lists the numbers of its choices, best first": {
                "layout": "choices",
                "columns": plan.option(votes),
            },
            "each cell ranks its column's item": {"kind": "ranks"},
            "each cell rates its column's item": {"kind": "ratings"},
        }
        raise ask(table, "its short rows leave out the last columns, and skip ranks", ways)
    measures = {measure_in(column.name) for column in votes if is_measure(column.name)} - {None}
    if measures and not (plan.settings.layout or plan.benchmark or are_marks(ballots)):
        _check_not_measures(plan)
    for column in filter(is_detail, plan.free):  # A candidate may be called Ward.
        serial = column.words in (["id"], ["index"]) or having("voter", [column])
        if len(column.sample) <= max(11, len(votes) + 1) and column.numeric and not serial:
            wider = sorted([*votes, column], key=lambda c: c.number)
            more = _first_ballots(plan, wider)
            rated = not look_like_ranks(ballots) and votes[0].number < column.number
            rated = rated and _ALSO_ITEMS.issuperset(column.words)
            if strict_share(more) > strict_share(ballots) or (rated and are_marks(more)):
                votes, ballots = wider, more
                plan.assign("value", votes, "it holds votes for an item")
    count = None if plan.settings.count_column else plan.first("count")
    if count and len(count.sample) <= len(votes) + 1:  # An item may be called Weight.
        wider = sorted([*votes, count], key=lambda c: c.number)
        if strict_share(ballots) < 0.5 < strict_share(_first_ballots(plan, wider)):
            readings: dict[str, Options] = {
                "it is an item": {"columns": plan.option(wider)},
                "it counts voters": {"count_column": plan.option([count])},
            }
            raise ask(table, "it may be an item or a count", readings, count)
    odd = _odd_column(ballots) if ballots.shape[1] == len(votes) > 2 else None
    if odd is not None:
        readings = {
            "it is to be left out": {"columns": plan.option(votes[:odd] + votes[odd + 1 :])},
            "it is an item too": {"columns": plan.option(votes)},
            "it names the items, one in each row": {"item_column": plan.option([votes[odd]])},
        }
        if plan.settings.layout:
            readings.popitem()
        raise ask(table, "its numbers are unlike the others", readings, votes[odd])


def _check_not_measures(plan: Plan) -> None:
    """Columns such as Accuracy and Loss measure the rows, though no column of text names those."""
    first = plan.table.columns[0]
    if sum(bool(is_measure(c.name) or measure_in(c.name)) for c in plan["value"]) > 1:
        readings: dict[str, Options] = {
            f"{plan.label(first)} names the items": {"item_column": plan.option([first])},
            "each column is an item": {"layout": "columns"},
        }
        raise ask(plan.table, "its columns look like measures, and none names the rows", readings)


def _first_ballots(plan: Plan, columns: Sequence[Column]) -> Floats:
    if columns == plan["value"]:
        return plan.values.numbers.T[:BALLOTS]
    heads = [column.take(np.arange(min(len(plan.table), BALLOTS))) for column in columns]
    return read_values(plan.table, heads, plan.settings).numbers.T


def _list_numbered_items(ballots: Floats) -> bool:
    """Whether rows fill from the left with different numbers up to k, as lists of choices do."""
    given = ~np.isnan(ballots)
    numbered = np.isin(ballots[given], np.arange(1, ballots.shape[1] + 1)).all()
    gaps = (given[:, 1:] > given[:, :-1]).any()
    if gaps or not numbered or (np.diff(np.sort(ballots, axis=1)) == 0).any():
        return False
    return bool((np.nan_to_num(ballots).max(axis=1) > given.sum(axis=1)).sum() > 1)


def _odd_column(ballots: Floats) -> int | None:
    """A column that numbers the rows, dwarfs the others, or alone keeps them from being ranks."""
    if look_like_ranks(ballots):
        return None
    if len(ballots) > 4 and (np.diff(ballots[:, 0]) == 1).all():
        return 0
    tops = np.nan_to_num(np.abs(ballots)).max(axis=0)
    top = int(tops.argmax())
    if tops[top] > len(tops) and look_like_ranks(np.delete(ballots, top, axis=1)):
        return top
    rest = np.delete(tops, top).max()
    return top if rest and np.nanmedian(np.abs(ballots[:, top])) / 3 > rest else None
