"""The ways in which people write down who won."""

import re
from collections.abc import Collection, Sequence

from rankagg.tables.cells import words_of
from rankagg.tables.names import normalized_name

UNPLAYED = re.compile(r"|[-*?]+|n/?a|nan|null|none|tb[adc]|vs?|p-?p|postponed|cancell?ed|abandoned")
DRAWN = re.compile(
    r"d|x|t|=|draw|drawn|drew|tie|tied|tie ?\(.*\)|both[ _]?(bad|good)?|neither|equal|same"
    r"|a ?= ?b"
    r"|no (preference|difference)"
)
YES, NO = ("1", "true", "yes", "y", "x", "draw", "tie"), ("", "0", "false", "no", "n")

_HALVES = dict.fromkeys(["0.5", "0,5", ".5", "1/2"], 0)
_POINTS = r"(1/2|\d{1,9}(?:[.,]5)?)"
_SCORELINE = re.compile(rf"{_POINTS} ?[-:\u2013\u2014\u2212] ?{_POINTS}")


def spelled(cell: object) -> str:
    """A cell as plain lower-case text, with 1.0 as 1."""
    text = " ".join(str(cell).casefold().split()).replace("\u00bd", "1/2")
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", text)


def scoreline(text: str) -> tuple[float, ...]:
    """The two scores in a result, or () if it is not written as a score.

    >>> scoreline("2 - 1"), scoreline("1/2-1/2"), scoreline("home")
    ((2.0, 1.0), (0.5, 0.5), ())
    """
    found = _SCORELINE.fullmatch(text)
    halves = found.groups() if found else ()
    return tuple(0.5 if half == "1/2" else float(half.replace(",", ".")) for half in halves)


def _own_words(sides: Sequence[str]) -> tuple[set[str], set[str]]:
    first, second = (set(words_of(side)) for side in sides)
    return first - second, second - first


def side_words(sides: Sequence[str], column: str, used: Collection[str]) -> dict[str, int]:
    """The words that give the match to the first side (1), to the second (-1) or to neither (0).

    Numbers have several conventions, so they count only if the `used` ones fit just one.

    Args:
        sides: The names of the columns of the two sides.
        column: The name of the column of results.
        used: The results that it holds.
    """
    first, second = map(normalized_name, sides)
    words = dict.fromkeys(["w", "win", "won"], 1) | dict.fromkeys(["l", "loss", "lost"], -1)
    if "home" in first:
        named = [("home", "away"), ("h", "a")]
    elif "white" in first:
        named = [("white", "black"), ("w", "b")]
    elif "left" in first:
        named = [("left", "right"), ("l", "r")]
    else:
        named = [("a", "b")]
    for pair in (*named, ("first", "second"), (first, second)):
        for word, lead in zip(pair, (1, -1), strict=True):
            words |= {word + ending: lead for ending in ("", "win", "wins") if not word.isdecimal()}
    if named == [("a", "b")]:
        words |= {"a>b": 1, "a>>b": 1, "b<a": 1, "b>a": -1, "b>>a": -1, "a<b": -1}
    figures = {text for text in used if re.fullmatch(r"-?[\d.,/]+", text)}
    conventions = [{"1": 1, "2": -1}, {"1": 1, "0": 0, "-1": -1}] if figures & {"2", "-1"} else []
    about = [own & set(words_of(column)) for own in _own_words(sides)]
    if bool(about[0]) != bool(about[1]):  # As in "is_A_selected".
        lead = 1 if about[0] else -1
        words |= dict.fromkeys(["1", "true", "yes"], lead) | dict.fromkeys(NO[1:], -lead)
        return words | _HALVES
    if normalized_name(column) in ("result", "outcome", "score") or figures <= {"1"}:
        conventions.append({"1": 1, "0": -1} | _HALVES)
    return words | next((known for known in conventions if figures <= known.keys()), {})
