"""CSV and TSV text, as a grid of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any, cast

import numpy as np

from rankagg.errors import InputError, TooLargeError
from rankagg.numeric.arrays import Bools, Floats
from rankagg.numeric.forks import polars_is_usable
from rankagg.tables.cells import Column

MAX_CELLS = 200_000_000
"""The most rows times columns in a table."""

SEPARATORS = "\t;,|"
"""In order of preference: a comma also turns up inside names and numbers."""

POLARS_FROM = 4_000_000
"""The size of text at which polars repays its import."""


class _VariedColumn(Column):
    """A long column of mostly different cells. They stay in polars, as few are ever looked at."""

    labels: Any

    @cached_property
    def floats(self) -> Floats | None:
        found = self.labels.cast(float, strict=False)
        return None if found.null_count() > (self.labels == "").sum() else found.to_numpy()

    @cached_property
    def filled(self) -> Bools:
        return (self.labels != "").to_numpy()[self.codes]

    @cached_property
    def repeats(self) -> bool:
        if self.labels.hash().n_unique() == len(self.codes):  # Far quicker than comparing texts.
            return False
        return self.labels.n_unique() < len(self.codes)

    def holds(self, text: str) -> Bools:
        same = self.labels.str.strip_prefix("\ufeff").str.to_lowercase() == text
        return same.to_numpy()[self.codes]

    def compact(self) -> Column:
        return self._compact

    @cached_property
    def _compact(self) -> Column:
        encoded = _encoded(self.labels, self.labels.unique(maintain_order=True))
        return Column(encoded.labels, encoded.codes[self.codes], self.name, self.named, self.number)

    def _labels_in(self, used: Bools) -> Sequence[str]:
        return self.labels.filter(used)


def check_cells(rows: int, columns: int, limit: int = MAX_CELLS) -> None:
    """Refuse a table with too many cells."""
    if rows * columns > limit:
        raise TooLargeError(
            f"{rows:,} rows by {columns:,} columns is past the limit of {limit:,} cells"
        )


def parse(text: str, separator: str | None) -> tuple[list[Column], str]:
    """The columns, in which cell k comes from row k + 1, and the separator."""
    if text.startswith("```"):  # Pasted from Markdown.
        text = text.lstrip("`abcdefghijklmnopqrstuvwxyz").rstrip("\r\n").removesuffix("```")
    if text.endswith(("\n\n", "\n\r\n", "\r")):
        text = text.rstrip("\r\n")
    if hint := re.match(r'"?sep=(.)"?(?=[\r\n])', text, re.I):
        text, separator = text[hint.end() :], separator or hint[1]
    separator = "\t" if separator in ("tab", "\\t") else separator or find_separator(text)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"the separator must be one character, or tab, not {separator!r}")
    if "\n" in text and "\r" in text:  # Cells were added to lines that ended in CR LF.
        text = text.replace("\r" + separator, separator)
    if '" ' in text:
        text = re.sub(rf'" ++(?=[{re.escape(separator)}\r\n]|$)', '"', text)
    columns = (
        _by_polars(text, separator) if len(text) > POLARS_FROM and polars_is_usable() else None
    )
    return columns or _by_csv(text, separator), separator


def find_separator(text: str) -> str:
    """The separator that splits most of the first rows into equally many cells."""

    def agreeing(separator: str) -> int:
        widths = Counter(width for width in _first_widths(text, separator) if width > 1)
        return max(widths.values(), default=0)

    rows = {separator: agreeing(separator) for separator in SEPARATORS}
    best = max(rows, key=rows.__getitem__)
    return best if rows[best] else ","


def _first_widths(text: str, separator: str) -> list[int]:
    rows = csv.reader(io.StringIO(text[:500_000], None), delimiter=separator, skipinitialspace=True)
    widths: list[int] = []
    with suppress(csv.Error):
        widths.extend(map(len, islice(rows, 100)))
    return widths


def _by_csv(text: str, separator: str) -> list[Column]:
    lines = io.StringIO(text, None)
    rows: list[tuple[str, ...]] = []
    try:
        rows.extend(
            map(tuple, csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
        )
    except csv.Error as error:
        raise InputError(f"row {len(rows) + 1}: check its quotation marks ({error})") from None
    check_cells(len(rows), max(map(len, rows), default=0))
    return [Column.of(cells) for cells in zip_longest(*rows, fillvalue="")]


def _by_polars(text: str, separator: str) -> list[Column] | None:
    """None if the text is irregular: the csv module then reads it, or says where it is wrong."""
    import polars as pl

    width = max(_first_widths(text, separator), default=1)
    if f'{separator} "' in text or not separator.isascii() or re.search("\r(?!\n)", text[:100_000]):
        return None
    check_cells(text.count("\n") + 1, width)
    try:  # A first row of our own sets the width, whatever titles follow.
        data = (separator.join(map(str, range(width))) + "\n" + text).encode()
        frame = pl.read_csv(data, separator=separator, infer_schema=False).fill_null("")
    except pl.exceptions.PolarsError:
        return None
    return polars_columns(frame)


def polars_columns(frame: Any) -> list[Column]:
    """The columns of a polars frame of text."""
    rows = np.arange(len(frame), dtype=np.int32)
    early = [cells.head(2000).unique(maintain_order=True) for cells in frame]
    return [
        _VariedColumn(cast(Any, cells.str.strip_chars()), rows)
        if len(labels) > 1500
        else _encoded(cells, labels)
        for cells, labels in zip(frame, early, strict=True)
    ]


def _encoded(cells: Any, labels: Any) -> Column:
    """The cells as codes, given their first `labels`, which most often are all of them."""
    import polars as pl

    codes = cells.cast(pl.Enum(labels), strict=False)
    if codes.has_nulls():
        later = cells.filter(codes.is_null()).unique(maintain_order=True)
        return _encoded(cells, pl.concat([labels, later]))
    positions = codes.to_physical().to_numpy().astype(np.int32)
    return Column(labels.str.strip_chars().to_list(), positions)
