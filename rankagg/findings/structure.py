"""What `rankagg cycles` found."""

from collections.abc import Sequence

from rankagg.findings.blocks import Blocks, Heading, Hint, Lines, Table
from rankagg.findings.source import left_out
from rankagg.findings.words import names, number, some
from rankagg.tabular import Item
from rankagg.tournament.summary import Structure

ROWS = 12
"""The most components, groups or upsets that a terminal shows, and the most links of a chain."""


def describe(found: Structure) -> Blocks:
    """Who is on top, what goes round in circles, and how much no ranking can explain."""
    decided, tied, never_met = found.pairs.values()
    yield (
        f"{some(len(found.items), 'item')}, {some(decided + tied + never_met, 'pair')}: "
        f"{decided:,} with a winner, {tied:,} tied, {never_met:,} that never met."
    )
    if len(found.groups) > 1:
        yield f"{len(found.groups):,} groups never met, so nothing says which group is better:"
        yield Lines(list(map(names, found.groups)), ROWS)
    if (ballots := found.tally.evidence) and not ballots.profile.complete:
        yield left_out(ballots.missing)
    yield from _top(found)
    yield from _components(found)
    yield from _cycles(found)
    yield from _unexplained(found)


def _top(found: Structure) -> Blocks:
    yield Heading("Top and bottom")
    if found.condorcet_winner is not None:
        yield f"{found.condorcet_winner} beats every other item head to head (Condorcet winner)."
    else:
        yield "No item beats every other head to head, so there is no Condorcet winner."
        shown = found.items
        for members, meaning in (
            (found.smith_set, "Smith set (the fewest that beat all the rest)"),
            (found.schwartz_set, "Schwartz set (the smallest groups that no outsider beats)"),
            (found.uncovered_set, "Uncovered set (those that no rival plainly outdoes)"),
        ):
            same = "all items" if members == found.items else "the same"
            yield f"{meaning}: {same if members == shown else names(members)}."
            shown = members
    if found.condorcet_loser is not None and len(found.items) > 1:
        yield f"{found.condorcet_loser} loses to every other item (Condorcet loser)."


def _components(found: Structure) -> Blocks:
    yield Heading("Components")
    if len(found.components) == 1:
        yield "All items form one component: no part of them stands clear of the rest."
        return
    if found.pairs["never_met"]:
        yield "No item beats or ties with one on an earlier line. Lines that never met may swap."
    else:
        yield "Each item beats every item on a later line."
    yield Lines(list(map(names, found.components)), ROWS)


def _cycles(found: Structure) -> Blocks:
    yield Heading("Cycles")
    if not found.strongest_cycles:
        yield "There is no cycle: some order agrees with every head-to-head majority."
        return
    yield f"Triples that go round in a circle: {found.three_cycles:,}."
    if found.consistency is not None:
        yield f"Kendall's consistency is {found.consistency:.4f}, where 1 means no such triple."
    yield "The strongest cycles, in which each item beats the next:"
    rows = [(weight, _chain([*items, items[0]])) for items, weight in found.strongest_cycles]
    yield Table(["Least margin", "Cycle"], rows, "><")


def _unexplained(found: Structure) -> Blocks:
    yield Heading("What no ranking explains")
    yield f"The best-fitting ratings leave {found.cyclic_share:.1%} of the margins unexplained."
    if not (upsets := found.upsets):
        yield Hint("The best order was not sought: ask for it with --upsets.")
        return
    proof = upsets.certificate
    best = "A best order" if proof.optimal else "The best order found"
    if len(found.groups) == 1:
        yield f"{best}: {_chain(upsets.order)}"
        best = "It"
    yield f"{best} goes against {upsets.share_against:.1%} of the evidence, minorities included."
    if upsets.arcs:
        unproved = f"This is not proved best: the lower bound is {number(proof.lower_bound)}"
        yield (
            f"It accepts {some(len(upsets.arcs), 'upset')}, of total margin {number(proof.cost)}. "
            f"{'No order does better' if proof.optimal else unproved}."
        )
        yield Table(["Lower item", "Beats", "Margin"], upsets.arcs, "<<>", ROWS)


def _chain(items: Sequence[Item]) -> str:
    return " > ".join(map(str, items[:ROWS])) + " > ..." * (len(items) > ROWS)
