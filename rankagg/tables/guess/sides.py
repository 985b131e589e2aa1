"""The two columns that name the sides of a match, and the columns that are about one side."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from rankagg.tables.cells import Column
from rankagg.tables.table import Table
from rankagg.tables.values import holds_ticks
from rankagg.tables.wording import place_of
from rankagg.tables.words import ITEM

SCORE = "(?:scores?|goals?|points|pts|runs|votes|g)"
SCORELINE = re.compile(r"\d{1,3}( ?[-\u2013] ?| : )\d{1,3}|\d:\d")
_FRACTION = re.compile(r"\d*\.\d*[1-9]\d*")


class Pairing(NamedTuple):
    """Words for the two sides, any for a third, which no match has, and short names of scores."""

    first: str
    second: str
    third: str = ""
    scores: Sequence[str] = ()


WINNER_FIRST = Pairing(
    "winner|winnertie|winning|preferred|chosen|won",
    "loser|losertie|losing|rejected|lost",
    scores=(f"w{SCORE}|{SCORE}w", f"l{SCORE}|{SCORE}l"),
)
_PAIRINGS = (
    Pairing(
        "home|host|heim|local|domicile",
        "away|visitor|guest|road|gast|visitante|exterieur",
        scores=("(ft)?hg", "(ft)?ag"),
    ),
    Pairing("white", "black"),
    Pairing("left", "right"),
    Pairing("red", "blue"),
    Pairing("challenger", "defender"),
    Pairing("a", "b", "c"),
    Pairing("1|one|first", "2|two|second", "3|three|third"),
    Pairing(
        "team|club|player|model|engine|deck",
        "opponent|opp|vs|versus",
        scores=(f"{SCORE}(for|f)?", f"{SCORE}(against|a)"),
    ),
    WINNER_FIRST,
)
_SIDE_OF = {
    word: side for pairing in _PAIRINGS for side in pairing[:3] if side for word in side.split("|")
}
_NOUNS = {*ITEM, "club", "p", "side", "name", "fighter", "bot", "variant", "image", "response"}


class Sides(NamedTuple):
    """Two columns of names, and those that are called each side's score or win, where any is."""

    pairing: Pairing
    names: Sequence[Column]
    scores: Sequence[Column | None]
    wins: Sequence[Column | None]


def find_sides(table: Table, names: Mapping[Column, str]) -> Iterator[Sides]:
    """Each way in which a table may name two sides, given its columns' normalized `names`."""
    about = _about_sides(names)
    mentioned = {side for side, _ in about}

    def columns(pairing: Pairing, *roles: str) -> list[Column | None]:
        found = ([about[side, x] for x in roles if (side, x) in about] for side in pairing[:2])
        return [next(iter(some), None) for some in found]

    rivals = None
    for pairing in _PAIRINGS:
        both = pairing.first in mentioned and pairing.second in mentioned
        sides: Sequence[Column] = [
            *filter(None, columns(pairing, "name", "", "id") if both else ())
        ]
        if len(sides) < 2 or sides[0].words == ["won"]:  # That may count a team's wins.
            rivals = rival_columns(table) if rivals is None else rivals
            sides = rivals.get(pairing, ())
        if sides and (pairing.third, "") not in about and _may_hold_names(sides[0]):
            yield Sides(pairing, sides, columns(pairing, "score"), columns(pairing, "won"))


def rival_columns(table: Table) -> dict[Pairing, Sequence[Column]]:
    """Pairs of columns that hold the same names, and are called alike but for their side."""
    sided = [column for column in table.columns[:100] if _SIDE_OF.keys() & column.words]
    sided = [c for c in sided if not any(re.fullmatch(f"wins?|{SCORE}", x) for x in c.words)]
    found: dict[Pairing, Sequence[Column]] = {}
    for pairing in _PAIRINGS if len(sided) > 1 else ():
        for first, second, *third in by_side(sided, pairing):
            if third or first.numeric or place_of(first) or holds_ticks(first):
                continue
            shared = first.sample.keys() & second.sample.keys()
            if (
                shared
                and _may_hold_names(first)
                and 3 * len(shared) >= min(len(first.sample), len(second.sample))
            ):
                found.setdefault(pairing, (first, second))
    return found


def by_side(columns: Sequence[Column], pairing: Pairing) -> list[list[Column]]:
    """The groups of columns whose names differ only in their word for a side, first side first."""
    sides = pairing[:3]
    groups: dict[tuple[str, ...], dict[str, Column]] = {}
    for column in columns:
        for k, word in enumerate(column.words):
            if _SIDE_OF.get(word) in sides:
                rest = (*column.words[:k], *column.words[k + 1 :])
                groups.setdefault(rest, {})[_SIDE_OF[word]] = column
    whole = [group for group in groups.values() if group.keys() >= set(sides[:2])]
    return [[group[side] for side in sides if side in group] for group in whole]


def _may_hold_names(column: Column) -> bool:
    """Whether a column holds neither a record such as 3-1, nor measurements."""
    labels = list(islice(column.sample, 10))
    return not labels or not all(SCORELINE.fullmatch(x) or _FRACTION.fullmatch(x) for x in labels)


def _about_sides(names: Mapping[Column, str]) -> dict[tuple[str, str], Column]:
    """The first column about each side that says each thing: "", "name", "id", "score" or "won"."""
    header = " ".join(names.values())[:5000]
    noun = f"(?:{'|'.join(sorted(noun for noun in _NOUNS if noun in header))})?"
    side = "|".join(_SIDE_OF)
    pattern = f"(winner|wins?|{SCORE})??{noun}({side}){noun}?(name|id|wins?|won|{SCORE})?"
    about: dict[tuple[str, str], Column] = {}
    for column, found in zip(
        names, map(re.compile(pattern).fullmatch, names.values()), strict=True
    ):
        if found and not (found[1] and found[3]):
            said = found[1] or found[3] or ""
            role = said if said in ("", "name", "id") else "won" if said[0] == "w" else "score"
            about.setdefault((_SIDE_OF[found[2]], role), column)
    return about
