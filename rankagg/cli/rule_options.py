"""The options that set a rule's own options."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any

import click

from rankagg.cli.options import given
from rankagg.errors import InputError
from rankagg.io.names import fold
from rankagg.tabular import Item


def _points(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    from fractions import Fraction

    try:
        return None if text is None else [float(Fraction(part)) for part in text.split(",")]
    except (ValueError, ArithmeticError):
        raise click.BadParameter("write numbers with commas between, as in 3,2,1") from None


def _one_of(*choices: str) -> click.Choice[str]:
    return click.Choice(choices, case_sensitive=False)


_OPTIONS: dict[str, dict[str, Any]] = {
    "tie_break": {
        "metavar": "A,B,...",
        "help": "Break ties by this order of all the items, most favoured first. "
        "Put > between names that hold commas. [default: ties stay ties]",
    },
    "rng": {
        "type": click.IntRange(min=0),
        "metavar": "N",
        "help": "Break ties by an order drawn from this seed.",
    },
    "short": {
        "type": _one_of("average", "zero", "modified"),
        "help": "borda: the unlisted share the points left over, or get none, or a ballot of k "
        "choices gives k points down to 1. [default: average]",
    },
    "points": {
        "metavar": "P1,P2,...",
        "callback": _points,
        "help": "borda: the points for first place, second and so on, as in 1,1/2,1/3.",
    },
    "equal_ranks": {
        "type": _one_of("split", "exhaust"),
        "help": "irv: share a vote among items ranked level, or end the ballot. [default: split]",
    },
    "strength": {
        "type": _one_of("margin", "winning-votes"),
        "help": "minimax, schulze, ranked-pairs, split-cycle: what measures a victory. "
        "[default: margin]",
    },
    "trim": {
        "type": click.IntRange(min=0),
        "metavar": "N",
        "help": "trimmed-mean: the marks dropped at each end. [default: 1]",
    },
    "decimals": {
        "type": click.IntRange(min=0),
        "metavar": "N",
        "help": "trimmed-mean: round half up to this many decimals.",
    },
}


def rule_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options. The command gets those that were set as `rule_settings`.

    Once the items are known, `for_items` makes them keyword arguments of `aggregate`.
    """

    @wraps(command)
    def gather(*arguments: Any, **options: Any) -> Any:
        settings = given(**{name: options.pop(name) for name in _OPTIONS})
        return command(*arguments, rule_settings=settings, **options)

    decorated: Callable[..., Any] = gather
    for name, details in reversed(_OPTIONS.items()):
        flag = "--seed" if name == "rng" else "--" + name.replace("_", "-")
        decorated = click.option(flag, name, **details)(decorated)
    return decorated


def for_items(rule_settings: Mapping[str, Any], items: Sequence[Item]) -> dict[str, Any]:
    """The settings, with the names typed after --tie-break matched to the items."""
    if (typed := rule_settings.get("tie_break")) is None:
        return dict(rule_settings)
    known = {fold(str(item)): item for item in items}
    exact = {str(item): item for item in items}
    names = [name.strip() for name in typed.split(">" if ">" in typed else ",")]
    if unknown := [name for name in names if fold(name) not in known]:
        raise InputError(f"--tie-break names {unknown[0]!r}, who is not in the file")
    return {**rule_settings, "tie_break": [exact.get(name, known[fold(name)]) for name in names]}
