"""ranx compiles for minutes on its first run, so it is not among the test dependencies."""

import numpy as np
import pytest

import rankagg as ra
from rankagg.io.runs import read_run

ranx = pytest.importorskip("ranx")
pytestmark = pytest.mark.peer

RNG = np.random.default_rng(0)
RUNS = [
    {
        f"q{q}": {f"d{d}": RNG.normal(1) for d in RNG.choice(60, 20 + 5 * k, replace=False)}
        for q in range(5)
    }
    for k in range(4)
]


def theirs(method, norm=None, **params):
    return ranx.fuse([ranx.Run(run) for run in RUNS], norm, method, params).to_dict()


def assert_same(ours, expected):
    assert ours.nested() == {query: pytest.approx(hits, 1e-9) for query, hits in expected.items()}


@pytest.mark.parametrize(
    ("rule", "options"), [("rrf", {"k": 10}), ("isr", {}), ("rbc", {"phi": 0.8})]
)
def test_rank_rules(rule, options):
    assert_same(ra.fuse_runs(RUNS, rule, **options), theirs(rule, **options))


@pytest.mark.parametrize("rule", ["sum", "mnz", "anz", "max", "min", "med"])
@pytest.mark.parametrize("norm", ["min-max", "max", "sum", "z-score", "rank"])
def test_score_rules(rule, norm):
    expected = theirs(rule, norm.replace("z-score", "zmuv"))
    assert_same(ra.fuse_runs(RUNS, f"comb{rule}", norm=norm), expected)


def test_weighted_sum():
    weights = [0.1, 0.2, 0.3, 0.4]
    assert_same(ra.fuse_runs(RUNS, "combsum", weights), theirs("wsum", "min-max", weights=weights))


def test_borda_counts_wins_less_losses():
    expected = {
        query: {doc: 2 * points - len(RUNS) * (len(hits) + 1) for doc, points in hits.items()}
        for query, hits in theirs("bordafuse").items()
    }
    assert_same(ra.fuse_runs(RUNS, "borda"), expected)


@pytest.mark.parametrize("name", ["f.trec", "f.json", "f.parquet"])
def test_each_reads_the_files_of_the_other(tmp_path, name):
    path, fused = str(tmp_path / name), ra.fuse_runs(RUNS)
    fused.write(path)
    with pytest.importorskip("pandas").option_context("future.infer_string", False):
        run = ranx.Run.from_parquet(path) if name == "f.parquet" else ranx.Run.from_file(path)
    assert_same(fused, run.to_dict())
    run.save(path)
    assert_same(read_run(path), run.to_dict())
