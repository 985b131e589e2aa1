"""Options that several commands share."""

import sys
from pathlib import Path
from typing import Any

import click


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set."""
    return {name: value for name, value in options.items() if value not in (None, ())}


def one_of(*choices: str) -> click.Choice[str]:
    """The type of an option that takes one of these words, in any letter case."""
    return click.Choice(choices, case_sensitive=False)


def _allow_local_module(_context: click.Context, _option: click.Parameter, g: str | None) -> Any:
    if g and ":" in g:
        sys.path.append(str(Path.cwd()))
    return g


g_option = click.option(
    "--g",
    metavar="NAME",
    callback=_allow_local_module,
    help="How two values become evidence: sign, difference, rank, relative, angular, damped, "
    "reciprocal, significant, soft, expected, or your own module:function.",
)
missing_option = click.option(
    "--missing",
    type=one_of("bottom", "ignore"),
    help="Whether an unlisted item is below all listed ones, or unknown. "
    "[default: bottom for rankings, ignore for ratings]",
)
time_limit_option = click.option(
    "--time-limit",
    type=click.FloatRange(min=0),
    metavar="SECONDS",
    help="Stop searching after this long; inf runs until proved. [default: 60]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
