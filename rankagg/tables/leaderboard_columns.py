"""What the columns of a leaderboard are for: names, scores, ranks or noise."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rankagg.tables.cells import Column
from rankagg.tables.guess.keys import item_column, label_column
from rankagg.tables.names import apart, fold, quoted
from rankagg.tables.settings import TableSettings
from rankagg.tables.table import Table
from rankagg.tables.vocabulary import Role, having, role_of
from rankagg.tables.words import SUMMARY

_PREFERENCE: dict[Role | None, int] = {"rating": 0, "summary": 0, None: 1, "cost": 2, "rank": 3}
_ENDS = ("q", "low", "high", "lo", "hi", "lower", "upper", "ci")
_LABELS = ("id", "contest", "task", "item", "seed")


@dataclass(frozen=True)
class Roles:
    """A table, and the column that names its rows, if it has one."""

    table: Table
    label: Column | None

    @classmethod
    def of(cls, table: Table, label: str | None) -> Self:
        """The label is the one asked for, or the likeliest column of mostly different names."""
        if label:
            return cls(table, table.column(label))
        varied = [c for c in table.columns if 2 * len(c.labels) > len(table)]
        names = [c for c in item_column(table) if c in varied or having("seed", table.columns)]
        names += [c for c in label_column(table, TableSettings()) if not c.numeric and c in varied]
        ids = [column for column in varied if role_of(column.name) in _LABELS]
        return cls(table, next(iter(names + ids), None))

    @property
    def samples(self) -> list[Column]:
        """The columns of numbers, without those that only label or count the rows."""
        return [
            column
            for column in self.table.columns
            if column.numeric and column is not self.label
            if role_of(column.name) not in _LABELS
            if column.named or not self.table.header_row
        ]

    @property
    def values(self) -> list[Column]:
        """The columns that may hold what is compared."""
        found = [c for c in self.samples if role_of(c.name) not in ("error", "spread")]
        return found or having("error", self.samples)

    @property
    def score(self) -> Column | None:
        """The column called a score, or else the first of values. Ranks come last."""
        return min(self.values, key=lambda c: _PREFERENCE.get(role_of(c.name), 4), default=None)

    def row_names(self, joined: bool) -> list[str]:
        """Each row's name. If tables are to be `joined` by them, each row needs its own."""
        table, label = self.table, self.label
        if label is None:
            if joined:
                raise table.refuse(
                    "no column names the items. Choose one with --item-column, or if the rows "
                    "are topics and the columns items, use --topics rows"
                )
            return [f"row {row}" for row in table.rows.tolist()]
        names, (codes,) = table.names(label)
        if joined:
            firsts = np.zeros(len(table), dtype=bool)
            firsts[np.unique(codes, return_index=True)[1]] = True
            for k in np.flatnonzero((codes < 0) | ~firsts)[:1]:
                problem = f"{quoted(label.cell(k))} is here twice" if codes[k] >= 0 else "no name"
                raise table.refuse(f"{problem}: give each row a name of its own", k, label)
        rows = zip(codes.tolist(), table.rows.tolist(), strict=True)
        return apart(names[code] if code >= 0 else f"row {row}" for code, row in rows)

    def without_summary(self) -> Self:
        """Without a row of means over the topics."""
        if self.label is None:
            return self
        topics = np.array([fold(cell) not in {*SUMMARY, "all"} for cell in self.label.cells])
        table = self.table.take(topics, "means")
        return replace(self, table=table, label=table.columns[self.table.columns.index(self.label)])

    def noise_hints(self) -> Iterator[str]:
        """Columns that look like errors are pointed out, and never used unasked."""
        errors, ends = having("error", self.samples), having("spread", self.samples, _ENDS)
        if errors:
            yield f"{self.table.path}: to use its errors, add --errors {quoted(errors[0].name)}."
        if len(ends) > 1:
            pair = quoted(f"{ends[0].name}:{ends[1].name}")
            yield f"{self.table.path}: to use its intervals, add --intervals {pair}."


def placeholders(names: Sequence[str]) -> int:
    """How many names there are, if they only count from 0 or 1 as run1, run2, ... do. Else 0."""
    stem = fold(names[0]).rstrip("0123456789") if names else ""
    pattern = re.compile(re.escape(stem) + r"(\d{1,9})")
    numbers = set()
    for name in names:
        found = pattern.fullmatch(fold(name))
        if not found:
            return 0
        numbers.add(int(found[1]))
    counts = len(names) > 1 and min(numbers) <= 1 and max(numbers) - min(numbers) < len(names)
    return len(names) if counts else 0
