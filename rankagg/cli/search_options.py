"""The options of Kemeny's rule and its variants."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from rankagg.errors import InputError
from rankagg.io.names import fold
from rankagg.solver import METHODS
from rankagg.tabular import Item

_OPTIONS = [
    click.option(
        "--method",
        type=click.Choice(METHODS, case_sensitive=False),
        help="ilp gives the whole problem to PuLP; heuristic is Borda and local search. "
        "[default: auto]",
    ),
    click.option("--solver", metavar="NAME", help="A PuLP solver, such as highs, cbc or gurobi."),
    click.option(
        "--normalize/--no-normalize",
        default=None,
        help="Let every voter's evidence count alike, whatever their scale. [default: normalize]",
    ),
    click.option(
        "--optima",
        type=click.IntRange(min=1),
        metavar="N",
        help="List up to N optimal rankings, and say whether there are more.",
    ),
    click.option(
        "--places", is_flag=True, help="Give each item's best and worst place over all optima."
    ),
    click.option(
        "--target",
        type=float,
        metavar="COST",
        help="Stop once it is known whether some order costs at most this.",
    ),
    click.option("--above", nargs=2, multiple=True, metavar="A B", help="Keep A above B."),
    click.option(
        "--pin",
        "pinned",
        type=(str, int),
        multiple=True,
        metavar="A PLACE",
        help="Put A at this place.",
    ),
    click.option(
        "--top", type=(str, int), multiple=True, metavar="A K", help="Keep A in the first K places."
    ),
    click.option(
        "--tie-cost",
        type=float,
        metavar="COST",
        help="kemeny-snell: the price of tying a pair that a voter ordered. [default: 0.5]",
    ),
    click.option(
        "--untie-cost",
        type=float,
        metavar="COST",
        help="kemeny-snell: the price of ordering a pair that a voter tied. [default: the same]",
    ),
]


def search_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options. `for_search` makes them keyword arguments of `summarize`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def for_search(options: Mapping[str, Any], items: Sequence[Item]) -> dict[str, Any]:
    """The options, with the names in constraints matched to the items."""
    settings = {name: value for name, value in options.items() if value != ()}
    if not {"above", "pinned", "top"} & set(settings):
        return settings
    known = {fold(str(item)): item for item in items} | {str(item): item for item in items}

    def find(name: str) -> Item:
        return known.get(name, known.get(fold(name), name))

    if "above" in settings:
        settings["above"] = [(find(a), find(b)) for a, b in settings["above"]]
    for option in {"pinned", "top"} & set(settings):
        places: dict[Item, int] = {}
        for name, place in settings[option]:
            if (earlier := places.setdefault(find(name), place)) != place:
                raise InputError(f"{name!r} is given both {earlier} and {place}: give one")
        settings[option] = places
    return settings
