"""`rankagg cycles`: the structure of head-to-head results, in plain words."""

from typing import Any

import click

from rankagg.cli.options import g_option, json_option, missing_option
from rankagg.cli.reading import load, reading_options
from rankagg.cli.terminal import heading, names, number, say, show_json, show_table
from rankagg.pairwise import as_pairwise
from rankagg.tournament.summary import UPSETS_ITEMS, Structure, structure

ROWS = 12
"""The most components, groups or upsets that are printed. The JSON has them all."""


@click.command()
@click.argument("file")
@g_option
@missing_option
@click.option(
    "--cycles",
    type=click.IntRange(1, 100_000),
    default=5,
    show_default=True,
    metavar="N",
    help="How many of the strongest cycles to list.",
)
@click.option(
    "--upsets/--no-upsets",
    default=None,
    help=f"Seek the best order and the results against it. [default: up to {UPSETS_ITEMS} items]",
)
@click.option(
    "--time-limit",
    type=click.FloatRange(min=0),
    default=10,
    show_default=True,
    metavar="SECONDS",
    help="Stop that search after this long; inf runs until proved.",
)
@json_option
@reading_options
def command(
    file: str,
    g: str | None,
    missing: str | None,
    cycles: int,
    upsets: bool | None,
    time_limit: float,
    as_json: bool,
    reading: dict[str, Any],
) -> None:
    """Explain who beats whom in a file of ballots or matches, and what no ranking can explain."""
    tally = as_pairwise(load(file, reading), g or "sign", missing)
    found = structure(tally, cycles=cycles, find_upsets=upsets, time_limit=time_limit)
    if as_json:
        show_json(found.to_dict())
        return
    _show_pairs(found)
    if tally.evidence and not tally.evidence.profile.complete:
        reading_of = {"bottom": "below all that it lists", "ignore": "not compared"}
        missing = tally.evidence.missing
        say(f"An item that a ballot leaves out is {reading_of[missing]} (--missing {missing}).")
    _show_top(found)
    _show_components(found)
    _show_cycles(found)
    _show_unexplained(found)


def _show_pairs(found: Structure) -> None:
    decided, tied, never_met = found.pairs.values()
    say(
        f"{_count(len(found.items), 'item')}, {_count(decided + tied + never_met, 'pair')}: "
        f"{decided:,} with a winner, {tied:,} tied, {never_met:,} that never met."
    )
    if len(found.groups) > 1:
        say(f"{len(found.groups):,} groups never met, so nothing says which group is better:")
        _show_lists(found.groups)


def _show_top(found: Structure) -> None:
    heading("Top and bottom")
    if found.condorcet_winner is not None:
        say(f"{found.condorcet_winner} beats every other item head to head (Condorcet winner).")
    else:
        say("No item beats every other head to head, so there is no Condorcet winner.")
        shown = found.items
        for members, meaning in (
            (found.smith_set, "Smith set (the fewest that beat all the rest)"),
            (found.schwartz_set, "Schwartz set (the smallest groups that no outsider beats)"),
            (found.uncovered_set, "Uncovered set (those that no rival plainly outdoes)"),
        ):
            same = "all items" if members == found.items else "the same"
            say(f"{meaning}: {same if members == shown else names(members)}.")
            shown = members
    if found.condorcet_loser is not None and len(found.items) > 1:
        say(f"{found.condorcet_loser} loses to every other item (Condorcet loser).")


def _show_components(found: Structure) -> None:
    heading("Components")
    if len(found.components) == 1:
        say("All items form one component: no part of them stands clear of the rest.")
        return
    if found.pairs["never_met"]:
        say("No item beats or ties with one on an earlier line. Lines that never met may swap.")
    else:
        say("Each item beats every item on a later line.")
    _show_lists(found.components)


def _show_cycles(found: Structure) -> None:
    heading("Cycles")
    if not found.strongest_cycles:
        say("There is no cycle: some order agrees with every head-to-head majority.")
        return
    say(f"Triples that go round in a circle: {found.three_cycles:,}.")
    if found.consistency is not None:
        say(f"Kendall's consistency is {found.consistency:.4f}, where 1 means no such triple.")
    say("The strongest cycles, in which each item beats the next:")
    rows = [(weight, _chain([*items, items[0]])) for items, weight in found.strongest_cycles]
    show_table(["Least margin", "Cycle"], rows, "><")


def _show_unexplained(found: Structure) -> None:
    heading("What no ranking explains")
    say(f"The best-fitting ratings leave {found.cyclic_share:.1%} of the margins unexplained.")
    if not (upsets := found.upsets):
        say("The best order was not sought: ask for it with --upsets.")
        return
    cost, bound = number(upsets.certificate.cost), number(upsets.certificate.lower_bound)
    if len(found.groups) == 1:
        best = "A best order" if upsets.certificate.optimal else "The best order found"
        say(f"{best}: {_chain(upsets.order)}")
    against = "Of the evidence on all pairs, minorities included"
    say(f"{against}, {upsets.share_against:.1%} goes against the best order found.")
    if upsets.arcs:
        proof = "No order does better" if upsets.certificate.optimal else "This is not proved best"
        least = "" if upsets.certificate.optimal else f": the lower bound is {bound}"
        count = _count(len(upsets.arcs), "upset")
        say(f"It accepts {count}, of total margin {cost}. {proof}{least}.")
        show_table(["Lower item", "Beats", "Margin"], upsets.arcs[:ROWS], "<<>")
        _show_rest(len(upsets.arcs))


def _show_lists(lists: list[list[Any]]) -> None:
    for members in lists[:ROWS]:
        say(f"  {names(members)}")
    _show_rest(len(lists))


def _show_rest(total: int) -> None:
    if total > ROWS:
        say(f"  ... and {total - ROWS:,} more, which --json lists")


def _chain(items: list[Any]) -> str:
    return " > ".join(map(str, items[:ROWS])) + " > ..." * (len(items) > ROWS)


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
