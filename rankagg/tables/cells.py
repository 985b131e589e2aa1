"""A column of text cells, and numbers as people write them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, count, islice
from typing import Any, Self

import numpy as np

from rankagg.numeric.arrays import Bools, Floats, Ints
from rankagg.tables.names import fold

NO_VALUE = frozenset(["", "-", "--", "?", "*", "na", "n/a", "n.a", "#n/a", "nan", "null", "none"])
"""Cells that stand for no number, folded."""

UNSAVED = "#FORMULA"
"""Stands in a workbook's cell whose formula was never worked out."""

_PLAIN_NUMBERS = re.compile(r"(?:-?[0-9]++(?:\.[0-9]++)?(?:\n|\Z))++")
_DATE = re.compile(r"\d{1,2}\.\d{1,2}\.\d{2}(\d\d)?")
_NUMBER_LIKE = re.compile(r"[^\w#]{0,3}\d[\d.,' ]*+(e[-+]?\d+)?\W{0,2}((?<= )[^\d\s]{1,8})?", re.I)
_UNIT = re.compile(r"([$€£¥]?) ?(.*?[\d.]) ?([%$€£¥]|(?<= )[^\d\s]{1,8}?)?s?")
_GROUPED = r"[-+]?[1-9]\d{{0,2}}(?:[ '{0}]\d{{3}})+(?:[{1}]\d*)?"
_SPELLINGS = {
    point: re.compile(
        _GROUPED.format(other, point)
        + rf"|[-+]?(?:\d+(?:[{point}]\d*)?|[{point}]\d+)(?:e[-+]?\d+)?",
        re.I,
    )
    for point, other in (".,", ",.")
}


@dataclass(frozen=True, eq=False, repr=False)
class Column:
    """Cell k holds `labels[codes[k]]`, so work on text is done once a label, not once a row.

    Attributes:
        name: The column's header, or "column 3" if it has none.
        labels: The cells' texts, stripped. Each is used, and a text may appear more than once.
        named: Whether it has a header.
        number: Its position in the file, from 1.
    """

    labels: Sequence[str]
    codes: Ints
    name: str = ""
    named: bool = False
    number: int = 0

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        """A column of these cells."""
        position: dict[str, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(position.__getitem__, cells), np.int32)
        return cls(list(map(str.strip, position)), codes)

    @property
    def cells(self) -> list[str]:
        """The text of each cell."""
        return list(map(list(self.labels).__getitem__, self.codes.tolist()))

    def cell(self, k: int) -> str:
        """The text of one cell."""
        return self.labels[int(self.codes[k])]

    @cached_property
    def uses(self) -> Ints:
        """How many cells hold each label."""
        return np.bincount(self.codes, minlength=len(self.labels))

    @cached_property
    def filled(self) -> Bools:
        """Whether each cell holds any text."""
        return np.fromiter(map(bool, self.labels), bool, len(self.labels))[self.codes]

    @cached_property
    def words(self) -> list[str]:
        """The name's words and numbers, in lower case."""
        return words_of(self.name) if self.named else []

    @cached_property
    def sample(self) -> dict[str, int]:
        """The first labels that hold a value, and how often each is used."""
        used = zip(self.labels, self.uses[:1000].tolist(), strict=False)
        valued = ((x, uses) for x, uses in used if x[:1].isdigit() or fold(x) not in NO_VALUE)
        return dict(islice(valued, 100))

    @cached_property
    def numeric(self) -> bool:
        """Whether most cells, or most different cells, look like numbers."""
        if _PLAIN_NUMBERS.fullmatch("\n".join(self.sample)):
            return True
        found = [uses for label, uses in self.sample.items() if is_number_like(label)]
        most = 2 * len(found) >= len(self.sample) or 2 * sum(found) >= sum(self.sample.values())
        return bool(found) and most

    @cached_property
    def floats(self) -> Floats | None:
        """Each label's number, if all are empty or written as a program writes them."""
        try:
            found = np.array([float(label or "nan") for label in self.labels])
        except ValueError:
            return None
        return None if "_" in "".join(self.labels) else found

    @cached_property
    def repeats(self) -> bool:
        """Whether some cells hold the same text."""
        return len(self.compact().labels) < len(self.codes)

    @cached_property
    def kinds(self) -> tuple[int, Ints]:
        """How many different texts there are, and each cell's position among them."""
        compact = self.compact()
        merged = Column.of(compact.labels)
        return len(merged.labels), merged.codes[compact.codes]

    @cached_property
    def memo(self) -> dict[object, Any]:
        """A place for what others work out about the column, and need again."""
        return {}

    def holds(self, text: str) -> Bools:
        """Whether each cell in lower case is this text."""
        same = [label.lstrip("\ufeff").lower() == text for label in self.labels]
        return np.array(same).take(self.codes)

    def compact(self) -> "Column":
        """The column in the form that is quickest for going through all its labels."""
        return self

    def relabelled(self, labels: list[str]) -> "Column":
        """The column with another text for each label."""
        return Column(labels, self.codes, self.name, self.named, self.number)

    def with_cells(self, cells: Iterable[str]) -> "Column":
        """A column of other cells, under this one's name and number."""
        return replace(Column.of(cells), name=self.name, named=self.named, number=self.number)

    def take(self, rows: Ints | Bools | slice) -> Self:
        """Only these rows."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.labels)) > 0
        if used.all():
            return replace(self, codes=codes)
        codes = (used.cumsum(dtype=np.int32) - 1).take(codes)
        return replace(self, labels=self._labels_in(used), codes=codes)

    def _labels_in(self, used: Bools) -> Sequence[str]:
        return list(compress(self.labels, used.tolist()))

    def __repr__(self) -> str:
        return f"<Column {self.name!r}>"


def distinct_rows(columns: Sequence[Column]) -> tuple[Ints, Ints]:
    """The first row of each kind, and for every row the position of its kind among those.

    >>> distinct_rows([Column.of("baba"), Column.of("xxxy")])
    (array([0, 1, 3], dtype=int32), array([0, 1, 0, 2]))
    """
    rows = np.arange(len(columns[0].codes), dtype=np.int32)
    if max(len(column.labels) for column in columns) > len(rows) * 0.9:
        return rows, rows  # Too few repeat to be worth finding.
    return group_rows([(len(column.labels), column.codes) for column in columns])


def group_rows(keys: Sequence[tuple[int, Ints]]) -> tuple[Ints, Ints]:
    """What `distinct_rows` gives, for keys that are each a size and the rows' codes."""
    key, kinds = _combined(keys)
    rows = np.arange(len(key), dtype=np.int32)
    if kinds > 16 * len(rows):
        seen, key = np.unique(key, return_inverse=True)
        kinds = len(seen)
    first = np.full(kinds, len(rows), dtype=np.int32)
    np.minimum.at(first, key, rows)
    twin = first[key]
    opens = twin == rows
    return rows[opens], (np.cumsum(opens) - 1)[twin]


def first_repeat(keys: Sequence[tuple[int, Ints]]) -> tuple[int, int] | None:
    """The first row whose keys are those of an earlier row, after that earlier row."""
    if np.diff(np.sort(_combined(keys)[0])).all():
        return None
    firsts, group = group_rows(keys)
    again = int(np.argmax(firsts[group] != np.arange(len(group))))
    return int(firsts[group[again]]), again


def _combined(keys: Sequence[tuple[int, Ints]]) -> tuple[Ints, int]:
    """One code for each row's keys, and how many such codes there could be."""
    key, kinds = np.zeros(len(keys[0][1]), dtype=np.int64), 1
    for size, codes in keys:
        if kinds * size >= 2**62:
            seen, key = np.unique(key, return_inverse=True)
            kinds = len(seen)
        key, kinds = key * size + codes, kinds * size
    return key, kinds


def carried(cells: Iterable[str]) -> list[str]:
    """The cells, with each blank standing for the text before it, as where cells were merged."""
    last = ""
    return [last := cell or last for cell in cells]


def words_of(name: str) -> list[str]:
    """The words and numbers in a name, in lower case and without accents.

    >>> words_of("Judge3_totalScore"), words_of("Voter's e-mail")
    (['judge', '3', 'total', 'score'], ['voter', 'email'])
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    if not spaced.isascii():
        spaced = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", spaced))
        spaced = unicodedata.normalize("NFC", spaced)
    return re.findall(
        r"[^\W\d_]+|\d+", re.sub(r"(?<=\be)-(?=mail)|['\u2019]s\b", "", spaced.casefold())
    )


def is_number_like(text: str) -> bool:
    """Whether a cell was meant as a number, though it may be no valid one."""
    text = _plain(text)
    return bool(_NUMBER_LIKE.fullmatch(text)) and not _DATE.fullmatch(text)


def decimal_marks(text: str) -> str:
    """The decimal marks with which a cell is a number.

    >>> decimal_marks("1,5"), decimal_marks("1,500"), decimal_marks("1,500.0")
    (',', '.,', '.')
    """
    return "".join(mark for mark in ".," if _SPELLINGS[mark].fullmatch(_without_unit(text)[0]))


def parse_numbers(labels: Sequence[str], decimal: str) -> Floats:
    """Each label's number: NaN for no value, and infinity if it is not a finite number.

    A unit is dropped if it is the same throughout.

    >>> parse_numbers(["1 234,5 %", "n/a", "12%", "3 kg", "x"], ",").tolist()
    [1234.5, nan, 12.0, inf, inf]
    """
    values = np.full(len(labels), np.inf)
    plain = str.maketrans(decimal, ".", " '" + ".,".replace(decimal, ""))
    shared = None
    for k, label in enumerate(labels):
        digits, unit = _without_unit(label)
        if _SPELLINGS[decimal].fullmatch(digits):
            shared = unit if shared is None else shared
            values[k] = float(digits.translate(plain)) if unit == shared else np.inf
        elif fold(label) in NO_VALUE:
            values[k] = np.nan
    return values


def _plain(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text).replace("\u2212", "-").replace("\u2019", "'")


def _without_unit(text: str) -> tuple[str, str]:
    text = _plain(text)
    found = None if text[:1].isdigit() and text[-1].isdigit() else _UNIT.fullmatch(text)
    return (found[2], found[1] + (found[3] or "")) if found else (text, "")
