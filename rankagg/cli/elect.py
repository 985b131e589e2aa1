"""`rankagg elect`."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from math import isnan
from typing import Any

import click

from rankagg.cli.firmness import robustness_option, show_robustness
from rankagg.cli.options import g_option, given, json_option, missing_option, time_limit_option
from rankagg.cli.reading import accounting_lines, load, reading_options
from rankagg.cli.rounds import show_rounds
from rankagg.cli.rule_options import for_items, rule_options
from rankagg.cli.searching import show_proof, watched
from rankagg.cli.terminal import heading, names, number, say, show_json, show_table
from rankagg.election import Election, elect
from rankagg.result import Consensus
from rankagg.rules.seats import is_decided

MAX_PLACES = 40
MAX_HEAD_TO_HEAD = 14


@click.command()
@click.argument("file")
@click.option(
    "--rule",
    metavar="NAME",
    help="kemeny, stv, irv, schulze, ranked-pairs, split-cycle, copeland, minimax, baldwin, "
    "nanson, borda, plurality, mean, median, trimmed-mean, majority-judgment, majority-placement, "
    "one-by-one, or any other rule. [default: kemeny for one seat, stv for more]",
)
@click.option(
    "--seats",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many to elect. [default: as the file says, or 1]",
)
@robustness_option
@json_option
@rule_options
@g_option
@missing_option
@time_limit_option
@reading_options
def command(
    file: str,
    rule: str | None,
    seats: int | None,
    robustness: bool,
    as_json: bool,
    rule_settings: Mapping[str, Any],
    reading: Mapping[str, Any],
    **options: Any,
) -> None:
    """Count an election or a panel's marks, and show the working.

    Prints the winner, the head-to-head votes, any cycle, the rounds, what other rules give, and
    what became of every ballot. No voter is named unless you give --name-voters.
    """
    named = reading.get("name_voters", False)
    data = load(file, {**reading, "name_voters": named})
    options = given(**options) | for_items(rule_settings, data.items)
    with watched():
        election = elect(data, rule, seats, robustness=robustness, name_voters=named, **options)
        found = election.to_dict()  # Kemeny searches for joint winners when first asked.
    if as_json:
        show_json(found)
        return
    _show_winners(election)
    _show_ranking(election.result)
    _show_head_to_head(election)
    if election.runoff:
        show_rounds(election.runoff)
    _show_other_rules(election)
    if election.robustness:
        show_robustness(election.robustness)
    _show_accounting(election)


def _show_winners(election: Election) -> None:
    result, winners, seats = election.result, election.winners, election.seats
    tied = result.working.get("tied") or (winners if len(winners) > seats else [])
    if sure := [item for item in winners if item not in tied]:
        title = ("Winner" if seats == 1 else "Elected") if is_decided(result) else "Ahead so far"
        say(f"{title} by {result.rule}: {names(sure, len(sure))}")
    if tied:
        left = seats - len(sure)
        title = "Joint winners" if seats == 1 else f"Tied for {left} seat{'s' * (left > 1)}"
        say(f"{title} by {result.rule}: {names(tied, len(tied))}")
        say("To break the tie, give --tie-break or --seed.")
    if order := result.options.get("tie_break"):
        drawn = f", drawn from seed {result.options['rng']}" if "rng" in result.options else ""
        say(f"Tie-break order{drawn}: {' > '.join(map(str, order))}")
    if seats > 1 and result.rule != "stv":
        say(f"These are the first {seats} places of one ranking, which is not proportional.")
    show_proof(result)
    if not is_decided(result):
        say("The search stopped before it proved who wins. Give it a longer --time-limit.")
    elif tied and result.certificate:
        say("Each of those tied wins in some ranking that is just as good as the one below.")
    if caveat := result.working.get("note"):
        say(caveat)
    if groups := election.tally.options.get("unconnected"):
        say(f"{len(groups)} groups were never compared, so the order between them means nothing.")


def _show_ranking(result: Consensus) -> None:
    shown = {"tie_break", "rng", "unconnected", "method", "time_limit", "seats"}
    settings = [f"{k} {v}" for k, v in result.options.items() if k not in shown and v is not None]
    heading("Ranking" + (f" ({', '.join(settings)})" if settings else ""))
    columns = {} if result.points is None else {"score": result.scores}
    columns |= result.working.get("columns", {})
    ranks = list(result.ranking.ranks.items())
    rows = [
        [rank, item, *("" if isnan(column[item]) else column[item] for column in columns.values())]
        for item, rank in ranks[:MAX_PLACES]
    ]
    header = ["Place", "", *(name.replace("_", " ").capitalize() for name in columns)]
    show_table(header, rows, "><" + ">" * len(columns))
    if len(ranks) > MAX_PLACES:
        say(f"... and {len(ranks) - MAX_PLACES:,} more, which --json lists.")


def _show_head_to_head(election: Election) -> None:
    tally, ranking = election.tally, election.result.ranking
    support, position = tally.support, {item: k for k, item in enumerate(tally.items)}
    shown = ranking.indices[:MAX_HEAD_TO_HEAD].tolist()
    which = f", the first {len(shown)}" if len(shown) < len(ranking) else ""
    heading(f"Head to head{which}: votes for the row over the column, with * for a win")

    def cell(i: int, j: int) -> str:
        return "- " if i == j else number(support[i, j]) + ("*" if tally.beats[i, j] else " ")

    rows = [[k, tally.items[i], *(cell(i, j) for j in shown)] for k, i in enumerate(shown, 1)]
    header = ["", "", *(f"{k} " for k in range(1, len(shown) + 1))]
    show_table(header, rows, "><" + ">" * len(shown))
    if (champion := election.condorcet_winner) is not None:
        say(f"{champion} beats every other candidate head to head.")
    else:
        say("Nobody beats every other candidate head to head.")
        if len(leaders := election.smith_set) < len(ranking):
            say(f"{names(leaders)} each beat all the rest.")
    if cycle := election.cycle:
        say("There is a cycle, so any ranking goes against at least one of these majorities:")
        for a, b in pairwise([*cycle, cycle[0]]):
            i, j = position[a], position[b]
            say(f"  {a} beats {b}, {number(support[i, j])} to {number(support[j, i])}")


def _show_other_rules(election: Election) -> None:
    others, dissenting = election.others, election.dissenting
    heading("Other rules")
    if agreeing := [rule for rule in others if rule not in dissenting]:
        say(f"{'Agree' if dissenting else 'All agree'}: {', '.join(agreeing)}.")
    outcomes = {rule: tuple(sorted(others[rule].winners, key=repr)) for rule in dissenting}
    for winners, rules in _grouped(outcomes):
        tie = ", with a tie," * (len(winners) > election.seats)
        say(f"Differ: {names(winners)}{tie} by {rules}.")
    if election.seats > 1:
        say(f"Rules other than stv seat the first {election.seats} places of their ranking.")
    for rule in (rule for rule, other in others.items() if not is_decided(other)):
        say(f"The search by {rule} stopped before it proved who wins.")
    for reason, rules in _grouped(election.not_counted):
        say(f"Not counted by {rules}: {reason}.")
    if side_by_side := election.side_by_side:
        heading("Places from the same marks, counted as rankings and as ratings")
        rows = [
            [item, *(ranks[item] for ranks in side_by_side.values())]
            for item in election.result.ranking.order[:MAX_PLACES]
        ]
        show_table(["", *side_by_side], rows, "<" + ">" * len(side_by_side))


def _grouped(by_rule: Mapping[str, Any]) -> Iterator[tuple[Any, str]]:
    """Each value once, with the rules that have it."""
    for value in dict.fromkeys(by_rule.values()):
        yield value, ", ".join(rule for rule in by_rule if by_rule[rule] == value)


def _show_accounting(election: Election) -> None:
    if accounting := election.source.get("accounting"):
        heading("Ballots")
        ballots, counted = accounting["ballots"], accounting["counted"]
        say(
            f"{number(ballots)} in the file: {number(counted)} counted, "
            f"{number(ballots - counted)} set aside."
        )
        for line in accounting_lines(accounting):
            say(line)
