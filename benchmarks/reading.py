"""Reading files: beside preflibtools, and a million rows in each table layout."""

import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from harness import DATA, best_time, duration, header, row, run_process, run_sections, versions
from preflibtools.instances import OrdinalInstance
from preflibtools.properties import pairwise_scores

import rankagg as ra

ROWS = 1_000_000
PREFLIB = {
    "skating, 9 judges": "00006-skate/00006-00000010.toc",
    "Burlington 2009": "00005-burlington/00005-00000002.toi",
    "Meath 2002": "00001-irish/00001-00000003.soi",
    "sushi, with ties": "00014-sushi/00014-00000003.toi",
    "web search, 2,819 pages": "00011-web/00011-00000047.toc",
}


def beside_preflibtools():
    """preflibtools splits the lines; rankagg also checks each ballot and accounts for it."""
    header("PrefLib file", "job", "rankagg", "preflibtools", "ratio")
    jobs = {
        "read": (ra.read, OrdinalInstance),
        "read, and count each pair": (
            lambda path: ra.Pairwise.from_profile(ra.read(path)),
            lambda path: pairwise_scores(OrdinalInstance(path)),
        ),
    }
    for (name, file), (job, readers) in product(PREFLIB.items(), jobs.items()):
        path = str(DATA / "preflib" / file)
        ours, theirs = (best_time(partial(read, path)) for read in readers)
        row(name, job, duration(ours), duration(theirs), f"{theirs / ours:.1f}x")


def tables(rng):
    names = np.array([f"Candidate {letter}" for letter in "ABCDEFGHIJKL"])
    serial = np.arange(ROWS)

    def shuffled(size):
        return rng.random((ROWS, size)).argsort().T

    lengths = rng.integers(1, 7, ROWS)
    choices = np.where(np.arange(6)[:, None] < lengths, names[shuffled(12)[:6]], "undervote")
    yield "six choices of 12", {"id": serial} | {f"rank{k}": c for k, c in enumerate(choices, 1)}
    yield "ranks of 8", dict(zip(names, shuffled(8) + 1, strict=False))
    places = np.array(["1st choice", "2nd choice", "3rd choice", "4th choice", "5th choice"])
    grid = {f"Rank [{name}]": places[k] for name, k in zip(names, shuffled(5), strict=False)}
    yield "a form's grid of 5", {"Email": [f"v{k}@example.org" for k in range(ROWS)]} | grid
    item = serial % 10 * 500 + rng.integers(0, 500, ROWS)
    yield "long ratings", {"user": serial // 10, "item": item, "rating": rng.random(ROWS)}
    a, b = names[shuffled(12)[:2]]
    winner = rng.choice(["model_a", "model_b", "tie"], ROWS)
    yield "arena matches", {"model_a": a, "model_b": b, "winner": winner}
    yield "orders of 6 in one cell", {"order": list(map(" > ".join, names[shuffled(6).T].tolist()))}


def write_tables(folder):
    for name, columns in tables(np.random.default_rng(0)):
        pl.DataFrame(columns).write_csv(Path(folder, f"{name}.csv"))


def million_rows():
    header("a million rows, whole process", "file", "time", "peak memory")
    with tempfile.TemporaryDirectory() as folder:
        run_process(sys.executable, __file__, "--write", folder)
        for path in sorted(Path(folder).iterdir()):
            code = "import sys, rankagg; rankagg.read(sys.argv[1])"
            seconds, peak = min(run_process(sys.executable, "-c", code, path) for _ in range(2))
            size = f"{path.stat().st_size / 1e6:.0f} MB"
            row(path.stem, size, duration(seconds), f"{peak:.0f} MB")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--write"]:
        write_tables(sys.argv[2])
    else:
        versions("rankagg", "preflibtools", "polars")
        run_sections(million_rows, beside_preflibtools)  # A child inherits its parent's peak.
