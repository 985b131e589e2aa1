"""The model rules beside choix, statsmodels and evalica, and at their largest sizes."""

import sys
import warnings

import graphs
import numpy as np
from harness import DATA, best_time, duration, header, row, run_process, run_sections, versions

import rankagg as ra

RESAMPLES = 100
"""evalica's bootstrap draws this many, and its time is scaled up to 1,000."""


def review(items, judges, each):
    """Each judge's marks, as `{judge: {item: mark}}`."""
    rng, sheets = np.random.default_rng(0), {}
    offsets = rng.normal(size=judges)
    for item, quality in enumerate(rng.normal(5.5, 1.2, items)):
        for judge in rng.choice(judges, each, replace=False).tolist():
            sheets.setdefault(judge, {})[item] = round(quality + offsets[judge] + rng.normal())
    return sheets


def compare(job, ours, peer, theirs, scale=1):
    ours()
    seconds, peers = best_time(ours), scale * best_time(theirs)
    row(job, duration(seconds), peer, duration(peers), f"{peers / seconds:,.1f}x")


def start_table():
    header("Job", "rankagg", "Peer", "Peer's time", "Ratio")


def samples():
    import choix

    def on(name, file):
        profile = ra.read(DATA / "preflib" / file)
        n, ballots = len(profile.items), np.split(profile.listed, profile.offsets[1:-1])
        copies = zip(ballots, profile.weights.astype(int), strict=True)
        orders = [ballot.tolist() for ballot, count in copies for _ in range(count)]

        def ours():
            return ra.plackett_luce(ra.Profile.from_orders(orders, items=range(n)), "ignore")

        assert np.allclose(ours().points, choix.ilsr_rankings(n, orders), atol=1e-6)
        job = f"Plackett-Luce, {name}: {len(orders):,} rankings of {len(orders[0])} items of {n}"
        compare(job, ours, "choix.ilsr_rankings", lambda: choix.ilsr_rankings(n, orders))

    start_table()
    on("cities", "00034-cities/00034-00000001.soi")
    on("sushi", "00014-sushi/00014-00000001.soc")
    on("sushi", "00014-sushi/00014-00000002.soi")


def panels():
    import pandas as pd
    from statsmodels.formula.api import mixedlm

    sheets = review(200, 60, 3)
    rows = [(judge, *entry) for judge, sheet in sheets.items() for entry in sheet.items()]
    frame = pd.DataFrame(rows, columns=["judge", "item", "mark"]).assign(everyone=0)
    crossed = {"item": "0 + C(item)", "judge": "0 + C(judge)"}

    def ours():
        return ra.panel(ra.Profile.from_ratings(sheets)).intervals

    def theirs():
        with warnings.catch_warnings(action="ignore"):
            model = mixedlm(
                "mark ~ 1", frame, groups="everyone", re_formula="0", vc_formula=crossed
            )
            return model.fit().random_effects

    start_table()
    compare("Panel with intervals, 200 items, 60 judges", ours, "statsmodels MixedLM", theirs)


def arenas():
    import evalica
    import pandas as pd

    outcomes = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    crowd = pd.read_csv(DATA / "evidence/llmfao/crowd-comparisons.csv.gz")[
        ["left", "right", "winner"]
    ]
    columns = crowd["left"], crowd["right"], crowd["winner"].map(outcomes)
    start_table()
    compare(
        "Bradley-Terry with intervals, LLMFAO: 8,931 matches of 59 items",
        lambda: ra.bradley_terry(ra.Pairwise.from_matches(crowd)).intervals,
        "evalica.bootstrap, 1,000 resamples",
        lambda: evalica.bootstrap(
            evalica.bradley_terry, *columns, n_resamples=RESAMPLES, bootstrap_method="percentile"
        ),
        scale=1000 / RESAMPLES,
    )
    games = [(f"model {a}", f"model {b}") for a, b in graphs.matches(120, 12_000).tolist()]
    lists = *map(list, zip(*games, strict=True)), [evalica.Winner.X] * len(games)
    frame = pd.DataFrame(games, columns=["winner", "loser"])
    series = frame["winner"], frame["loser"], pd.Series(lists[2], dtype=object)
    for form, ours, theirs in (
        (
            "a list, by from_matches",
            lambda: ra.bradley_terry(ra.Pairwise.from_matches(games)),
            lists,
        ),
        ("a bare list", lambda: ra.bradley_terry(games), lists),
        ("a pandas frame", lambda: ra.bradley_terry(ra.Pairwise.from_matches(frame)), series),
    ):
        job = f"Bradley-Terry, 12,000 matches of 120 items, from {form}"
        compare(job, ours, "evalica", lambda theirs=theirs: evalica.bradley_terry(*theirs))


def matches():
    import choix

    def on(items, count):
        games = list(map(tuple, graphs.matches(items, count).tolist()))

        def ours():
            return ra.bradley_terry(ra.Pairwise.from_matches(games, items=range(items)))

        assert np.allclose(ours().points, choix.ilsr_pairwise(items, games), atol=1e-6)
        job = f"Bradley-Terry, {count:,} matches of {items} items"
        compare(job, ours, "choix.ilsr_pairwise", lambda: choix.ilsr_pairwise(items, games))
        return ra.Pairwise.from_matches(games, items=range(items)).support

    start_table()
    on(10, 200)
    wins = on(200, 1_000_000)
    compare(
        "The same from a matrix of wins",
        lambda: ra.bradley_terry(ra.Pairwise(wins)),
        "choix.ilsr_pairwise_dense",
        lambda: choix.ilsr_pairwise_dense(wins),
    )


def many_matches(reach=None):
    return ra.Pairwise.from_matches(graphs.matches(100_000, 2_000_000, reach))


LARGE = {
    "Panel with intervals, 20,000 papers, 80,000 reviews by 8,000 judges": lambda: ra.panel(
        ra.Profile.from_ratings(review(20_000, 8000, 4))
    ).to_dict(),
    "Least squares, 2,000,000 matches of 100,000 items": lambda: ra.least_squares(many_matches()),
    "The same, each within 100 places": lambda: ra.least_squares(many_matches(100)),
    "Bradley-Terry, 2,000,000 matches of 100,000 items": lambda: ra.bradley_terry(many_matches()),
    "The same with intervals": lambda: ra.bradley_terry(many_matches()).to_dict(),
    "Bradley-Terry, each match within 100 places": lambda: ra.bradley_terry(many_matches(100)),
}


def whole_processes():
    header("Whole process", "Time", "Peak memory")
    for job in LARGE:
        seconds, megabytes = run_process(sys.executable, __file__, "--large", job)
        row(job, duration(seconds), f"{megabytes:,.0f} MB")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--large"]:
        LARGE[sys.argv[2]]()
    else:
        versions("rankagg", "choix", "statsmodels", "evalica")
        # A child's peak memory starts at its parent's, so those come first.
        run_sections(whole_processes, samples, panels, arenas, matches)
