"""What the names of columns say about them, for every command and for frames."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import islice
from typing import Literal, TypeAlias, cast

from rankagg.tables.cells import Column, words_of
from rankagg.tables.words import (
    CONTEST,
    CONTRAST,
    COUNT,
    DEMERIT,
    DETAIL,
    ELECTED,
    FACT,
    FAST,
    GIVEN_NAMES,
    HARM,
    ITEM,
    JUDGE,
    LABEL,
    MERIT,
    METRIC,
    OCCASION,
    QUALIFIER,
    RANK,
    RATING,
    SEED,
    SKILL,
    SLOW,
    SUMMARY,
    TASK,
    VARIANT,
    VOTER,
    WELL_KNOWN_SYSTEMS,
    WELL_KNOWN_TASKS,
)

Role: TypeAlias = Literal[
    "voter", "task", "item", "variant", "contest", "occasion", "seed", "id", "count",
    "rank", "rating", "summary", "error", "spread", "cost", "fact",
]  # fmt: skip
Better: TypeAlias = Literal["higher", "lower"]

LONGEST = 300
"""The characters of a name that are looked at."""

KEYS: dict[Role, frozenset[str]] = {
    "voter": VOTER,
    "task": TASK,
    "item": ITEM,
    "variant": VARIANT,
    "contest": CONTEST,
    "occasion": OCCASION,
    "seed": SEED,
}
"""The roles of columns that say what a row is about, and their nouns."""

_MEASURES = MERIT | DEMERIT | HARM
_QUALIFYING = frozenset(["top1", "top5", "return", "returns"])
_BESIDE_SUMMARY = frozenset(words_of("evaluation macro grand global win of test norm raw"))
_COST = SLOW | FAST
_SCORE = RATING - {"rate"} | {"votes", "wins"}
_SCORED = _MEASURES | RATING - {"rate"}
_IN_MEASURES = _SCORED | _COST | QUALIFIER | SUMMARY

_NAMED: dict[Role, str] = {
    "id": "id|qid|index|no|s no|serial|unnamed 0",
    "error": r"(.* )?(se|sem|stderr|stderror|standarderror|(std|standard) err(or)?)|err(or)?"
    r"|standard error of .*",
    "spread": r"(.* )?q [09]\d\d|.* q (05|25|75|95)"  # Quantiles. Q1 and Q10 are questions.
    r"|(.* )?((lower|upper)( ?bound| ?whisker)?|lo|hi|var|variance)|(ci )?(low|high|min|max)"
    r"|(.* )?(ci|sd|std|stdev|stddev|standard deviation)( .*)?",
    "rank": r"rank (test|val|style).*|(?!.*\b(reciprocal|page|percentile)\b)"
    rf"(.* )?({'|'.join(RANK)})( \d+| ub)?",
    "rating": "|".join([*RATING, "(metric )?value", "result", "win ?rate", "elo"])
    + "|arena (score|elo)",
}
_ANY_NAMED = re.compile("|".join(f"(?P<{role}>{names})" for role, names in _NAMED.items()))
_HOW_MANY = re.compile(r"(n|num|no\.? of|number of)($|[_ .])|#.|.* #$", re.IGNORECASE)
_UNIT = re.compile(r"[$\u20ac\u00a3]|[_(\[]([n\u00b5\u03bc]?s|min|h|[kMG]B)[)\]]?$")
_PER_SECOND = re.compile(r"(/|\bper |_per_) ?(s|sec|second)\b", re.IGNORECASE)
_RACE = re.compile(r"(?<![\d.])(60|\d{1,2}[01]0) ?m(?![a-z/])")
"""A distance that is run or swum, as in 100m."""
_CONDITION = re.compile(
    r" (to|per|when|until|if) (success|solved|resolved|pass)\b|\bsolved in\b|explained by"
    r"|\bfp (8|16|32|64)\b"
)
"""In "Cost per success", "Solved in 6" or "fp16", the known word is not what is measured."""
_SPLIT = re.compile(
    r"\b(f 1|r 2|top [15]|hd 95|m io u|io u|(win|hit) rate|(abs|sq) rel|exact match|chr f"
    r"|false (positive|negative|alarm)|[pqe] val(ue)?|p adj)\b"
)
_STATED: dict[Better, str] = {
    "lower": "[\u2193\u2b07\u25bc\u21d3\U0001f53d]|downarrow|(lower|less|smaller)( is|,)? better"
    "|^(is.)?(worst|least)$",
    "higher": "[\u2191\u2b06\u25b2\u21d1\U0001f53c]|uparrow|(higher|more|larger)( is|,)? better"
    "|^(is.)?(best|most)$",
}


@lru_cache(1 << 16)
def role_of(name: str) -> Role | None:
    """What a column with this name holds, if the name says.

    >>> list(map(role_of, ["Judge ID", "placing", "Std. error", "Latency (ms)", "#Params", "ARC"]))
    ['voter', 'rank', 'error', 'cost', 'fact', None]
    """
    name = name[:LONGEST]
    words = words_of(re.sub(r"(?<=.)\(.*?\)", "", name))
    nouns = _nouns(words)
    if "".join(words) in COUNT:
        return "count"
    if words[1:] == ["by"] and words[0] in ("scored", "judged", "rated", "marked", "reviewed"):
        return "voter"
    if "".join(words) in ("gameid", "matchid", "gameno", "matchno"):
        return "contest"
    for role, known in KEYS.items():
        if nouns and nouns <= known and nouns != {"j"}:
            return role
    if named := _ANY_NAMED.fullmatch(" ".join(words)):
        return cast(Role, named.lastgroup)
    if name == "#":
        return "rank"
    if _is_summary(words):
        return "summary"
    if words[-1:] == ["seed"] or words == ["random", "state"]:
        return "seed"
    if _HOW_MANY.match(name) or (len(words) > 1 and words[-1] in FACT):
        return "fact"
    if (CONTRAST.intersection(words) and not stated_direction(name)) or "hub" in words:
        return "fact"
    terms = _terms(name)
    if not _SCORED.isdisjoint(terms) and "time" not in words[:1] + words[-1:]:
        return None
    if not _COST.isdisjoint(terms) or _UNIT.search(name) or _PER_SECOND.search(name):
        return "cost"
    return "fact" if FACT.intersection(words) or words == ["learning", "rate"] else None


def role_among(names: Iterable[str]) -> Role | None:
    """What some names are the names of, if they are numbered or well known.

    >>> role_among(["Judge A", "Judge B"]), role_among(["gpt-4", "Llama 3", "Wren"])
    ('voter', 'item')
    """
    roles = Counter(_role_of_one(name[:LONGEST]) for name in islice(names, 12))
    for role in ("voter", "item", "task"):
        if roles[role] > 1 and 3 * roles[role] >= roles.total():
            return role
    return None


def having(role: Role, columns: Iterable[Column], among: Collection[str] = ()) -> list[Column]:
    """The columns named for a role, and if `among` is given, by one of those words."""
    found = [column for column in columns if column.named and role_of(column.name) == role]
    return [column for column in found if not among or not _nouns(column.words).isdisjoint(among)]


def task_columns(columns: Iterable[Column]) -> list[Column]:
    """The columns that name tasks. One of numbers that is just called Study may be an item."""
    columns = list(columns)
    named = [c for c in having("task", columns) if not c.numeric or LABEL.intersection(c.words)]
    return named or list(filter(names_measures, columns[:1]))


def rank_columns(columns: Iterable[Column]) -> list[Column]:
    """The columns named for ranks. One called # may only count the rows."""
    return [column for column in having("rank", columns) if column.name != "#"]


def names_measures(column: Column) -> bool:
    """Whether each cell of a column names a measure, as "Accuracy" and "Blur \u2193" do."""
    if having("task", [column], METRIC):
        return True
    labels = [] if column.numeric or role_of(column.name) in ("item", "voter") else column.sample
    return len(labels) > 1 and 2 * sum(map(is_measure, islice(labels, 12))) > min(len(labels), 12)


def stated_direction(name: str) -> Better | None:
    """The direction that an arrow gives, or words such as "lower is better"."""
    said = [better for better, pattern in _STATED.items() if re.search(pattern, name.lower())]
    return said[0] if len(said) == 1 else None


@lru_cache(1 << 16)
def direction_of(name: str) -> Better | None:
    """The direction of a measure with this name. A word such as score does not tell.

    >>> [direction_of(x) for x in ("val_loss", "Error detection F1", "-log10(p-value)", "Score")]
    ['lower', 'higher', 'higher', None]
    """
    if stated := stated_direction(name):
        return stated
    terms = _terms(name)
    if measures := [term for term in terms if term in _MEASURES]:
        return _direction_of_measure(name, terms, measures)
    if role_of(name) == "cost":
        rate = FAST.intersection(terms) or "tokens" in terms or _PER_SECOND.search(name)
        return "higher" if rate and not name.startswith("$") else "lower"
    if re.search(r"\u03b4|\\delta", name[:LONGEST]):  # The share of depths within a tolerance.
        return "higher" if "1.25" in name else None
    return "lower" if role_of(name) == "rank" or _RACE.search(name[:LONGEST]) else None


def _direction_of_measure(name: str, terms: list[str], measures: list[str]) -> Better | None:
    """The last measure decides, as in "Error detection F1", unless it only qualifies an error."""
    errors = [term for term in measures if term in DEMERIT or term == "loss"]
    errors = errors or [term for term in measures[:-1] if measures[-1] in _QUALIFYING]
    measure = "explained" if "explained" in measures else (errors or measures)[-1]
    k = terms.index(measure)
    before, after = terms[max(0, k - 1) : k], terms[k + 1 : k + 2]
    negated = re.match(r"-|1 ?-", name) or "neg" in terms[:k]
    if measure in MERIT:
        negated = negated or terms[max(0, k - 2) : k] == ["negative", "log"]
        return "lower" if negated else "higher"
    if (measure in DEMERIT and "<" in name) or before == ["no"]:
        return None  # It may be the share of errors within a bound, or of cases without any.
    turned = negated or before in (["negative"], ["non"]) or after == ["free"]
    return "higher" if turned else "lower"


def is_measure(name: str) -> bool:
    """Whether a name is that of a measure and nothing more, as "Test accuracy (%)" is."""
    plain = all(term in _IN_MEASURES or term.isdecimal() for term in _terms(name))
    return bool(stated_direction(name) or (plain and len(name) > 1 and direction_of(name)))


def measure_in(name: str) -> str | None:
    """The technical measure that a name mentions, as "GoPro PSNR" does."""
    return next((term for term in _terms(name) if term in MERIT or term in DEMERIT), None)


def is_score(name: str) -> bool:
    """Whether a name speaks of a score, a mark or votes. In "error rate", rate does not."""
    terms = _terms(name)
    joined = any(term.endswith(("score", "punkte")) for term in terms)
    return joined or not _SCORE.isdisjoint(terms) or role_of(name) == "rating"


def is_skill(name: str) -> bool:
    """Whether a name is that of something to be good at, as Design and MMLU are."""
    terms = _terms(name)
    return not (SKILL.isdisjoint(terms) and WELL_KNOWN_TASKS.isdisjoint(terms))


def is_detail(column: Column) -> bool:
    """Whether a column is about the ballot or its voter."""
    return column.words not in ([], ["j"]) and DETAIL.issuperset(column.words)


def is_numbered_voter(column: Column) -> bool:
    """Whether a column's name is like "J1", "Judge B" or "voter3_score"."""
    words = [word for word in column.words if word not in RANK and word not in RATING]
    return _is_numbered(words) and words[0] in VOTER


def holds_emails(column: Column) -> bool:
    """Whether any of a column's first cells is an email address."""
    return any(re.search(r"\w@[\w-]+\.[^\W\d]{2}", label[:300]) for label in column.sample)


def _is_numbered(words: list[str]) -> bool:
    return len(words) == 2 and (len(words[1]) == 1 or not words[1].strip("0123456789ivx"))


def _role_of_one(name: str) -> Role | None:
    words = words_of(name)
    if not WELL_KNOWN_SYSTEMS.isdisjoint(words):
        return "item"
    if not WELL_KNOWN_TASKS.isdisjoint(words):
        return "task"
    if _is_numbered(words[:2]) and words[0] in JUDGE:  # As in "Judge 1 - Design".
        return "voter"
    prefixed = len(words) > 1 and words[0] in ELECTED and re.match(r"\w+_", name)
    return role_of(words[0]) if prefixed or _is_numbered(words) else None


def _nouns(words: list[str]) -> set[str]:
    """The words without those that only label, as in "judge id" or "judgeid"."""
    return {re.sub("(?<=...)(id|name)$", "", word) for word in words if word not in LABEL}


def _is_summary(words: list[str]) -> bool:
    """Whether the words are like "Overall score" or "Mean WER", and name no task of their own."""
    if words[:1] == ["total"] and "".join(words[1:]).isdecimal():  # As in "Total /80".
        return True
    rest = set(words) - RATING - _BESIDE_SUMMARY
    if rest and rest <= {"final", "best", "combined", "weighted", "composite", "aggregate"}:
        return len(words) > 1 or words[0] in ("final", "composite", "aggregate")
    if words[-1:] == ["total"] and len(words) == 2 and words[0] not in FACT | _COST | _MEASURES:
        return True
    technical = frozenset() if "total" in words else MERIT - {"precision"} | DEMERIT
    return bool(rest & SUMMARY) and rest <= SUMMARY | technical | {"weighted", "merit"}


@lru_cache(1 << 16)
def _terms(name: str) -> list[str]:
    """The words of a name, with the measures that `words_of` splits put together again."""
    text = "" if name in GIVEN_NAMES - {"Mark"} else " ".join(words_of(name[:LONGEST]))
    text = _SPLIT.sub(lambda found: found[0].replace(" ", ""), text)
    text = _CONDITION.sub("", text)
    terms = (f"{text}value" if re.search(r"(^|[_ (])p\)?$", name) else text).split()
    return [term for term in terms if term != "per" or "PER" in name]
