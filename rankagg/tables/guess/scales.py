"""Whether numbers are ranks or ratings."""

from collections.abc import Mapping, Sequence

import numpy as np

from rankagg.numeric.arrays import Bools, Floats
from rankagg.tables.guess.samples import MOST_COLUMNS, consensus, correlation, samples
from rankagg.tables.names import split_list
from rankagg.tables.plan import ASKED, Options, Plan, ask
from rankagg.tables.settings import Kind
from rankagg.tables.values import sample
from rankagg.tables.vocabulary import direction_of, having, is_skill, rank_columns, role_of
from rankagg.tables.wording import kind_named, low_is_best
from rankagg.tables.words import GIVEN_NAMES

BALLOTS = 2000
"""The ballots that are looked at."""


def settle_kind(plan: Plan, ballots: Floats, items: int, names: Sequence[str]) -> bool:
    """Set the plan's kind, and return whether that, or the wording, also settled the direction.

    Args:
        ballots: Some of the values, as ballots x items.
        items: How many items there are.
        names: What each column says of its values: a question, or a measure.
    """
    values, higher = plan.values, plan.settings.higher_is_better
    low_wins = low_is_best(f"{plan.table.title} {names[0]} {values.legend}")
    _check_no_filler(plan, ballots)
    plan.kind, why = _kind(plan, ballots, items, names, low_wins)
    if plan.kind == "ranks":
        if values.grades or higher is True or isinstance(higher, Mapping):
            raise plan.table.refuse("grades, and numbers with a direction, need --kind ratings")
        if not plan["voter"] or plan.layout == "columns":
            _check_from_one(plan)
        plan.direct(plan["value"], True, f"ranks: {why}")
    elif isinstance(higher, bool):
        plan.direct(plan["value"], not higher, ASKED)
    elif low_wins is not None and not higher:
        plan.direct(plan["value"], low_wins, "the wording says which end is best")
    elif values.kind and not higher:
        plan.direct(plan["value"], values.kind == "ranks", "the cells' words say so")
    else:
        return False
    return True


def strict_share(ballots: Floats) -> float:
    """The share of ballots that hold 1 to k once each."""
    ranks = _ascending(ballots)
    return float(_all(ranks, ranks == np.arange(1, ranks.shape[1] + 1)).mean()) if len(ranks) else 0


def look_like_ranks(ballots: Floats) -> bool:
    """Whether enough ballots count up from 1, and few are such as only a scale of marks gives."""
    ranks = _ascending(ballots)
    if not len(ranks) or ranks[:, 0].min() < 1:
        return False
    items, top = ranks.shape[1], np.nanmax(ranks)
    places = np.arange(1, items + 1)
    opens = np.diff(ranks, prepend=0) != 0
    tied_without_first = (ranks[:, 0] > 1) & ~opens.all(axis=1) & (ranks[:, 0] < top)
    if tied_without_first.mean() > 0.15:
        return False
    if items > 4 and ((ranks[:, 3] == 1) & (ranks[:, -1] == items)).mean() > 0.15:
        return False  # Some tools count down from k, and leave the rest at 1.
    if top == items > 3:  # CIVS and Elekto give the last rank to all that a voter leaves alone.
        counting = _all(ranks, (ranks == places) | (ranks == top)) & (ranks[:, 0] == 1)
        if counting.mean() >= (0.6 if items <= 5 else 0.25):
            return True
    first = np.maximum.accumulate(np.where(opens, places, 0), axis=1)
    last = np.where(np.roll(opens, -1, axis=1), places, np.inf)[:, ::-1]
    middle = (first + np.minimum.accumulate(last, axis=1)[:, ::-1]) / 2
    dense = _all(ranks, ranks == np.cumsum(opens, axis=1))
    proper = _all(ranks, ranks == first) | _all(ranks, ranks == middle) | dense
    share = strict_share(ballots)
    return share >= 0.6 or (share >= 1 / 3 and bool(proper.all()))


def _kind(
    plan: Plan, ballots: Floats, items: int, names: Sequence[str], low_wins: bool | None
) -> tuple[Kind, str]:
    """The options decide, or else the cells' words, the names, or last the numbers."""
    settings = plan.settings
    if settings.kind or settings.higher_is_better is not None:
        return settings.kind or plan.values.kind or "ratings", ASKED
    if plan.values.kind:
        return plan.values.kind, "the cells' words say so"
    if low_wins is not None:  # "5 is best" outweighs the word "rank".
        ranks = low_wins and not (ballots < 1).any()
        return "ranks" if ranks else "ratings", "the wording says which end is best"
    too_fine = _look_like_ratings(ballots, items)
    named = {_kind_named(name) for name in names if name not in GIVEN_NAMES or len(names) < 3}
    if named == {None}:
        named = {kind_named(plan.values.legend) or kind_named(plan.table.title)}
    loosely = len(names[0].split()) > 3 and too_fine  # People also ask to "rank" out of 10.
    if named == {"ratings"} or (named == {"ranks"} and not loosely):
        return "ranks" if "ranks" in named else "ratings", "the wording says so"
    if look_like_ranks(ballots) and "ratings" not in named and not _total_speaks_of_points(plan):
        return "ranks", "the ballots count up from 1"
    several = plan.layout != "columns" and plan["voter"] and len(plan["value"]) > 1
    several = several or (plan.layout == "rows" and 2 * sum(map(is_skill, names[:50])) > len(names))
    marks = too_fine or several or plan.layout == "criteria" or _tie_without_first(ballots)
    if marks and named != {"ranks"}:
        return "ratings", "the numbers are no places"
    if kind := _kind_by_own_ranking(plan):
        return kind, "the table's own ranking says so"
    readings: dict[str, Options] = {
        "they are ranks, and 1 is best": {"kind": "ranks"},
        "they are ratings, and more is better": {"kind": "ratings"},
    }
    if too_fine or (ballots == 0).any():
        del readings["they are ranks, and 1 is best"]
        readings["less is better"] = {"kind": "ratings", "higher_is_better": False}
    if (ballots == 0).any():
        readings["they are ranks, and 0 means unranked"] = {"kind": "ranks", **plan.blanks(["0"])}
    raise ask(plan.table, "its numbers may be ranks or ratings", readings)


def _tie_without_first(ballots: Floats) -> bool:
    """Whether most of a fair number of ballots tie some items, and put none at 1 or below."""
    values = _ascending(ballots)
    tied = (np.diff(values) == 0).any(axis=1) & (values[:, 0] > 1)
    return bool(np.isfinite(values).sum() >= 20 and tied.mean() > 0.6)


def _kind_by_own_ranking(plan: Plan) -> Kind | None:
    """Ranks rise with a table's column of places, and ratings fall."""
    table = plan.table
    for column in rank_columns(plan.unread) if plan.layout == "rows" and len(table) > 3 else ():
        together = consensus(list(samples(table, plan["value"][:MOST_COLUMNS])))
        agreement = correlation(sample(table, column), together)
        if abs(agreement) >= 0.7:
            return "ranks" if agreement > 0 else "ratings"
    return None


def _total_speaks_of_points(plan: Plan) -> bool:
    """Points may run from 1 to k as ranks do. A total named for them, or falling, says so."""
    for total in having("summary", plan.unread) if plan.layout == "rows" else ():
        steps = np.diff(sample(plan.table, total))
        if kind_named(total.name) == "ratings" or ((steps < 0).sum() > 1 and (steps <= 0).all()):
            return True
    return False


def _kind_named(name: str) -> Kind | None:
    measured = direction_of(name) and role_of(name) != "rank" and len(name.split()) < 7
    return kind_named(name) or ("ratings" if measured else None)


def _check_no_filler(plan: Plan, ballots: Floats) -> None:
    """Programs write -1 for no value. Among numbers that are all above 0, it may be that."""
    settings, low = plan.settings, ballots <= 0
    said = settings.kind or settings.higher_is_better is not None or having("rating", plan["value"])
    if said or not low.any():
        return
    if (ballots[low] == -1).all() and len(np.unique(ballots[ballots > 0])) > 3:
        spellings = {x for c in plan["value"] for x in c.labels[:1000] if x.startswith("-1")}
        readings: dict[str, Options] = {
            "it means no value": plan.blanks(sorted(spellings)),
            "it is a rating": {"kind": "ratings"},
        }
        raise ask(plan.table, "it holds -1 among numbers that are all above 0", readings)


def _check_from_one(plan: Plan) -> None:
    numbers = plan.values.numbers
    low = numbers[numbers < 1]
    if len(low):
        layer, row = np.argwhere(numbers < 1)[0]
        column = plan["value"][plan.values.origin[layer]]
        readings: dict[str, Options] = {
            "the lowest number is best": {"kind": "ratings", "higher_is_better": False}
        }
        if (low == low[0]).all() and column.cell(row) not in split_list(plan.settings.na):
            readings[f"{low[0]:g} means unranked"] = plan.blanks([column.cell(row)])
        problem = f"row {plan.table.rows[row]}, column {column.number}: ranks start at 1"
        raise ask(plan.table, problem, readings)


def _look_like_ratings(ballots: Floats, items: int) -> bool:
    """Whether the numbers are too fine or too large to be places, or are ticks or stars from 0."""
    values = _ascending(ballots)
    if not len(values) or values[:, 0].min() < 0 or (np.abs(np.modf(values)[0] % 0.5) > 0).any():
        return True
    untied = not (np.diff(values) == 0).any() and values.shape[1] > 4
    if untied and (values[:, 0] == 1).mean() >= 0.5 and np.nanmax(values) <= 3 * items:
        return False  # They may be places among more items than are listed.
    if np.nanmax(values) <= 1 or (np.nanmax(values, axis=1) > items).mean() > 0.5:
        return True
    if values[:, 0].min() > 0:
        return False
    as_ranks = strict_share(np.where(values == 0, np.nan, values)), strict_share(values + 1)
    return len(values) > 3 and max(as_ranks) < 0.25


def _ascending(ballots: Floats) -> Floats:
    ranks = np.sort(ballots, axis=1)
    return ranks[~np.isnan(ranks[:, 0])]


def _all(ranks: Floats, fits: Bools) -> Bools:
    return np.all(fits | np.isnan(ranks), axis=1)
