"""Printing. Results go to stdout and all else to stderr, and users' text stays text."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

import click
from rich.cells import cell_len

from rankagg.result import plain

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: object) -> str:
    """One line of text, with anything that a terminal would obey spelled out."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(line: str = "") -> None:
    """Print one line of the result."""
    click.echo(inert(line))


def heading(line: str) -> None:
    """Print a bold line after an empty one."""
    click.secho("\n" + inert(line), bold=True)


def note(line: str) -> None:
    """Print one line that is not part of the result."""
    click.echo(inert(line), err=True)


def show_json(data: Any) -> None:
    """Print the result as JSON."""
    click.echo(json.dumps(plain(data), indent=2))


def number(value: float) -> str:
    """Whole numbers in full, and others to six figures."""
    return f"{value:,.0f}" if float(value).is_integer() and abs(value) < 1e18 else f"{value:,.6g}"


def names(items: Sequence[object], most: int = 8) -> str:
    """`a, b and c`, cut short after `most`."""
    shown = [str(item) for item in items[:most]]
    if len(items) > most:
        shown.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def show_table(header: Sequence[object], rows: Iterable[Sequence[object]], align: str) -> None:
    """Print columns, aligned by a `<` or `>` for each. Cells are never wrapped or cut."""
    lines = [
        [number(cell) if isinstance(cell, float) else inert(cell) for cell in row]
        for row in (header, *rows)
    ]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def laid_out(line: list[str]) -> str:
        cells = zip(line, widths, align, strict=True)
        padded = (
            f"{cell:{side}{width - cell_len(cell) + len(cell)}}" for cell, width, side in cells
        )
        return "  ".join(padded).rstrip()

    click.secho(laid_out(lines[0]), bold=True)
    click.echo("\n".join(map(laid_out, lines[1:])))
