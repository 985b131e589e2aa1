"""Lines that hold a count and an order of numbered items, as PrefLib and BLT files do."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from rankagg.errors import InputError
from rankagg.io.ballots import Marks
from rankagg.io.names import apart

COUNT = r"(?:[0-9]{1,30}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE](?:-[0-9]+|\+?[0-9]{1,2}))?"
"""How many voters cast a ballot. It need not be whole."""

_OPEN, _CLOSE, _END = -1, -2, -3


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are not empty, stripped, each with its number."""
    lines = map(str.strip, text.replace("\r\n", "\n").replace("\r", "\n").split("\n"))
    return [line for line in enumerate(lines, 1) if line[1]]


def match_all(
    pattern: str, lines: Iterable[tuple[int, str]], example: str
) -> tuple[list[int], list[str], list[str]]:
    """The lines' numbers, and the count and the order that `pattern` finds in each."""
    match = re.compile(pattern, re.ASCII).fullmatch
    numbers, counts, orders = [], [], []
    for number, line in lines:
        if not (found := match(line)):
            raise InputError(f"line {number}: expected a ballot such as '{example}'")
        numbers.append(number)
        counts.append(found[1])
        orders.append(found[2])
    return numbers, counts, orders


def numbered_marks(
    names: Mapping[int, str],
    lines: Sequence[int],
    counts: Sequence[str],
    orders: Sequence[str],
    about: Mapping[str, Any],
) -> Marks:
    """The marks in well-formed orders such as `3,{1,4},{},2`. Each value is its place, from 1."""
    text = ";".join([*orders, ""]).replace(",", " ")
    for symbol, token in zip("{};", (_OPEN, _CLOSE, _END), strict=True):
        text = text.replace(symbol, f" {token} ")
    tokens = np.fromstring(text, dtype=np.int64, sep=" ")
    named, ends = tokens >= 0, tokens == _END
    inside = np.cumsum((tokens == _OPEN).astype(np.int8) - (tokens == _CLOSE), dtype=np.int8)
    place = np.cumsum((tokens == _OPEN) | (named & (inside == 0)))
    ballot, number = np.cumsum(ends)[named], tokens[named]
    declared = np.array([*sorted(names), np.iinfo(np.int64).max])
    item = np.searchsorted(declared, number)
    if (unknown := declared[item] != number).any():
        k = unknown.argmax()
        raise InputError(f"line {lines[ballot[k]]}: the file declares no item number {number[k]}")
    return Marks(
        items=apart(names[number] for number in sorted(names)),
        ballot=ballot,
        item=item,
        value=(place[named] - np.append(0, place[ends])[ballot]).astype(float),
        counts=np.array(counts, dtype=float),
        rows=np.array(lines, dtype=np.intp),
        about=about,
    )
