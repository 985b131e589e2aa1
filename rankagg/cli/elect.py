"""`rankagg elect`."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import click

from rankagg.cli.groups import Sectioned
from rankagg.cli.options import allow_local_module, one_of
from rankagg.cli.outputs import Outputs, output_options, robustness_option
from rankagg.cli.reading import read_shown, reading_options
from rankagg.cli.rule_options import count_options, with_items
from rankagg.cli.searching import watched
from rankagg.cli.terminal import note_all
from rankagg.data.door import Data
from rankagg.election.counting import elect, rules_shown
from rankagg.errors import WrongKindError
from rankagg.results.source import how_read
from rankagg.rules.presets import PRESETS, PresetName
from rankagg.tables.files import WORKBOOKS, suffix_of


@click.command(cls=Sectioned)
@click.argument("file")
@click.option(
    "--rule",
    metavar="NAME",
    callback=allow_local_module,
    help="kemeny, irv, stv, meek, schulze, star, approval, any other rule, or your own "
    "module:function. [default: kemeny, or stv for several seats from rankings]",
)
@click.option(
    "--seats",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many to elect. [default: as the file says, or 1]",
)
@click.option(
    "--preset",
    type=one_of(*PRESETS),
    help="Read and count the ballots as that body does. Any other option overrides it.",
)
@robustness_option
@output_options(
    "head-to-head",
    "rounds",
    "flow",
    "scores",
    "graph",
    "intervals",
    "bump",
    "progress",
    default="rounds if the rule has them, else head-to-head",
)
@count_options
@reading_options
def command(
    file: str,
    rule: str | None,
    seats: int | None,
    preset: PresetName | None,
    robustness: bool | None,
    outputs: Outputs,
    settings: Mapping[str, Any],
    reading: Mapping[str, Any],
) -> None:
    """Count an election or a panel's marks, and show the working.

    Prints the winner, the head-to-head votes, any cycle, the rounds, what other rules give, and
    what became of every ballot. No voter is named unless you give --name-voters.
    """
    outputs.check([file])
    data, named = _read(file, rule, {"preset": preset, **reading}), reading["name_voters"]
    note_all(how_read(data))
    outputs.check_picture(data, *rules_shown(data, rule, seats))
    options = with_items(settings, data.items)
    checks = outputs.robustness(robustness)
    with watched():  # Kemeny searches for joint winners when they are first asked for.
        election = elect(data, rule, seats, robustness=checks, name_voters=named, **options)
        findings = list(election.findings())
    outputs.deliver(election, findings, name_voters=named)


def _read(file: str, rule: str | None, reading: Mapping[str, Any]) -> Data:
    """Under STAR a table's numbers are stars, even if they could be ranks. It may hold names."""
    is_table = suffix_of(file) in (".csv", ".tsv", *WORKBOOKS)
    if (rule or "").lower() == "star" and is_table and "kind" not in reading:
        with suppress(WrongKindError):
            return read_shown(file, kind="ratings", **reading)
    return read_shown(file, **reading)
