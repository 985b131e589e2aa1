"""A clean table: named columns of text, and the ways to choose and read them."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np

from rankagg.errors import InputError
from rankagg.numeric.arrays import Bools, Floats, Ints
from rankagg.tables.cells import Column, decimal_marks, first_repeat, group_rows, parse_numbers
from rankagg.tables.names import fold, quoted, split_list, unguarded, unify


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Named columns of text. Its errors name the file, the row and the column.

    Attributes:
        rows: Each row's number in the file, from 1, as a spreadsheet shows it.
        header_row: The number of the row of column names, or 0.
        unread: The numbers of the rows below the header that were left out, by reason.
        notes: What was unusual about the file, in words.
        preamble: The cells above the header.
    """

    path: str
    columns: Sequence[Column]
    rows: Ints
    header_row: int = 0
    unread: Mapping[str, Sequence[int]] = field(default_factory=dict)
    notes: Sequence[str] = ()
    separator: str | None = None
    decimal: str | None = None
    preamble: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def header(self) -> list[str]:
        """The columns' names."""
        return [column.name for column in self.columns]

    @property
    def title(self) -> str:
        """The start of the text above the header."""
        return " ".join(self.preamble)[:300]

    def groups(self, columns: Sequence[Column]) -> tuple[Ints, Ints]:
        """The first row with each set of texts in some columns, and each row's group."""
        return group_rows([column.kinds for column in columns])

    def repeated_rows(self, columns: Sequence[Column]) -> tuple[int, int] | None:
        """The first two rows that hold the same texts in some columns."""
        return first_repeat([column.kinds for column in columns])

    def determine(self, keys: Sequence[Column], column: Column) -> bool:
        """Whether rows that agree in some `keys` all agree in a column too."""
        firsts, group = self.groups(keys)
        codes = column.kinds[1]
        return bool((codes == codes[firsts][group]).all())

    def listing(self, columns: Sequence[Column], most: int = 12, by_number: bool = False) -> str:
        """Columns' names or numbers, for a message."""
        shown = [f"column {c.number}" if by_number else quoted(c.name) for c in columns[:most]]
        return _some(shown, len(columns))

    def option(self, columns: Sequence[Column], by_number: bool = False) -> str:
        """The text that `select` takes for these columns: names if those are short and plain."""
        names = ",".join(column.name for column in columns)
        plain = len(names) <= 70 and names.isprintable() and not re.search('[@"*]', names)
        plain = plain and not by_number and names.count(",") < len(columns)
        if plain and all(self.matching(column.name) == [column] for column in columns):
            return names
        spans: list[str] = []
        for _, run in groupby(enumerate(columns), lambda pair: pair[1].number - pair[0]):
            numbers = [column.number for _, column in run]
            spans += [f"{numbers[0]}-{numbers[-1]}"] if len(numbers) > 2 else map(str, numbers)
        return ",".join(f"#{span}" if span in self._by_name else span for span in spans)

    def matching(self, name: str) -> list[Column]:
        """The columns with this name, or these numbers, or this pattern, or a form's row."""
        if found := self._by_name.get(fold(name)):
            return found
        if span := re.fullmatch(r"#?([0-9]{1,9})(?:-([0-9]{1,9}))?", name):
            return [c for c in self.columns if int(span[1]) <= c.number <= int(span[2] or span[1])]
        wanted = fold(name).replace("_", "").replace("[", "[[]").replace("?", "[?]")
        for pattern in (wanted, f"*[[]{wanted}]"):
            found = [c for c in self.columns if fnmatchcase(fold(c.name).replace("_", ""), pattern)]
            if found:
                return found
        return []

    def find(self, names: Collection[str]) -> list[Column]:
        """The columns with one of these names, given in lower case with nothing between words."""
        return [column for column in self.columns if "".join(column.words) in names]

    def besides(self, columns: Iterable[Column]) -> list[Column]:
        """The other columns."""
        taken = set(columns)
        return [column for column in self.columns if column not in taken]

    def select(self, names: str | Sequence[str]) -> list[Column]:
        """The columns that a user names: `"a,b"` or a list. `*` is any text; 3 is the third."""
        if isinstance(names, str):
            names = [names] if fold(names) in self._by_name else split_list(names)
        return list(dict.fromkeys(column for name in names for column in self._matches(str(name))))

    def column(self, name: str) -> Column:
        """The one column that a user names."""
        first, *others = self._matches(name)
        if others:
            raise self.refuse(f"several columns match {name!r}: give the number of one")
        return first

    def numbers(self, column: Column) -> Floats:
        """A column's numbers, with NaN for an empty cell or n/a. Other text is refused."""
        point = self.decimal or (
            "." if self.separator != ";" and column.floats is not None else self._decimal(column)
        )
        plain = column.floats if point == "." else None
        by_label = parse_numbers(column.labels, point) if plain is None else plain
        values = by_label.take(column.codes)
        if np.isinf(values).any():
            k = int(np.isinf(values).argmax())
            problem = "is not a number. Correct it, or if it means no value, name it with --na"
            raise self.refuse(f"{quoted(column.cell(k))} {problem}", k, column)
        return values

    def names(self, *columns: Column, declared: Sequence[str] = ()) -> tuple[list[str], Ints]:
        """The names in some columns, and each cell's position among them, as columns x rows.

        Names that differ only in case, spacing or Unicode form are one. An empty cell has -1.
        """
        columns = tuple(column.compact() for column in columns)
        spellings = [unguarded(label) for column in columns for label in column.labels]
        names, codes = unify(
            spellings, np.concatenate([column.uses for column in columns]), declared
        )
        starts = np.cumsum([0, *(len(column.labels) for column in columns)])
        return names, np.stack([codes[s:][c.codes] for s, c in zip(starts, columns, strict=False)])

    def joined(self, columns: Sequence[Column]) -> list[str]:
        """Each row's name, made of its cells in some columns."""
        cells = [list(map(unguarded, column.cells)) for column in columns]
        if len(cells) == 1:
            return cells[0]
        return [" / ".join(filter(None, parts)) for parts in zip(*cells, strict=True)]

    def take(self, keep: Bools, reason: str) -> Self:
        """Only the rows to `keep`. The others are recorded in `unread`."""
        if keep.all():
            return self
        unread = {**self.unread, reason: [*self.unread.get(reason, ()), *self.rows[~keep].tolist()]}
        columns = [column.take(keep) for column in self.columns]
        return replace(self, columns=columns, rows=self.rows[keep], unread=unread)

    def refuse(
        self, problem: str, k: int | None = None, column: Column | None = None
    ) -> InputError:
        """An error about the table, its row at position `k`, a column or a cell."""
        parts = [] if k is None else [f"row {self.rows[k]}"]
        if column:
            parts.append(f"column {quoted(column.name) if column.named else column.number}")
        place = ", ".join(parts)
        return InputError(": ".join(filter(None, [self.path, place, problem])))

    @cached_property
    def _by_name(self) -> dict[str, list[Column]]:
        found: dict[str, list[Column]] = {}
        for column in self.columns:
            found.setdefault(fold(column.name), []).append(column)
        return found

    def _matches(self, name: str) -> list[Column]:
        if found := self.matching(name):
            return found
        raise self.refuse(f"no column is called {name!r}. It has {self.listing(self.columns)}")

    @cached_property
    def _plain_marks(self) -> set[str]:
        """The decimal marks that some cell of the table leaves no doubt about."""
        numeric = [column for column in self.columns[:100] if column.numeric]
        return {decimal_marks(label) for column in numeric for label in column.sample} & {".", ","}

    def _decimal(self, column: Column) -> str:
        text = "".join(column.labels)
        if "," not in text and ("." not in text or self.separator != ";"):
            return "."
        doubtful = None
        for k, label in enumerate(column.labels):
            marks = decimal_marks(label)
            if len(marks) == 1:
                return marks
            if marks and doubtful is None and re.search("[.,]", label):
                doubtful = int(np.argmax(column.codes == k))
        if doubtful is None or len(self._plain_marks) == 1:
            return min(self._plain_marks, default=".")
        problem = "may hold decimals or thousands. Say which with --decimal . or --decimal ,"
        raise self.refuse(f"{quoted(column.cell(doubtful))} {problem}", doubtful, column)


def set_aside_notes(unread: Mapping[str, Sequence[int]]) -> list[str]:
    """In words, the rows that were left out for each reason."""
    return [
        f"Set aside ({why}): {'rows' if len(rows) > 1 else 'row'} {_some(rows[:5], len(rows))}"
        for why, rows in unread.items()
    ]


def _some(shown: Sequence[object], total: int) -> str:
    text = ", ".join(map(str, shown))
    return text if total == len(shown) else f"{text} and {total - len(shown):,} more"
