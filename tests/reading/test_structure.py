"""Where names say little, the shape of a table and its cells decide, or the reader asks."""

import itertools
import random

import numpy as np
import pytest

import rankagg as ra
from tests.reading.conftest import orders, values
from tests.reading.test_guess import order, table

# Each puts a first, b second and c third, by the voters that follow it.
BOARDS = {
    "model,score_val,fit_time,zork|a,-5.25,9,2|b,-6.5,8,1|c,-7.75,1,3|d,-9.5,1,1": "score_val",
    "Method,Zork,Text PPL,PIQA|a,16,5.5,77.8|b,4,5.9,72.3|c,4,6.4,70.1": "Text PPL,PIQA",
    "Method,Bits,dropout,val/loss|a,2,.5,.25|b,8,.1,.35|c,4,.3,.55": "val/loss",
    "zork,model,rmse,bias|p,a,1.5,.3|p,b,2.5,.1|p,c,3.5,-.2|q,a,2.5,0|q,b,4.5,1|q,c,6,2": "p,q",
    "horizon,model,mae,zork|30,a,1.5,77|30,b,2.5,77|30,c,3.5,77|60,a,2.5,70|60,b,4,70|60,c,6,70": (
        "30,60"
    ),
    "Database,Query,p50_ms|a,p,1.5|b,p,2.5|c,p,4|a,q,10|b,q,20|c,q,35": "p,q",
    "Zork,MMLU,GSM8K|c,11.5,3.5|b,21.5,9.5|a,30.5,20.5": "MMLU,GSM8K",
    "Pos,Bib,Name,Swim,Bike,Total|1,9,a,0:21:20,1:04:25,1:25:45|2,3,b,0:22:20,1:05:25,1:27:45"
    "|3,5,c,0:23:20,1:09:25,1:32:45": "Swim,Bike",
    "Athlete,100m,400m|b,10.9,49.5|a,10.5,48.1|c,11.4,51.2": "100m,400m",
    "Codec,pack_mb_per_s,unpack MB/s|b,80.5,300|a,190.5,900|c,6.5,100": "pack_mb_per_s,unpack MB/s",
    "Model,Mean WER ↓,RTFx ↑,Zork,Blub|a,3,900,2,4|b,5,400,4,6|c,9,100,8,10": "RTFx ↑,Zork,Blub",
    "Rank,Player,Zork,Blub,Fnord,Best,Worst|1,a,1,1,1,1,1|2,b,2,3,2,2,3|3,c,4,5,6,4,6"
    "|4,d,9,6,7,6,9": None,
    "Pos,Player,P,Q,R,Zork|1,a,66,67,68,201|2,b,69,68,70,207|3,c,73,71,71,215|4,d,74,75,72,221": (
        None
    ),
    ",a,b,c|Zork ↑,61.5,50,34.5|Blub ↓,.25,.5,.9": "Zork ↑,Blub ↓",
    "Benchmark,a,b,c|sort (s),1.5,2.5,4.5|hash (s),.25,.5,.75": "sort (s),hash (s)",
    "Query,a (s),b (s),c (s)|p,1.5,2.5,4.5|q,.25,.5,.75": "p,q",
    "Dataset,Features,a,b,c|p,22,91.5,88.5,70.5|q,90,81.5,78.5,60.5": "p,q",
    "Library,Score,Unit|b,33.5,us/op|a,20.5,us/op|c,45.5,us/op": "Score",
    "Library,Score,Unit|b,33.5,ops/s|c,20.5,ops/s|a,45.5,ops/s": "Score",
    "system,metric,value,higher_is_better|a,p,.3,True|b,p,.2,True|c,p,.1,True|a,q,1,False"
    "|b,q,2,False|c,q,3,False": "p,q",
    "model,top1,top1_err|a,86.5,13.5|b,80.5,19.5|c,70.5,29.5": "top1,top1_err",
    "System,judge,core,rai|a,m,.75,.66|b,m,.67,.58|c,m,.57,.48": "core,rai",
    "Name,req_per_sec,p50_ms,p99_ms,error_rate|a,900,1.5,9,.01|b,500,2.5,12,.02|c,90,4,30,.05": (
        "req_per_sec,p50_ms,p99_ms,error_rate"
    ),
    "Modèle,Précision (acc),MAE|a,.9,1.5|b,.8,2.5|c,.7,3.5": "Précision (acc),MAE",
}


@pytest.mark.parametrize("text", BOARDS)
def test_a_leaderboard_is_read_by_its_shape(read, text):
    profile = read(table(text))
    assert [name for name in order(profile) if name in "abcd"][:3] == ["a", "b", "c"]
    assert BOARDS[text] in (None, ",".join(profile.voters or ()))
    assert len({ranking.order[0] for ranking in profile.rankings()}) == 1
    assert profile.errors is None


def test_a_weighted_total_shows_its_parts(read):
    rng = np.random.default_rng(0)
    tasks = (rng.normal(70, 8, (12, 1)) + rng.normal(0, 3, (12, 4))).round(2)
    total = (tasks[:, :3] @ [0.5, 0.3, 0.2]).round(2)
    rows = [f"m{k},{total[k]},{','.join(map(str, tasks[k]))}" for k in range(12)]
    assert read(table("|".join(["model,Overall,P,Q,R,Zork", *rows]))).voters == ("P", "Q", "R")


@pytest.mark.parametrize("seed", range(40))
def test_facts_in_any_place_never_change_a_leaderboard(read, seed):
    """The scores are drawn first, so the right ballots are known whatever is put beside them."""
    rng, size = np.random.default_rng(seed), 5 + seed % 9
    skill = rng.permutation(size)
    scores = {
        "Accuracy": (0.5 + skill / 40).round(3),
        "Val loss": (2 - skill / 9).round(3),
        "Blur ↓": (9.5 - skill / 3).round(2),
    }
    facts = {
        "Params (B)": rng.choice([0.5, 7, 70], size),
        "Price ($)": rng.random(size).round(2),
        "zork": rng.integers(500, 9000, size),
        "Accuracy std": rng.random(size).round(3),
        "Released": [f"2026-01-{day + 10}" for day in range(size)],
        "Rank": size - skill,
    }
    columns = [*scores.items(), *random.Random(seed).sample(list(facts.items()), 3)]
    random.Random(seed).shuffle(columns)
    rows = [["Model", *(name for name, _ in columns)]]
    rows += [[f"m{k}", *(str(cells[k]) for _, cells in columns)] for k in range(size)]
    profile = read("\n".join(map(",".join, rows)))
    assert sorted(profile.voters) == sorted(scores)
    assert orders(profile) == {" > ".join(f"m{k}" for k in np.argsort(-skill)): 3}


# The first judge's marks.
SHEETS = {
    "Judge,Startup,Market (75%),Team (25%)|J,a,8,4|J,b,4,8|K,a,7,5|K,b,3,9": {"a": 7, "b": 5},
    "Scored by,Entry,Look x3,Fit x1|J,a,8,4|J,b,4,8|K,a,7,5|K,b,3,9": {"a": 7, "b": 5},
    "Taster,Zork,Aroma,Blub|J,a,8,4|J,b,4,6|K,a,7,5|K,b,3,9": {"a": 6, "b": 5},
    "Juez,Proyecto,Sabor,Olor|J,a,8,4|J,b,4,6|K,a,7,5|K,b,3,9": {"a": 6, "b": 5},
    "Judge,Entry,Design,Impact|J,a,8,4|,b,4,6|K,a,7,5|,b,3,9": {"a": 6, "b": 5},
    "Entry,Judge,Design,Impact|a,J,8,4|,K,7,5|b,J,4,6|,K,3,9": {"a": 6, "b": 5},
    "Judge,Diver,Round,Score|J,a,1,8|J,a,2,4|J,b,1,4|J,b,2,6|K,a,1,7|K,a,2,5": {"a": 6, "b": 5},
    "Juror,Criterion,a,b|J,Form,8,4|J,Use,4,6|K,Form,7,3|K,Use,5,9": {"a": 6, "b": 5},
    "Judge,Entry,Criterion,Weight,Score|J,a,P,3,8|J,a,Q,1,4|J,b,P,3,4|J,b,Q,1,8": {"a": 7, "b": 5},
    "Entry,Judge 1 - P,Judge 1 - Q,Judge 2 - P,Judge 2 - Q|a,8,4,7,5|b,4,6,3,9": {"a": 6, "b": 5},
    ",Judge 1,,Judge 2,|Entry,P,Q,P,Q|a,8,4,7,5|b,4,6,3,9": {"a": 6, "b": 5},
    "Entry,Zed,Yo|a,6,7|b,5,9|Reader average,5.5,8": {"a": 6, "b": 5},
    "Diver,DD,J1,J2,Points|a,2.4,6,7,31.2|b,1.9,5,9,26.6": {"a": 6, "b": 5},
    "Timestamp,Your name,Which team are you judging?,How clear?,How well are questions met?"
    "|1/2,J,a,8,4|1/3,J,b,4,6|1/4,K,a,7,5|1/5,K,b,3,9": {"a": 6, "b": 5},
    "Paper,Reviewer,Overall rating|a,J,Strong accept|b,J,Weak reject|a,K,Accept|b,K,Reject": {
        "a": 4,
        "b": 2,
    },
    "Judge,Entry,P,Q|Weight,,75%,25%|J,a,8,4|J,b,4,8|K,a,7,5|K,b,3,9": {"a": 7, "b": 5},
    "Session,Zork,Score|1,a,6.5|1,b,5|2,a,7|2,b,9": {"a": 6.5, "b": 5},
}


@pytest.mark.parametrize("text", SHEETS)
def test_a_sheet_gives_each_judge_one_mark_for_each_entry(read, text):
    assert values(read(table(text)))[0] == SHEETS[text]


QUALTRICS = "StartDate,Status,Q1_1,Q1_2,Q1_DO|Start Date,Response Type,"
QUALTRICS += "Rank - a,Rank - b,Rank - Display Order"
BALLOTS = {
    "Date,Zork1,Zork2,Zork3|1/2,a,b,c|1/3,a,c,b": {"a > b > c": 1, "a > c > b": 1},
    "Timestamp,Q [# 2],Q [# 1]|1/2,b,a|1/3,b,a": {"a > b": 2},
    "Timestamp, [1], [2]|1/2,a,b|1/3,b,a": {"a > b": 1, "b > a": 1},
    "zork,project,rank|p,a,1|p,b,2|q,c,1|q,d,2|r,a,1|r,e,2": {"a > b": 1, "c > d": 1, "a > e": 1},
    "17,a,b,c|25,b,a,c|31,a,b,c": {"a > b > c": 2, "b > a > c": 1},
    "Trial,A,B,C,Best,Worst|1,p,q,r,C,A|2,r,p,s,A,C": {"r > q > p": 1, "r > p > s": 1},
    "Input.item1,Input.item2,Input.item3,Answer.best,Answer.worst|a,b,c,c,a": {"c > b > a": 1},
    "respondent,block,item,best_worst|1,1,a,1|1,1,b,0|1,1,c,-1|1,2,a,-1|1,2,b,1|1,2,c,0": {
        "a > b > c": 1,
        "b > c > a": 1,
    },
    "Participant,Question,Attribute,Selection|P,Q1,a,Best|P,Q1,b,|P,Q1,c,Worst"
    "|P,Q2,a,Worst|P,Q2,b,Best|P,Q2,d,": {"a > b > c": 1, "b > d > a": 1},
    "Month,Winner,Runner-up,Third|Jan,a,b,c|Feb,b,a,c": {"a > b > c": 1, "b > a > c": 1},
    "# One, two, three|# Each line, a ballot|Rank 1,Rank 2|a,b": {"a > b": 1},
    'id,Order them|1,"1: a\n2: b"|2,"1: b\n2: a"': {"a > b": 1, "b > a": 1},
    "id,Vote->a,Vote->b,Vote->c|1,2,1,3": {"b > a > c": 1},
    "id,Age group,a,b,c|1,U9,Very satisfied,Neither satisfied nor dissatisfied,Dissatisfied": {
        "a > b > c": 1
    },
    "Email,a,b,c|x@y.org,Not at all useful,Very useful,Slightly useful": {"b > c > a": 1},
    "Name,a,b,c|Zed,Oui,Si nécessaire,Non|Yo,Oui,Oui,Si nécessaire": {
        "a > b > c": 1,
        "a = b > c": 1,
    },
    "Timestamp,Q (1 = love it) [a],Q (1 = love it) [b]|1/2,2,5": {"a > b": 1},
    "Voter,a,b,c,Total|Zed,1,2,3,6|Yo,1,2,3,6|Xi,1,2,3,6": {"a > b > c": 3},
    "respondent,best_item,worst_item|1,7,9|2,9,8": {"7 > 9": 1, "9 > 8": 1},
    "Member,Set,Item,Choice|1,1,a,Most important|1,1,b,|1,1,c,Least important": {"a > b > c": 1},
    "Zork,Driver,Position,Points|p,a,1,25|p,b,2,18|q,b,1,25|q,a,DNF,0": {"a > b": 1, "b": 1},
    f"{QUALTRICS}|1/2,IP Address,1,2,b;a|1/3,IP Address,1,2,a;b": {"a > b": 2},
    "Respondent ID,Collector ID,Q,,,|,,a - Poor,a - Good,b - Poor,b - Good|1,9,,Good,Poor,": {
        "a > b": 1
    },
}


@pytest.mark.parametrize("text", BALLOTS)
def test_ballots_are_known_by_their_cells(read, text):
    assert orders(read(table(text))) == BALLOTS[text]


# a's margins over b and c, and b's over c.
MATCHES = {
    "Round,Team 1,FT,Team 2|1,a,4-1,b|1,c,0-5,a|2,b,0-0,c": [1, 1, 0],
    "Visitor/Neutral,PTS,Home/Neutral,PTS|a,93,b,90|b,80,c,99|c,70,a,71": [1, 1, -1],
    "p1_zork,p2_zork,winner|a,b,1|c,a,2|b,c,2": [1, 1, -1],
    "zork_B,zork_A,is_A_selected|b,a,1|a,c,0|c,b,0": [1, 1, -1],
    "Heim,Gast,Ergebnis|a,b,60 : 29|c,a,72 : 76|b,c,1 : 2": [1, 1, -1],
    "system_A,system_B,verdict|p,q,A=B|a,b,A>>B|c,a,B>A|b,c,A<B": [1, 1, -1],
    "Engine,Opponent,Wins,Draws,Losses,Games|a,b,5,4,3,12|a,c,3,0,1,4|b,c,2,1,9,12": [2, 2, -7],
    "When,Who won,Who lost|3 Apr,a,b|4 Apr,b,c|5 Apr,c,a": [1, -1, 1],
    "White Player,Black Player,White Score|a,b,1|c,a,0|b,c,0.5": [1, 1, 0],
    "team,opponent,won,lost|a,b,21,17|a,c,3,1|b,c,2,9": [4, 2, -7],
    "Option A,Option B,Which is easier?|a,b,a|c,a,a|b,c,c": [1, 1, -1],
    "system_A,system_B,preference|a,b,system_A|a,c,No preference|b,c,system_B": [1, 0, -1],
    "Home \\ Away,a,b,c|a,—,2-1,4\u20131|b,0-1,—,3-3|c,2-1,,—": [2, 0, 0],
    "No.,Name,1,2,3,4,Pts|1,a,*,1,1,1,3|2,b,0,*,½,1,1.5|3,c,0,½,*,1,1.5|4,d,0,0,0,*,0": [1, 1, 0],
}


@pytest.mark.parametrize("text", MATCHES)
def test_sides_and_results_are_known_by_their_cells(read, text):
    tally = read(table(text))
    at = [tally.items.index(name) for name in "abc"]
    assert [tally.margin[pair] for pair in itertools.combinations(at, 2)] == MATCHES[text]


# The winner under each reading in turn.
DOUBTS = {
    "Runner,Heat 1,Heat 2|b,9.81,9.95|a,9.62,9.71|c,9.99,9.97": "ac",
    "Player,R1,R2|b,70,71|a,66,68|c,75,74": "ac",
    "Dataset,a,b,c|p,.11,.15,.3|q,.05,.2,.25": "ac",
    "Query,a,b,c|p,12.61,15.49,22.25|q,12.48,17.89,19.15": "ac",
    "Ligand,Zork score,Blub score|b,-7.5,-7.25|a,-9.5,-9.25|c,-6.5,-5.25": "ac",
    "Entry,P,Q,R|a,1,1,2|b,2,3,1|c,4,2,3|d,3,5,6|e,6,6,7": "ae",
    "Timestamp,Rate (1 = yum; 5 = yuck) [a],Rate (1 = yum; 5 = yuck) [b]|1/2,2,5|1/3,1,4": "ab",
    "a,b,c,d,e|2,-1,5,3,4|1,-1,4,3,2": "ac",
    "a,b,c,d,e,f|6,5,1,1,1,1|6,1,1,1,1,5|6,5,4,3,2,1": "ea",
    "n,a,b,c|9,1,2,3|2,2,1,3|3,3,1,2": "ab",
    "Boat,Race 1,Race 2|a,1,1|b,2,DNF|c,3,2": "a",
    "Date,Player,P,Q|1/2,a,4,3|1/2,b,6,5|1/9,a,3,4|1/9,b,7,5": "ab",
    "model,metric,value|a,zork,.1|b,zork,.2|a,blub,3.5|b,blub,4.5": "ab",
}


@pytest.mark.parametrize("text", DOUBTS)
def test_what_a_table_leaves_open_is_asked(read, text):
    with pytest.raises(ra.AmbiguousError) as doubt:
        read(table(text))

    def winner(options):
        try:
            return order(read(table(text), **options))[0]
        except ra.AmbiguousError as next_doubt:
            return winner({**options, **next_doubt.readings[0].options})

    readings = doubt.value.readings[: len(DOUBTS[text])]
    assert "".join(winner(reading.options) for reading in readings) == DOUBTS[text]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("mc1,mc2,zork|a,b,V|b,c,D|c,a,V", "no column says who won"),
        ("a,b,weaker|p,q,p|q,r,r|r,p,p", "does not say that this side won"),
        ("team,opponent,wins,games|a,b,5,8|b,c,6,22", "leave the draws open"),
        ("Name,Age,P,Q,R|Zed,20,Yum,Meh,Meh|Yo,31,Meh,Yum,Yum|Xi,4,Yum,Yum,Meh", "--grades"),
        ("Table,a,b,c,d|a,x,bw,wl,ww|b,wl,x,wl,bd|c,bw,bw,x,bd|d,bl,wd,wd,x", "--grades|found no"),
    ],
)
def test_what_is_not_understood_is_refused(read, text, problem):
    with pytest.raises(ra.InputError, match=problem):
        read(table(text))


# Ordinary names that are also words of the vocabulary. Each table has these items and voters.
CLASHES = {
    "Voter,Tue,Wed,Thu|Zed,Yes,No,Maybe|Yo,No,Yes,Yes|Xi,Yes,Yes,No": (3, 3),
    "Voter,a,b,c|p,Maybe,Yes,Maybe|q,Maybe,No,Yes|r,Maybe,Yes,No": (3, 3),
    "Voter,a,b,c,Price|p,1,2,,3|q,2,1,,|r,1,,2,|s,,2,1,3": (4, 4),
    "Voter,a,b,Max|p,5,4,0|q,4,5,1|r,5,3,0|s,3,5,2": (3, 4),
    "Voter,Price,Quality,Style,Comfort|p,7,3,4,4|q,4,8,2,3|r,2,5,9,1|s,3,3,4,6": (4, 4),
    "Voter,Tea,Coffee,Juice|p,Good,,Fair|q,Poor,,Good": (3, 2),
    "Film,Zed,Yo,Xi,Wu|a,8,7,9,8|b,7,7,6,7|c,6,5,5,5|d,9,9,8,9|e,4,5,4,4": (5, 4),
    "Film,Zed,Max,Xi|a,8,5,9|b,7,9,6|c,6,8,8": (3, 3),
    "Film,Zed,Ari,Mark|a,1,1,2|b,2,3,1|c,3,2,3": (3, 3),
    "Model,Math,Language,Coding,Memory|a,80,70,60,55|b,75,72,66,50|c,60,50,40,44": (3, 4),
    "Model,Level 1,Level 2,Level 3|a,80.1,70.2,60.3|b,75.2,72.1,66|c,60.3,50.2,40.1": (3, 3),
    "Method,Accuracy,F1|Max,.7,.6|Concat,.9,.8|Sum,.75,.7": (3, 2),
    "Model,Dataset,Accuracy|a,p,.9|b,p,.8|a,q,.6|b,q,.7|a,Average,.75|b,Average,.75": (2, 2),
}


@pytest.mark.parametrize("text", CLASHES)
def test_a_name_alone_drops_no_item_or_voter(read, text):
    profile = read(table(text))
    assert (len(profile.items), profile.weights.sum()) == CLASHES[text]


@pytest.mark.parametrize("name", ["Problem", "Location", "Progress", "Style", "Size", "Value"])
def test_any_word_may_be_a_criterion(read, name):
    text = f"Judge,Entry,{name},Crust,Filling|J,a,8,5,2|J,b,3,9,6|K,a,6,8,8|K,b,5,7,7"
    assert values(read(table(text)))[0] == {"a": 5, "b": 6}


def test_a_criterion_on_which_the_judges_agree_still_counts(read):
    text = "Judge,Entry,Crust,Filling|J,a,8,9|J,b,7,8|J,c,4,5|K,a,8,6|K,b,7,4|K,c,4,7"
    assert values(read(table(text)))[0] == {"a": 8.5, "b": 7.5, "c": 4.5}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Library,Benchmark,Time (ms)|a,map,10|b,map,25|a,filter,12|b,filter,30", {}),
        ("Model,Task,Accuracy|a,Errors,.9|b,Errors,.5|a,Time,.8|b,Time,.6", {}),
        ("Model,Task,Accuracy,Loss|a,p,.9,.1|b,p,.8,.3|a,Recall,.7,.4|b,Recall,.6,.5", {}),
        ("Judge,Entry,Criterion,Score|J,a,Cost ↓,2|J,a,Look,5|J,b,Cost ↓,9|J,b,Look,6", {}),
        (
            "Judge,Entry,Criterion,Score|J,a,Cost,2|J,a,Look,5|J,b,Cost,9|J,b,Look,6",
            {"higher_is_better": {"Cost": False}},
        ),
        ("Reviewer,Paper,Verdict,Pages|J,a,Accept,8|J,b,Reject,12|K,a,Accept,8|K,b,Reject,12", {}),
        ("Entry,J1 - P (30%),J1 - Q (70%),J2 - P (30%),J2 - Q (70%)|a,2,9,2,9|b,9,5,9,5", {}),
        ("Judge,Entry,Criterion,Score|J,a,P (30%),2|J,a,Q (70%),9|J,b,P (30%),9|J,b,Q (70%),5", {}),
    ],
)
def test_every_ballot_runs_the_way_that_the_table_says(read, text, options):
    assert list(orders(read(table(text), **options))) == ["a > b"]


def test_rows_that_a_table_ranks_apart_are_items_of_their_own(read):
    text = table("rank,model,zork,accuracy|1,a,hi,.9|2,a,lo,.8|3,b,hi,.7|4,b,lo,.6")
    assert read(text).items == ("a / hi", "a / lo", "b / hi", "b / lo")


def test_a_random_state_is_a_seed(read):
    text = table("method,random_state,sst2|a,42,82|a,7,80|b,42,71|b,7,75")
    assert values(read(text)) == [{"a": 81, "b": 73}]


def test_tasks_in_rows_take_weights(read):
    text = table("Model,Task,Accuracy|a,p,.9|b,p,.8|a,q,.6|b,q,.7")
    assert orders(read(text, weights="p=3")) == {"a > b": 3, "b > a": 1}


@pytest.mark.parametrize(
    "text",
    [
        "Name,Zork,Mark,Blub|Zed,9,7,8|Yo,8,6,9|Xi,7,8,9",
        "Name,Alien,Total Recall,Jaws|Zed,9,7,8|Yo,8,6,9|Xi,7,8,9",
        "Entry,Judge 1,Judge 2,Audience score|a,8,9,7|b,7,8,9|c,6,6,8",
        "source,player,zork,blub|p,a,1,1|p,b,2,3|p,c,3,2|q,a,2,1|q,b,1,2|q,c,3,3",
        "Model,Maths,Code,Error finding|a,90.5,80,70|b,80.5,70,75|c,70.5,60,72",
        "model,metric,value|a,zork,.9|b,zork,.8|a,f1,.7|b,f1,.6",
        "Model,Params,Accuracy|a,7,.6|a,70,.9|b,14,.7|b,32,.8",
        "voter,contest,candidate,rank|p,M,a,1|p,M,b,2|p,C,a,2|p,C,c,1|q,M,a,2|q,M,b,1|q,C,a,1",
    ],
)
def test_rows_and_columns_are_not_pooled_or_turned_on_a_hunch(read, text):
    with pytest.raises(ra.AmbiguousError):
        read(table(text))


def test_a_column_that_may_name_people_stays_private(cli, tmp_path):
    path = tmp_path / "marks.csv"
    for text in (
        "Zork,Model,Accuracy|Zed,a,.5|Zed,b,.3|Yo,a,.2|Yo,b,.4",
        "Film,Zed,Yo|a,15.2,14.3|b,13.1,14.2|c,11.1,12.2",
    ):
        path.write_text(table(text))
        done = cli("aggregate", path, "--json")
        assert done.output and "Zed" not in done.output + done.stderr


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Email,Location,Rating|z@x.org,a,5|z@x.org,b,3|y@x.org,a,4|y@x.org,b,1", {}),
        ("Voter,a,b|p,5 - Very good,2 - Poor|q,4 - Good,3 - Fair", {}),
        ("Voter,a,b|p,5 - Agree,3 - Not sure|q,5 - Agree,4 - Somewhat agree", {"kind": "ratings"}),
        ("Voter,a,b|p,Yes,Unsure|q,Unsure,No", {"grades": "No,Unsure,Yes"}),
        ("Voter,a,b|p,3 - Hi,1 - Lo|q,2 - Mid,1 - Lo", {"grades": "1 - Lo,2 - Mid,3 - Hi"}),
        ("Voter,a,b|p,Best,Worst|q,Best,", {}),
        ("Voter,a,b|p,7,2|q,8,1|r,9,3|Total,24,6|Count,3,3", {}),
        ("Team,W,L,Home,Away,Points|a,5,3,3-1,2-2,15|b,4,4,2-2,2-2,12", {}),
        ("Task,Model A,Model B,Winner|p,81.2,70.3,Model A|q,90.5,60.1,Model A", {}),
        ("Model,error_top1,MSE (returns),loss_dice|a,20.1,.1,.2|b,25.2,.2,.3", {}),
        ("Model,mean_test_neg_mean_squared_error,Non-toxicity|a,-.1,.9|b,-.2,.8", {}),
        ("Model,Negative RMSE,Hallucination-free rate|a,-.1,.9|b,-.2,.8", {}),
        ("Entry,Judge,Design,Impact|a,J,8,7|,K,6,5|,Average,1,1|b,J,5,5|,K,3,3|,Average,4,4", {}),
        ("rater,item,rating|p,a,2|p,b,-1|q,a,5|q,b,3|r,a,6|r,b,4", {}),
        ("Name,Votes|b,10|a,20", {}),
        ("Runner,Time|b,21:30|a,19:05", {}),
    ],
)
def test_each_ballot_puts_the_better_of_two_first(read, text, options):
    assert [x.lower().replace("model ", "") for x in orders(read(table(text), **options))] == [
        "a > b"
    ]


@pytest.mark.parametrize(
    ("text", "options", "margin"),
    [
        ("round,white,black,result|1,a,b,1-0|1,b,a,0-1", {}, 2),
        ("Team1,Team2,Toss Winner,Winning Team|a,b,b,a|b,a,b,a", {}, 2),
        ("home,away,home_win_odds,away_win_odds,FT|a,b,1.2,6.5,3-0|b,a,1.5,4,0-2", {}, 2),
        (",a,b,c|a,,2-1,3-0|b,1-2,,1-1|c,0-3,1-1,", {}, 2),
        (",a,b,c|a,,2-1,3-0|b,1-2,,1-1|c,0-3,1-1,", {"higher_is_better": False}, -2),
        ("winner,loser,draw,x|a,b,yes,4|b,c,no,9", {"layout": "matches"}, 0),
    ],
)
def test_only_the_result_of_a_match_counts(read, text, options, margin):
    tally = read(table(text), **options)
    assert tally.margin[tally.items.index("a"), tally.items.index("b")] == margin


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("Away,Home,Score|a,b,3-1|b,c,2-0", "whose score comes first"),
        ("Player 1,Player 2,Least preferred|a,b,a|b,c,b|c,a,a", "does not say that this side won"),
        ("Date,Home,Away,Zork|1 May,a,b,10-11|1 May,b,c,11-12|2 May,c,a,14-15", "who won"),
        ("Rank,Athlete,Distance|1,a,8.12|2,b,7.95|3,c,7.5", "puts first what"),
        ("model,seed,acc|a,0,1e308|a,1,1e308|b,0,1|b,1,2", "too large to average"),
        ("Voter,a,b|p,4/5,7/10|q,5/5,6/10", "use one scale"),
        ("Voter,a,b,c,d|a,,1,2,3|b,3,,1,2|c,2,3,,1|d,1,2,3,", "the same names"),
        ("Voter,a,b,c|p,Not important,Slightly important,Neutral", "--grades"),
        ("Voter,a,b,c|p,Unacceptable,Very poor,Good", "--grades"),
    ],
)
def test_doubtful_results_and_scales_are_not_read(read, text, problem):
    with pytest.raises(ra.InputError, match=problem):
        read(table(text))
