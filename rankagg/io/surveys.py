"""Headers of several rows, as survey tools export them, in the form "Question [Ann]"."""

from collections.abc import Sequence

from rankagg.io.cells import Column
from rankagg.io.names import fold


def survey_header(grid: Sequence[Column]) -> tuple[int, list[str]] | None:
    """The header's last row and the columns' names, if Qualtrics or SurveyMonkey wrote it."""
    if len(grid[0].codes) < 3:
        return None
    first, second, third = ([column.cell(k) for column in grid] for k in range(3))
    if third[0].startswith('{"ImportId"'):
        return 3, [_from_qualtrics(text) for text in second]
    if fold(first[0]).replace("_", "") == "respondentid" and not second[0]:
        return 2, _from_surveymonkey(first, second)
    return None


def _from_qualtrics(text: str) -> str:
    """The second row holds "Question - Ann"."""
    question, dash, item = text.removesuffix(" - Selected Choice").partition(" - ")
    return f"{question} [{item}]" if dash else question


def _from_surveymonkey(questions: Sequence[str], items: Sequence[str]) -> list[str]:
    """A question stands only above the first of its items."""
    names, question = [], ""
    for asked, item in zip(questions, items, strict=True):
        question = asked or question
        whole = item in ("", "Response", "Open-Ended Response")
        names.append(asked if whole else f"{question} [{item}]")
    return names
