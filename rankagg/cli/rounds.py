"""Printing a count's rounds."""

from collections.abc import Mapping, Sequence
from typing import Any

from rankagg.cli.terminal import heading, names, number, say, show_table
from rankagg.result import Consensus

Round = Mapping[str, Any]

COLUMNS = 8
"""Rounds in one table."""

MAX_ROUNDS = 40
MAX_ROWS = 40


def show_rounds(result: Consensus) -> None:
    """Print the totals in each round, and then what happened in it."""
    working, is_stv = result.working, result.rule == "stv"
    word = "Stage" if is_stv else "Round"
    rounds = list(enumerate(working["rounds"], 1))
    if not rounds:
        return
    heading(f"{word}s by {result.rule}")
    if is_stv:
        say(f"The quota is {working['quota']:,} of {working['valid']:,} valid papers.")
    if touched := working.get("with_equal_ranks"):
        split = result.options["equal_ranks"] == "split"
        fate = "share their vote among them" if split else "end there"
        say(f"Ballots that rank candidates level {fate}: {number(touched)} do so.")
    if len(rounds) > MAX_ROUNDS:
        say(f"These are the last {MAX_ROUNDS} of {len(rounds):,}; --json lists them all.")
        rounds = rounds[-MAX_ROUNDS:]
    for start in range(0, len(rounds), COLUMNS):
        block = rounds[start : start + COLUMNS]
        say()
        _show_totals(result, word, block)
        for count, details in block:
            for event in _events(details, "tie_break" in result.options):
                say(f"{word} {count}: {event}.")
    last = rounds[-1][1]
    if result.rule == "irv" and len(result.winners) == 1:
        votes, of = last["votes"].get(winner := result.winners[0], 0), last["continuing"]
        say(f"{winner} ends with {number(votes)} of the {number(of)} ballots that still count.")


def _show_totals(result: Consensus, word: str, block: Sequence[tuple[int, Round]]) -> None:
    totals = [details.get("votes") or details.get("scores", {}) for _, details in block]
    shown = [item for item in result.ranking.order if any(item in column for column in totals)]
    rows: list[list[Any]] = [
        [item, *(column.get(item) for column in totals)] for item in shown[:MAX_ROWS]
    ]
    if rest := shown[MAX_ROWS:]:
        sums = (sum(column.get(item, 0) for item in rest) for column in totals)
        rows.append([f"({len(rest)} more)", *sums])
    for key in ("exhausted", "lost_to_rounding"):
        if any(column := [details.get(key, 0) for _, details in block]):
            rows.append([f"({key.replace('_', ' ')})", *column])
    cells = [[name, *("" if x is None else _exactly(x) for x in row)] for name, *row in rows]
    show_table([word, *(count for count, _ in block)], cells, "<" + ">" * len(block))


def _exactly(votes: float) -> str:
    return f"{votes:,.5f}".removesuffix(".00000")


def _events(details: Round, by_order: bool) -> list[str]:
    events = []
    if tied := details.get("tied"):
        how = "the tie-break order decides" if by_order else "every way was counted; this is one"
        events.append(f"{names(tied)} are tied, and {how}")
    if "surplus_of" in details:
        events.append(f"the surplus of {details['surplus_of']} passes on")
    for key in ("eliminated", "excluded", "elected"):
        if who := details.get(key):
            events.append(f"{names(who)} {'is' if len(who) == 1 else 'are'} {key}")
    return ["; ".join(events)] if events else []
