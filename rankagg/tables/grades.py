"""Words that stand for marks, and their order."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from rankagg.tables.cells import words_of
from rankagg.tables.names import fold

SCALES = (
    ("Poor", "Fair", "Good", "Very good", "Excellent"),
    ("Reject", "Poor", "Acceptable", "Good", "Very good", "Excellent"),
    ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"),
)
"""Scales that keep all their steps, even those that nobody chose."""

_FIXED = {
    -4: "terrible|awful",
    -1: "no|non|nein",
    0: "neutral|neutre|neither|borderline|undecided|regular|moyen|ok|okay|fair|maybe|if need be"
    "|si necessaire|teils teils",
    1: "yes|oui|ja",
    3.5: "great",
    4: "excellent|excelente|ausgezeichnet",
    5: "outstanding",
}
_STRENGTHS = {phrase: value for value, phrases in _FIXED.items() for phrase in phrases.split("|")}
_GOOD = frozenset(
    words_of("""
    good agree accept acceptable like satisfied satisfactory important likely interested useful
    helpful effective appealing favorable favourable bien bon satisfait bueno satisfecho gut
    zufrieden wichtig importante favorably favourably""")
)
_BAD = frozenset(words_of("poor bad reject mauvais malo schlecht"))
_DEGREES = {
    0.3: "slightly|a little",
    0.5: "somewhat|weak|weakly|plutot|eher|algo",
    0.7: "moderately|fairly|assez",
    1.0: "",
    2.0: "very|strong|strongly|highly|tres|muy|sehr",
    3.0: "extremely|completely|totally",
    -0.5: "not very|not so|not too|peu",
    -1.0: "not|pas|nicht",
    -2.0: "not at all|pas du tout",
}
_FACTORS = {phrase: value for value, phrases in _DEGREES.items() for phrase in phrases.split("|")}


@lru_cache(1 << 12)
def strength(label: str) -> float | None:
    """How good a grade is, from the word in it and its degree. None if it is no grade.

    >>> [strength(x) for x in ("Very dissatisfied", "Not at all useful", "Weak accept", "Ann")]
    [-2.0, -2.0, 0.5, None]
    """
    text = re.sub(r"(?i)^not (\w+) at all$", r"not at all \1", label[:60])
    *degree, word = words_of(text) or [""]
    if degree[:1] in (["neither"], ["ni"], ["weder"]):
        return 0
    if (phrase := " ".join([*degree, word])) in _STRENGTHS:
        return _STRENGTHS[phrase]
    factor = _FACTORS.get(" ".join(degree))
    bad = word in _BAD or re.sub("^(un|dis|in)", "", word) in _GOOD - {word}
    if factor is None or not (bad or word in _GOOD) or (bad and factor < 0):
        return None
    return -factor if bad else factor


def known_scale(labels: Collection[str]) -> Sequence[str]:
    """The scale that some cells belong to, worst first, or () if their order is not certain."""
    by_spelling = {fold(label): label for label in labels}
    for scale in SCALES:
        if labels and by_spelling.keys() <= set(map(fold, scale)):
            return scale
    strengths = {strength(label): label for label in by_spelling.values()}
    if None in strengths or len(strengths) < len(by_spelling):
        return ()
    roots = {
        re.sub("^(un|dis|in(?=s))", "", words_of(x)[-1]) for step, x in strengths.items() if step
    }
    roots &= _GOOD | _BAD
    one_sided = {0, 0.3} <= strengths.keys() and -0.3 not in strengths  # Neutral may lie above.
    if one_sided or len(roots & _GOOD) > 1 or ("acceptable" in roots and len(roots) > 1):
        return ()
    return [strengths[value] for value in sorted(value for value in strengths if value is not None)]
