"""Files as people type them and as form tools export them."""

import pytest

import rankagg as ra
from tests.reading.conftest import orders, values
from tests.reading.test_layouts import ELECTION

QUALTRICS = (
    "StartDate,Progress,Q1_1,Q1_2,Q1_3,Q2,Q2_4_TEXT\n"
    "Start Date,Progress,Rank these - Ann,Rank these - Ben,Rank these - Cy,"
    "Role - Selected Choice,Role - Other - Text\n"
    + ",".join(['"{""ImportId"":""x""}"'] * 7)
    + "\n2026-01-01,100,3,1,2,Staff,\n2026-01-01,60,1,2,,Other,Zed\n2026-01-02,100,3,1,2,Staff,\n"
)
SURVEYMONKEY = (
    "Respondent ID,Collector ID,Contact,,Rank these,,,Age\n,,Name,Town,Ann,Ben,Cy,Response\n"
    "11,4,Zed,Ely,3,1,2,30\n12,4,Yo,Rye,1,2,,41\n13,4,Xi,Ely,3,1,2,52\n"
)
TABLES = [
    QUALTRICS,
    SURVEYMONKEY,
    "Club vote\n\n" + QUALTRICS.replace("these - Ann", "these \u2013 Ann"),
    "sep=,\n" + SURVEYMONKEY,
    "Zed,Yo,Xi,Place\nBen,Ann,Ben,1\nCy,Ben,Cy,2\nAnn,Ann,Ann,3\n",
    "Zed,Yo,Xi\nBen,Ann,Ben\nCy,Ben,Cy\nAnn,,Ann\n",
    "Rank,Zed,Yo,Xi\n3,Ann,,Ann\n2,Cy,Ben,Cy\n1,Ben,Ann,Ben\n",
    ",Zed,Yo,Xi\n1st,Ben,Ann,Ben\n2nd,Cy,Ben,Cy\n3rd,Ann,-,Ann\n",
    "Top choice,Second choice,Third choice\nBen,Cy,Ann\nAnn,Ben,No third choice\nBen,Cy,Ann\n",
    "Favourite,2nd favourite,3rd favourite\nBen,Cy,Ann\nAnn,Ben,\nBen,Cy,Ann\n",
    "Q [Ann],Q [Ben],Q [Cy]\n3\u00ba,1\u00ba,2\u00ba\n1\u00ba,2\u00ba,\n3\u00ba,1\u00ba,2\u00ba\n",
    "Voter,Rank 1,Rank 2,Rank 3\nZed,Ben,Cy,Ann\nYo,Ann,Ben,\n"
    "Voter,Rank 1,Rank 2,Rank 3\nXi,Ben,Cy,Ann\n\nWinner:,Ben\n",
    "Voter,Ann,Ben,Cy\nZed,3,1,2\nYo,1,2,\nXi,3,1,2\nTotal,7,4,4\nMean,2.33,1.33,2\nRank,3,1,2\n",
]


@pytest.mark.parametrize("text", TABLES)
def test_tables(read, text):
    profile = read(text)
    assert (orders(profile), profile.voters) == (ELECTION, None)
    assert "Zed" not in profile.source["description"] + str(profile.source["notes"])


@pytest.mark.parametrize(
    "text",
    [
        "2 votes: Ben > Cy > Ann\n1 vote: Ann > Ben\n",
        "Zed: Ben, Cy, Ann\nYo: Ann, Ben\nXi: Ben, Cy, Ann\n",
        "Ben > Cy > Ann * 2\nAnn > Ben\n",
        "2: Ben -> Cy -> Ann\nAnn \u2192 Ben\n",
        "Ben \u227b Cy \u227b Ann \u00d7 2\nAnn \u227b Ben\n",
    ],
)
def test_typed_ballots(read, text):
    assert orders(read(text, "votes.txt")) == ELECTION


@pytest.mark.parametrize(
    "text",
    [
        "Ann > Ben (3)\nBen > Ann (2)\n",
        "Ann > Ben 3\nBen > Ann 2\n",
        "Ann > Ben x3\nBen > Ann\n",
        "Ann > Ben: 3\nBen > Ann: 2\n",
        "3: Ann > Ben\n2: Ben > Ann\nTotal: 5\n",
        "1,200: Ann > Ben\n1,300: Ben > Ann\n",
        "Zed Bloggs - Ann > Ben\nYo Li - Ben > Ann\n",
        "Ann > Ben, zed@example.org\nBen > Ann, yo@example.org\n",
        "".join(f"{k}: Ann > Ben\n" for k in range(1, 7)),
    ],
)
def test_a_count_or_a_voter_never_becomes_a_candidate(read, text):
    with pytest.raises(ra.InputError, match=r"line \d: .*count") as refusal:
        read(text, "votes.txt")
    assert "zed" not in str(refusal.value).lower()


def test_names_may_end_in_numbers_and_hold_arrows(read):
    assert read("Up (2009) > It (2017)\nIt (2017) > Up (2009)\n", "v.txt").items[0] == "Up (2009)"
    assert read("[A -> B] > C\nC > [A -> B]\n", "v.txt").items == ("A -> B", "C")


@pytest.mark.parametrize(
    ("question", "cells", "best"),
    [
        ("Rank from 1 (worst) to 3", "1,2,3", "c"),
        ("Rank from 1 to 3, worst to best", "1,2,3", "c"),
        ("Rank 1-3 (best to worst)", "1,2,3", "a"),
        ("Rank your top 3 favourite films", "1,2,3", "a"),
        ("Rank", "1 (worst),2,3 (best)", "c"),
        ("Rate", "1 - Excellent,2,5 - Poor", "a"),
        ("Rate each place", "1,2,3", "c"),
        ("How much do you like each place?", "4,4,5", "c"),
        ("Rank", "T1,=1,3", "ab"),
    ],
)
def test_the_wording_gives_the_direction(read, question, cells, best):
    header = ",".join(f'"{question} [{item}]"' for item in "abc")
    assert read(f"{header}\n{cells}\n").rankings()[0].groups[0] == list(best)


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("1st choice,2nd choice,Fallback\nAnn,Ben,Cy\nCy,Ann,Ben\n", "--columns"),
        ("Gold,Silver\nAnn,Ben\nBen,Ann\n", "--layout lists"),
        ("Team,Ann,Ben\nAnn,0,30\nBen,10,0\n", "--layout matrix"),
        ("Rank each out of 10 [a],Rank each out of 10 [b]\n9,7\n", "--kind"),
    ],
)
def test_doubt_names_the_option(read, text, option):
    with pytest.raises(ra.InputError, match=option):
        read(text)


def test_an_item_may_be_called_median(read):
    assert values(read("method,score\nBorda,7.5\nKemeny,9\nMedian,6\n"))[0]["Median"] == 6


def test_a_cross_table(read):
    text = "#,Player,Ben,Ann,Cy,Total\n1,Ann,1,x,\u00bd,1.5\n2,Ben,x,0,,0\n3,Cy,2,\u00bd,x,2.5\n"
    tally = read(text, layout="matrix")
    assert tally.items == ("Ann", "Ben", "Cy")
    assert tally.support.tolist() == [[0, 1, 0.5], [0, 0, 0], [0.5, 2, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "Team 1,Score,Team 2,Score\nx,3,y,1\ny,0,z,2\n",
        "Away,Points,Points,Home\ny,1,3,x\nz,2,0,y\n",
        "Team,Opponent,Result\nx,y,W\ny,z,L\n",
        "Team,Opponent,Goals For,Goals Against\nx,y,3,1\ny,z,0,2\n",
        "player,opponent,score,opponent_score\nx,y,3,1\ny,z,0,2\n",
        "P1,P2,Winner\nx,y,x\ny,z,z\n",
        "red,blue,winner\nx,y,red\ny,z,blue\n",
    ],
)
def test_match_tables(read, text):
    assert sorted(read(text).to_networkx().edges) == [("x", "y"), ("z", "y")]


def test_three_sides_are_no_match(read):
    with pytest.raises(ra.InputError, match="--layout"):
        read("A,B,C,winner\n1,2,3,A\n2,1,3,B\n")


def test_a_likely_misspelling_is_reported_and_kept(read):
    profile = read("5: Alison > Ben\n1: Allison > Ben\n1: Ben > None\n", "votes.txt")
    assert len(profile.items) == 4
    assert [note.partition(" count")[0] for note in profile.source["notes"]] == [
        "'None'",
        "'Allison' and 'Alison'",
    ]
    assert not read("5: Option A\n1: Option A > Option B\n", "votes.txt").source["notes"]


def test_a_voter_whose_column_is_not_read_stays_private(read):
    profile = read("Candidate,Zed,Yo,Xi\na,1,2,away\nb,2,1,away\n")
    assert profile.source["notes"] == ["Columns not read as votes: column 4."]


def test_an_item_that_nobody_rated_is_reported(read):
    assert read("entry,J1,J2\nx,7.5,8\ny,,\n").source["notes"] == ["Nobody rated 'y'."]


@pytest.mark.parametrize("lead", ["Zed: ", "3: ", "3 ", "Zed Li - "])
def test_a_first_choice_is_never_dropped_with_what_precedes_it(read, lead):
    with pytest.raises(ra.InputError, match="a count or a voter"):
        read(f"{lead}Ann,Ben,Cy\n{lead}Ben,Ann,Cy\n{lead}Cy,Ben,Ann\n", header=0)


def test_names_may_end_in_numbers(read):
    text = "Up > Apollo 13\nHeat > Apollo 13\n"
    assert read(text, "votes.txt").items == ("Up", "Apollo 13", "Heat")
    assert len(read("Team 1 > Team 2\nTeam 1 > Team 3\n", "votes.txt").items) == 3


def test_an_item_called_weight_is_not_taken_for_counts(read):
    text = "voter,Price,Weight,Speed\nZed,1,2,3\nYo,2,1,3\nXi,1,3,2\n"
    with pytest.raises(ra.InputError, match="an item or a count"):
        read(text)
    assert len(read(text, columns="Price,Weight,Speed").items) == 3


def test_a_header_that_starts_with_voter_is_no_ballot(read):
    with pytest.raises(ra.InputError, match="--grades"):
        read("voter,A,B,C\nZed,A,B,C\nYo,B,A,F\n")


def test_a_unanimous_first_choice_is_not_taken_for_a_voter(read):
    assert orders(read("Ann,Ben,Cy\nAnn,Cy,Ben\n")) == {"Ann > Ben > Cy": 1, "Ann > Cy > Ben": 1}
    with pytest.raises(ra.InputError, match="a choice too"):
        read("Ann,Ben,Cy\nAnn,Cy,Ben\nDee,Cy,Ben\n")


def test_a_count_after_a_list_is_not_part_of_a_name(read):
    with pytest.raises(ra.InputError, match="a count or a voter"):
        read("Ann, Ben, Cy (3)\nBen, Ann, Cy (2)\nCy, Ben, Ann (4)\n", "votes.txt")


def test_voters_numbers_are_no_ranks(read):
    assert read("voter,Total,Shell,BP\n1,1,2,3\n2,2,1,3\n").items == ("Total", "Shell", "BP")


def test_numbered_items_under_a_blank_corner_are_the_rows(read):
    profile = read(",Zed,Yo\n101,1,1\n102,2,3\n103,3,2\n")
    assert orders(profile) == {"101 > 102 > 103": 1, "101 > 103 > 102": 1}
