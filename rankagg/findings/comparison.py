"""What `rankagg compare` found."""

import math

from rankagg.comparison import Comparison, Overview
from rankagg.findings.blocks import Blocks, Gloss, Heading, Hint, Picture, Table, Verdict
from rankagg.findings.words import names, number, some

_MEANINGS = {
    "sign": "Kendall's tau-b, errors aside",
    "significant": "gaps within one standard error are ties",
    "soft": "gaps count in proportion to their errors",
}
_TAU = Gloss(
    "tau is 1 if two sides put every pair of items in the same order, -1 if they reverse every "
    "pair, and near 0 if they are unrelated."
)


def describe(result: Comparison) -> Blocks:
    """How far two sides agree, and where they differ."""
    yield f"A is {result.names[0]}"
    yield f"B is {result.names[1]}"
    yield f"{len(result.items):,} items are in both."
    for side, alone in (("A", result.only_x), ("B", result.only_y)):
        if alone:
            yield f"{len(alone):,} only in {side}: {names(alone, 5)}."
    noisy = [name for name, side in (("A", result.x), ("B", result.y)) if side.errors is not None]
    yield Gloss(f"Noise is known for {names(noisy) or 'neither side, so every gap counts'}.")
    yield from _pairs(result)
    yield Picture("ratings")
    yield from _agreement(result)
    yield from _differences(result)


def describe_overview(result: Overview) -> Blocks:
    """tau for every two of several sides."""
    least, most = int(result.shared.min()), int(result.shared.max())
    shared = f"{least:,}" if least == most else f"from {least:,} to {most:,}"
    yield Verdict(f"Agreement among {some(len(result.names), 'side')}")
    yield f"Every two sides share {shared} items."
    yield Hint("Compare just two to see where they differ.")
    yield _TAU
    yield Picture("matrix")
    numbers = range(1, len(result.names) + 1)
    for g, taus in result.taus.items():
        yield Heading(f"tau with g={g}")
        sides = zip(numbers, result.names, taus, strict=True)
        rows = [(k, name, *(_tau(tau, 2) for tau in row)) for k, name, row in sides]
        yield Table(("", "", *numbers), rows, "><" + ">" * len(numbers))


def _pairs(result: Comparison) -> Blocks:
    counts, noisy = result.counts, result.z is not None
    yield ""
    yield Verdict(
        f"A and B agree on {counts.concordant:,} of {some(sum(counts), 'pair')}, and disagree on "
        f"{counts.discordant:,}{' beyond their noise' * noisy}."
    )
    if rest := counts.tied_x + counts.tied_y + counts.tied_both:
        level = f"Within {result.z:g} standard errors" if noisy else "Tied"
        yield (
            f"{level}: {some(rest, 'pair')}, of which {counts.tied_x:,} only in A, "
            f"{counts.tied_y:,} only in B and {counts.tied_both:,} in both."
        )


def _agreement(result: Comparison) -> Blocks:
    yield Heading("Agreement")
    yield _TAU
    rows = [
        (a.g, _tau(a.tau), " to ".join(map(_tau, a.interval)), _MEANINGS.get(a.g, ""))
        for a in result.agreements
    ]
    yield Table(("g", "tau", f"{100 * result.level:g}% interval", ""), rows, "<>><")
    if any(math.isnan(agreement.tau) for agreement in result.agreements):
        yield "tau has no value (-) where a side orders no pair."
    if not math.isnan(result.pvalue):
        chance = "p < 1e-300" if result.pvalue < 1e-300 else f"p = {result.pvalue:.2g}"
        yield f"An interval shows how far tau could move with another sample of {result.sampled}."
        yield f"Against no relation at all, {chance}."


def _differences(result: Comparison) -> Blocks:
    if result.reversals:
        yield Heading("Widest disagreements" if result.z is None else "Pairs that really disagree")
        rows = [(a, f"{by_a:,.4g}", b, f"{by_b:,.4g}") for a, b, by_a, by_b in result.reversals]
        yield Table(("A prefers", "by", "B prefers", "by"), rows, "<><>")
        if more := result.counts.discordant - len(rows):
            yield f"... and {more:,} more."
            yield Hint("--top N lists more of them.")
    if result.movers:
        yield Heading("Moved most")
        moves = [
            (str(item), x_rank, y_rank, f"{x_rank - y_rank:+,.9g}", number(x), number(y))
            for item, x, y, x_rank, y_rank in result.movers
        ]
        yield Table(("Item", "Rank in A", "Rank in B", "Move", "A", "B"), moves, "<>>>>>")


def _tau(value: float, digits: int = 3) -> str:
    return "-" if math.isnan(value) else f"{value:z.{digits}f}"
