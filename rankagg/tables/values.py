"""Cells as numbers: marks, places in words, grades, ticks and times."""

import re
from collections.abc import Collection, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

import numpy as np

from rankagg.errors import InputError
from rankagg.numeric.arrays import Bools, Floats
from rankagg.tables.cells import NO_VALUE, Column, is_number_like, parse_numbers, words_of
from rankagg.tables.grades import known_scale, strength
from rankagg.tables.names import fold, normalized_name, quoted, split_list
from rankagg.tables.settings import Kind, TableSettings
from rankagg.tables.table import Table
from rankagg.tables.vocabulary import role_of
from rankagg.tables.wording import ordinal

ROWS = 1000
"""The rows that a guess looks at."""

NO_OPINION = re.compile(
    "noopinion|abstain(ed)?|(i)?(dont|donot)know|notsure|unsure|cantsay|conflict|coi|recused"
    "|notapplicable|unfamiliar(na)?|keineangabe|sansavis|(didnot|didnt)(attend|use|see|try)"
    "|(havent|havenot|not|didnt|never)(seen?|tried|try|read|used?)(it)?"
)
"""Cells with which a voter compares an item with nothing, as `normalized_name` spells them."""
NO_VOTE = re.compile(
    f"undervote|skipped|blank|unranked|notranked|nopreference|{NO_OPINION.pattern}"
)
TICKS = dict.fromkeys(
    ["x", "yes", "y", "true", "approve", "pass", *"\u2713\u2714\u2705\u2611"], "1"
)
TICKS |= dict.fromkeys(
    ["no", "n", "false", "disapprove", "fail", "", *"\u2717\u2718\u274c\u2610"], "0"
)

_LABELLED = re.compile(
    r"(\d+) ?[-\u2013(=:] ?[^\W\d]\D*|(\d+(?:[.,]\d+)?) ?(?i:stars?|points?|pts?)"
)
_DRESSED = re.compile(
    r"(?:T-?|=)(\d+)|(\d+)[=T]"  # A shared place.
    r"|\*\*(.+)\*\*"  # Bold, from Markdown.
    r"|(-?[\d.,]+%?) ?(?:\(?(?:\u00b1|\+/?-) ?[\d.,]+%?\)?|\([\d.]+\))"  # With its spread.
    r"|([\d.,]+) ?(?:/|out of) ?(?:5|10|20|100)"
)
_OUT_OF = re.compile(r"[\d.,]+ ?(?:/|out of) ?(5|10|20|100)")
_ENDS = {"best": 1, "most": 1, "1": 1, "": 0, "0": 0, "worst": -1, "least": -1, "-1": -1}
_TWO_SCORES = re.compile(r"(\d+\.?\d*)/(\d+\.\d+)|(\d+\.\d+)/(\d+)")
_CLOCK = re.compile(r"\d{1,4}(:[0-5]\d){1,2}(\.\d+)?")
_WHEN = frozenset(words_of("start end completion submitted at hora heure uhrzeit"))
_UNPLACED = re.compile(r"DN[FSCQ]|DS?Q|RET|NC|WD|CUT|NR", re.IGNORECASE)
"""What stands for the place of one who did not finish."""
_STARS = re.compile("([\u2605\u2b50]\ufe0f?)+\u2606*")


class Values(NamedTuple):
    """Row k of `numbers` comes from column `origin[k]`. A cell that names two ranks needs two.

    `kind` is what the cells' own words say, and `legend` holds cells such as "5 - Excellent".
    """

    numbers: Floats
    origin: list[int]
    kind: Kind | None = None
    grades: Sequence[str] = ()
    legend: str = ""


def holds_votes(column: Column, settings: TableSettings) -> bool:
    """Whether a column holds numbers, places in words, or grades."""
    if column.numeric:
        return True
    key = holds_votes, str(settings.grades)
    if key not in column.memo:
        column.memo[key] = (
            says_best_and_worst(column)
            or _names_ends(column)
            or _holds_words_for_votes(column, settings)
        )
    return column.memo[key]


def holds_ticks(column: Column) -> bool:
    """Whether each cell says yes or no, as an x or an empty cell does."""
    return all(fold(label).removesuffix("\ufe0f") in TICKS for label in column.sample)


def holds_times(column: Column) -> bool:
    """Whether a column holds durations such as 1:02.5. Under a bare name, 9:30 is a time of day."""
    if holds_times not in column.memo:  # It is asked for each cell.
        column.memo[holds_times] = _holds_times(column)
    return column.memo[holds_times]


def _holds_times(column: Column) -> bool:
    first = next((label for label in islice(column.sample, 5) if _CLOCK.fullmatch(label)), None)
    if first is None or _WHEN.intersection(column.words):
        return False
    if role_of(column.name) == "cost":
        return True
    bare = role_of(column.name) in (None, "summary", "seed")
    long = any(re.match(r"(2[4-9]|[3-9]\d):", label) for label in column.sample)
    return bare and ("." in first or first.count(":") == 2 or long)


def says_best_and_worst(column: Column) -> bool:
    """Whether a column marks the best and the worst of each set, in words or as 1 and -1."""
    if len(column.labels) > len(_ENDS) or {"rank", "rating"}.intersection(column.words):
        return False
    ends = set(map(_end, column.labels))
    called_so = not {"choice", "best", "bw"}.isdisjoint(column.words)
    return {1, -1} <= ends and None not in ends and (called_so or not column.numeric)


def stray_words(table: Table, columns: Sequence[Column]) -> list[str]:
    """The words that stand among some columns' numbers, as DNF may."""
    found: dict[str, None] = {}
    for column in columns:
        if column.floats is None and np.isfinite(sample(table, column)).any():
            bare = (_bare(label, column) for label in column.labels[:1000])
            words = (x for x in bare if fold(x) not in NO_VALUE and not re.search(r"[\d@]", x))
            found |= dict.fromkeys(words)
    return list(found)


def without_opinion(column: Column) -> Bools:
    """The cells that say "No opinion"."""
    if column.floats is not None:
        return np.zeros(len(column.codes), dtype=bool)
    said = [bool(NO_OPINION.fullmatch(normalized_name(label))) for label in column.labels]
    return np.array(said).take(column.codes)


def read_values(
    table: Table, columns: Sequence[Column], settings: TableSettings, row_is_item: bool = False
) -> Values:
    """The numbers in some columns, with NaN where there is no vote."""
    each = list(range(len(columns)))
    ballot_axis = 1 if row_is_item else 0
    if not settings.grades and settings.kind != "ranks" and _are_ticks(columns, ballot_axis):
        return Values(_ticks(table, columns, ballot_axis), each, "ratings")
    if _mark_best_and_worst(columns):
        ends = [np.array(list(map(_end, c.labels)), dtype=float)[c.codes] for c in columns]
        return Values(np.stack(ends), each, "ratings")
    _check_one_denominator(table, columns, row_is_item)
    worded = [label for column in columns if column.floats is None for label in column.sample]
    legend = " ".join(x if _LABELLED.fullmatch(x) else "stars" for x in filter(_has_words, worded))
    given = set(map(fold, split_list(settings.grades)))
    columns = [_bare_column(column, given) for column in columns]
    words = {x for column in columns if not column.numeric for x in column.sample}
    legend = "" if given else legend
    grades = split_list(settings.grades) or known_scale(words)
    if grades or any(_places(x) for c in columns if not c.numeric for x in c.sample):
        return _from_words(table, columns, grades)
    if words and not any(column.numeric for column in columns):
        problem = "if these words are ratings, list them worst first with --grades"
        raise table.refuse(problem, None, columns[0])
    return Values(np.stack([table.numbers(column) for column in columns]), each, legend=legend)


def sample(table: Table, column: Column) -> Floats:
    """A column's first numbers, with NaN for any other text. These only guide a guess."""
    if sample not in column.memo:
        bare = _bare_column(column.take(slice(ROWS)) if len(table) > ROWS else column)
        try:
            numbers = table.numbers(bare)
        except InputError:
            numbers = parse_numbers(bare.labels, ".")[bare.codes]
        column.memo[sample] = np.where(np.isinf(numbers), np.nan, numbers)
    return column.memo[sample]


def _holds_words_for_votes(column: Column, settings: TableSettings) -> bool:
    grades = set(map(fold, split_list(settings.grades)))

    def is_grade(label: str) -> bool:
        return fold(label) in grades if grades else strength(label) is not None

    first = islice(column.sample, 24)
    labels = list(filter(None, (x if fold(x) in grades else _bare(x, column) for x in first)))
    known = [x for x in labels if is_grade(x) or is_number_like(x) or _places(x)]
    only_ticks = not grades and all(fold(label) in TICKS for label in known)
    return not only_ticks and 2 * len(known) >= max(1, len(labels))


def _from_words(table: Table, columns: Sequence[Column], grades: Sequence[str]) -> Values:
    """Grades as ratings, or if there are none, places such as "2nd" as ranks."""
    scale = {fold(grade): [k] for k, grade in enumerate(grades, 1)}

    def meaning(label: str) -> Sequence[float] | None:
        if fold(label) in NO_VALUE and fold(label) not in scale:
            return [np.nan]
        return scale.get(fold(label)) if grades else _places(label)

    layers, origin = [], []
    for k, column in enumerate(columns):
        found = list(map(meaning, column.labels))
        if not all(found):
            row = int(np.argmin(np.array(list(map(bool, found)))[column.codes]))
            what = f"one of the --grades {', '.join(grades)}" if grades else "a place such as '2nd'"
            problem = f"{quoted(column.cell(row))} is not {what}. If it means no vote, use --na"
            raise table.refuse(problem, row, column)
        for layer in zip_longest(*filter(None, found), fillvalue=np.nan):
            layers.append(np.array(layer, dtype=float)[column.codes])
            origin.append(k)
    return Values(np.stack(layers), origin, "ratings" if grades else "ranks", grades)


def _are_ticks(columns: Sequence[Column], ballot_axis: int) -> bool:
    """Whether the cells say yes or no. A 1 is a tick if it is alone, and a ballot has two."""
    if len(columns) > 1 and all(column.sample.keys() <= {"1"} for column in columns):
        return bool(np.sum([column.filled for column in columns], axis=ballot_axis).max() > 1)
    return any(column.sample for column in columns) and all(map(holds_ticks, columns))


def _ticks(table: Table, columns: Sequence[Column], ballot_axis: int) -> Floats:
    """1 for yes and 0 for no. A ballot with no answer at all is blank."""
    spelled = [
        column.relabelled([TICKS.get(fold(x).removesuffix("\ufe0f"), x) for x in column.labels])
        for column in columns
    ]
    answered = np.any([column.filled for column in columns], axis=ballot_axis, keepdims=True)
    return np.where(answered, [table.numbers(column) for column in spelled], np.nan)


def _names_ends(column: Column) -> bool:
    """Whether each cell is empty, or says Best or Worst."""
    labels = column.labels if len(column.labels) <= 3 and column.sample else ["?"]
    return all(not label or (label[0].isalpha() and _end(label)) for label in labels)


def _mark_best_and_worst(columns: Sequence[Column]) -> bool:
    if len(columns) == 1:
        return says_best_and_worst(columns[0])
    return any(map(_names_ends, columns)) and all(_names_ends(c) or not c.sample for c in columns)


def _check_one_denominator(table: Table, columns: Sequence[Column], row_is_item: bool) -> None:
    """A ballot's marks must be out of the same number, as 5/5 and 6/10 are not."""
    seen: set[str] = set()
    for column in [column for column in columns if column.floats is None]:
        own = {found[1] for found in map(_OUT_OF.fullmatch, column.sample) if found}
        seen = own if row_is_item else seen | own
        if len(seen) > 1:
            problem = f"some marks are out of {' and some of '.join(sorted(seen))}: use one scale"
            raise table.refuse(problem, column=column)


def _end(label: str) -> int | None:
    """1 for a cell such as "Best" or "Most important", -1 for the other end, and 0 between."""
    return _ENDS.get(fold(label.partition(" ")[0]))


def _has_words(label: str) -> bool:
    return bool(_LABELLED.fullmatch(label) or _STARS.fullmatch(label))


def _places(label: str) -> list[int] | None:
    """The places in a cell such as "2nd choice", or "1st, 2nd" where a form allowed several."""
    found = [(int(x), "") if x.isdecimal() else ordinal(x) for x in re.split("[,;] ?", label[:200])]
    return [place[0] for place in found if place] if all(found) else None


def _bare_column(column: Column, grades: Collection[str] = ()) -> Column:
    """The column with each cell bare, unless it is one of the user's `grades`."""
    if column.floats is not None:
        return column
    labels = [x if grades and fold(x) in grades else _bare(x, column) for x in column.labels]
    return column.relabelled(labels)


def _bare(label: str, column: Column) -> str:
    """A cell without what surrounds its number, and empty if it says that there is no vote."""
    if found := _LABELLED.fullmatch(label) or _DRESSED.fullmatch(label):
        return found[found.lastindex or 0]
    if found := _TWO_SCORES.fullmatch(label):
        return f"{sum(float(score) for score in found.groups() if score) / 2:.12g}"
    if _STARS.fullmatch(label):
        return str(len(label.replace("\ufe0f", "").rstrip("\u2606")))
    if _UNPLACED.fullmatch(label) and role_of(column.name) == "rank":
        return ""
    if _CLOCK.fullmatch(label) and holds_times(column):
        parts = enumerate(reversed(label.split(":")))
        return f"{sum(float(part) * 60**k for k, part in parts):.12g}"
    return "" if NO_VOTE.fullmatch(normalized_name(label)) else label
