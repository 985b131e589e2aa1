"""TREC's text formats: runs and qrels, a hit on each line."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import polars as pl

from rankagg.errors import InputError
from rankagg.fusion.run import Run
from rankagg.io.files import PathLike, read_text

CHARACTERS = 1 << 24
"""About how much text is parsed at once."""


class Layout(NamedTuple):
    """A line's fields, and which of them hold the doc and its number. The query is the first."""

    fields: tuple[str, ...]
    doc: int
    score: int


RUN = {6: Layout(("query", "Q0", "doc", "rank", "score", "tag"), 2, 4)}
QRELS = {
    4: Layout(("query", "0", "doc", "relevance"), 2, 3),
    3: Layout(("query", "doc", "relevance"), 1, 2),
}
HEADINGS = ("score", "sim", "similarity", "relevance", "rel", "label")


def read_lines(path: PathLike, layouts: Mapping[int, Layout]) -> pl.DataFrame:
    """The columns `query`, `doc` and `score`, by the layout that fits the first line.

    Fields are parted by spaces or tabs. Empty lines, `#` comments and headings are skipped.
    """
    frames, layout, lines_before = [], None, 0
    for text in _pieces(read_text(path).replace("\r\n", "\n").replace("\r", "\n")):
        rows = _fields(text).with_row_index("line", lines_before + 1)
        lines_before += len(rows)
        rows = rows.filter(~pl.col("0").str.starts_with("#"))
        if len(rows):
            width = sum(field is not None for field in rows.row(0)[1:])
            layout = layout or layouts.get(width, next(iter(layouts.values())))
            frames.append(_checked(path, rows, layout))
    if not frames:
        raise InputError(f"{path}: it is empty")
    return pl.concat(frames)


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + CHARACTERS) + 1 or len(text)
        yield text[start:end]
        start = end


def _fields(text: str) -> pl.DataFrame:
    """A row for each line, even an empty one, with its first seven fields."""
    data = b"0 1 2 3 4 5 6\n" + text.encode(errors="replace").replace(b"\t", b" ")
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return pl.read_csv(
        data.replace(b"\n ", b"\n"),
        separator=" ",
        quote_char=None,
        infer_schema=False,
        truncate_ragged_lines=True,
    )


def _checked(path: PathLike, rows: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    width, written = len(layout.fields), rows[str(layout.score)]
    scores = written.cast(pl.Float64, strict=False)
    whole = rows[str(width - 1)].is_not_null() & rows[str(width)].is_null()
    fine = whole & scores.is_finite().fill_null(False)
    frame = pl.DataFrame({"query": rows["0"], "doc": rows[str(layout.doc)], "score": scores})
    if fine.all():
        return frame
    heading = whole & written.str.to_lowercase().is_in(HEADINGS)
    if (faults := (~fine & ~heading).arg_true()).is_empty():
        return frame.filter(fine)
    line, *fields = rows.row(faults[0])
    if whole[faults[0]]:
        problem = f"the {layout.fields[layout.score]} {fields[layout.score]!r:.40} is not a number"
    else:
        found = " ".join(filter(None, fields))
        problem = (
            f"expected {width} fields ({' '.join(layout.fields)}) parted by spaces or tabs, "
            f"but found {found!r:.80}"
        )
    raise InputError(f"{path}, line {line}: {problem}")


def lines_of(run: Run, tag: str) -> bytes:
    """A fused run as text, on which trec_eval sees the run's own order."""
    frame = run.for_trec_eval().to_frame()
    for what, ids, pattern in (
        ("query", pl.Series(run.queries), r"\s|^$|^#"),
        ("doc", run.docs, r"\s|^$"),
        ("tag", pl.Series([tag]), r"\s|^$"),
    ):
        if len(unfit := ids.filter(ids.str.contains(pattern))):
            raise InputError(
                f"the {what} {unfit[0]!r} would break a TREC line: write .json or .parquet"
            )
    lines = frame.select("qid", pl.lit("Q0").alias("Q0"), "docno", "rank", "score", pl.lit(tag))
    return lines.write_csv(separator=" ", include_header=False, quote_style="never").encode()
