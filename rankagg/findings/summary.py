"""What `rankagg aggregate` found."""

import math

from rankagg.findings import robustness
from rankagg.findings.blocks import Blocks, Gloss, Heading, Lines, Picture
from rankagg.findings.consensus import ROWS, ranking_table, verdict
from rankagg.findings.source import left_out
from rankagg.findings.words import names, span
from rankagg.summary import Summary


def describe(summary: Summary, rows: int | None = ROWS) -> Blocks:
    """The ranking, of which a terminal shows this many `rows`, and the facts that bear on it."""
    spans = {item: span(*ends) for item, ends in (summary.places or {}).items()}
    table = ranking_table(summary.result, {"in all optima": spans} if spans else {})
    yield table._replace(brief=rows, lister="--rows 0")
    yield ""
    yield from verdict(summary.result)
    yield from map(Gloss, unlisted_items(summary))
    if summary.result.certificate and not summary.result.optimal:
        yield Picture("progress")
    yield from _majorities(summary)
    if summary.few_ballots:
        yield Picture("bump")
    yield Picture("head-to-head")
    yield from _optima(summary)
    if summary.robustness:
        yield from robustness.describe(summary.robustness)


def unlisted_items(summary: Summary) -> list[str]:
    """How the gaps in the ballots were read, and who wins the other way if that differs."""
    lines = [left_out(summary.missing)] if summary.missing else []
    if other := summary.other_reading:
        verb = "would win" if other.proved else "seems to win"
        lines.append(f"With --missing {other.missing}, {names(other.winners)} {verb} instead.")
    return lines


def _majorities(summary: Summary) -> Blocks:
    if not math.isnan(agreement := summary.agreement):
        words = ("little", "moderately", "strongly")[(agreement >= 0.3) + (agreement >= 0.7)]
        yield f"The voters agree {words}: Kendall's W is {agreement:.2f}, on a scale from 0 to 1."
    if summary.condorcet_winner is not None:
        yield f"{summary.condorcet_winner} beats every other item head to head."
    elif cycle := summary.cycle:
        chain = ", which beats ".join(map(str, [*cycle[1:], cycle[0]]))
        yield f"There is a cycle at the top: {cycle[0]} beats {chain}."
        yield Picture("graph")


def _optima(summary: Summary) -> Blocks:
    if (count := len(summary.optima)) == 1 and summary.all_optima:
        yield "No other ranking is as good."
    elif count:
        yield Heading(f"{'All' if summary.all_optima else 'The first'} {count:,} optimal rankings")
        yield Lines([str(ranking) for ranking in summary.optima])
    if summary.undecided:
        yield f"Not all was settled about the optima: {summary.undecided}."
