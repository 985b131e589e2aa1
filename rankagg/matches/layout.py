"""What the columns of a table of matches hold, going by their names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

EXPECTED = (
    "columns such as winner,loser or home,away,home_score,away_score or model_a,model_b,winner"
)

_NOUN = (
    "(team|club|player|p|model|system|item|option|candidate|side|name|competitor|contestant"
    "|fighter|agent|bot|engine|method|variant|image)?"
)
_SIDE = f"{_NOUN}#{_NOUN}"
_SCORE = "(scores?|goals?|points|pts|runs|g)"
_SIDES = {
    ("home|host", "away|visitor|guest|road"): ("(ft)?hg", "(ft)?ag"),
    ("white", "black"): (),
    ("left", "right"): (),
    ("red", "blue"): (),
    ("a", "b", "c"): (),
    ("1|one|first", "2|two|second", "3|three|third"): (),
    ("team|club|player|model", "opponent|opp|vs"): (
        f"{_SCORE}(for|f)?",
        f"{_SCORE}(against|a)|opp(onent)?{_SCORE}",
    ),
}
"""Words for the two sides, any for a third, which no match has, and short names of the scores."""

_WINNER_AND_LOSER = "winner(tie)?|winning|preferred|chosen", "loser(tie)?|losing|rejected"
_RESULT = "winner|result|outcome|res|ftr|won|preferred|preference|choice|verdict"
_DRAW = "(is|winner)?(draw|drawn|tie|tied)"
_WEIGHT = "weights?|count|n|times|frequency|freq|wins|votes"


class Layout(NamedTuple):
    """Positions of columns. The first of `sides` won, unless other columns say otherwise.

    Attributes:
        sides: The two that name who played.
        scores: The two that hold their scores.
        result: The one that says who won.
        flags: The two that say whether each side won.
        draw: The one that says whether it was a draw.
        weight: The one that says how many matches a row stands for.
        winner_first: Whether `sides` are the winner and the loser.
    """

    sides: tuple[int, ...]
    scores: tuple[int, ...] = ()
    result: int | None = None
    flags: tuple[int, ...] = ()
    draw: int | None = None
    weight: int | None = None
    winner_first: bool = False

    @property
    def columns(self) -> list[int]:
        """All that are read."""
        found = *self.sides, *self.scores, self.result, *self.flags, self.draw, self.weight
        return [k for k in found if k is not None]


def find_layout(header: Sequence[object]) -> Layout | None:
    """The layout that some column names suggest, or None if they are not those of matches.

    >>> find_layout(["Date", "Home Team", "Away Team", "Home goals", "Away goals"]).columns
    [1, 2, 3, 4]
    """
    names = [squeezed(name) for name in header]

    def one(*patterns: str) -> int | None:
        found = (k for p in patterns for k, name in enumerate(names) if re.fullmatch(p, name))
        return next(found, None)

    def both(marks: Sequence[str], *patterns: str) -> tuple[int, ...]:
        found = [one(*(p.replace("#", f"({mark})") for p in patterns)) for mark in marks]
        return () if None in found else tuple(k for k in found if k is not None)

    def sides_and_scores(marks: Sequence[str]) -> Layout:
        sides = both(marks, f"{_SIDE}name", _SIDE, f"{_SIDE}id")
        scores = both(marks, f"{_SIDE}{_SCORE}", f"{_SCORE}{_SIDE}") if sides else ()
        plain = [k for k, name in enumerate(names) if re.fullmatch(_SCORE, name)]
        if sides and not scores and len(plain) == 2 and len({names[k] for k in plain}) == 1:
            scores = tuple(sorted(plain, reverse=sides[0] > sides[1]))  # Team, Score, Team, Score
        draw = None if one(_DRAW) in sides else one(_DRAW)  # "Winner/tie" holds names.
        return Layout(sides, scores, draw=draw, weight=one(_WEIGHT))

    for marks, short_names in _SIDES.items():
        layout = sides_and_scores(marks[:2])
        if not layout.sides or both(marks[2:], _SIDE):
            continue
        scores = layout.scores or both(short_names, "#")
        flags = both(marks[:2], f"(winner|wins?){_SIDE}", f"{_SIDE}(wins?|won)")
        result = one(*_RESULT.split("|"), *["(final)?score"] * (not scores))
        if scores or flags or result is not None:
            return layout._replace(scores=scores, result=result, flags=flags)
    layout = sides_and_scores(_WINNER_AND_LOSER)
    scores = layout.scores or both("wl", f"#{_SCORE}", f"{_SCORE}#")
    layout = layout._replace(scores=scores, result=one("result|outcome"), winner_first=True)
    return layout if layout.sides else None


def squeezed(name: object) -> str:
    """A name in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", str(name).casefold())
