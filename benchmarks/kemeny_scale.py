"""How far Kemeny gets on the largest and hardest inputs, and how fast it starts.

Name sections to run only those:  python benchmarks/kemeny_scale.py web start
"""

import csv
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

import numpy as np
from harness import DATA, best_time, duration, header, row, run_process, run_sections, versions

import rankagg as ra

COMMAND = Path(sys.executable).with_name("rankagg")


def known(*families):
    """The rows of the table of best known costs whose path holds one of `families`."""
    with (DATA / "KEMENY.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    return [one for one in rows if any(family in one["file"] for family in families)]


def timed(data, **options):
    start = time.perf_counter()
    proof = ra.kemeny(data, **options).certificate
    return time.perf_counter() - start, proof


def show_family(name, rows):
    found = [timed(ra.read(DATA / one["file"])) for one in rows]
    for one, (_, proof) in zip(rows, found, strict=True):
        assert proof.lower_bound <= float(one["best_cost"])
        assert proof.cost >= float(one["lower_bound"] or 0)
    sizes, seconds = [int(one["items"]) for one in rows], [one[0] for one in found]
    row(
        name,
        f"{min(sizes):,} to {max(sizes):,}",
        f"{sum(proof.optimal for _, proof in found)} of {len(rows)}",
        duration(median(seconds)),
        duration(max(seconds)),
        f"{max(proof.gap for _, proof in found):.4%}",
    )


def family_header():
    header("Family", "Items", "Proved", "Median", "Slowest", "Largest gap")


def proofs():
    family_header()
    show_family("Web search, complete (00015)", known("00015-"))
    for family in ("IO", "MB", "SGB"):
        show_family(f"LOLIB {family}", known(f"/{family}/"))
    show_family("LOLIB RandB", known("/p40", "/p44"))


def web():
    family_header()
    show_family("Web search, partial (00011)", known("00011-"))


def ignore():
    """This takes about 20 minutes."""
    header('`missing="ignore"`', "Time", "Gap")
    gaps = []
    for one in known("00011-"):
        seconds, proof = timed(ra.read(DATA / one["file"]), missing="ignore")
        gaps.append(proof.gap)
        row(Path(one["file"]).stem, duration(seconds), f"{proof.gap:.4%}")
    row(f"{sum(gap <= 1e-3 for gap in gaps)} of {len(gaps)} within 0.1%", "", f"{max(gaps):.4%}")


def hard():
    header("Family, 10 s each", "Files", "Mean shortfall", "Worst shortfall", "Mean gap")
    for family in ("xLOLIB", "RandA1"):
        short, gaps = [], []
        for one in known(family):
            proof = timed(ra.read(DATA / one["file"]), time_limit=10)[1]
            assert proof.lower_bound <= float(one["best_cost"])
            short.append((proof.cost - float(one["best_cost"])) / float(one["lolib_value"]))
            gaps.append(proof.gap)
        row(family, len(short), f"{mean(short):.3%}", f"{max(short):.3%}", f"{mean(gaps):.1%}")


def large():
    """Each runs as a process of its own, for its peak memory."""
    web_file = str(DATA / "preflib" / "00011-web" / "00011-00000047.soi")
    header("Job", "Whole process", "Peak memory", "Gap")
    for name, source in {
        "00011-47: 2,819 items": f"ra.read({web_file!r})",
        "10,000 items, 10 voters, Mallows 0.99": "ra.generate.mallows(10_000, 10, 0.99)",
        "10,000 items, 10 voters, uniform": "ra.generate.uniform(10_000, 10)",
    }.items():
        with tempfile.NamedTemporaryFile("r") as gap:
            report = f"print(ra.kemeny({source}).certificate.gap, file=open({gap.name!r}, 'w'))"
            seconds, memory = run_process(sys.executable, "-c", f"import rankagg as ra; {report}")
            row(name, duration(seconds), f"{memory:,.0f} MB", f"{float(gap.read()):.3%}")
    orders = np.random.default_rng(0).random((1_000_000, 20)).argsort(axis=1)
    seconds = best_time(lambda: ra.Pairwise.from_profile(ra.Profile.from_orders(orders)), seconds=3)
    row("A million orders of 20 items, from an array to the tally", duration(seconds), "", "")


def limits():
    header("Job", "Limit", "Returned after")
    for name, rule, items, options in (
        ("150 items", ra.kemeny, 150, {}),
        ("3,000 items", ra.kemeny, 3000, {}),
        ('150 items, `method="ilp"`', ra.kemeny, 150, {"method": "ilp"}),
        ('1,000 items, `method="ilp"`', ra.kemeny, 1000, {"method": "ilp"}),
        ('150 items, `solver="highs"`', ra.kemeny, 150, {"solver": "highs"}),
        ("Squared Kemeny, 100 items", ra.squared_kemeny, 100, {}),
        ("Kemeny-Snell, 300 items", ra.kemeny_snell, 300, {}),
    ):
        profile = ra.generate.uniform(items, 7)
        rule(profile, time_limit=0.5, **options)
        start = time.perf_counter()
        rule(profile, time_limit=2, **options)
        row(name, "2 s", duration(time.perf_counter() - start))


def start():
    burlington = next((DATA / "preflib").glob("00005*/00005-00000002.toi"))
    hard_file = DATA / "lolib" / "RandB" / "p40-01"
    with tempfile.TemporaryDirectory() as cache:
        cold = {"NUMBA_CACHE_DIR": cache}
        numpy = min(run_process(sys.executable, "-c", "import numpy")[0] for _ in range(20))
        ours = min(run_process(COMMAND, "aggregate", burlington, env=cold)[0] for _ in range(20))
        first, second = (run_process(COMMAND, "aggregate", hard_file, env=cold)[0] for _ in "12")
    header("Whole process", "Time")
    row('`python -c "import numpy"`', duration(numpy))
    row(
        "`rankagg aggregate`, Burlington 2009, cold cache", f"{duration(ours)}: {ours / numpy:.1f}x"
    )
    row("Compiling the solver, once", duration(first - second))


if __name__ == "__main__":
    versions("numpy", "numba", "pulp", "highspy")
    ra.kemeny(ra.generate.uniform(300, 3), time_limit=1)
    run_sections(proofs, web, ignore, hard, large, limits, start)
