"""MAP and nDCG@10 of every fusion rule: `python benchmarks/fusion_quality.py [WORD...]`.

It prints the table in docs/fusion.md, or its rows that hold one of the words.
"""

import sys

from harness import DATA, header, row, versions

import rankagg as ra
from rankagg.io.evaluation import Evaluation, Judge
from rankagg.io.runs import read_runs
from rankagg.io.tuning import tune

ROBUST = ("aplrob03a", "pircRBa1", "uwmtCR0", "THUIRr0301", "VTcdhgp1")
DEEP = ("BM25", "BM25_RM3", "D_BERT_KD_TASB", "OPEN_AI_ADA2", "SPLADE_P_P_ENSEMBLE_DISTIL")
COLLECTIONS = {
    "Robust03": (
        [f"robust03/runs/input.{name}.gz" for name in ROBUST],
        "robust03/robust03_qrels.txt",
        ("AP", "nDCG@10"),
    ),
    "DL19": (
        [f"dl19/runs/{name}.trec_results_dl19_top100.txt" for name in DEEP],
        "dl19/qrels.dl19-passage.txt",
        ("AP(rel=2)", "nDCG@10"),
    ),
}
SECONDS = 0.25
"""Kemeny's budget for each query."""

ROWS = [
    *({"rule": rule} for rule in ("rrf", "isr", "rbc", "borda", "median-rank")),
    *({"rule": "combsum", "norm": norm} for norm in ("min-max", "max", "sum", "z-score", "rank")),
    *({"rule": f"comb{how}"} for how in ("mnz", "anz", "max", "min", "med")),
    {"rule": "copeland"},
    *(
        {"rule": rule, **reading}
        for rule in ("mc1", "mc2", "mc3", "mc4")
        for reading in ({}, {"missing": "bottom"})
    ),
    {"rule": "footrule", "missing": "bottom"},
    *({"rule": "kemeny", "g": g, "time_limit": SECONDS} for g in ("sign", "difference", "damped")),
    {"rule": "rrf", "local": True},
    {"rule": "rrf", "top_k": 1000},
    {"rule": "rrf", "top_k": 100},
    {"rule": "rrf", "depth": 100},
    {"rule": "footrule", "depth": 100},
    {"rule": "kemeny", "depth": 100, "time_limit": SECONDS},
]


def cells(scored):
    """The fused means, marked where they differ from the best input's at p < 0.05."""
    for k, mean in enumerate(scored.fused.mean(axis=1)):
        best = max(scored.inputs, key=lambda name: scored.inputs[name][k].mean())
        mark = " ↑" if mean > scored.inputs[best][k].mean() else " ↓"
        yield f"{mean:.3f}" + mark * bool(scored.pvalues(best)[k] < 0.05)


def label(settings):
    options = [f"{key}={value}" for key, value in settings.items() if key != "time_limit"]
    return ", ".join([settings["rule"], *options[1:]])


def main(words):
    sets = []
    for paths, qrels, measures in COLLECTIONS.values():
        runs = read_runs([DATA / "trec" / path for path in paths])
        judge = Judge(runs, DATA / "trec" / qrels, measures)
        sets.append((runs, judge, {run.name: judge.score(run) for run in runs}))
    header("rule", *(f"{name} {measure}" for name in COLLECTIONS for measure in ("MAP", "nDCG@10")))
    means = [zip(*(own.mean(axis=1) for own in each.values()), strict=True) for *_, each in sets]
    row("best single run", *(f"{max(column):.3f}" for table in means for column in table))

    def wanted(name):
        return not words or any(word in name for word in words)

    for settings in filter(lambda settings: wanted(label(settings)), ROWS):
        figures, proofs = [], []
        for runs, judge, inputs in sets:
            fused = ra.fuse_runs(runs, **settings)
            figures += cells(Evaluation(judge.measures, judge.queries, inputs, judge.score(fused)))
            proofs.append(f"{sum(fused.proved.values())} of {len(fused.queries)}")
        proved = f" (proved {', '.join(proofs)})" if "time_limit" in settings else ""
        row(label(settings) + proved, *figures)
    if wanted("tuned"):
        tunings = (
            tune(runs, DATA / "trec" / qrels, measures)
            for (runs, *_), (_, qrels, measures) in zip(sets, COLLECTIONS.values(), strict=True)
        )
        row("tuned, held out", *(cell for tuned in tunings for cell in cells(tuned.held_out)))


if __name__ == "__main__":
    versions("rankagg", "ir-measures")
    main(sys.argv[1:])
