"""Names as people type them."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from rankagg.arrays import Ints
from rankagg.errors import TooLargeError

MAX_DECLARED = 1_000_000
"""The most items that a file may say it has."""

# Curly quotes and dashes are typed as plain ones, and zero-width characters are not seen.
_PLAIN = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u2212", "''\"\"----", "\u00ad\u200b\u2060\ufeff"
)
_FORMULA = re.compile(r"'*\s*[-=+@\t\r\uff0b\uff0d\uff1d\uff20]")


def fold(name: str) -> str:
    """What is left of a name without its case, spacing and Unicode form.

    >>> fold("  ANN  O\u2019Neil") == fold("ann o'neil")
    True
    """
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name).translate(_PLAIN)
    return "".join(name.casefold().split())


def unify(spellings: Sequence[str], uses: Ints) -> tuple[list[str], Ints]:
    """One name for all spellings that fold alike, and each spelling's position among the names.

    The name is the spelling with the most `uses`. An empty spelling has the position -1.
    """
    position = {"": -1}
    codes = np.array([position.setdefault(fold(s), len(position) - 1) for s in spellings], np.int32)
    order = np.lexsort((-uses, codes))
    commonest = order[np.diff(codes[order], prepend=-1) > 0]
    return [tidy(spellings[k]) for k in commonest.tolist()], codes


def tidy(name: str) -> str:
    """A name with single spaces and composed accents."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def guarded(name: str) -> str:
    """A name that a spreadsheet shows as text, and does not run as a formula.

    >>> guarded("=1+1"), unguarded(guarded("=1+1"))
    ("'=1+1", '=1+1')
    """
    return "'" + name if _FORMULA.match(name) else name


def unguarded(cell: str) -> str:
    """The name that `guarded` was given."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def split_list(names: str | Sequence[str]) -> Sequence[str]:
    """An option's names, which may come as one line of CSV."""
    if not isinstance(names, str):
        return names
    return [name.strip() for name in next(csv.reader([tidy(names)], skipinitialspace=True))]


def apart(names: Iterable[str]) -> list[str]:
    """Names that a file declares as different items. Those spelled alike get their number.

    >>> apart(["Write-in", "Ann", "Write-in"])
    ['Write-in #1', 'Ann', 'Write-in #3']
    """
    found = list(names)
    while len(uses := Counter(found)) < len(found):
        found = [f"{name} #{k}" if uses[name] > 1 else name for k, name in enumerate(found, 1)]
    return found


def check_declared(count: int, where: object) -> None:
    """Refuse a file that says it has more items than `MAX_DECLARED`."""
    if count > MAX_DECLARED:
        raise TooLargeError(f"{where}: it declares {count:,} items; the limit is {MAX_DECLARED:,}")


def quoted(text: str) -> str:
    """A file's text for a message: short, and without email addresses.

    >>> quoted("ann@example.org wrote")
    "'(an email address) wrote'"
    """
    text = re.sub(r"\S*@\S*\.\S*|\S*@\S*$", "(an email address)", text[:60])
    return repr(text + "..." * (len(text) == 60))
