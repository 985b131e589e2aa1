"""Names as people type them, and as messages show them."""

import csv
import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np

from rankagg.errors import InputError, TooLargeError
from rankagg.numeric.arrays import Ints

MAX_DECLARED = 1_000_000
"""The most items that a file may say it has."""

_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u2212", "''\"\"----")
_UNSEEN = re.compile("\x1b\\[[0-9;]*m|[\0-\x1f\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_FORMULA = re.compile(r"'*\s*[-=+@\t\r\uff0b\uff0d\uff1d\uff20]")


def fold(name: str) -> str:
    """What is left of a name without its case, spacing, Unicode form and final full stop.

    >>> fold("  ANN  O\u2019Neil") == fold("ann o'neil")
    True
    """
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name).translate(_PLAIN)
    elif name.isalnum():
        return name.lower()
    if not name.isprintable():
        name = _UNSEEN.sub("", name)
    return "".join(name.casefold().split()).removesuffix(".")


def unify(
    spellings: Sequence[str], uses: Ints, declared: Sequence[str] = ()
) -> tuple[list[str], Ints]:
    """One name for all spellings that fold alike, and each spelling's position among the names.

    The `declared` names come first and stay apart. Any other is its spelling with the most
    `uses`. An empty spelling has the position -1.

    >>> unify(["ann", "", "Ann", "bo", "BO "], np.array([1, 1, 2, 1, 1]), declared=["Bo", "bo"])
    (['Bo', 'bo', 'Ann'], array([ 2, -1,  2,  1,  0], dtype=int32))
    """
    if not declared and all(map(str.isdecimal, spellings)) and "".join(spellings).isascii():
        position = {number: k for k, number in enumerate(dict.fromkeys(spellings))}
        return list(position), np.fromiter(map(position.get, spellings), np.int32, len(spellings))
    exact = {name: k for k, name in enumerate(declared)}
    position = {fold(name): k for name, k in reversed(exact.items())} | {"": -1}
    names, totals = list(declared), Counter[str]()
    for spelling, count in zip(spellings, uses.tolist(), strict=True):
        totals[spelling] += count
    most = [math.inf] * len(names)
    for spelling, count in totals.items():
        if spelling not in exact:
            k = exact[spelling] = position.setdefault(fold(spelling), len(names))
            if k == len(names):
                names.append(tidy(spelling))
                most.append(count)
            elif k >= 0 and count > most[k]:
                names[k], most[k] = tidy(spelling), count
    return names, np.fromiter(map(exact.__getitem__, spellings), np.int32, len(spellings))


def normalized_name(name: object) -> str:
    """A name in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", str(name).casefold())


def tidy(name: str) -> str:
    """A name with single spaces and composed accents."""
    if name.isascii() and name.isalnum():
        return name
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


def as_text(labels: Iterable[object]) -> list[str]:
    """Labels as the names that a file will give back."""
    names = [str(label).strip() for label in labels]
    if len(set(names)) < len(names) or not all(map(fold, names)):
        raise InputError("a file names things by text, so no two labels may read alike or be empty")
    return names


def split_list(names: str | Sequence[str]) -> Sequence[str]:
    """An option's names, which may come as one line of CSV."""
    if not isinstance(names, str):
        return names
    return [name.strip() for name in next(csv.reader([tidy(names)], skipinitialspace=True))]


def join_list(names: Iterable[str]) -> str:
    """The line of CSV that `split_list` takes apart."""
    return ",".join('"' + x.replace('"', '""') + '"' if "," in x or '"' in x else x for x in names)


def split_cell(cell: str, separator: str) -> list[str]:
    """The names that a cell lists. The separator "[" stands for a list in JSON.

    >>> split_cell("a > b; c;", ";"), split_cell('["a, b", "c"]', "[")
    (['a > b', 'c'], ['a, b', 'c'])
    """
    names = cell.split(separator)
    if separator == "[":
        with suppress(ValueError, TypeError, RecursionError):
            names = list(map(str, json.loads(cell)))
    names = [name.strip() for name in names if name.strip()]
    if cell.startswith("1") and (bare := _without_places(names)):
        return bare
    return names


def _without_places(names: list[str]) -> list[str]:
    """The names in a list that is numbered as "1: Ann", "2: Ben". Otherwise, none."""
    found = [re.fullmatch(rf"{k}[:.)] (.+)", name) for k, name in enumerate(names, 1)]
    return [match[1] for match in found if match] if len(names) > 1 and all(found) else []


def apart(names: Iterable[str]) -> list[str]:
    """Names that a file declares as different items. Those spelled alike get their number.

    >>> apart(["Write-in", "Ann", "Write-in"])
    ['Write-in #1', 'Ann', 'Write-in #3']
    """
    found = list(names)
    while len(set(found)) < len(found):
        uses = Counter(found)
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
    text = re.sub(r"[^\s@]+@[\w.-]*\.[^\W\d]\S*", "(an email address)", text[:400])
    return repr(f"{text[:60]}..." if len(text) > 60 else text)


@contextmanager
def naming(path: object) -> Iterator[None]:
    """Put a file's name in front of any InputError that lacks it."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(f"{path}: "):
            raise
        raise type(error)(f"{path}: {error.args[0]}", *error.args[1:]) from None
