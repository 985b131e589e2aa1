import json
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import rankagg as ra
from rankagg.comparison import friedman
from rankagg.correlation import concordance
from rankagg.results import paper
from tests.conftest import said


def scores(tasks, items, digits=9, spread=1.0, seed=0):
    noise = np.random.default_rng(seed).normal(size=(tasks, items))
    return (noise - spread * np.arange(items)).round(digits)


def rated(table, **options):
    return ra.Profile.from_ratings(table, **options)


def with_gaps(table, share, seed=0):
    return np.where(np.random.default_rng(seed).random(table.shape) < share, np.nan, table)


@pytest.mark.parametrize("digits", [9, 0])
def test_the_statistic_agrees_with_scipy(digits):
    table = scores(12, 6, digits, 0.3)
    found = friedman(rated(table))
    assert (found.statistic, found.pvalue) == pytest.approx(stats.friedmanchisquare(*table.T))
    means = stats.rankdata(-table, axis=1).mean(axis=0)
    assert found.mean_ranks == pytest.approx(dict(enumerate(means)))
    assert found.critical_difference == pytest.approx(2.850 * (6 * 7 / 72) ** 0.5, rel=1e-3)


@pytest.mark.parametrize(
    ("tasks", "digits", "gaps"), [(7, 0, 0), (12, 9, 0), (30, 9, 0.2), (30, 0, 0.1), (70, 9, 0)]
)
def test_wilcoxon_holm_agrees_with_scipy(tasks, digits, gaps):
    table = with_gaps(scores(tasks, 4, digits, 0.6), gaps)
    found = friedman(rated(table))
    columns = table.T[found.items]
    raw = [stats.wilcoxon(a, b, nan_policy="omit").pvalue for a, b in combinations(columns, 2)]
    rising = sorted(raw)
    holm = [min(1, max((6 - k) * q for k, q in enumerate(rising) if q <= p)) for p in raw]
    assert found.pairwise_pvalues[np.triu_indices(4, 1)] == pytest.approx(holm)


def test_groups_are_the_longest_runs_that_no_test_parts():
    found = friedman(rated(scores(25, 9, spread=0.5)))
    means = np.array(list(found.mean_ranks.values()))
    for groups, apart in (
        (found.groups, found.pairwise_pvalues <= 0.05),
        (found.groups_by("nemenyi"), abs(means[:, None] - means) > found.critical_difference),
    ):
        runs = [(i, j) for i, j in combinations(range(10), 2) if not apart[i:j, i:j].any()]
        longest = [(i, j) for i, j in runs if (i - 1, j) not in runs and (i, j + 1) not in runs]
        assert len(groups) > 2
        assert groups == [found.items[i:j] for i, j in longest]


def test_units_and_direction_do_not_matter():
    table = scores(20, 5, 1, 0.7)
    found = friedman(rated((10 * table).round()))
    other = friedman(rated(100.3 - table, higher_is_better=False))
    assert other.pairwise_pvalues == pytest.approx(found.pairwise_pvalues)
    assert other.to_dict() == found.to_dict()


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("weights", [[2, 0, 1, 3, 1, 2], [9, 70, 1, 3, 0, 2]])
def test_a_whole_weight_is_so_many_tasks(gaps, weights):
    table = with_gaps(scores(6, 4), gaps)
    found = friedman(rated(table, weights=weights))
    copies = friedman(rated(table.repeat(weights, axis=0), errors=0))  # Errors keep rows apart.
    assert found.statistic == pytest.approx(copies.statistic)
    assert found.mean_ranks == pytest.approx(copies.mean_ranks)
    assert found.pairwise_pvalues == pytest.approx(copies.pairwise_pvalues)


def test_other_weights_add_no_evidence():
    table = scores(9, 4)
    plain = friedman(rated(table))
    for weight in (0.01, 70.5):
        assert friedman(rated(table, weights=[weight] * 9)).pvalue == pytest.approx(plain.pvalue)
    assert friedman(rated(table, weights=[9.5] + [1] * 8)).weights.sum() < 4


def test_balanced_gaps_give_durbins_statistic():
    """Durbin's is 12 (t - 1) / (r t (k^2 - 1)) times the summed squares of the centred totals."""
    orders = ["abd", "bce", "cdf", "deg", "aef", "bfg", "acg"]
    totals = [sum(one.index(item) - 1 for one in orders if item in one) for item in "abcdefg"]
    expected = 12 * 6 / (3 * 7 * 8) * np.sum(np.square(totals))
    found = friedman(list(map(list, orders)), "ignore")
    assert (found.statistic, found.pvalue) == pytest.approx((expected, stats.chi2.sf(expected, 6)))


def test_unlinked_halves_add_up():
    left, right = [list("abc"), list("acb"), list("abc")], [list("xyz"), list("yxz")]
    found = friedman(left + right, "ignore")
    expected = friedman(left).statistic + friedman(right).statistic
    assert found.pvalue == pytest.approx(stats.chi2.sf(expected, 4))


def test_unlisted_items_are_last_in_orders():
    assert friedman([["a"], ["b", "a", "c"]]).mean_ranks == {"a": 1.5, "b": 1.75, "c": 2.75}


def test_one_lucky_task_does_not_beat_many_good_ones():
    tasks = [{"good": 9, "fair": 2 + k, "poor": 1} for k in range(6)]
    tasks[0]["lucky"] = 10
    found = friedman(rated(tasks, items=["good", "fair", "poor", "lucky", "absent"]))
    assert (found.winners, found.unranked) == (["good"], ["absent"])


@pytest.mark.parametrize("gaps", [0, 0.3])
def test_noise_is_not_separated(gaps):
    tables = [with_gaps(scores(15, 5, spread=0, seed=seed), gaps, seed) for seed in range(300)]
    found = [friedman(rated(table)) for table in tables]
    assert 0.02 <= np.mean([result.pvalue <= 0.05 for result in found]) <= 0.075
    assert np.mean([len(result.groups) > 1 for result in found]) <= 0.05
    assert np.mean([len(result.groups_by("nemenyi")) > 1 for result in found]) <= 0.06


@pytest.mark.parametrize("gaps", [0, 0.15])
def test_pivotal_tasks_agree_with_leaving_each_out(gaps):
    pivots = 0
    for seed in range(12):
        table = with_gaps(scores(6, 4, 0, 0.2, seed), gaps, seed)
        found = friedman(rated(table))
        rests = {k + 1: friedman(rated(np.delete(table, k, 0))).winners for k in range(6)}
        assert found.pivotal_tasks == {
            k: best for k, best in rests.items() if best != found.winners
        }
        pivots += len(found.pivotal_tasks)
    assert pivots > 5


def test_it_says_whom_the_tasks_separate():
    close = 7 * [list("abc")] + 6 * [list("bac")]
    assert "13 tasks do not separate a from b, but do from the other 1" in said(friedman(close))
    assert "goes from a to a and b without any one of task 1, task 2" in said(friedman(close))
    assert "separate a from every other" in said(friedman(9 * [list("abc")]))
    assert "a from b, but do from the other 1 (Nemenyi" in said(friedman(4 * [list("abc")]))
    assert "separate none" in said(friedman([list("abc"), list("cba")]))
    assert "separate none" in said(friedman(rated([[1, 1], [2, 2]])))


def test_the_table_for_a_paper():
    found = friedman(7 * [["a_1", "b", "c"]] + 5 * [["b", "a_1", "c"]])
    lines = paper.render(*found.paper_table(), ".md").splitlines()
    assert lines[2:5] == [
        "| 1 | **a\\_1** | 1.42 | a |",
        "| 2 | **b** | 1.58 | a |",
        "| 3 | c | 3.00 | b |",
    ]
    assert json.loads(json.dumps(found.to_dict()))["contenders"] == ["a_1", "b"]


@pytest.mark.parametrize("orders", [[["a", "b"]], [["a"], ["a"]]])
def test_too_little_is_refused(orders):
    with pytest.raises(ra.InputError, match="two tasks"):
        friedman(orders)


def test_the_diagram_draws_a_bar_for_each_group():
    figure = pytest.importorskip("matplotlib.figure").Figure()
    found = friedman(rated(scores(25, 9, spread=0.5)))
    ax = ra.plot.critical_difference(found, ax=figure.subplots())
    bars = [tuple(line.get_xdata()) for line in ax.lines if line.get_linewidth() == 3]
    joined = [group for group in found.groups if len(group) > 1]
    assert bars == [(found.mean_ranks[run[0]], found.mean_ranks[run[-1]]) for run in joined]


@pytest.mark.parametrize(
    ("voters", "length", "missing"), [(3, 30, "bottom"), (40, 4, "ignore"), (12, 6, "bottom")]
)
def test_random_voters_are_at_the_chance_level(voters, length, missing):
    rng = np.random.default_rng(0)
    draws = rng.random((200, voters, 30)).argsort()[:, :, :length]
    found = [concordance(ra.Profile.from_orders(d, items=range(30)), missing) for d in draws]
    assert abs(np.mean([result.corrected for result in found])) < 0.02
    assert np.mean(["voters agree" in said(result) for result in found]) <= 0.06


def test_the_chance_level_under_weights():
    orders = [list("abcd"), list("abdc"), list("bacd")]
    counted = concordance(ra.Profile.from_orders(orders, weights=[3, 1, 1]))
    assert (counted.chance, counted.pvalue) == pytest.approx(
        (0.2, friedman(orders + orders[:1] * 2).pvalue)
    )
    assert "agree strongly" in said(counted)
    shares = concordance(ra.Profile.from_orders(orders, weights=[0.6, 0.2, 0.2]))
    assert (shares.w, shares.chance) == pytest.approx((counted.w, 0.36 + 0.04 + 0.04))
    assert not said(concordance(orders[:1]))


@pytest.mark.parametrize("wins", [4, 5, 6])
def test_two_items_are_separated_only_as_a_coin_allows(wins):
    separated = len(friedman(wins * [["a", "b"]]).groups) == 2
    assert separated == (stats.binomtest(wins, wins).pvalue <= 0.05)
