"""One sheet of an xlsx workbook, as a grid of cells."""

import io
import re
import zipfile
from functools import reduce

import fastexcel

from rankagg.errors import InputError, TooLargeError
from rankagg.tables.cells import UNSAVED, Column
from rankagg.tables.delimited import check_cells
from rankagg.tables.files import MAX_BYTES
from rankagg.tables.names import fold
from rankagg.tables.plan import AmbiguousError, Reading

MAX_CELLS = 50_000_000
"""The most cells between a sheet's first and last, as the empty ones take memory too."""

_UNSAVED = re.compile(rb"<c ([^<>]*)><f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>")


def parse(data: bytes, sheet: str | int | None) -> tuple[list[Column], str]:
    """The columns, in which cell k comes from row k + 1, and the name of their sheet."""
    try:
        book = fastexcel.read_excel(_checked(data))
        name = _choose(book, sheet)
        texts, numbers = (
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype).to_polars()
            for dtype in ("string", "float")
        )
    except InputError:
        raise
    except Exception as error:  # A broken archive can raise nearly anything.
        reason = str(error).partition("\n")[0]
        raise InputError(f"it is not a readable xlsx workbook ({reason})") from None
    return [
        Column.of(map(_in_full, text.fill_null("").to_list(), number.to_list()))
        for text, number in zip(texts, numbers, strict=True)
    ], name


def _in_full(text: str, number: float | None) -> str:
    """fastexcel rounds a number to 9 decimals when it makes text of it."""
    rounded = number is not None and re.fullmatch(r"-?[0-9]+\.?[0-9]*", text)
    return repr(number) if rounded and float(text) != number else text


def _checked(data: bytes) -> bytes:
    """The workbook, once it is known to fit in memory, with errors such as #DIV/0! as text."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(copy, "w") as unpacked:
        if sum(part.file_size for part in packed.infolist()) > MAX_BYTES:
            raise TooLargeError("it unpacks to more than the limit of 1 GiB")
        for name in dict.fromkeys(packed.namelist()):
            with packed.open(name) as part:
                xml = part.read(packed.getinfo(name).file_size)
            if b"sheetData" in xml:
                _check_extent(xml)
                xml = _UNSAVED.sub(_unsaved_formula, xml).replace(b' t="e"', b' t="str"')
            # The parser sets memory aside for as many strings as the file says it has.
            unpacked.writestr(name, xml.replace(b"uniqueCount", b"unusedCount", 1))
    return copy.getvalue()


def _unsaved_formula(cell: re.Match[bytes]) -> bytes:
    """A formula with no saved value as text that says so. An empty text is a saved value."""
    if b't="str"' in cell[1]:
        return cell[0]
    place = re.sub(rb'\bt="\w*"', b"", cell[1])
    return b'<c %b t="str"><v>%b</v></c>' % (place, UNSAVED.encode())


def _check_extent(xml: bytes) -> None:
    columns = set(re.findall(rb"""\sr\s*=\s*["']([A-Za-z]{2,9})\d""", xml))
    width = max((reduce(lambda n, c: 26 * n + c % 32, column, 0) for column in columns), default=26)
    digits = len(str(MAX_CELLS // width))
    rows = re.findall(rb"""\sr\s*=\s*["'][A-Za-z]*(\d{%d,18})["']""" % digits, xml)
    check_cells(max(map(int, rows), default=1), width, MAX_CELLS)


def _choose(book: fastexcel.ExcelReader, sheet: str | int | None) -> str:
    names = book.sheet_names
    if sheet is not None:
        known = {str(k): name for k, name in enumerate(names, 1)} | {fold(n): n for n in names}
        found = [known[key] for key in [fold(str(sheet))] if key in known]
    elif len(names) == 1:
        found = names
    else:
        sheets = [book.load_sheet(name, header_row=None, dtypes="string") for name in names]
        shown = [s for s in sheets if s.visible == "visible" and s.height > 1]
        found = [s.name for s in shown if s.width > 1] or [s.name for s in shown]
    if len(found) != 1:
        problem = f"choose one of its sheets with --sheet: {', '.join(map(repr, names))}"
        raise AmbiguousError(problem, [Reading(f"it is {x!r}", {"sheet": x}) for x in found[:12]])
    return found[0]
