"""What `rankagg elect` found."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from rankagg.election import Election
from rankagg.findings import robustness, rounds
from rankagg.findings.blocks import Blocks, Gloss, Heading, Hint, Lines, Picture, Table, Verdict
from rankagg.findings.consensus import ROWS, caveats, gloss, proof, ranking_table, tie_break
from rankagg.findings.source import accounting_lines, left_out
from rankagg.findings.words import names, number, some
from rankagg.profile import Profile
from rankagg.rules.seats import is_decided

MAX_HEAD_TO_HEAD = 14

_SAID_ELSEWHERE = {"tie_break", "rng", "unconnected", "method", "time_limit", "seats", "missing"}


def describe(election: Election) -> Blocks:
    """The winners, the count, what other rules give, and what became of every ballot."""
    yield from _winners(election)
    yield from _ranking(election)
    yield from _head_to_head(election)
    yield from _majorities(election)
    if election.runoff:
        yield from rounds.describe(election.runoff, decides=election.runoff is election.result)
    yield from _other_rules(election)
    if election.robustness:
        yield from robustness.describe(election.robustness)
    yield from _ballots(election)


def _winners(election: Election) -> Blocks:
    result, winners, seats = election.result, election.winners, election.seats
    tied = result.working.get("tied") or (winners if len(winners) > seats else [])
    if sure := [item for item in winners if item not in tied]:
        title = ("Winner" if seats == 1 else "Elected") if is_decided(result) else "Ahead so far"
        yield Verdict(f"{title} by {result.rule}: {names(sure, len(sure))}")
    if tied:
        title = "Joint winners" if seats == 1 else f"Tied for {some(seats - len(sure), 'seat')}"
        yield Verdict(f"{title} by {result.rule}: {names(tied, len(tied))}")
        yield Hint("To break the tie, give --tie-break or --seed.")
    yield from tie_break(result)
    if seats > 1 and result.rule != "stv":
        yield f"These are the first {seats} places of one ranking, which is not proportional."
    yield from gloss(result)
    yield from proof(result)
    if not is_decided(result):
        yield "The search stopped before it proved who wins."
        yield Hint("Give it a longer --time-limit.")
    elif tied and result.certificate:
        yield "Each of those tied wins in some ranking that is just as good as the one below."
    yield from caveats(result, election.tally.options)


def _ranking(election: Election) -> Blocks:
    settings = [
        f"{name.replace('_', ' ')}: {value}"
        for name, value in election.result.options.items()
        if name not in _SAID_ELSEWHERE and value is not None and (name, value) != ("g", "sign")
    ]
    yield Heading("Ranking" + (f" ({', '.join(settings)})" if settings else ""))
    yield ranking_table(election.result, noun="Candidate")
    data, missing = election.data, election.result.options.get("missing")
    if isinstance(data, Profile) and not data.complete and missing:
        yield left_out(missing)


def _head_to_head(election: Election) -> Blocks:
    tally, ranking = election.tally, election.result.ranking
    shown = ranking.indices[:MAX_HEAD_TO_HEAD].tolist()

    def cell(i: int, j: int) -> str:
        return "- " if i == j else number(tally.support[i, j]) + " *"[int(tally.beats[i, j])]

    yield Heading("Head to head" + f", the first {len(shown)}" * (len(shown) < len(ranking)))
    yield "Votes for the row over the column, with * for a win."
    rows = [[k, tally.items[i], *(cell(i, j) for j in shown)] for k, i in enumerate(shown, 1)]
    header = ["", "", *(f"{k} " for k in range(1, len(shown) + 1))]
    yield Table(header, rows, "><" + ">" * len(shown))
    yield Picture("head-to-head")


def _majorities(election: Election) -> Blocks:
    tally = election.tally
    if (champion := election.condorcet_winner) is not None:
        yield f"{champion} beats every other candidate head to head."
    else:
        yield "Nobody beats every other candidate head to head."
        if unbeaten := tally.labels(np.flatnonzero(~tally.beats.any(axis=0))):
            yield f"Unbeaten: {names(unbeaten)}."
        if len(leaders := election.smith_set) < len(tally.items):
            yield f"{names(leaders)} each beat all the rest."
    if cycle := election.cycle:
        yield "There is a cycle, so any ranking goes against at least one of these majorities:"
        items, votes = tally.items, tally.support
        yield Lines(
            [
                f"{items[i]} beats {items[j]}, {number(votes[i, j])} to {number(votes[j, i])}"
                for i, j in pairwise(map(items.index, [*cycle, cycle[0]]))
            ]
        )
        yield Picture("graph")


def _other_rules(election: Election) -> Blocks:
    others, dissenting = election.others, election.dissenting
    yield Heading("Other rules")
    yield Gloss("The same ballots, counted in other ways. These counts do not change the result.")
    if agreeing := [rule for rule in others if rule not in dissenting]:
        yield f"{'Agree' if dissenting else 'All agree'}: {', '.join(agreeing)}."
    outcomes = {rule: tuple(sorted(others[rule].winners, key=repr)) for rule in dissenting}
    for winners, rules in _grouped(outcomes):
        tie = ", with a tie," * (len(winners) > election.seats)
        yield f"Differ: {names(winners)}{tie} by {rules}."
    if election.seats > 1:
        yield f"Rules other than stv seat the first {election.seats} places of their ranking."
    for rule in (rule for rule, other in others.items() if not is_decided(other)):
        yield f"The search by {rule} stopped before it proved who wins."
    for reason, rules in _grouped(election.not_counted):
        yield f"Not counted by {rules}: {reason}."
    if side_by_side := election.side_by_side:
        yield Heading("Places from the same marks, counted as rankings and as ratings")
        rows = [
            [item, *(ranks[item] for ranks in side_by_side.values())]
            for item in election.result.ranking.order
        ]
        yield Table(["", *side_by_side], rows, "<" + ">" * len(side_by_side), ROWS)


def _grouped(by_rule: Mapping[str, Any]) -> Iterator[tuple[Any, str]]:
    """Each value once, with the rules that have it."""
    for value in dict.fromkeys(by_rule.values()):
        yield value, ", ".join(rule for rule in by_rule if by_rule[rule] == value)


def _ballots(election: Election) -> Blocks:
    if accounting := election.source.get("accounting"):
        ballots, counted = accounting["ballots"], accounting["counted"]
        yield Heading("Ballots")
        yield (
            f"{number(ballots)} in the file: {number(counted)} counted, "
            f"{number(ballots - counted)} set aside."
        )
        yield from accounting_lines(election.source)
