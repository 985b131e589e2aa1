"""`rankagg aggregate`."""

import math
from collections.abc import Mapping
from typing import Any

import click

from rankagg.cli.firmness import robustness_option, show_robustness
from rankagg.cli.options import g_option, given, json_option, missing_option, time_limit_option
from rankagg.cli.reading import load, reading_options
from rankagg.cli.rule_options import for_items, rule_options
from rankagg.cli.search_options import for_search, search_options
from rankagg.cli.searching import show_proof, watched
from rankagg.cli.terminal import heading, names, note, number, say, show_json, show_table
from rankagg.io import write
from rankagg.io.files import check_output, suffix_of
from rankagg.rules.optimum import Optimum
from rankagg.summary import Summary, summarize

READINGS = {
    "bottom": "count as below all that it lists",
    "ignore": "count neither for nor against",
}


@click.command()
@click.argument("file")
@click.option(
    "--rule",
    default="kemeny",
    show_default=True,
    metavar="NAME",
    help="kemeny, borda, slater, kemeny-snell, squared-kemeny, minmax-kemeny, or any other rule.",
)
@g_option
@missing_option
@time_limit_option
@click.option("-o", "--output", metavar="FILE", help="Write the result to a .csv or .json file.")
@json_option
@click.option(
    "--rows",
    type=click.IntRange(min=0),
    default=40,
    show_default=True,
    metavar="N",
    help="The most rows of the table to print; 0 for all.",
)
@search_options
@robustness_option
@rule_options
@reading_options
def command(
    file: str,
    output: str | None,
    as_json: bool,
    rows: int,
    rule_settings: Mapping[str, Any],
    reading: Mapping[str, Any],
    **options: Any,
) -> None:
    """Combine the rankings or ratings in FILE into one ranking.

    By default this is Kemeny's consensus: the order that goes against the fewest of the voters'
    pairwise preferences, with a proof that none does better.
    """
    check_output(output, (".csv", ".tsv", ".json"), [file])
    data = load(file, reading)
    options = for_search(given(**options), data.items) | for_items(rule_settings, data.items)
    with watched():
        summary = summarize(data, **options)
        found = summary.to_dict()
        other = summary.other_reading
    if summary.missing:
        note(
            f"Items that a ballot leaves out {READINGS[summary.missing]} (--missing {summary.missing})."
        )
    if other:
        verb = "seems to win" if other.certificate and not other.optimal else "would win"
        note(f"With --missing {other.options['missing']}, {names(other.winners)} {verb} instead.")
    if output:
        write(summary if suffix_of(output) == ".json" else summary.result, output)
        note(f"Wrote {output}.")
    if as_json:
        show_json(found)
        return
    _show_ranking(summary, rows)
    _show_verdict(summary)
    _show_majorities(summary)
    _show_optima(summary)
    if summary.robustness:
        show_robustness(summary.robustness)


def _show_ranking(summary: Summary, most: int) -> None:
    result = summary.result
    columns: dict[str, Mapping[Any, Any]] = (
        {} if result.points is None else {"Score": result.scores}
    )
    if errors := getattr(result, "errors", None):
        columns["Error"] = errors
    if summary.places:
        columns["In all optima"] = {
            item: best if best == worst else f"{best} to {worst}"
            for item, (best, worst) in summary.places.items()
        }
    ranks = list(result.ranking.ranks.items())
    shown = ranks[: most or None]
    rows = [[rank, item, *(column[item] for column in columns.values())] for item, rank in shown]
    show_table(["Place", "Item", *columns], rows, "><" + ">" * len(columns))
    if len(shown) < len(ranks):
        say(f"... and {len(ranks) - len(shown):,} more, which --rows 0, --json and -o list.")
    say()


def _show_verdict(summary: Summary) -> None:
    result, winners = summary.result, summary.result.winners
    if result.certificate and not result.optimal:
        say(f"On top by {result.rule} so far: {names(winners)}.")
    else:
        say(f"{'Joint winners' if winners[1:] else 'Winner'} by {result.rule}: {names(winners)}.")
    show_proof(result)
    if isinstance(result, Optimum):
        if result.optimal and not result.winners_decided:
            say("The time ran out before other winners of equally good rankings were ruled out.")
        elif len(winners) > len(result.ranking.groups[0]):
            say("Each of the winners tops some ranking that is just as good.")
        if "target" in result.options:
            answer = {True: "yes", False: "no", None: "not settled in time"}[result.target_met]
            say(
                f"Does some ranking cost at most {number(result.options['target'])}? {answer.capitalize()}."
            )
    if caveat := result.working.get("note"):
        say(caveat)
    for key in ("unbeaten", "winless"):
        if result.working.get(key):
            say(f"{key.capitalize()}: {names(result.working[key])}.")
    if groups := result.options.get("unconnected"):
        say(f"{len(groups)} groups were never compared, so the order between them means nothing.")


def _show_majorities(summary: Summary) -> None:
    if not math.isnan(agreement := summary.agreement):
        words = ("little", "moderately", "strongly")[(agreement >= 0.3) + (agreement >= 0.7)]
        say(f"The voters agree {words}: Kendall's W is {agreement:.2f}, on a scale from 0 to 1.")
    if summary.condorcet_winner is not None:
        say(f"{summary.condorcet_winner} beats every other item head to head.")
    elif cycle := summary.cycle:
        chain = ", which beats ".join(map(str, [*cycle[1:], cycle[0]]))
        say(f"There is a cycle at the top: {cycle[0]} beats {chain}.")


def _show_optima(summary: Summary) -> None:
    if count := len(summary.optima):
        if count == 1 and summary.all_optima:
            say("No other ranking is as good.")
        else:
            heading(f"{'All' if summary.all_optima else 'The first'} {count:,} optimal rankings")
            for ranking in summary.optima:
                say(str(ranking))
    if summary.undecided:
        say(f"Not all was settled about the optima: {summary.undecided}.")
