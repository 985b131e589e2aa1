"""Any file or frame, as people really save it, as a clean table."""

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rankagg.errors import InputError
from rankagg.numeric.arrays import Ints
from rankagg.tables import delimited, frames
from rankagg.tables.cells import UNSAVED, Column
from rankagg.tables.files import WORKBOOKS, InputFile, suffix_of
from rankagg.tables.headers import end_of_data, find_header, grouped_names, repeats_header
from rankagg.tables.names import fold, naming, quoted, split_list, tidy, unguarded
from rankagg.tables.settings import TableSettings
from rankagg.tables.surveys import merged_answers, survey_header, without_non_votes
from rankagg.tables.table import Table
from rankagg.tables.vocabulary import role_of

FRAME = "the frame"
"""What stands for a frame's path."""


def read_table(file: InputFile, settings: TableSettings) -> Table:
    """The table in a file, without titles, empty rows, totals and empty unnamed columns."""
    path, header, notes = os.fspath(file.path), settings.header, []
    with naming(path):
        if suffix_of(path) in frames.SUFFIXES:
            return _from_columns(path, frames.parse(file), settings)
        if suffix_of(path) in WORKBOOKS:
            from rankagg.tables import workbooks

            grid, sheet = workbooks.parse(file.data, settings.sheet)
            separator, notes = None, [f"The sheet is {quoted(sheet)}."]
        else:
            grid, separator = delimited.parse(file.text, settings.separator)
        if not grid:
            raise InputError("it is empty")
        survey = survey_header(grid) if header is None else None
        if header is None:
            header = survey[0] if survey else find_header(grid, path)
        if not 0 <= header < len(grid[0].codes):
            raise InputError(f"it has no rows below row {header}, the header")
    if header > 1:
        notes.append(f"The header is in row {header}.")
    grouped = grouped_names(grid, header) if header > 1 and not survey else None
    above = range(0 if survey else min(header - 1 - bool(grouped), 60))
    preamble = [column.cell(k) for k in above for column in grid[:200] if column.cell(k)]
    names = survey[1] if survey else [c.cell(header - 1) if header else "" for c in grid]
    body = [column.take(slice(header, None)) for column in grid]
    columns = _named(body, grouped or names, settings)
    rows = np.arange(header, len(grid[0].codes)) + 1
    table = Table(path, columns, rows, header, {}, notes, separator, settings.decimal, preamble)
    table = _without_filler(merged_answers(table) if survey else table)
    return without_non_votes(_without_formulas(table) if separator is None else table)


def frame_table(frame: object, settings: TableSettings) -> Table:
    """The table in a pandas, polars or pyarrow frame."""
    with naming(FRAME):
        return _from_columns(FRAME, frames.columns_of(frame), settings)


def _from_columns(path: str, grid: Sequence[Column], settings: TableSettings) -> Table:
    """A table whose columns come with their names. Its rows count from 1."""
    if not grid or not len(grid[0].codes):
        raise InputError("it is empty")
    columns = _named(grid, [column.name for column in grid], settings)
    rows: Ints = np.arange(1, len(grid[0].codes) + 1)
    return without_non_votes(
        _without_filler(Table(path, columns, rows, 1, decimal=settings.decimal))
    )


def _named(grid: Sequence[Column], names: Sequence[str], settings: TableSettings) -> list[Column]:
    blanks = set(map(fold, split_list(settings.na)))
    columns = []
    for number, (cells, heading) in enumerate(zip(grid, names, strict=True), 1):
        name = tidy(unguarded(heading))
        column = replace(cells, name=name or f"column {number}", named=bool(name), number=number)
        if blanks:
            column = column.relabelled(["" if fold(x) in blanks else x for x in column.labels])
        if column.named or any(column.labels):
            columns.append(column)
    return columns


def _without_formulas(table: Table) -> Table:
    """Refuse a formula with no saved value, unless its column only sums up or ranks the others."""
    unsaved = [column for column in table.columns if UNSAVED in column.labels]
    for column in unsaved:
        if role_of(column.name) not in ("summary", "rank"):
            problem = (
                "its formula has no saved value. Open the workbook in a spreadsheet, and save it"
            )
            raise table.refuse(problem, column.cells.index(UNSAVED), replace(column, named=False))
    return replace(table, columns=table.besides(unsaved))


def _without_filler(table: Table) -> Table:
    filled = np.zeros(len(table), dtype=bool)
    for column in sorted(table.columns, key=lambda column: len(column.labels)):
        rest = np.flatnonzero(~filled)
        if len(rest):
            filled[rest] = (column if len(rest) == len(table) else column.take(rest)).filled
    if not filled.any():
        raise table.refuse(f"it has no rows below row {table.header_row}, the header")
    table = table.take(filled, "empty")
    table = table.take(~repeats_header(table.columns), "the header again")
    return table.take(np.arange(len(table)) < end_of_data(table.columns), "totals")
