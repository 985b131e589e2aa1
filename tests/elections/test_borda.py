"""Borda for every g, and points for places."""

import math
import random
from itertools import permutations

import pytest

import rankagg as ra
from tests.elections import naive


def sign(x):
    return (x > 0) - (x < 0)


def ratio(top, bottom):
    return top / bottom if bottom else 0


# Each takes two values and their errors.
G = {
    "sign": lambda u, v, s, t: sign(u - v),
    "difference": lambda u, v, s, t: u - v,
    "rank": lambda u, v, s, t: u - v,
    "relative": lambda u, v, s, t: ratio(u - v, abs(u) + abs(v)),
    "angular": lambda u, v, s, t: ratio(u - v, math.hypot(u, v)),
    "damped": lambda u, v, s, t: (u - v) / (u * u + v * v + 0.25**2),
    "reciprocal": lambda u, v, s, t: ratio(1, u - v),
    "significant": lambda u, v, s, t: sign(u - v) * (abs(u - v) > math.hypot(s, t)),
    "soft": lambda u, v, s, t: max(-1, min(1, (u - v) / (s + t))),
    "expected": lambda u, v, s, t: math.erf((u - v) / math.hypot(s, t) / math.sqrt(2)),
}
CALIBRATED = {"sign", "significant", "soft", "expected"}


def row_sums(ratings, error, items, g, missing, normalize):
    """One voter's net evidence for each item, pair by pair."""
    values, direction = dict(ratings), 1
    if missing == "bottom":
        worst = min(ratings.values()) - (g == "sign")
        values = {a: ratings.get(a, worst) for a in items}
    if g == "rank":
        marks = list(values.values())
        values = {a: sum((m < x) + (m == x) / 2 for m in marks) for a, x in values.items()}
    if g == "damped":  # It sees losses from the best, in units of their mean.
        losses = {a: max(values.values()) - x for a, x in values.items()}
        mean = sum(losses.values()) / len(losses)
        values, direction = {a: ratio(x, mean) for a, x in losses.items()}, -1
    pairs = {(a, b): G[g](values[a], values[b], error, error) for a, b in permutations(values, 2)}
    size = math.sqrt(ratio(sum(x * x for x in pairs.values()), len(pairs)))
    scale = direction * (ratio(1, size) if normalize and g not in CALIBRATED else 1)
    sums = {a: scale * sum(pairs.get((a, b), 0) for b in values) for a in values}
    against = any(
        values[a] * direction > values[b] * direction and sums[a] < sums[b] - 1e-9 for a, b in pairs
    )
    return sums, against


@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize("missing", ["ignore", "bottom"])
@pytest.mark.parametrize("g", G)
def test_scores_are_row_sums_for_every_g(g, missing, normalize):
    counted = 0
    for seed in range(40):
        rng, items = random.Random(seed), list("abcd")
        rows = [
            {a: rng.randint(1, 9) for a in rng.sample(items, rng.randint(1, 4))}
            for _ in range(rng.randint(1, 3))
        ]
        weights = [rng.randint(1, 3) for _ in rows]
        profile = ra.Profile.from_ratings(rows, items=items, weights=weights, errors=0.8)
        sums, against = zip(
            *(row_sums(row, 0.8, items, g, missing, normalize) for row in rows), strict=True
        )
        if any(against):
            with pytest.raises(ra.InputError, match="Use Kemeny"):
                ra.borda(profile, g, missing, normalize=normalize)
            continue
        counted += 1
        expected = {
            a: sum(w * s.get(a, 0) for w, s in zip(weights, sums, strict=True)) for a in items
        }
        assert ra.borda(profile, g, missing, normalize=normalize).scores == pytest.approx(expected)
        tally = ra.Pairwise.from_profile(profile, g, missing, normalize)
        assert ra.borda(tally).scores == pytest.approx(expected)
    assert counted >= 10


@pytest.mark.parametrize("points", [None, [1], [5, 3, 1], [9, 9, 4, 3, 2, 1, 1]])
@pytest.mark.parametrize("short", ["average", "zero", "modified"])
def test_points_for_places(short, points):
    for seed in range(60):
        items, ballots = naive.random_ballots(seed)
        usual = [len(items) - k - (short != "modified") for k in range(len(items))]
        expected = naive.points(items, ballots, (points or usual)[: len(items)], short)
        result = ra.borda(ra.Profile.from_orders(ballots, items=items), short=short, points=points)
        assert result.scores == pytest.approx(expected)
        assert result.ranking.ranks == naive.ranks({a: -x for a, x in expected.items()})


def test_the_default_orders_items_as_average_points_do():
    for seed in range(60):
        _, ballots = naive.random_ballots(seed)
        assert ra.borda(ballots).ranking == ra.borda(ballots, short="average").ranking


@pytest.mark.parametrize(
    ("short", "scores"),
    [("average", [4, 3, 2]), ("zero", [4, 2, 1]), ("modified", [3, 3, 2])],
)
def test_the_convention_for_short_ballots_is_chosen_and_stated(short, scores):
    result = ra.borda(2 * [["A"]] + [["B", "C", "A"]], short=short)
    assert result.scores == dict(zip("ABC", scores, strict=True))
    assert result.options == {"short": short}


def test_points_that_tie_as_fractions_tie():
    ballots = [list("axb"), list("yzb"), list("zyb")]
    assert ra.borda(ballots, points=[0.3, 0.2, 0.1], missing="ignore").ranking.groups[1] == [
        "a",
        "b",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"points": [1, 2]}, "neither rise"),
        ({"points": []}, "list of numbers"),
        ({"points": [2, 1], "g": "difference"}, "leave out g"),
        ({"short": "average", "missing": "ignore"}, "cannot ignore"),
        ({"short": "half"}, "average, zero, modified"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ra.InputError, match=message):
        ra.borda([["a", "b"]], **options)
