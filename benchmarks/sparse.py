"""Kemeny on sparse evidence beside igraph's exact feedback arc set, from the list of arcs."""

import csv
import gzip
import sys
from functools import partial
from statistics import geometric_mean

import graphs
from harness import (
    DATA,
    best_time,
    capped,
    duration,
    header,
    row,
    run_process,
    run_sections,
    versions,
)

import rankagg as ra

FOLDER = DATA / "sparse"
PEER_LIMIT = 10
"""igraph is stopped after this many seconds, which then count as its time."""


def known(*families):
    """Each shared instance's name, its arcs, and the best known cost and bound."""
    with (FOLDER / "BEST.tsv").open() as table:
        for best in csv.DictReader(table, delimiter="\t"):
            if best["name"].startswith(families):
                with gzip.open(FOLDER / f"{best['name']}.csv.gz", "rt") as file:
                    rows, codes = list(csv.reader(file))[1:], {}
                arcs = [tuple(codes.setdefault(name, len(codes)) for name in r) for r in rows]
                yield best["name"], arcs, int(best["best_cost"]), int(best["lower_bound"])


def ours(arcs, limit=10):
    return ra.kemeny(ra.Pairwise.from_matches(arcs), time_limit=limit).certificate


def theirs(arcs, method="ip"):
    import igraph

    return len(igraph.Graph(arcs, directed=True).feedback_arc_set(method=method))


def race(instances, limit=PEER_LIMIT):
    header("Graph", "Arcs", "Cost", "Proved", "rankagg", "igraph", "Ratio")
    ra.warm_up()
    ratios = []
    for name, arcs in instances:
        found = ours(arcs)
        seconds = found.seconds
        if seconds < 0.5:
            seconds = best_time(lambda arcs=arcs: ours(arcs), seconds=0.1)
        peers, cost = capped(partial(theirs, arcs), limit)
        assert cost is None or found.lower_bound <= cost <= found.cost
        over = "over " if cost is None else ""
        ratios.append(peers / seconds)
        times = duration(seconds), over + duration(peers), f"{over}{ratios[-1]:,.1f}x"
        row(name, f"{len(arcs):,}", f"{found.cost:,.0f}", "yes" if found.optimal else "no", *times)
    print(f"\nGeometric mean: {geometric_mean(ratios):.1f}x")


def circuits():
    race((name, arcs) for name, arcs, *_ in known("circuit"))


def generated():
    made = {
        "circuit, 2,000 gates": graphs.circuit(2000, seed=1),
        "circuit, 30,000 gates": graphs.circuit(30_000, seed=2),
        "grid, 100 x 100": graphs.grid(100, seed=3),
        "de Bruijn, 90 items, degree 4": graphs.de_bruijn(90, 4),
        "Imase-Itoh, 80 items, degree 5": graphs.imase_itoh(80, 5),
        "1,500 matches of 300 players": graphs.matches(300, 1500, spread=2, seed=4),
        "a ladder of 3,000 players": graphs.matches(3000, 9000, reach=10, seed=5),
    }
    race(((name, list(map(tuple, arcs.tolist()))) for name, arcs in made.items()), limit=2)


def against_best(families, limit):
    header("Graph", "Cost", "Bound", "Time", "Best known cost", "Its bound", "igraph's greedy")
    ra.warm_up()
    for name, arcs, cost, bound in known(*families):
        found = ours(arcs, limit)
        own = f"{found.cost:,.0f}", f"{found.lower_bound:,.0f}", duration(found.seconds)
        row(name, *own, f"{cost:,}", f"{bound:,}", f"{theirs(arcs, 'eades'):,}")


def networks():
    against_best(["network"], 20)


def sports():
    against_best(["atp", "football"], 10)


def whole_processes():
    header("Whole process, with a limit of 10 s", "Time", "Peak memory")
    command = "-c", "from rankagg.cli import main; main()"
    tennis = FOLDER / "atp-1968-2024.csv.gz"
    jobs = {
        "rankagg aggregate atp-1968-2024": (
            *(*command, "aggregate", tennis),
            *("--rule", "kemeny", "--time-limit", 10),
        ),
        "1,000,000 players, 5,000,000 matches": (__file__, "--million"),
    }
    for job, arguments in jobs.items():
        seconds, megabytes = run_process(sys.executable, *arguments)
        row(job, duration(seconds), f"{megabytes:,.0f} MB")


if __name__ == "__main__":
    if sys.argv[1:] == ["--million"]:
        found = ours(graphs.matches(1_000_000, 5_000_000))
        assert 0 < found.lower_bound < found.cost
    else:
        versions("rankagg", "igraph")
        theirs([(0, 1)])
        run_sections(whole_processes, circuits, generated, sports, networks)
