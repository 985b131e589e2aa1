"""How firm a result is."""

import math
from typing import TYPE_CHECKING

from rankagg.findings.blocks import Blocks, Gloss, Heading, Lines, Picture, Table
from rankagg.findings.words import names, some, span

if TYPE_CHECKING:
    from rankagg.robustness import Bootstrap, Robustness

ROWS = 15


def describe(found: "Robustness") -> Blocks:
    """The bootstrap, the spoilers, and the voters who agree least."""
    if found.bootstrap:
        yield from describe_bootstrap(found.bootstrap)
    yield Heading("Spoilers")
    if spoilers := found.spoilers.winners_without:
        yield "The result changes if one of these losers withdraws:"
        outcomes = ((loser, names(winners)) for loser, winners in spoilers.items())
        yield Lines([f"Without {loser}, it goes to {winners}." for loser, winners in outcomes])
    if untried := found.spoilers.untried:
        yield f"Time ran out before a count without {names(untried)}."
    elif not spoilers:
        yield "None: no loser's withdrawal changes who wins."
    if found.agreement:
        yield Heading("Agreement with the result, from -1 to 1, lowest first")
        stated = [entry for entry in found.agreement.items() if not math.isnan(entry[1])]
        rows = [(voter, f"{share:z.2f}") for voter, share in sorted(stated, key=lambda e: e[1])]
        yield Table(["Voter", "Agreement"], rows, "<>", ROWS)


def describe_bootstrap(found: "Bootstrap") -> Blocks:
    """Each item's chance of winning and range of places. All with a real chance are in view."""
    yield Heading(f"How firm it is: the voters drawn again, {some(found.samples, 'time')}")
    yield Gloss(
        "Each time, as many ballots are drawn at random from those cast, and counted. That shows "
        "how much of the result could be the luck of who took part."
    )
    items = list(found.intervals)
    in_view = {*items[:ROWS], *(item for item in items if found.chances[item] >= 0.01)}
    rows = [
        (item, f"{found.chances[item]:.1%}", span(*found.intervals[item]))
        for item in sorted(items, key=lambda item: item not in in_view)
    ]
    yield Table(["", "Wins", f"Place ({found.level:.0%})"], rows, "<><", len(in_view))
    if found.unproved:
        yield f"{found.unproved:,} of these counts stopped before they proved who wins."
    yield Picture("intervals")
