"""Where a table starts and ends among titles, notes and totals."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise, takewhile

import numpy as np

from rankagg.errors import InputError
from rankagg.numeric.arrays import Bools, Floats
from rankagg.tables.cells import NO_VALUE, UNSAVED, Column, carried, is_number_like, parse_numbers
from rankagg.tables.names import fold
from rankagg.tables.plan import AmbiguousError, Reading

SAMPLE = 60
"""The rows that are searched for the header."""

_TOTAL = re.compile(
    r"((grand|sub)?totals?|sum|average|avg|gesamt|summe|moyenne|promedio)(votes|points|score|rank)?:?"
    r"|(final|overall)?(rank|ranking|place|result):?"
)
_STATISTIC = re.compile(r"(n|count|min|max|range|sd|st(andar)?d\.?(dev(iation)?)?|stdev):?")
_MIDDLES: dict[str, Callable[[Floats], float]] = {"mean": np.nanmean, "median": np.nanmedian}


def find_header(grid: Sequence[Column], path: str) -> int:
    """The number of the row of column names: the first that spans the table and is no preamble."""
    height = min(SAMPLE, len(grid[0].codes))
    rows = [[column.cell(k) for column in grid[:200]] for k in range(height)]
    filled = np.array([list(map(bool, row)) for row in rows])
    counts = filled.sum(axis=1)
    if not counts.any():
        raise InputError(f"it is empty, or its first {SAMPLE} rows are: give the --header row")
    start = _after_preamble(rows, counts.tolist())
    usual = 2 * filled[start:].sum(axis=0) > np.count_nonzero(counts[start:])
    usual[filled[start:].any(axis=0).argmax()] = False  # An index column often has no name.
    wide = 2 * counts > counts[start:].max()
    wide &= (counts == counts.max()) | [not row[0].startswith("#") for row in rows]
    wide[:start] = False
    first = int(wide.argmax())
    if (
        (filled[first] < usual).any()
        and first + 1 < height
        and _names_all(rows[first + 1 :], usual)
    ):
        first += 1  # The first only groups the columns.
    if _is_data(rows[first], rows[first + 1 :]):
        words = [cell for cell in rows[first] if cell and not is_number_like(cell)]
        if not first and len(words) > 1 and {x for row in rows[1:] for x in row} >= set(words):
            return 0  # Its words come again below.
        names = Reading("it names the columns", {"header": first + 1})
        data = Reading("no row names the columns", {"header": 0})
        raise AmbiguousError(f"{path}: row {first + 1} may be data or column names", [names, data])
    return first + 1


def grouped_names(grid: Sequence[Column], header: int) -> list[str] | None:
    """Names such as "Judge 1 - Design", where the header repeats names under a row of groups."""
    above, names = ([column.cell(row - 1) for column in grid] for row in (header - 1, header))
    uses = Counter(filter(None, names))
    if len(uses) == uses.total() or len(set(above) - {""}) < 2:
        return None
    pairs = zip(carried(above), names, strict=True)
    return [f"{group} - {name}" if group and uses[name] > 1 else name for group, name in pairs]


def end_of_data(columns: Sequence[Column]) -> int:
    """The rows before the totals. A count or a spread goes with a total that stands above it."""
    end = rows = len(columns[0].codes)
    for k in reversed(range(max(1, rows - 6), rows)):
        if _is_summary(columns, k):
            end = k
        elif not _STATISTIC.fullmatch(fold(next(c.cell(k) for c in columns if c.cell(k)))):
            break
    return end


def _is_summary(columns: Sequence[Column], k: int) -> bool:
    """Whether a row holds totals: first a word such as Total, used only there, and then numbers."""
    first, *rest = [column for column in columns if column.cell(k)]
    word = fold(first.cell(k))
    if not rest or first.uses[first.codes[k]] > 1:
        return False
    if all(column.cell(k) == UNSAVED for column in rest):
        return word in _MIDDLES or bool(_TOTAL.fullmatch(word))
    if not all(is_number_like(column.cell(k)) for column in rest):
        return word in ("winner:", "winners:", "result:")
    if word in _MIDDLES:  # An item may be called Median.
        fits = all(_is_middle(_MIDDLES[word], column, k) for column in rest)
        return fits or (k > 0 and _is_summary(columns, k - 1))
    if word == "sum":  # A method may be called that.
        return any(_is_middle(np.nansum, column, k) for column in rest)
    called_so = re.search("^(average|mean)|(average|mean|avg)$", word)  # As "Judge's average" is.
    averages = called_so and all(_is_middle(np.nanmean, column, k) for column in rest)
    return bool(averages or _TOTAL.fullmatch(word))


def repeats_header(columns: Sequence[Column]) -> Bools:
    """The rows that hold the header again, as where files were joined. They must be few."""
    named = sorted((column for column in columns if column.named), key=lambda c: len(c.labels))
    again = np.full(len(columns[0].codes), any(not is_number_like(c.name) for c in named[1:]))
    last = columns[-1]
    if last.named and last.floats is not None and not is_number_like(last.name):
        again[:] = False  # Its numbers are needed anyway, and cheaper to get than the others' text.
    for column in named:
        if again.any():
            again &= column.holds(column.name.lower())
    return again & (2 * again.sum() < len(again))


@np.errstate(over="ignore", invalid="ignore")
def _is_middle(middle: Callable[[Floats], float], column: Column, k: int) -> bool:
    """Whether cell k is the mean, median or sum of the cells above it, as far as its digits go."""
    *above, stated = parse_numbers([x.replace(",", ".") for x in column.cells[: k + 1]], ".")
    above = [number for number in above if np.isfinite(number)]
    step = 0.1 ** len(re.sub(r"^[^.,]*|\D", "", column.cell(k)))
    return bool(above and abs(middle(np.array(above)) - stated) <= step / 1.9)


def _after_preamble(rows: Sequence[Sequence[str]], counts: Sequence[int]) -> int:
    """The row after any comments, or titles and "key, value" lines that an empty row sets off."""
    start = 0
    comments = len(list(takewhile(lambda row: re.match("#( |$)", row[0]) or not any(row), rows)))
    if sum(counts[k] > 0 for k in range(comments)) > 1 and any(counts[comments:]):
        return comments
    for k, (row, below) in enumerate(pairwise(rows[:13])):
        if k and counts[k] and not counts[k - 1]:
            heads_numbers = any(map(is_number_like, below)) and not any(map(is_number_like, row))
            start = k if heads_numbers or counts[k] > max(counts[:k]) else start
        if counts[k] > 2:
            break
    return start


def _names_all(rows: Sequence[Sequence[str]], usual: Sequence[bool]) -> bool:
    """Whether the first of some rows has words above each usual column, and fills the gaps."""
    names = [cell for cell, needed in zip(rows[0], usual, strict=True) if needed]
    below = {cell for row in rows[1:] for cell in row}
    return all(name and name not in below and not is_number_like(name) for name in names)


def _is_data(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether numbers head all columns of numbers, other than a label and then years or such."""
    numbers = [
        cell for cell in row if is_number_like(cell) and not re.search(r"^\[|\w{3}$(?<!\d)", cell)
    ]
    for cell, *column in zip(row, *below[:10], strict=True):
        worded = fold(cell) not in NO_VALUE and not is_number_like(cell)
        if worded and any(map(is_number_like, column)):
            return False
    counting = len(numbers) > 1 and all(map(str.isdecimal, numbers))
    counting = counting and numbers == sorted(set(numbers), key=lambda n: (len(n), n))
    return bool(numbers) and not (counting and row[0] != numbers[0])
