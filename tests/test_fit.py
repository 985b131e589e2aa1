"""What all the fitted rules share: places and chances, weights, time limits and captions."""

import itertools
import math

import numpy as np
import pytest

import rankagg as ra
from rankagg.errors import OutOfTimeError
from rankagg.numeric import deadline, jit
from rankagg.results.blocks import Table
from rankagg.rules.uncertainty import Uncertainty
from tests.conftest import said

MODELS = ["least-squares", "bradley-terry", "plackett-luce", "panel"]
SHEETS = [{"a": 1, "b": 2, "d": 3}, {"b": 1, "c": 4}, {"c": 5, "a": 2, "d": 1}, {"d": 2, "b": 4}]


def of_matches(records):
    return ra.aggregate(ra.Pairwise.from_matches(records))


def test_a_newcomers_error_does_not_blur_the_order_of_the_rest():
    fit = of_matches([("a", "b", 30), ("b", "a", 10), ("b", "c", 30), ("c", "b", 10), ("n", "c")])
    assert fit.top_chances()["b"] < 0.01
    assert fit.place_ranges()["a"] == (1, 2)


def test_the_chance_of_leading_two_items_is_that_of_their_difference():
    fit = of_matches(
        [("a", "b", 520), ("b", "a", 480), ("a", "c", 9), ("c", "a", 1), ("b", "c", 9)]
    )
    z = 40 / math.sqrt(1000)
    chances = fit.top_chances()
    assert chances["a"] > 3 * chances["b"]
    assert chances["a"] < (1 + math.erf(z / math.sqrt(2))) / 2 + 0.02


def test_one_clear_leader_among_equals_is_not_taken_for_luck():
    equals = [(a, b, 2) for a, b in itertools.permutations(range(1, 20), 2)]
    leader = [(0, k, 3) for k in range(1, 20)] + [(k, 0) for k in range(1, 9)]
    assert of_matches(equals + leader).top_chances()[0] > 0.99


def test_no_chance_is_given_of_beating_a_league_that_was_never_met():
    fit = of_matches([("a", "b", 60), ("b", "a", 1), ("c", "d", 40), ("d", "c", 30)])
    assert np.isnan(list(fit.top_chances().values())).all()
    assert "not settled" in said(fit)


def test_two_wins_prove_nothing_under_least_squares():
    assert ra.least_squares(ra.Pairwise.from_matches([("a", "b", 2)])).place_ranges()["a"] == (1, 2)
    assert ra.least_squares(ra.Pairwise.from_matches([("a", "b", 30)])).place_ranges()["a"] == (
        1,
        1,
    )


def test_students_t_is_scipys():
    stats = pytest.importorskip("scipy.stats")
    freedom = np.geomspace(1, 1e6, 200)
    reach = Uncertainty.of(np.ones(200), freedom).half_widths
    assert reach == pytest.approx(stats.t.ppf(0.975, freedom), rel=2e-4)


def test_a_tiny_panels_intervals_hold_the_truth():
    rng, held = np.random.default_rng(0), []
    for _ in range(150):
        quality = rng.normal(size=5)
        table = quality + rng.normal(size=(3, 1)) + rng.normal(size=(3, 5))
        table[rng.integers(3, size=5), range(5)] = np.nan
        fit = ra.panel(ra.Profile.from_ratings(table))
        truth = quality - quality.mean() + fit.points.mean()
        held += [low < truth[item] < high for item, (low, high) in fit.intervals.items()]
    assert 0.9 < np.mean(held) < 0.99


def test_a_bare_list_of_wins_gives_what_its_ballots_give():
    wins = [("a", "b"), ("b", "c"), ("c", "a"), ("a", "c"), ("d", "a")]
    bare, ballots = ra.bradley_terry(wins), ra.bradley_terry(ra.Profile.from_orders(wins), "ignore")
    assert bare.options == ballots.options
    assert bare.scores == pytest.approx(ballots.scores)
    assert bare.errors == pytest.approx(ballots.errors)


def test_two_draws_prove_nothing_under_least_squares():
    low, high = ra.least_squares(ra.Pairwise.from_matches([{"a", "b"}] * 2)).intervals["a"]
    assert low < -0.5 and high > 0.5


@pytest.mark.parametrize("rule", ["bradley-terry", "least-squares"])
def test_matches_that_all_weigh_nothing_give_no_scores(rule):
    fit = ra.aggregate(ra.Pairwise.from_matches([("a", "b", 0), ("b", "c", 0)]), rule)
    assert fit.winners == ["a", "b", "c"]
    assert set(fit.errors.values()) == {math.inf}


@pytest.mark.parametrize("rule", ["panel", "plackett-luce"])
def test_equal_shares_are_the_same_as_no_weights(rule):
    plain = ra.aggregate(ra.Profile.from_ratings(SHEETS * 2), rule)
    shares = ra.aggregate(ra.Profile.from_ratings(SHEETS * 2, weights=[0.125] * 8), rule)
    assert shares.scores == pytest.approx(plain.scores)
    assert shares.errors == pytest.approx(plain.errors)


@pytest.mark.parametrize("rule", MODELS)
@pytest.mark.parametrize("extra", [0, 1])
def test_one_vote_in_ten_billion_leads_on_an_uneven_schedule(rule, extra):
    orders = ["ab", "ba", "ac", "bc", "ca", "cb"]
    weights = [10**10 + extra, 10**10, 5e9, 5e9, 1e9, 1e9]
    profile = ra.Profile.from_orders(list(map(list, orders)), weights=weights)
    assert ra.aggregate(profile, rule, missing="ignore").winners == ["a", "b"][: 2 - extra]


@pytest.fixture
def slow_machine(monkeypatch):
    """Call it, and each look at the clock takes two seconds."""
    return lambda: monkeypatch.setattr(jit, "clock", itertools.count(step=2.0).__next__)


@pytest.mark.parametrize("rule", MODELS)
def test_a_fit_stops_at_the_time_limit_but_a_small_one_finishes(rule, slow_machine):
    marks = ra.Profile.from_ratings(SHEETS)
    assert ra.aggregate(marks, rule, time_limit=0).scores == ra.aggregate(marks, rule).scores
    slow_machine()
    with pytest.raises(OutOfTimeError):
        ra.aggregate(marks, rule, time_limit=1)
    deadline.check_deadline()  # The limit ends with the fit.


def test_scores_stand_if_only_their_errors_run_out_of_time(slow_machine):
    fit = ra.plackett_luce(ra.Profile.from_ratings(SHEETS), time_limit=1)
    slow_machine()
    assert set(fit.errors.values()) == {math.inf}
    assert "time limit" in said(fit)


@pytest.mark.parametrize("rule", MODELS)
def test_a_caption_explains_every_column(rule):
    table, caption = ra.summarize(ra.Profile.from_ratings(SHEETS), rule, seats=2).paper_table()
    assert isinstance(table, Table) and len(table.header) == 6
    assert all(heading in caption for heading in table.header[2:])


def test_one_high_mark_does_not_win_one_by_one():
    sheets = [{"good": 8, "fair": 5}] * 20 + [{"lucky": 10, "good": 8, "fair": 5}]
    marks = ra.Profile.from_ratings(sheets)
    assert ra.aggregate(marks, "one-by-one").winners == ["good"]
    assert ra.aggregate(marks, "one-by-one", missing="ignore").winners == ["lucky"]
