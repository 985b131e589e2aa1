"""Results that were published for real elections and competitions."""

import csv
from collections import defaultdict

import pytest

import rankagg as ra
from rankagg.rules import judging
from tests.elections import naive


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_burlington_2009(data):
    profile = ra.read(data / "preflib/00005-burlington/00005-00000002.toi")
    election = ra.elect(profile)
    assert election.winners == [election.condorcet_winner] == ["Andy Montroll"]
    montroll, kiss = map(profile.items.index, ("Andy Montroll", "Bob Kiss"))
    assert election.tally.support[[montroll, kiss], [kiss, montroll]].tolist() == [4067, 3477]
    assert election.others["irv"].winners == ["Bob Kiss"]
    assert election.others["plurality"].winners == ["Kurt Wright"]
    last = ra.aggregate(profile, "irv", equal_ranks="exhaust").working["rounds"][-1]
    assert last["votes"]["Bob Kiss"] == 4313
    assert last["votes"]["Kurt Wright"] == pytest.approx(4061, abs=1)  # This file gives 4060.


@pytest.mark.parametrize(
    ("policies", "votes"),
    [
        ({}, [38_870, 24_972]),  # The city's count.
        ({"overvotes": "truncate", "skipped": "truncate-two"}, [38_852, 24_942]),  # RCTab's.
    ],
)
def test_minneapolis_2013(data, policies, votes):
    election = ra.elect(
        ra.read(data / "ballots/csv/mn_2013_cast_vote_record.csv", **policies), "irv"
    )
    assert election.winners == ["BETSY HODGES"]
    assert election.source["accounting"]["ballots"] == 80_101
    last = election.result.working["rounds"][-1]
    assert last["votes"] == dict(zip(["BETSY HODGES", "MARK ANDREW"], votes, strict=True))


def test_debian_2007(data):
    profile = ra.read(data / "preflib/00002-debian/00002-00000005.soi")
    assert ra.aggregate(profile, "schulze", strength="winning-votes").winners == ["Sam Hocevar"]


@pytest.mark.parametrize("suffix", ["soi", "toc"])
def test_dublin_west_2002(data, suffix):
    election = ra.elect(ra.read(data / f"preflib/00001-irish/00001-00000002.{suffix}"), seats=3)
    assert [name.split()[1] for name in election.winners] == ["Lenihan", "Higgins", "Burton"]
    assert election.result.working["quota"] == 29_988 // 4 + 1


@pytest.mark.parametrize("ward", ["aberdeen_2012_ward5", "highland_2012_ward12"])
def test_scottish_wards_match_a_count_paper_by_paper(data, ward):
    profile = ra.read(data / f"ballots/blt/{ward}.blt")
    papers = zip(profile.rankings(), profile.weights.astype(int).tolist(), strict=True)
    orders = [order for ranking, copies in papers for order in [ranking.order] * copies]
    items, result = list(profile.items), ra.aggregate(profile, "stv")
    elected, stages = naive.scottish_stv(items, orders, profile.source["seats"], items)
    assert set(result.winners) == elected
    assert result.working["rounds"][-1]["votes"] == {a: float(x) for a, x in stages[-1].items()}


def test_1998_european_championships_ladies_free(data):
    panel = ra.read(data / "preflib/00006-skate/00006-00000010.toc")
    places = "23 20 21 17 15 22 24 18 14 16 13 19 10 3 12 7 9 8 5 4 11 6 1 2"
    expected = ra.Ranking([panel.items[int(number) - 1] for number in places.split()])
    assert ra.aggregate(panel, "majority-placement").ranking == expected


@pytest.mark.parametrize("rule", ["one-by-one", "majority-placement"])
def test_2002_olympics_ladies(rule):
    ordinals = {
        "Hughes": [1, 4, 3, 4, 1, 2, 1, 1, 1],
        "Slutskaya": [3, 1, 1, 1, 4, 1, 2, 3, 2],
        "Kwan": [2, 3, 2, 2, 2, 3, 3, 2, 3],
        "Cohen": [5, 2, 4, 3, 3, 4, 4, 4, 4],
    }
    panel = ra.Profile.from_ranks(list(zip(*ordinals.values(), strict=True)), items=ordinals)
    short = {"Kwan": 1, "Slutskaya": 2, "Cohen": 3, "Hughes": 4}
    final = judging.factored_placements([short, ra.aggregate(panel, rule)])
    assert final.ranking == ra.Ranking(list(ordinals))
    assert list(final.scores.values())[:3] == [3.0, 3.0, 3.5]


def test_a_trimmed_mean_rounds_to_two_decimals():
    marks = [[9.25], [9.5], [9], [9], [9], [8.75], [9.25], [9.25], [8.5]]
    assert judging.component_scores({"skills": marks}).scores == {0: 9.07}


def test_2018_olympic_component_scores(data):
    folder, marks = data / "ratings/skating2018", defaultdict(dict)
    for row in rows(folder / "judge-scores.csv"):
        marks[row["aspect_id"]][row["judge"]] = float(row["score"])
    performances = {row["performance_id"]: row for row in rows(folder / "performances.csv")}
    sheets = defaultdict(lambda: defaultdict(lambda: defaultdict(dict)))
    factors, means = defaultdict(dict), {}
    for row in rows(folder / "judged-aspects.csv"):
        if row["section"] == "components":
            skater, name = row["performance_id"], row["aspect_desc"]
            program = performances[skater]["program"]
            factors[program][name] = float(row["factor"])
            means[skater, name] = float(row["scores_of_panel"])
            for judge, mark in marks[row["aspect_id"]].items():
                sheets[program][name][judge][skater] = mark

    totals, found = {}, {}
    for program, components in sheets.items():
        totals |= judging.component_scores(components, factors[program]).scores
        for name, panel in components.items():
            result = ra.aggregate(ra.Profile.from_ratings(panel), "trimmed-mean", decimals=2)
            found |= {(skater, name): score for skater, score in result.scores.items()}
    assert len(totals) == 250
    assert found == means
    assert totals == {key: float(row["total_component_score"]) for key, row in performances.items()}
