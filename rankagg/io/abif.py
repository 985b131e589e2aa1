"""Ballots as people type them, `3: Ann > Ben = Cy`, and ABIF, which adds names and ratings."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rankagg.arrays import Ints, spans
from rankagg.errors import InputError
from rankagg.io.ballots import Marks
from rankagg.io.cells import Column
from rankagg.io.names import apart, fold, tidy, unify
from rankagg.io.numbered import COUNT, numbered_lines
from rankagg.io.slips import check_typing

_COUNT_FIRST = re.compile(
    rf"(?P<count>{COUNT})\s*+(?:(?i:votes?|voters?|ballots?)? ?[:*\u00d7]|x\s)(?P<order>.*)"
)
_COUNT_LAST = re.compile(rf"(?P<order>.*)[*\u00d7]\s*+(?P<count>{COUNT})")
_SYMBOLS = {" -> ": " > ", " => ": " > ", "\u2192": ">", "\u227b": ">", " ~ ": " = "}
_DECLARED = re.compile(r"=([^:]++):\s*\[(.*)\]\s*+(?:#.*)?")
_FIELD = re.compile(r'"?(title|seats)"?\s*:\s*(?:"((?:[^"\\]|\\.)*)"|([0-9]{1,9}))')
_RATING = re.compile(rf"/\s*-?{COUNT}\s*(?:[>=,]|$)")


class _Choice(NamedTuple):
    name: str
    place: int
    rating: float


def parse(text: str, kind: str | None) -> Marks:
    """The ballots in the text, as ranks if it orders the names, unless `kind` is "ratings"."""
    about: dict[str, Any] = {"description": "text ballots"}
    names: dict[str, str] = {}
    lines: list[int] = []
    counts: list[str | None] = []
    orders: list[str] = []
    for number, line in numbered_lines(text):
        if line[0] == "{":
            for key, words, digits in _FIELD.findall(line):
                about[key] = int(digits or 0) if key == "seats" else re.sub(r"\\(\W)", r"\1", words)
        elif line[0] == "=":
            if not (found := _DECLARED.fullmatch(line)):
                raise InputError(f"line {number}: expected a name such as '=Ann:[Ann Lee]'")
            names[found[1].strip()] = tidy(found[2]) or found[1].strip()
        elif not line.startswith(("#", "```")):
            found = _COUNT_FIRST.fullmatch(line) or _COUNT_LAST.fullmatch(line)
            lines.append(number)
            counts.append(found["count"] if found else None)
            orders.append(found["order"] if found else line)
    if not any(counts):
        orders = _without_voters(orders)
    marks = order_marks(Column.of(orders), np.array(lines, dtype=np.intp), "line", kind, names)
    check_typing(marks, counts, len(names))
    weights = np.array([count or 1 for count in counts], dtype=float)
    return replace(marks, counts=weights, about={**marks.about, **about})


def order_marks(
    orders: Column, rows: Ints, unit: str, kind: str | None, declared: Mapping[str, str]
) -> Marks:
    """The marks in cells that each hold one order. `declared` gives the names of short tokens.

    Where no cell has a `>`, names may be separated by semicolons or else by commas.
    """
    text = "\n".join(orders.labels)
    if any(symbol in text for symbol in _SYMBOLS):
        orders = orders.relabelled(list(map(_in_plain_symbols, orders.labels)))
        text = "\n".join(orders.labels)
    ordered, rated = ">" in text, bool(re.search(_RATING.pattern, text, re.M))
    separators = "," if rated else "" if ordered else ";" if ";" in text else ","
    choice = re.compile(
        rf"\s*+(?:\[([^\]]*+)\]|((?:(?!/\s*-?{COUNT}\s*(?:[>=,#]|$)|##|\s#(?!\d))[^<>={separators}])*+))"
        rf"\s*+(?:/\s*(-?{COUNT}))?\s*+(>+|[={separators}]|(?:#.*)?$)"
    )
    parsed = [_choices(order, choice) for order in orders.labels]
    if None in parsed:
        row = rows[np.argmax(orders.codes == parsed.index(None))]
        raise InputError(f"{unit} {row}: expected a ballot such as 'Ann > Ben = Cy'")
    flat = [choice for choices in parsed for choice in choices or ()]
    sizes = np.array([len(choices or ()) for choices in parsed], dtype=np.intp)
    token_of = {name: token for token, name in declared.items()} | {t: t for t in declared}
    spellings = [token_of.get(choice.name, choice.name) for choice in flat]
    tokens, item = unify(spellings, orders.uses.repeat(sizes), list(declared))
    at = spans((np.cumsum(sizes) - sizes)[orders.codes], sizes[orders.codes])
    marks = Marks(
        items=apart(declared.get(token, token) for token in tokens),
        ballot=np.arange(len(rows)).repeat(sizes[orders.codes]),
        item=item[at],
        value=np.array([choice.place for choice in flat], dtype=float)[at],
        counts=np.ones(len(rows)),
        rows=rows,
        unit=unit,
        spelled=not declared,
        about={"notes": ["It also holds ratings: --kind ratings reads them."] * rated},
    )
    if kind != "ratings" and (ordered or not rated):
        return marks
    ratings = np.array([choice.rating for choice in flat])[at]
    if np.isnan(ratings).any():
        row = rows[marks.ballot[np.isnan(ratings).argmax()]]
        raise InputError(f"{unit} {row}: every name needs a rating, as in 'Ann/5, Ben/3'")
    if kind == "ranks":
        return replace(marks, value=ratings.max() - ratings + 1, gaps=False, about={})
    return replace(marks, value=ratings, kind="ratings", higher_is_better=True, about={})


def _in_plain_symbols(order: str) -> str:
    """The order with > and = for their other spellings, except in square brackets."""
    symbols = "|".join([r"\[[^\]]*+\]?", *_SYMBOLS])
    return re.sub(symbols, lambda found: _SYMBOLS.get(found[0], found[0]), order)


def _choices(order: str, choice: re.Pattern[str]) -> list[_Choice] | None:
    """None if the order is malformed."""
    choices, position, place = [], 0, 1
    while position < len(order):
        if not (found := choice.match(order, position)):
            return None
        if fold(name := (found[1] or found[2] or "").strip()):
            choices.append(_Choice(name, place, float(found[3] or "nan")))
        place += found[4] != "="
        position = found.end()
    return choices


def _without_voters(orders: list[str]) -> list[str]:
    """Drop what stands before a colon, if each line has its own such label."""
    parts = [order.partition(":") for order in orders]
    labels = {label for label, colon, _ in parts if colon and not re.search(r"[>=\[]|^\d", label)}
    return [order for _, _, order in parts] if len(labels) == len(orders) > 1 else orders
