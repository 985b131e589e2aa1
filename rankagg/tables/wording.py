"""What a question, a heading or a cell says about places and scales."""

import re
from collections.abc import Sequence

from rankagg.tables.cells import Column, words_of
from rankagg.tables.settings import Kind
from rankagg.tables.words import RANK, RATING

_ORDINALS = words_of("first second third fourth fifth sixth seventh eighth ninth tenth")
_SUFFIXES = frozenset(words_of("st nd rd th er re e ere eme ste de"))
_CHOICE = RANK.union(
    words_of("pick favourite favorite wish choix voeu voeux wahl wunsch keuze scelta opcion opcao")
)
_FIRST = re.compile(r"\btop (?=choice|pick|preference)|^(?=favou?rite$)", re.IGNORECASE)
_MAY_BE_PLACE = re.compile(
    "|".join([*_ORDINALS, *_CHOICE, r"\d\W*(st|nd|rd|th|[\u00aa\u00b0\u00ba])", r"[^\0-\x7f]"]),
    re.I,
)
_GOOD = (
    r"(?:best|highest|favou?rite|most|top|excellent|extremely|love|great|strongly agree"
    r"|first choice)\b"
)
_BAD = r"(?:worst|lowest|least|poor|terrible|bad|hate|weak|low|not(?! sure)|strongly disagree)\b"
_RUNS = re.compile(rf"\b(?:({_GOOD})(?: [a-z]+)? to (?:the )?{_BAD}|{_BAD}(?: [a-z]+)? to {_GOOD})")
_END = re.compile(
    r"\b(\d{1,9}(?= ?[-\u2013=(:]| (?:is|being|for|means|as) )|[01]\b)"  # Not "your 3 best".
    rf"\W{{1,4}}(?:(?:is|being|for|means|as|the|your|very) ){{0,3}}(?:({_GOOD})|{_BAD})"
)
_PODIUM = {"winner": 1, "runnerup": 2}
_WEIGHT = re.compile(r"[(\[ ](?:(\d+(?:\.\d+)?) ?%|(?:[x\u00d7]|weight:? ?)(\d+(?:\.\d+)?))[)\]]?$")
ANCHOR = re.compile(r"(?<![\w.-])(\d\d?) ?[=\u2013:-] ?[^\W\d](?:[^\W\d]| ){1,25}")
"""One step of a scale, as in "1 = love it"."""
_TO_RANK = frozenset(["rank", "ranks", "ranking", "ranked"])


def grid_parts(column: Column) -> tuple[str, str] | None:
    """The question and the row of a form's grid, as in "Question [Ann]" or "Question->Ann"."""
    found = re.fullmatch(r"([^\[\uff3b]*)[\[\uff3b](.+)[\]\uff3d]", column.name)
    found = found or re.fullmatch(r"(.{4,}?)(?:->| >> )(.+)", column.name[:2000])
    return (found[1].strip(), found[2].strip()) if found else None


def ordinal(text: str) -> tuple[int, str] | None:
    """The place that a text names, and its other words.

    >>> ordinal("2nd choice"), ordinal("Mayor: Rank 3"), ordinal("First"), ordinal("First name")
    ((2, ''), (3, 'mayor'), (1, ''), None)
    """
    if not _MAY_BE_PLACE.search(text):
        return None
    words = words_of(_FIRST.sub("1st ", re.sub("(?<=[0-9])\\.?[\u00aa\u00b0\u00ba]", "th", text)))
    for k, word in reversed(list(enumerate(words))):
        spelled, digits = word in _ORDINALS, word.isdecimal() and len(word) < 7
        suffixed = digits and not _SUFFIXES.isdisjoint(words[k + 1 : k + 2])
        after = words[k + 1 + suffixed :]
        beside = not _CHOICE.isdisjoint([*words[:k][-1:], *after[:1]])
        if (spelled or digits) and (beside or ((spelled or suffixed) and not after and not k)):
            rest = [word for word in words[:k] + after if word not in _CHOICE]
            return _ORDINALS.index(word) + 1 if spelled else int(word), " ".join(rest)
    return None


def low_is_best(text: str) -> bool | None:
    """Whether the text calls the low end of its scale the best. None if it does not say.

    >>> [low_is_best(f"Rank {x}") for x in ("1 (worst) to 5", "1-5, best to worst", "your 3 best")]
    [False, True, None]
    """
    text = text[:5000].casefold()
    if "schulnote" in text:
        return True
    ends = {int(n): bool(best) for n, best in _END.findall(_RUNS.sub("", text))}
    if not ends:
        runs = _RUNS.search(text) if "rank" in text else None
        return bool(runs[1]) if runs else None
    lowest, steps = min(ends), [int(found[1]) for found in ANCHOR.finditer(text)]
    low_end = lowest <= 1 or len(set(ends.values())) > 1 or lowest < max(steps, default=0)
    return ends[lowest] == low_end


def kind_named(name: str) -> Kind | None:
    """The kind of value that a name speaks of. In a sentence, "place" or "choice" says nothing.

    >>> kind_named("J1 place"), kind_named("Rate each place"), kind_named("Do you like this place?")
    ('ranks', 'ratings', None)
    """
    words = words_of(name)
    rated = not RATING.isdisjoint(words)
    if _TO_RANK.intersection(words) or (RANK.intersection(words) and len(words) < 4 and not rated):
        return None if rated and len(words) > 3 else "ranks"
    return "ratings" if rated else None


def weights_in(names: Sequence[str], top: float) -> list[float]:
    """The weights in names such as "Design (30%)", unless the `top` mark shows it is out of 30.

    >>> weights_in(["Design (x2)", "Impact"], 10), weights_in(["A (25%)", "B (75%)"], 70)
    ([2.0, 1.0], [])
    """
    found = [_WEIGHT.search(name) for name in names]
    weights = [float(said[1] or said[2]) if said else 1.0 for said in found]
    if any(said and said[1] for said in found):
        shares = all(name[-1] in ")]" for name in names) or round(sum(weights)) % 100 == 0
        return weights if all(found) and shares and not 10 < top <= max(weights) else []
    return weights if any(found) else []


def place_of(column: Column) -> tuple[int, str] | None:
    """The place that a column's name gives, and the name's other words."""
    question, name = grid_parts(column) or ("", column.name)
    if podium := _PODIUM.get("".join(column.words)):
        return podium, ""
    if numbered := re.fullmatch(r"(?:# ?)?([0-9]{1,3})", name):
        return int(numbered[1]), question
    place = ordinal(name)
    return place and (place[0], question + place[1])
