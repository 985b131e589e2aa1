"""The option that asks how firm a result is, and the answer in words."""

import math

import click

from rankagg.cli.terminal import heading, names, say, show_table
from rankagg.robustness import Bootstrap, Robustness

MAX_ROWS = 15

robustness_option = click.option(
    "--robustness",
    is_flag=True,
    help="Also say how firm the result is: each item's chance of winning and range of places "
    "over resampled voters, the spoilers, and each voter's agreement.",
)


def show_robustness(found: Robustness) -> None:
    """Print the bootstrap, the spoilers and the voters who agree least."""
    if found.bootstrap:
        _show_bootstrap(found.bootstrap)
    heading("Spoilers")
    for spoiler, winners in found.spoilers.winners_without.items():
        say(f"Without {spoiler}, {names(winners)} would win.")
    if untried := found.spoilers.untried:
        say(f"Time ran out before a count without {names(untried)}.")
    elif not found.spoilers.winners_without:
        say("None: no loser's withdrawal changes who wins.")
    if found.agreement:
        heading("Agreement with the result, from -1 to 1, lowest first")
        stated = [entry for entry in found.agreement.items() if not math.isnan(entry[1])]
        lowest = sorted(stated, key=lambda entry: entry[1])[:MAX_ROWS]
        show_table(["Voter", "Agreement"], [(v, f"{share:.2f}") for v, share in lowest], "<>")
        _say_rest(len(stated))


def _show_bootstrap(found: Bootstrap) -> None:
    heading(f"With the voters drawn again, {found.samples:,} times")
    rows = [
        (item, f"{found.chances[item]:.1%}", best if best == worst else f"{best} to {worst}")
        for item, (best, worst) in found.intervals.items()
    ]
    shown = [row for k, row in enumerate(rows) if k < MAX_ROWS or found.chances[row[0]] >= 0.01]
    show_table(["", "Wins", f"Place ({found.level:.0%})"], shown, "<><")
    _say_rest(len(rows), len(shown))
    if found.unproved:
        say(f"{found.unproved:,} of these counts stopped before they proved who wins.")


def _say_rest(rows: int, shown: int = MAX_ROWS) -> None:
    if rows > shown:
        say(f"... and {rows - shown:,} more, which --json lists.")
