"""What survey tools export: headers in the form "Question [Ann]", and rows that are no votes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np

from rankagg.tables.cells import Column, words_of
from rankagg.tables.headers import SAMPLE
from rankagg.tables.table import Table

_NO_VOTES = {"a preview": ("preview", 1), "a test": ("test", 2), "spam": ("spam", 8)}
"""The word, and the bit of the number, with which Qualtrics marks a response."""
ASIDE = "(no answer)"
"""Ends the name of a column that only goes with an answer, as its order of display does."""
_STAR_VOTE = ["voterID", "voteTime", "pollID"]


def survey_header(grid: Sequence[Column]) -> tuple[int, list[str]] | None:
    """The header's last row and the columns' names, if Qualtrics or SurveyMonkey wrote it."""
    rows = ([column.cell(k) for column in grid] for k in range(min(SAMPLE, len(grid[0].codes))))
    two_rows = None
    filled = ((number, row) for number, row in enumerate(rows, 1) if any(row))
    for (_, above), (number, row) in islice(pairwise(filled), 8):
        if any(cell.startswith('{"ImportId"') for cell in row):
            return number, list(map(_from_qualtrics, above, row))
        if above[0] in ("V1", "StartDate") and row[0] in ("ResponseID", "Start Date"):
            two_rows = number, list(map(_from_legacy_qualtrics, row, above))
        gaps = (name for name, cell in zip(above, row, strict=True) if name and not cell)
        if ["respondent", "id"] in map(words_of, gaps) and "" in above:
            return number, _from_surveymonkey(above, row)
    return two_rows


def without_non_votes(table: Table) -> Table:
    """A Qualtrics export without previews and spam, or one from star.vote as a grid of stars."""
    if table.header[:3] == _STAR_VOTE:
        import html

        stars = [
            replace(
                c.relabelled([x or "0" for x in c.labels]), name=f"Stars [{html.unescape(c.name)}]"
            )
            for c in table.columns[3:]
        ]
        return replace(table, columns=[*table.columns[:3], *stars])
    if asides := [column for column in table.columns if column.name.endswith(ASIDE)]:
        note = f"Left out {len(asides)} columns of display orders, timings and text boxes."
        table = replace(table, columns=table.besides(asides), notes=[*table.notes, note])
    qualtrics = table.find({"startdate"}) and table.find({"status", "responsetype"})
    for reason, (word, bit) in _NO_VOTES.items() if qualtrics else ():
        status = table.find({"status", "responsetype"})[0]
        codes = [int(x) if re.fullmatch("[0-9]{1,3}", x) else 0 for x in status.labels]
        marked = [
            word in words_of(x) or bool(code & bit)
            for x, code in zip(status.labels, codes, strict=True)
        ]
        if all(marked):
            raise table.refuse(f"every response that is left is {reason}")
        table = table.take(~np.array(marked)[status.codes], reason)
    return table


def merged_answers(table: Table) -> Table:
    """SurveyMonkey may give each answer a column, as in "Q [Ann - Good]". An item needs one."""
    groups: dict[str, list[Column]] = {}
    for column in table.columns:
        item, dash, answer = column.name.removesuffix("]").rpartition(" - ")
        spread_out = dash and "[" in item and set(column.labels) <= {"", answer}
        groups.setdefault(f"{item}]" if spread_out else str(column.number), []).append(column)
    columns = []
    for name, (first, *others) in groups.items():
        if others:
            rows = zip(first.cells, *(column.cells for column in others), strict=True)
            merged = first.with_cells(", ".join(filter(None, row)) for row in rows)
            columns.append(replace(merged, name=name))
        else:
            columns.append(first)
    return replace(table, columns=columns)


def _from_qualtrics(text: str, import_id: str) -> str:
    """The row above the import ids holds "Question - Ann". Some columns only go with an answer."""
    aside = "_DO" in import_id or " - Display Order" in text or text.endswith(" - Text")
    if aside or re.search(r"_(TEXT|GROUP|(FIRST|LAST)_CLICK|PAGE_SUBMIT|CLICK_COUNT)\b", import_id):
        return f"{text.translate(str.maketrans('[]', '()'))} {ASIDE}"
    question, *item = re.split(
        " [-\u2013\u2014] ", text.removesuffix(" - Selected Choice"), maxsplit=1
    )
    if item:
        return f"{question} [{item[0]}]"
    row_of = re.search(r'"(QID\d+)_\d+"', import_id)  # Its label may leave the question out.
    return f"{row_of[1]} [{question}]" if row_of else question


def _from_legacy_qualtrics(text: str, tag: str) -> str:
    """Without import ids, a tag such as Q3_1 marks the row of a question, after its last hyphen."""
    if re.fullmatch(r"Q\d+_\d+", tag) and " - " not in text:
        text = " - ".join(text.rsplit("-", 1))
    return _from_qualtrics(text, '"' + tag.replace("Q", "QID", 1) + '"')


def _from_surveymonkey(questions: Sequence[str], items: Sequence[str]) -> list[str]:
    """A question stands only above the first of its items."""
    names, question = [], ""
    for asked, item in zip(questions, items, strict=True):
        question = asked or question
        whole = item in ("", "Response", "Open-Ended Response")
        names.append(asked if whole else f"{question} [{item}]")
    return names
