"""Matches from the columns of a file or a frame."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from rankagg.data.entries import Item, as_frame, encode, is_blank, numbers
from rankagg.data.matches import verdicts
from rankagg.data.matches.records import Matches, by_first_appearance, cluster_codes
from rankagg.errors import InputError
from rankagg.numeric.arrays import Bools, Floats, Ints
from rankagg.tables.cells import Column, group_rows
from rankagg.tables.guess.matches import EXPECTED, match_plan
from rankagg.tables.names import normalized_name
from rankagg.tables.plan import Plan
from rankagg.tables.settings import TableSettings
from rankagg.tables.table import Table


class TableMatches(NamedTuple):
    """The matches in a table, the row that each comes from, and the rows left out by reason."""

    matches: Matches
    rows: Ints
    set_aside: dict[str, Bools]


def table_matches(plan: Plan, items: Iterable[Item] | None = None) -> TableMatches:
    """The checked matches in a table. A stated result overrules the scores."""
    table, count = plan.table, plan.first("count")
    labels, sides = table.names(*plan["side"])
    tallies = _tallies(plan)
    scores, scored = _scores(plan) if tallies is None else (tallies[:, :2], False)
    unplayed: Bools = (np.isnan(scores[:, 0]) & np.isnan(scores[:, 1])) | (sides.max(axis=0) < 0)
    alone = (sides[0] == sides[1]) & ~unplayed
    mirrored = _mirrored(plan, sides, scores, ~unplayed & ~alone)
    rows = np.flatnonzero(~unplayed & ~alone & ~mirrored)
    weights = table.numbers(count)[rows] if count else np.ones(len(rows))
    if tallies is None:
        scores = scores[rows]
    else:
        at, outcome = np.nonzero(np.nan_to_num(tallies[rows]))
        rows, scores = rows[at], np.array([[1.0, 0], [0, 1], [0, 0]])[outcome]
        weights = weights[at] * tallies[rows, outcome]
    items, sides = by_first_appearance([*labels, None], sides.T[rows], items)
    clusters = cluster_codes(table.names(plan.cluster)[1][0][rows]) if plan.cluster else None
    matches = Matches(items, sides, scores, weights, scored, clusters)
    if fault := matches.fault():
        raise table.refuse(fault[1], rows[fault[0]])
    set_aside = {"no result": unplayed, "an item against itself": alone}
    return TableMatches(matches, rows, set_aside | {"a match listed from both sides": mirrored})


def frame_matches(frame: Any, items: Iterable[Item] | None, cluster: str | None) -> TableMatches:
    """The matches in a pandas, polars or pyarrow frame."""
    table = _Frame(frame)
    plan = match_plan(table, TableSettings(cluster_column=cluster))
    if not plan:
        raise InputError(f"a frame of matches needs {EXPECTED}; this one has {table.header}")
    return table_matches(plan, items)


def _tallies(plan: Plan) -> Floats | None:
    """Each row's wins for either side and its draws, if these are counts and not flags."""
    if not plan["wins"]:
        return None
    columns = plan["wins"] + plan["draw"]
    words = [word for column in columns for word in _words(plan.table, column)[0]]
    if np.isin(words, verdicts.YES + verdicts.NO).all():
        return None
    tallies = np.zeros((len(plan.table), 3))
    tallies[:, : len(columns)] = np.column_stack([plan.table.numbers(c) for c in columns])
    return tallies


def _mirrored(plan: Plan, sides: Ints, scores: Floats, played: Bools) -> Bools:
    """The rows that repeat a match from the other side.

    Some rows may, if the sides are team and opponent and a date tells. Otherwise all must pair up,
    and only a date or such sides show that they are no rematches.
    """
    mirrored, rows = np.zeros(len(played), dtype=bool), np.flatnonzero(played)
    dated, swapped = bool(plan["date"]), (sides[0] > sides[1])[rows]
    some_may = plan.per_side and dated
    all_may = (plan.per_side or (dated and not plan.fixed_sides)) and 2 * swapped.sum() == len(rows)
    if plan.winner_first or not (some_may or all_may) or not len(rows):
        return mirrored
    results = np.where(swapped[:, None], scores[rows, ::-1], scores[rows]).T
    dates = [plan.table.names(column)[1][0][rows] for column in plan["date"]]
    facts = (
        np.unique(fact, return_inverse=True)
        for fact in [*np.sort(sides[:, rows], axis=0), *results, *dates]
    )
    firsts, game = group_rows([(len(kinds), codes) for kinds, codes in facts])
    opposite = swapped != swapped[firsts[game]]
    pairs = np.minimum(np.bincount(game, opposite), np.bincount(game, ~opposite))
    later = np.flatnonzero(opposite)[np.argsort(game[opposite], kind="stable")]
    nth = np.arange(len(later)) - np.searchsorted(game[later], game[later])
    if some_may or 2 * pairs.sum() == len(rows):
        mirrored[rows[later[nth < pairs[game[later]]]]] = True
    return mirrored


def _scores(plan: Plan) -> tuple[Floats, bool]:
    """Each row's scores, and whether they are real ones. If not, a win is 1 to 0."""
    leads, scores = _stated(plan)
    if plan["score"]:
        scores = np.column_stack([plan.table.numbers(column) for column in plan["score"]])
    if scores is not None:
        scores = -scores if plan.lower or plan.settings.higher_is_better is False else scores
        if leads is None:
            return scores, True
        by_score = np.sign(scores[:, 0] - scores[:, 1])
        if plan.winner_first and not (plan["draw"] or plan["result"]):
            leads = np.where(by_score == 0, 0, leads)
        leads = np.where(np.isnan(leads), by_score, leads)
        if np.array_equal(leads, by_score, equal_nan=True):
            return scores, True
        plan.notes.append(
            "The scores are not used: some are missing, or differ from the stated result."
        )
    assert leads is not None
    return np.column_stack([np.maximum(leads, 0), np.maximum(-leads, 0)]), False


def _stated(plan: Plan) -> tuple[Floats | None, Floats | None]:
    """What columns other than scores say: each row's lead (1, 0, -1 or NaN), or its scores."""
    table, result, draw = plan.table, plan.first("result"), plan.first("draw")
    leads = scores = None
    if plan.winner_first:
        leads = _winner_first(table, plan["side"][0], result)
    elif plan["wins"]:
        first, second = (_flag(table, column) for column in plan["wins"])
        leads = np.where(first | second, first * 1.0 - second, np.nan if draw else 0.0)
    elif result:
        leads, scores = _results(plan, result)
    if leads is not None and draw:
        leads[_flag(table, draw)] = 0
    return leads, scores


def _winner_first(table: Table, winner: Column, result: Column | None) -> Floats:
    words, codes = _words(table, winner)
    nameless = np.isin(words, ("draw", "tie"))[codes]
    if nameless.any():
        problem = "a draw needs both names: put them in these columns, and yes in a column 'draw'"
        raise table.refuse(problem, int(nameless.argmax()), winner)
    if result is None:
        return np.ones(len(codes))
    words, codes = _words(table, result)
    level = [verdicts.DRAWN.fullmatch(w) or len(set(verdicts.scoreline(w))) == 1 for w in words]
    return np.array([0.0 if drawn else 1.0 for drawn in level])[codes]


def _results(plan: Plan, column: Column) -> tuple[Floats | None, Floats | None]:
    """Read a whole column one way: as scores, as the winners' names, or as words for the sides."""
    table, sides = plan.table, plan["side"]
    words, codes = _words(table, column)
    unplayed = np.array([bool(verdicts.UNPLAYED.fullmatch(word)) for word in words])[codes]
    drawn = np.array([bool(verdicts.DRAWN.fullmatch(word)) for word in words])[codes]
    lines = np.array([verdicts.scoreline(word) or (np.nan, np.nan) for word in words])[codes]
    _, (first, second, named) = table.names(*sides, column)
    known = verdicts.side_words([side.name for side in sides], column.name, words)
    readings = [
        np.select([named < 0, named == first, named == second], [np.nan, 1, -1], np.nan),
        np.array([known.get(w, known.get(_bare(w), np.nan)) for w in words], dtype=float)[codes],
        np.sign(lines[:, 0] - lines[:, 1]),
    ]
    leads = min(readings, key=lambda leads: np.count_nonzero(np.isnan(leads) & ~drawn))
    unknown = np.isnan(leads) & ~drawn & ~unplayed
    if unknown.any():
        row = int(unknown.argmax())
        problem = "does not say who won. Write the winner's name, draw, or a score such as 2-1"
        raise table.refuse(f"{words[codes[row]][:40]!r} {problem}", row, column)
    if leads is readings[-1] and not drawn.any() and not plan["score"]:
        return None, lines
    return np.where(np.isnan(leads) & drawn, 0, leads), None


def _bare(word: str) -> str:
    """A word without spaces and punctuation, unless it is a number."""
    return word if word[-1:].isdigit() and not word[0].isalpha() else normalized_name(word)


def _words(table: Table, column: Column) -> tuple[list[str], Ints]:
    labels, codes = table.names(column)
    return [*map(verdicts.spelled, labels), ""], codes[0]


def _flag(table: Table, column: Column) -> Bools:
    words, codes = _words(table, column)
    unknown = ~np.isin(words, verdicts.YES + verdicts.NO)[codes]
    if unknown.any():
        raise table.refuse("expected yes or no, 1 or 0", int(unknown.argmax()), column)
    return np.isin(words, verdicts.YES)[codes]


class _Frame(Table):
    """A frame as a table. Its cells stay in it, so that labels keep their types and spellings."""

    def __init__(self, frame: Any) -> None:
        self.frame, self.encoded = as_frame(frame), cache(self._encoded)
        rows = np.arange(1, len(self.frame) + 1)
        names = enumerate(map(str, self.frame.columns), 1)
        super().__init__("", [Column((), rows, name, True, k) for k, name in names], rows)

    def names(self, *columns: Column, declared: Sequence[str] = ()) -> tuple[list[Any], Ints]:
        own = list(map(self.encoded, columns))
        labels, _ = encode([label for found, _ in own for label in found], None)
        codes = np.stack([encode(found, labels)[1][cells] for found, cells in own])
        filled = np.array([not is_blank(label) and label != "" for label in labels], dtype=bool)
        return list(compress(labels, filled)), np.where(filled, np.cumsum(filled) - 1, -1)[codes]

    def numbers(self, column: Column) -> Floats:
        return numbers(self.frame[:, column.number - 1].to_numpy(), f"cell of {column.name!r}")

    def _encoded(self, column: Column) -> tuple[Sequence[Item], Ints]:
        return encode(self.frame[:, column.number - 1].to_list(), None)
