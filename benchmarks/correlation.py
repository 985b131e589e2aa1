"""tau and its kin beside their peers: `python benchmarks/correlation.py [SECTION]`."""

import sys
import tracemalloc
import warnings
from contextlib import redirect_stdout
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from harness import best_time, duration, header, row, run_process, run_sections, versions
from scipy import signal, stats

import rankagg as ra
from rankagg.correlation import Scores, weighted_tau

rng = np.random.default_rng(0)
TIES = {"none": None, "few": 4, "some": 3, "many": 1}
"""The decimals to which values are rounded."""


def related(rows, columns=2, ties="none"):
    table = rng.normal(size=rows) + rng.normal(size=(columns, rows))
    return table if TIES[ties] is None else table.round(TIES[ties])


def race(job, ties, ours, peer, same=True):
    """One row. Where both compute the same thing, they must agree."""
    ours()  # A process turns to the kernels once it has done enough work, so warm up twice.
    found, answers = ours(), []
    theirs = best_time(lambda: answers.append(peer()), seconds=0.6)
    if same:
        np.testing.assert_allclose(found, answers[0], rtol=0, atol=1e-9)
    mine = best_time(ours, seconds=0.4)
    show(job, ties, mine, theirs)


def show(job, ties, mine, theirs):
    row(job, ties, duration(mine), duration(theirs), f"{theirs / mine:.3g}x")


def table(peer):
    header("job", "ties", "rankagg", peer, "times faster")


def first(function, *arguments):
    return lambda: function(*arguments)[0]


def broadcast(g, x, y, x_err, y_err):
    """The numpy formula, 50 rows at a time: whole, it needs 3 GB an array."""

    def evidence(values, errors, rows):
        gap = values[rows, None] - values
        if g == "soft":
            return np.clip(gap / (errors[rows, None] + errors), -1, 1)
        return np.sign(gap) * (np.abs(gap) > np.sqrt(errors[rows, None] ** 2 + errors**2))

    sums = np.zeros(3)
    for start in range(0, len(x), 50):
        rows = slice(start, start + 50)
        a, b = evidence(x, x_err, rows), evidence(y, y_err, rows)
        sums += (a * b).sum(), (a * a).sum(), (b * b).sum()
    return sums[0] / np.sqrt(sums[1] * sums[2])


def beside_scipy():
    table("SciPy")
    for n in (1_000_000, 10_000, 100):
        for ties in TIES if n == 1_000_000 else ("none", "many"):
            x, y = related(n, ties=ties)
            race(f"tau, n = {n:,}", ties, partial(ra.tau, x, y), first(stats.kendalltau, x, y))
    for n in (100, 1_000_000):
        for ties in ("none", "many"):
            pair = related(n, ties=ties)
            race(
                f"tau_test, n = {n:,}",
                ties,
                lambda pair=pair: ra.tau_test(*pair).pvalue,
                lambda pair=pair: stats.kendalltau(*pair).pvalue,
            )
    x, y = related(1_000_000)
    for g, peer in (("difference", stats.pearsonr), ("rank", stats.spearmanr)):
        race(f"{g}, n = 1,000,000", "none", partial(ra.tau, x, y, g), first(peer, x, y))
    ours = partial(weighted_tau, Scores.of(x[:100_000]), Scores.of(y[:100_000]))
    race("weighted, n = 100,000", "none", ours, first(stats.weightedtau, x[:100_000], y[:100_000]))


def in_a_loop():
    """Each call on new values, as in a real loop, and then on the same, which processors learn."""
    import hyper_corr

    header("values", "decimals", "inputs", "hyper-corr", "tau_test", "times", "tau", "times")
    for n, digits in product((50, 200, 1000, 10_000), (9, 2, 1)):
        fresh = [tuple(related(n).round(digits)) for _ in range(max(20, 40_000 // n))]
        np.testing.assert_allclose(ra.tau(*fresh[0]), hyper_corr.kendalltau(*fresh[0])[0])
        for inputs, pairs in (("new", fresh), ("same", fresh[:1] * len(fresh))):
            peer, test, tau = (
                best_time(partial(call_on_each, job, pairs), seconds=0.15) / len(pairs)
                for job in (hyper_corr.kendalltau, ra.tau_test, ra.tau)
            )
            ours = (
                cell for mine in (test, tau) for cell in (duration(mine), f"{peer / mine:.2f}x")
            )
            row(f"{n:,}", digits, inputs, duration(peer), *ours)


def call_on_each(job, pairs):
    for x, y in pairs:
        job(x, y)


def friedman():
    """From a frame to the groups. autorank has only Nemenyi's test, so both are timed."""
    from autorank import autorank

    def ours(frame, test):
        found = ra.friedman(ra.Profile.from_ratings(frame))
        found.groups_by(test)
        return found.critical_difference

    def peer(frame):
        with warnings.catch_warnings(action="ignore"), redirect_stdout(None):
            return autorank(frame, force_mode="nonparametric").cd

    table("autorank")
    for tasks, items in ((14, 6), (128, 8), (19, 16), (7, 83), (56, 100)):
        scores = rng.normal(size=(tasks, items)) + np.linspace(0, 3, items)
        frame = pd.DataFrame(scores.round(2), columns=[f"model {k}" for k in range(items)])
        np.testing.assert_allclose(ours(frame, "nemenyi"), peer(frame), rtol=1e-3)
        for test in ("nemenyi", "wilcoxon"):
            job = f"friedman and {test}, {items} items on {tasks} tasks"
            race(job, "some", partial(ours, frame, test), partial(peer, frame), same=False)


def trends():
    from pymannkendall import hamed_rao_modification_test as peer

    table("pymannkendall")
    for n in (30, 300, 1000, 2500, 5000):
        series = rng.normal(size=n).cumsum()
        ours = partial(ra.mann_kendall, series)
        race(
            f"mann_kendall, n = {n:,}",
            "none",
            lambda f=ours: f().slope,
            lambda s=series: peer(s).slope,
        )


def trend_levels():
    """How often p is under 0.05 on 100 values of an autoregression with no trend."""
    correlations, noise = (0, 0.3, 0.6, 0.9), np.random.default_rng(0).normal(size=(2000, 200))
    header("`correction`", *(f"lag-1 correlation {r}" for r in correlations))
    draws = [signal.lfilter([1], [1, -r], noise)[:, 100:] for r in correlations]
    for correction in ("auto", "hamed-rao", "none"):
        test = partial(ra.mann_kendall, correction=correction)
        rates = (np.mean([test(series).pvalue < 0.05 for series in each]) for each in draws)
        row(f'`"{correction}"`', *(f"{rate:.0%}" for rate in rates))


def cold():
    table("SciPy")
    jobs = "import rankagg; rankagg.tau(x, y)", "from scipy import stats; stats.kendalltau(x, y)"
    for n in (100, 10_000, 1_000_000):
        data = f"import numpy; x, y = numpy.random.default_rng(0).random((2, {n}))\n"
        times = (
            min(run_process(sys.executable, "-c", data + job)[0] for _ in range(3)) for job in jobs
        )
        show(f"tau, n = {n:,}, whole process", "none", *times)


def smooth():
    table("SciPy's plain tau")
    for ties in ("none", "some", "many"):
        x, y = related(1_000_000, ties=ties)
        for name, pair in (("both signs", (x, y)), ("lognormal", np.exp([x, y]))):
            ours, peer = partial(ra.tau, *pair, "angular"), first(stats.kendalltau, *pair)
            race(f"angular, n = 1,000,000, {name}", ties, ours, peer, same=False)


def matrices():
    table("pandas")
    for rows, columns in ((200, 200), (500, 5), (2000, 20), (100_000, 6)):
        for ties in ("none", "many"):
            frame = pd.DataFrame(related(rows, columns, ties).T)
            ours, peer = partial(ra.tau_matrix, frame), partial(frame.corr, "kendall")
            race(f"tau_matrix, {rows:,} x {columns}", ties, ours, peer)
        frame = frame.mask(rng.random(frame.shape) < 0.1)
        ours, peer = partial(ra.tau_matrix, frame), partial(frame.corr, "kendall")
        race(f"tau_matrix, {rows:,} x {columns}, a tenth missing", ties, ours, peer)
    frame = pd.DataFrame(related(200, 200).T).mask(rng.random((200, 200)) < 0.1)
    for g, method in (("difference", "pearson"), ("rank", "spearman")):
        ours, peer = partial(ra.tau_matrix, frame, g), partial(frame.corr, method)
        race(f"tau_matrix, {g}, 200 x 200, a tenth missing", "none", ours, peer)


def uncertain():
    table("numpy")
    for g in ("significant", "soft"):
        for ties in ("none", "many"):
            (x, y), errors = related(20_000, ties=ties), rng.uniform(0.05, 0.5, (2, 20_000))
            ours = partial(ra.tau, x, y, g, *errors)
            race(f"{g}, n = 20,000", ties, ours, partial(broadcast, g, x, y, *errors))
    tracemalloc.start()
    ours()
    print(f"\nPeak memory of the last: {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB")
    tracemalloc.stop()


if __name__ == "__main__":
    versions("rankagg", "numpy", "scipy", "pandas", "hyper-corr", "autorank", "pymannkendall")
    run_sections(
        beside_scipy, in_a_loop, friedman, trends, trend_levels, cold, smooth, matrices, uncertain
    )
