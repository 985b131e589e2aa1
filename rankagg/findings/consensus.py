"""One rule's result: the ranking, the winners and the proof."""

import math
from collections.abc import Mapping
from typing import Any

from rankagg.findings.blocks import Blocks, Gloss, Table, Verdict
from rankagg.findings.words import names, number
from rankagg.result import Consensus
from rankagg.rules.optimum import Optimum
from rankagg.tabular import Item

ROWS = 40

_GLOSSES = {
    "kemeny": "Kemeny's rule picks the ranking that goes against the voters least. Each time that "
    "a ranking reverses a pair which a voter put in order, its cost grows.",
    "slater": "Slater's rule picks the ranking that goes against the fewest head-to-head "
    "majorities. Their number is its cost.",
    "borda": "Borda's rule gives more points for a higher place, and adds them up.",
    "plurality": "Plurality counts only first choices.",
    "irv": "Instant runoff (irv) drops whoever has the fewest votes, passes each of those ballots "
    "to its next choice, and repeats.",
    "stv": "The single transferable vote (stv) elects whoever reaches a quota of votes. Surplus "
    "votes, and the votes of those excluded, pass to the next choices.",
    "schulze": "Schulze's rule puts one item above another if the strongest chain of head-to-head "
    "wins between them runs that way.",
    "ranked-pairs": "Ranked pairs accepts head-to-head wins from the largest down, and skips any "
    "that contradicts those before it.",
    "copeland": "Copeland's rule counts head-to-head wins, less losses.",
    "minimax": "Minimax favours the item whose worst head-to-head defeat is mildest.",
}


def describe(result: Consensus) -> Blocks:
    """The ranking, and what is known of it."""
    yield ranking_table(result)
    yield from verdict(result)


def ranking_table(
    result: Consensus, extra: Mapping[str, Mapping[Item, Any]] | None = None, noun: str = "Item"
) -> Table:
    """Each item's place, the rule's own figures for it, and any `extra` columns."""
    columns = {**result.figures, **(extra or {})}
    rows = [
        [rank, item, *(_blank_if_nan(column[item]) for column in columns.values())]
        for item, rank in result.ranking.ranks.items()
    ]
    header = ["Place", noun, *(name.replace("_", " ").capitalize() for name in columns)]
    return Table(header, rows, "><" + ">" * len(columns), ROWS)


def verdict(result: Consensus) -> Blocks:
    """Who wins, and how sure that is."""
    winners = result.winners
    if result.certificate and not result.optimal:
        yield Verdict(f"On top by {result.rule} so far: {names(winners)}.")
    else:
        title = "Joint winners" if winners[1:] else "Winner"
        yield Verdict(f"{title} by {result.rule}: {names(winners)}.")
    yield from tie_break(result)
    yield from gloss(result)
    yield from proof(result)
    if isinstance(result, Optimum):
        if result.optimal and not result.winners_decided:
            yield "The time ran out before other winners of equally good rankings were ruled out."
        elif len(winners) > len(result.ranking.groups[0]):
            yield "Each of the winners tops some ranking that is just as good."
        if "target" in result.options:
            answer = {True: "Yes", False: "No", None: "Not settled in time"}[result.target_met]
            yield f"Does some ranking cost at most {number(result.options['target'])}? {answer}."
    yield from caveats(result, result.options)


def gloss(result: Consensus) -> Blocks:
    """What the rule does, if it is one of those that voters meet."""
    if result.rule in _GLOSSES:
        yield Gloss(_GLOSSES[result.rule])


def proof(result: Consensus) -> Blocks:
    """Whether the ranking is proved best, if the rule minimises a cost."""
    if not (found := result.certificate):
        return
    if constraints := _constraints(result.options):
        yield f"Constraints: {names(constraints)}."
    allowed = " that meets the constraints" * bool(constraints)
    if found.optimal:
        cost = number(found.cost)
        yield f"Proved optimal: no ranking{allowed} costs less than this one's {cost}."
    else:
        yield (
            f"Not proved: this ranking costs {number(found.cost)}, and none{allowed} costs less "
            f"than {number(found.lower_bound)}, a gap of {100 * found.gap:.2g}%."
        )


def tie_break(result: Consensus) -> Blocks:
    """The order that broke ties, if there was one."""
    if order := result.options.get("tie_break"):
        drawn = f", drawn from seed {result.options['rng']}" if "rng" in result.options else ""
        yield f"Tie-break order{drawn}: {' > '.join(map(str, order))}"


def caveats(result: Consensus, tallying: Mapping[str, Any]) -> Blocks:
    """What the rule, or the options of the tally behind it, warn of."""
    if caveat := result.working.get("note"):
        yield caveat
    for key in ("unbeaten", "winless"):
        if result.working.get(key):
            yield f"{key.capitalize()}: {names(result.working[key])}."
    if groups := tallying.get("unconnected"):
        yield f"{len(groups)} groups were never compared, so the order between them means nothing."


def _constraints(options: Mapping[str, Any]) -> list[str]:
    return [
        *(f"{a} above {b}" for a, b in options.get("above", ())),
        *(f"{a} at place {k}" for a, k in options.get("pinned", {}).items()),
        *(f"{a} in the top {k}" for a, k in options.get("top", {}).items()),
    ]


def _blank_if_nan(value: object) -> object:
    return "" if isinstance(value, float) and math.isnan(value) else value
