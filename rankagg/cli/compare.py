"""`rankagg compare`: how far leaderboards agree, and where they differ."""

import math
from typing import Any

import click

from rankagg.cli.options import g_option, given, json_option
from rankagg.cli.reading import table_options
from rankagg.cli.terminal import heading, names, note, number, say, show_json, show_table
from rankagg.comparison import Comparison, Overview, compare, compare_all
from rankagg.io.leaderboards import judge_runs, read_leaderboards

_LEVEL = click.FloatRange(0, 1, min_open=True, max_open=True)
_MEANINGS = {
    "sign": "Kendall's tau-b, errors aside",
    "significant": "gaps within one standard error are ties",
    "soft": "gaps count in proportion to their errors",
}


@click.command("compare")
@click.argument("files", nargs=-1, required=True)
@click.option("--columns", metavar="A,B,...", help="The columns of values; * matches any text.")
@click.option("--item-column", metavar="NAME", help="The column that names the rows.")
@click.option("--errors", metavar="NAME", help="A column of standard errors, or +-0.5 for all.")
@click.option("--intervals", metavar="LOW:HIGH", help="The columns of confidence intervals.")
@click.option("--interval-level", type=_LEVEL, help="Their confidence level, such as 0.95.")
@click.option(
    "--topics",
    metavar="rows|columns",
    help="The files hold each item's score on each topic, and the topics are these.",
)
@click.option(
    "--better",
    metavar="higher|lower",
    help="The direction of the values. [default: higher, or lower for a column called rank]",
)
@click.option(
    "--trust-names",
    is_flag=True,
    default=None,
    help="Match numbered names such as run1, though the files differ in size.",
)
@click.option("--qrels", multiple=True, metavar="FILE", help="Judgments: FILES are runs to score.")
@click.option("--measure", multiple=True, metavar="NAME", help="A measure for runs. [default: AP]")
@g_option
@click.option("--level", type=_LEVEL, help="The confidence of tau's interval. [default: 0.95]")
@click.option(
    "--z", type=float, help="Standard errors by which a pair really differs. [default: 1.96]"
)
@click.option("--top", type=int, help="How many pairs and items to list. [default: 10]")
@json_option
@table_options
def command(
    files: tuple[str, ...],
    qrels: tuple[str, ...],
    measure: tuple[str, ...],
    g: str | None,
    level: float | None,
    z: float | None,
    top: int | None,
    as_json: bool,
    reading: dict[str, Any],
    **layout: Any,
) -> None:
    """Compare leaderboards: two files, or two or more columns of one.

    Items are joined by name. An option that names a column or a direction takes one setting for
    all sides, or one for each, as A,B with - for none. More than two sides give a table of tau.

    With --qrels, FILES are search runs, and their ranking is compared under two measures or two
    sets of judgments: give --measure or --qrels twice.
    """
    if (qrels and (given(**layout) or reading)) or (measure and not qrels):
        raise click.UsageError("runs take --qrels and --measure, and tables take the other options")
    if qrels:
        boards = judge_runs(files, qrels, measure or ["AP"])
    else:
        boards = read_leaderboards(files, **given(**layout), **reading)
    for line in boards.notes:
        note(line)
    result: Comparison | Overview
    if len(boards.scores) == 2:
        (x_name, x), (y_name, y) = boards.scores.items()
        result = compare(x, y, g, names=(x_name, y_name), **given(level=level, z=z, top=top))
    else:
        result = compare_all(boards.scores, g)
    if as_json:
        show_json(result.to_dict())
    elif isinstance(result, Overview):
        _show_overview(result)
    else:
        _show_agreement(result)
        _show_differences(result)


def _show_agreement(result: Comparison) -> None:
    say(f"A is {result.names[0]}")
    say(f"B is {result.names[1]}")
    say(f"{len(result.items):,} items are in both.")
    for side, alone in (("A", result.only_x), ("B", result.only_y)):
        if alone:
            say(f"{len(alone):,} only in {side}: {names(alone, 5)}.")
    heading("Agreement")
    rows = [
        (a.g, _tau(a.tau), " to ".join(map(_tau, a.interval)), _MEANINGS.get(a.g, ""))
        for a in result.agreements
    ]
    show_table(("g", "tau", f"{100 * result.level:g}% interval", ""), rows, "<>><")
    if any(math.isnan(agreement.tau) for agreement in result.agreements):
        say("tau has no value (-) where a side orders no pair.")
    if not math.isnan(result.pvalue):
        chance = "p < 1e-300" if result.pvalue < 1e-300 else f"p = {result.pvalue:.2g}"
        say(f"Intervals allow for other {result.sampled}. Against no relation at all, {chance}.")


def _show_differences(result: Comparison) -> None:
    counts = result.counts
    heading("Pairs" if result.z is None else f"Pairs, beyond {result.z:g} standard errors")
    say(
        f"Agree: {counts.concordant:,}. Disagree: {counts.discordant:,}. Tied only in A: "
        f"{counts.tied_x:,}, only in B: {counts.tied_y:,}, in both: {counts.tied_both:,}."
    )
    if result.reversals:
        heading("Widest disagreements" if result.z is None else "Pairs that really disagree")
        rows = [(r.x_prefers, r.x_gap, r.y_prefers, r.y_gap) for r in result.reversals]
        table = [(str(a), f"{by_a:.4g}", str(b), f"{by_b:.4g}") for a, by_a, b, by_b in rows]
        show_table(("A prefers", "by", "B prefers", "by"), table, "<><>")
        if more := counts.discordant - len(rows):
            say(f"and {more:,} more (--top)")
    if result.movers:
        heading("Moved most")
        moves = [
            (str(item), x_rank, y_rank, f"{x_rank - y_rank:+,.9g}", number(x), number(y))
            for item, x, y, x_rank, y_rank in result.movers
        ]
        show_table(("item", "rank in A", "rank in B", "move", "A", "B"), moves, "<>>>>>")


def _show_overview(result: Overview) -> None:
    least, most = int(result.shared.min()), int(result.shared.max())
    shared = f"{least:,}" if least == most else f"from {least:,} to {most:,}"
    say(f"Every two sides share {shared} items. Compare just two to see where they differ.")
    numbers = range(1, len(result.names) + 1)
    for g, taus in result.taus.items():
        heading(f"tau with g={g}")
        sides = zip(numbers, result.names, taus, strict=True)
        rows = [(k, name, *(_tau(tau, 2) for tau in row)) for k, name, row in sides]
        show_table(("", "", *numbers), rows, "><" + ">" * len(numbers))


def _tau(value: float, digits: int = 3) -> str:
    return "-" if math.isnan(value) else f"{value:z.{digits}f}"
