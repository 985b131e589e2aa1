"""Leaderboards, judging sheets and forms are read as they are meant, or the reader asks."""

import io
import json
import pickle
import random
import shlex

import numpy as np
import polars as pl
import pytest
import xlsxwriter

import rankagg as ra
from rankagg.io.leaderboards import read_leaderboards
from rankagg.tables.plan import AmbiguousError
from tests.reading.conftest import orders, values
from tests.reading.test_hostile import OPTIONS, mutated


def table(text):
    return text.replace("|", "\n") + "\n"


def order(data):
    """The items by their Borda count, joined."""
    return "".join(map(str, ra.borda(data).ranking.order))


# Each puts a first, b second and c third, by the voters that follow it.
BOARDS = {
    "Rank,Model,Avg,Params (B),Maths,Code,Date,Link|2,b,70,70,71,69,2026-01-02,http://x.org/b"
    "|1,a,80,7,81,79,2026-02-02,http://x.org/a|3,c,60,400,61,59,2026-03-02,": "Maths,Code",
    "Method,PSNR ↑,Blur ↓,FID|c,24.6,.39,44|a,31.2,.11,12|b,29.3,.21,23": ("PSNR ↑,Blur ↓,FID"),
    "Name,val_loss,test accuracy,Epochs|a,.2,.9,3|c,.6,.5,9|b,.4,.7,5": "val_loss,test accuracy",
    "model,Mean WER,News,Calls|c,9.5,8,11|a,2.5,2,3|b,5,4,6": "News,Calls",
    "Rank,System,News,Calls|1,a,2.1,3.3|2,b,4.5,6.1|3,c,8.2,11.7": "News,Calls",
    "Pos,Player,R1,R2,Total|1,a,66,68,134|2,b,69,70,139|3,c,73,71,144": "R1,R2",
    "Test error (%)||Method,Digits,Signs|b,3.3,6.2|a,2.1,5.4|c,4.6,7.9": "Digits,Signs",
    "Runner,Bib,Time|b,7,1:02.5|a,31,0:59.8|c,12,1:10.0": "Time",
    "Library,Latency (ms),Throughput|b,20,500|a,10,900|c,90,100": "Latency (ms),Throughput",
    "Model,Cost ($),Context,Maths,Code|a,9,8000,81.5,79|b,1,128000,71,69|c,3,4000,61,59": (
        "Maths,Code"
    ),
    "Model,Time series,Object count,Code,Stars on hub,Mean|a,90,80,70,5,80|b,60,70,65,90,65"
    "|c,30,40,20,700,30": "Time series,Object count,Code",
    "Model,Acc,nDCG@10|a,**91.2**,0.71 ± 0.02|b,88.0,0.65 ± 0.01|c,80.1,—": ("Acc,nDCG@10"),
    "model,neg_log_loss,-log10(p)|b,-.4,2.5|a,-.2,8.1|c,-.9,.3": "neg_log_loss,-log10(p)",
    "Metric,a,b,c|Accuracy,.9,.8,.7|Loss,.1,.2,.3|RMSE,1.5,2,3|Params,1,2,3": "Accuracy,Loss,RMSE",
    "model,metric,value|a,loss,.1|b,loss,.2|c,loss,.3|a,f1,.9|b,f1,.8|c,f1,.7": "loss,f1",
    "Dataset,n_samples,a,b,c|iris,150,.97,.95,.9|wine,178,.99,.9,.8": "iris,wine",
    "dataset,method,rmse,seconds|x,a,.1,9|x,b,.2,5|x,c,.3,1|y,a,2,9|y,b,3,5|y,c,4,1": "x,y",
    "Model,acc_mean,acc_sd,f1_mean,Law,Code|b,.81,.2,.71,60,50|a,.91,.3,.82,70,60"
    "|c,.55,.1,.43,50,40": "acc_mean,f1_mean,Law,Code",
    "model,t_rmse,file_bytes,source|b,12.4,900,paper|a,11.8,800,ours|c,17.4,10,paper": "t_rmse",
    "timestamp,model,dataset,acc,mae|9:01,b,x,.7,3.5|9:02,a,x,.9,2.5|9:03,c,x,.5,4.5": "acc,mae",
    "Model,Accuracy,Cost per success|b,.7,5.5|a,.9,9.5|c,.5,1.5": "Accuracy",
    "Team,P,W,D,L,GF,GA,Pts|a,6,5,1,0,15,2,16|b,6,3,1,2,9,7,10|c,6,1,2,3,5,9,5": "Pts",
    "model,source,score|a,paper,9.5|b,ours,7|c,paper,3": "score",
}


@pytest.mark.parametrize("text", BOARDS)
def test_a_leaderboard_needs_no_option(read, text):
    profile = read(table(text))
    assert (order(profile), ",".join(profile.voters)) == ("abc", BOARDS[text])
    assert len({tuple(ranking.order[:2]) for ranking in profile.rankings()}) == 1


def test_only_benchmarks_are_called_leaderboards_and_keep_their_tasks_names(read):
    board = read(table("Model,Maths,Code|a,81.5,79|b,71,69"), name_voters=False)
    assert (board.source["layout"], board.voters) == ("leaderboard", ("Maths", "Code"))
    panel = read(table("Film,Zed,Yo|a,81.5,79|b,71,69"), name_voters=False)
    assert (panel.source["layout"], panel.voters) == ("rows", None)
    assert "Zed" not in json.dumps(panel.source)


def test_gaps_do_not_make_tasks_run_against_each_other(read):
    rng = np.random.default_rng(0)
    scores = rng.normal(70, 5, (30, 1)) + rng.normal(0, 2, (30, 25))
    cells = np.where(rng.random(scores.shape) < 0.25, scores.round(2).astype(str), "")
    rows = [",".join(["model", *(f"task{k}" for k in range(25))])]
    rows += [",".join([f"m{k}", *row]) for k, row in enumerate(cells)]
    assert read("\n".join(rows)).higher_is_better


def test_mixed_directions_are_negated_and_one_direction_is_kept(read):
    mixed = read(table("model,f1,loss|a,.9,.25|b,.5,.75"))
    assert values(mixed) == [{"a": 0.9, "b": 0.5}, {"a": -0.25, "b": -0.75}]
    losses = read(table("model,mae,loss|a,2,.25|b,3,.75"))
    assert (values(losses)[1], losses.higher_is_better) == ({"a": 0.25, "b": 0.75}, False)


def test_an_unknown_column_among_known_measures_is_no_merit(read):
    profile = read(table("model,f1,auc,zork|a,.9,.9,.2|b,.8,.7,.9|c,.6,.6,.1|d,.2,.5,.8"))
    assert profile.voters == ("f1", "auc") and "'zork'" in profile.source["notes"][0]


@pytest.mark.parametrize(
    "text",
    [
        "model,seed,acc|a,0,.5|a,1,.7|a,2,.9|b,0,.2|b,1,.4",
        "dataset,model,run,acc|d,a,0,.5|d,b,0,.2|d,a,1,.7|d,b,1,.4|d,a,2,.9",
        "dataset,fold,a,b|d,0,.5,.2|d,1,.7,.4|d,2,.9,",
    ],
)
def test_seeds_are_averaged_and_give_errors(read, text):
    profile = read(table(text))
    assert (values(profile), profile.weights.tolist()) == ([{"a": 0.7, "b": 0.3}], [1])
    assert profile.errors == pytest.approx([0.2 / np.sqrt(3), 0.1])


def test_means_that_are_equal_on_paper_tie(read):
    text = "model,seed,acc|a,0,.1|a,1,.2|a,2,.3|b,0,.3|b,1,.2|b,2,.1"
    assert orders(read(table(text))) == {"a = b": 1}


SHEET = "J,a,1,9,3|J,b,2,5,6|K,a,1,8,2|K,b,2,4,7"


@pytest.mark.parametrize(
    ("header", "options", "first"),
    [
        ("Judge,Entry,Table,Design,Impact", {}, {"a": 6, "b": 5.5}),
        ("judgeid,teamid,Confidence,Design,Time management", {}, {"a": 6, "b": 5.5}),
        ("Judge,Entry,Table,Design,Impact", {"weights": "impact=3"}, {"a": 4.5, "b": 5.75}),
        ("Judge,Entry,Table,Design,Impact", {"weights": {"Design": 0}}, {"a": 3, "b": 6}),
        ("Judge,Entry,Table,Design (25%),Impact (75%)", {}, {"a": 4.5, "b": 5.75}),
        ("Judge,Entry,Table,Design,Impact (x3)", {}, {"a": 4.5, "b": 5.75}),
        ("Judge,Entry,Table,Design,Overall score", {}, {"a": 3, "b": 6}),
        ("Judge,Entry,Table,Rate [Design],Rate [Impact]", {}, {"a": 6, "b": 5.5}),
    ],
)
def test_a_judging_sheet_gives_one_mark_for_each_judge_and_entry(read, header, options, first):
    profile = read(table(f"{header}|{SHEET}"), **options)
    assert (values(profile)[0], profile.voters) == (first, ("J", "K"))


def test_criteria_may_have_a_row_each(read):
    text = table("judge,entry,criterion,score|J,a,Design,9|J,a,Impact,3|J,b,Design,5|J,b,Impact,6")
    assert values(read(text, weights="Impact=3")) == [{"a": 4.5, "b": 5.75}]


def test_marks_out_of_their_weight_are_not_weighted_again(read):
    text = table("Judge,Entry,Design (25%),Impact (75%)|J,a,24,50|J,b,10,60|K,a,20,70|K,b,5,5")
    assert values(read(text))[0] == {"a": 37, "b": 35}


def test_a_blank_among_unlike_criteria_is_refused(read):
    with pytest.raises(ra.InputError, match=r"row 3, column 'Impact'.*missing"):
        read(table("Judge,Entry,Design,Impact|J,a,4,50|J,b,5,|K,a,3,70|K,b,5,40"))


def test_a_column_called_score_is_the_voters_verdict(read):
    text = table("judge,item,score,zork|J,a,9,1|J,b,5,30|K,a,,2|K,b,4,20")
    assert values(read(text)) == [{"a": 9, "b": 5}, {"b": 4}]


def test_a_total_of_facts_does_not_displace_the_scores(read):
    text = table("model,Maths,Code,n_in,n_out,Total|a,9.5,8,1,2,3|b,7,6,10,20,30|c,3,4,50,60,110")
    assert read(text).voters == ("Maths", "Code")


def test_a_direction_makes_a_cost_vote_and_passes_from_an_average_to_its_parts(read):
    text = table("model,Avg,P,Q,Cost|a,2.5,2,3,1|b,5,4,6,2|c,9.5,8,11,3")
    profile = read(text, higher_is_better={"Avg": False, "Cost": False})
    assert (profile.voters, profile.higher_is_better) == (("P", "Q", "Cost"), False)


def test_a_voters_own_team_is_no_item(read):
    assert order(read(table("Voter,Team,a,b,c|Zed,Red,1,2,3|Yo,Red,1,3,2|Xi,Blue,2,1,3"))) == "abc"


@pytest.mark.parametrize("weights", ["Design", "Design=-1", "Nope=2", "Table=2", {"Design": "x"}])
def test_bad_weights_are_refused(read, weights):
    with pytest.raises(ra.InputError, match=r"weight|Nope"):
        read(table(f"Judge,Entry,Table,Design,Impact|{SHEET}"), weights=weights)


FORMS = {
    "ID,Order|1,x > 1;y = 2;#3;|2,y = 2;x > 1;#3;": {
        "x > 1 > y = 2 > #3": 1,
        "y = 2 > x > 1 > #3": 1,
    },
    "when,drinks|Mon,a b c|Tue,b a c|Wed,a b c": {"a > b > c": 2, "b > a > c": 1},
    'id,list|1,"a, b, c"|2,"c, a, b"': {"a > b > c": 1, "c > a > b": 1},
    "Timestamp,Tick all you like|1/2,a;b|1/3,b;c|1/4,b": {
        "a = b > c": 1,
        "b = c > a": 1,
        "b > a = c": 1,
    },
    "Voter,a,b,c|Zed,x,,x|Yo,,X,|Xi,,,": {"a = c > b": 1, "b > a = c": 1},
    "a,b,c|Yes,No,No|TRUE,TRUE,FALSE": {"a > b = c": 1, "a = b > c": 1},
    "a,b,c|1,,1|,1,": {"a = c > b": 1, "b > a = c": 1},
    "a,b,c|3 points,2 points,1 point": {"a > b > c": 1},
    "a,b,c|★★★,★★☆,★☆☆": {"a > b > c": 1},
    "Points given||a,b,c|3,2,1": {"a > b > c": 1},
    "a,b,c|9/10,7/10,2/10": {"a > b > c": 1},
    "voterID,voteTime,pollID,A &amp; B,Star,Ward|k,1/2,p,1,2,3|l,1/2,p,1,,": {
        "Ward > Star > A & B": 1,
        "A & B > Star = Ward": 1,
    },
    "a,b,c,d,e,f|6,1,6,6,6,6|2,1,6,6,6,6": {"b > a = c = d = e = f": 1, "b > a > c = d = e = f": 1},
    "a,b,c,d|No opinion,1,2,|1,2,,": {"b > c > d": 1, "a > b > c = d": 1},
    "Item1,Item2,Item3,Item4,Best,Worst|a,b,c,d,c,a": {"c > b = d > a": 1},
    "who,Option 1,Option 2,Option 3,Most liked,Least liked|Zed,a,b,c,3,1": {"c > b > a": 1},
    "id,Shown,Best,Worst|1,a;b;c,c,a": {"c > b > a": 1},
    "respondent,set,item,choice|1,1,a,best|1,1,b,|1,1,c,worst": {"a > b > c": 1},
    "respondent,set,item,choice|1,1,a,1|1,1,b,0|1,1,c,-1": {"a > b > c": 1},
    "respondent,item,best,worst|1,a,1,0|1,b,0,0|1,c,0,1|2,a,0,1|2,b,1,0": {
        "a > b > c": 1,
        "b > a": 1,
    },
    "Park,Library,Study|1,2,3|1,2,3|2,1,3": {
        "Park > Library > Study": 2,
        "Library > Park > Study": 1,
    },
    "Yes,No,Maybe|2,1,3": {"No > Yes > Maybe": 1},
    "voter,item,rank|1,x > y,1|1,y > x,2|2,x > y,1": {"x > y > y > x": 1, "x > y": 1},
    "a|a|b, a|c, b|b, c": {"a": 2, "b > a": 1, "c > b": 1, "b > c": 1},
}


@pytest.mark.parametrize("text", FORMS)
def test_forms(read, text):
    assert orders(read(table(text))) == FORMS[text]


@pytest.mark.parametrize("text", ["a,b,c|No opinion,1,2|1,2,3", "I1,I2,I3,Best,Worst|a,b,c,a,b"])
def test_what_a_voter_did_not_judge_is_not_last(read, text):
    assert read(table(text)).missing() == "ignore"


@pytest.mark.parametrize("statuses", [("IP Address", "Survey Preview", "Spam"), ("0", "17", "12")])
def test_qualtrics_previews_spam_and_side_columns(read, statuses):
    ids = ["startDate", "status", "QID1_1", "QID1_2", "QID1_2_TEXT", "QID1_DO", "QID1_DO"]
    text = "StartDate,Status,Q1_1,Q1_2,Q1_2_TEXT,Q1_DO_1,Q1_DO_2|Start Date,Response Type,Rank - a,"
    text += "Rank - b,Rank - b - Text,Rank - Display Order - a,Rank - Display Order - b|"
    text += ",".join(f'"{{""ImportId"":""{name}""}}"' for name in ids)
    text += "|1/2,{},1,2,,2,1|1/2,{},2,1,7,1,2|1/2,{},2,1,,1,2".format(*statuses)
    profile = read(table(text))
    assert orders(profile) == {"a > b": 1}
    assert [x["reason"] for x in profile.source["accounting"]["set_aside"]] == ["a preview", "spam"]


def test_a_formula_with_no_saved_value_is_refused_unless_it_is_a_total(read):
    openpyxl = pytest.importorskip("openpyxl")

    def workbook(mark):
        book, data = openpyxl.Workbook(), io.BytesIO()
        for row in [
            ["Entry", "J1", "J2", "Total"],
            ["a", mark, 8, "=B2+C2"],
            ["b", 5, 4, "=B3+C3"],
        ]:
            book.active.append(row)
        book.save(data)
        return data.getvalue()

    assert order(read(workbook(9.5), "marks.xlsx")) == "ab"
    with pytest.raises(ra.InputError, match="row 2, column 2: its formula has no saved value"):
        read(workbook("=4+5"), "marks.xlsx")


def test_a_formula_with_a_saved_value_is_read(read):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "b"])
        sheet.write_formula(1, 0, "=4+5.5", None, 9.5)
        sheet.write(1, 1, 3)
    assert values(read(data.getvalue(), "marks.xlsx")) == [{"a": 9.5, "b": 3}]


# For each reading in turn, the items that it must give, best first.
DOUBTS = {
    "a,b,c|3,3,1|2,3,2": ["cab", "bac"],
    "Film,Zed,Yo,Xi,Wu|a,4,4,4,4|b,3,2,4,3|c,2,3,2,3|d,1,1,2,2": ["dcba", "abcd"],
    "name,p,q|a,7.5,9|b,3,4": ["qp", "ab"],
    "model,Average,News,Calls|a,2.5,2,3|b,5,4,6|c,9.5,8,11": ["abc", "cba"],
    "Model,Maths,Code,Law,Zork|a,90.5,80,70,10|b,80,70,60,20|c,70,60,50,30": ["abc"] * 3,
    "Model,WER,CER,Zork|a,1.5,2,3|b,2,3,4|c,3,4,5": ["abc"] * 3,
    "Rank,Team,Won,Conceded,Pts|1,a,5,1,15|2,b,3,3,9|3,c,1,5,3": ["abc"] * 3,
    "Model,News,Calls|b,3.1,16.2|a,2.1,14.2|c,5.1,19.2": ["abc", "cba"],
    "solver,small,large|b,31.5,620|a,21,420|c,51,920": ["abc", "cba"],
    "Malli,Zork,Blub|b,0.31,0.52|a,0.21,0.42|c,0.51,0.92": ["BlubZork", "cba", "abc"],
    "Team,Score,Notes|a,0.28,x|a,0.15,x|b,0.39,x|b,0.26,y": ["ba", "ab"],
    "Tuomari,Ruoka,Maku,Tuoksu|J,1,9,8|J,2,5,6|K,1,8,7|K,2,4,5": ["12", "JK", None],
    "Judge,Which pie?,Crust,Filling|J,a,9,8|J,b,5,6|J,c,2,3|K,a,9,7|K,b,4,5|K,c,2,2|K,c,2,1": [None]
    * 2,
    "a,b,c,d|3,1,2|3|3,1": ["312", None, None],
    "Model,Makespan,Zork,Blub|b,20.5,14,80|a,10.5,11,95|c,60.5,63,37": [None, None, "abc", "abc"],
    "method,dataset,zork|a,x,.12|b,x,.19|a,y,.2|b,y,.31": ["ab", "ba"],
    "Hora,Primera,Segunda,Tercera|9:00,a,b,c|9:01,a,c,b|9:02,b,a,c": ["abc"],
    "id,page,Q[1],Q[2],Q[3]|1,1,a,b,c|2,1,a,c,b|3,1,b,a,c": ["abc", None],
    "#,Team,Score|1,a,0.11|2,b,0.12|3,c,0.15": ["abc", "cba"],
    "Entry,Jury A,Jury B,Total points|a,3,3,6|b,2,2,4|c,1,1,2": ["cba", "abc"],
    "Judge,Table,Crust,Filling|J,1,9,8|J,2,5,6|K,1,9,7|K,2,4,5": ["12", None],
    "depth,Accuracy,Val loss|2,0.7,0.9|4,0.8,0.6": ["42", None],
    "model,RTFx,News,Calls|b,900,4.5,6|a,50,2,3": ["ab", "ba"],
    "solver,task,objective|a,x,10.5|b,x,12|a,y,5|b,y,7": ["ab", "ba"],
    "Entry,Zork,Time|a,7.2,10|b,9,11": ["ab", "ba"],
    "Judge,Pie,Crust,Filling|J,a,9,8|J,b,5,6|K,a,9,7|K,b,4,5": ["ab", "CrustFilling"],
    "Tuomari,Ruoka,Maku,Tuoksu|J,a,9,8|J,b,5,6|K,a,8,7|K,b,4,5": ["ab", "JK", None],
    "Judge,Entry,Design,Cost|J,a,6,1|J,b,5,9|K,a,6,2|K,b,4,8": ["ba", "ab"],
    "model,zork,f1,auc|a,en,.9,.8|a,fr,.7,.6|b,de,.5,.4|b,it,.3,.2": [
        "a / ena / frb / deb / it",
        None,
        "ab",
        "f1auc",
    ],
    "judge,item,score|J,a,5|J,a,7|J,b,4": ["ab"],
    "P [a],P [b],Q [c],Q [d]|1,2,2,1": ["ab", "dc"],
    "P rank 1,P rank 2,Q rank 1,Q rank 2|a,b,d,c": ["ab", "dc"],
    "contest,rank1,rank2|Mayor's,a,b|Clerk,d,c|Clerk,d,c": ["ab", "dc", "dcab"],
    "n,rank1|5,b|3,a": ["ba", "ba"],
    "1st choice,2nd choice,Fallback|a,b,c|a,c,b|a,b,c": ["abc", "abc"],
    "Gold,Silver|a,b|b,a|c,d": [None, None],
    "Team,a,b|a,1,2|b,1,2": ["ab", "ab"],
    "1,2|2,1": ["21", None],
    "a,b,c|0,1,2": ["cba", "abc", "bca"],
    "id,Who?|1,a;b;|2,b;|3,b;c;": ["bac", None],
    "winner,loser,zork|a,b,2|b,a,9|a,c,5|b,c,5": ["bac", "abc"],
}


@pytest.mark.parametrize("text", DOUBTS)
def test_each_command_that_a_refusal_prints_gives_its_reading(cli, tmp_path, text):
    path = tmp_path / "my table.csv"
    path.write_text(table(text))
    refusal = cli("aggregate", path, "--rule", "borda", "--json").stderr
    commands = [shlex.split(line) for line in refusal.splitlines() if line.startswith("    rank")]
    assert len(commands) == len(DOUBTS[text]) and "Zed" not in refusal
    for command, expected in zip(commands, DOUBTS[text], strict=True):
        if expected:
            ranking = json.loads(cli(*command[1:]).stdout)["ranking"]
            assert "".join(item for group in ranking for item in group) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Judge,Participant,Q1,Q2|J,a,9,8|J,b,5,6|J,c,2,3|K,a,9,7|K,b,4,5|K,c,2,2",
        "Classez [c],Classez [a],Classez [b]|3e choix,1er choix,2e choix",
        "Voter,c,a,b|Zed,*,1,2|Yo,3,1,2|Xi,*,1,*",
        "a|a,b,c|b,a,c|a,b",
        "Home town,1st place,2nd place,3rd place|c,a,b,c|b,a,c,b|a,b,a,c",
        "ID,Total points,Rank them|1,0,a;b;c|2,0,a;c;b|3,0,b;a;c",
    ],
)
def test_sheets_and_ballots_as_people_write_them_need_no_option(read, text):
    assert order(read(table(text))) == "abc"


def test_qualtrics_labels_without_their_question_are_still_a_question(read):
    ids = ["progress", "QID1_1", "QID1_2", "QID2_1", "QID2_2"]
    imports = ",".join(f'"{{""ImportId"":""{name}""}}"' for name in ids)
    text = table(f"P,A_1,A_2,B_1,B_2|Progress,a,b,Rank - c,Rank - d|{imports}|100,1,2,2,1")
    with pytest.raises(AmbiguousError) as doubt:
        read(text)
    assert [order(read(text, **way.options)) for way in doubt.value.readings] == ["ab", "dc"]


def test_a_question_on_direction_takes_in_the_columns_that_go_with_the_doubtful_ones(read):
    rows = "a,.9,.2,.3|b,.8,.1,.1|c,.7,.3,.2|d,.6,.5,.6|e,.5,.4,.4|f,.4,.6,.5"
    text = table(f"model,accuracy,zork,blub|{rows}")
    with pytest.raises(AmbiguousError) as doubt:
        read(text)
    assert doubt.value.readings[0].options == {"higher_is_better": {"zork": False, "blub": False}}


def test_repeats_are_told_apart_by_their_setting_and_not_by_a_result(read):
    text = table("word,strategy,f1,auc,hits|p,a,.9,.8,1|p,b,.5,.4,1|q,a,.8,.7,0|q,b,.4,.3,0")
    assert read(text).voters == ("p / f1", "p / auc", "q / f1", "q / auc")


def test_a_question_survives_pickling(read):
    with pytest.raises(AmbiguousError) as doubt:
        read(table("a,b,c|3,3,1|2,3,2"))
    assert str(pickle.loads(pickle.dumps(doubt.value))) == str(doubt.value)


def same(one, other):
    if isinstance(one, ra.Pairwise):
        return one.items == other.items and np.array_equal(one.support, other.support)
    facts = [(values(p), p.weights.tolist(), p.kind, p.higher_is_better) for p in (one, other)]
    return facts[0] == facts[1]


@pytest.mark.parametrize("text", [*BOARDS, *FORMS, f"Judge,Entry,Table,Design,Impact|{SHEET}"])
def test_the_options_of_a_plan_read_the_table_the_same(read, text):
    profile = read(table(text))
    assert same(read(table(text), **profile.source["plan"]["options"]), profile)


def test_inspect_shows_roles_ballots_and_options_that_work(cli, tmp_path):
    path = tmp_path / "board.csv"
    path.write_text(table("Rank,Model,F1,Val loss,Params|1,a,.9,.25,7|2,b,.5,.75,70"))
    lines = [" ".join(line.split()) for line in cli("inspect", path).stdout.splitlines()]
    assert "Val loss value lower its name says so" in lines
    assert "Params unread it is a fact, not a score" in lines
    assert "F1: a (0.9) > b (0.5)" in lines
    pinned = json.loads(cli("inspect", path, *shlex.split(lines[-1]), "--json").stdout)
    assert pinned["first"] == ["F1: a (0.9) > b (0.5)", "Val loss: a (-0.25) > b (-0.75)"]


def test_inspect_keeps_voters_private(cli, tmp_path):
    path = tmp_path / "votes.csv"
    path.write_text(table("Candidate,Zed,Yo|a,1,2|b,2,1"))
    assert "Zed" not in cli("inspect", path).output + cli("inspect", path, "--json").output


@pytest.mark.parametrize(
    ("words", "winner"),
    [
        ("FILE", "b"),
        ("--lower-is-better FILE", "a"),
        ("FILE --lower-is-better", "a"),
        ("--lower-is-better P,Q FILE", "a"),
        ("FILE --lower-is-better P --lower-is-better Q", "a"),
        ("FILE --lower-is-better R", "b"),
        ("FILE --lower-is-better --higher-is-better P,Q", "b"),
    ],
)
def test_a_direction_for_all_columns_or_for_some(cli, tmp_path, words, winner):
    path = tmp_path / "board.csv"
    path.write_text(table("Model,P,Q,R|a,1.5,2,3|b,2,3,4"))
    arguments = [path if word == "FILE" else word for word in words.split()]
    assert json.loads(cli("aggregate", *arguments, "--json").stdout)["winners"] == [winner]


BOARD = {"model": ["b", "a"], "scores": [{"f1": 0.5, "loss": 0.75}, {"f1": 0.9, "loss": 0.25}]}


@pytest.mark.parametrize("suffix", ["parquet", "jsonl"])
@pytest.mark.parametrize(
    "columns",
    [
        BOARD,
        {"model_a": ["a"], "model_b": ["b"], "winner": ["model_a"], "chat": [[{"said": "Hi"}]]},
        {"id": [1, 2], "ranking": [["a", "b"], ["a", "b"]]},
    ],
)
def test_parquet_json_lines_and_frames(tmp_path, columns, suffix):
    frame, path = pl.DataFrame(columns), tmp_path / f"table.{suffix}"
    (frame.write_parquet if suffix == "parquet" else frame.write_ndjson)(path)
    assert order(ra.read(path)) == order(ra.read(frame)) == "ab"
    rng, whole = random.Random(0), path.read_bytes()
    for cut in rng.sample(range(len(whole) - 2), 5):
        path.write_bytes(whole[:cut] + b"\0{")
        with pytest.raises(ra.InputError, match=path.name):
            ra.read(path)


def test_a_pandas_index_names_the_items():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"f1": [0.5, 0.9], "loss": [None, 0.25]}, index=["b", "a"])
    assert values(ra.read(frame)) == [{"b": 0.5, "a": 0.9}, {"a": -0.25}]


def test_compare_takes_directions_and_seeds_from_the_table(cli, tmp_path):
    texts = {
        "loss": "model,seed,loss|a,0,.1|a,1,.3|b,0,.5|b,1,.7|c,0,.8|c,1,.9",
        "golf": "Pos,Player,Score|1,a,66|2,b,69|3,c,73",
        "rising": "model,Average|a,1.5|b,2|c,3|d,4|e,5",
    }
    loss, golf, rising = (tmp_path / f"{name}.csv" for name in texts)
    for path in (loss, golf, rising):
        path.write_text(table(texts[path.stem]))
    first, second = read_leaderboards([loss, golf]).scores.values()
    assert (first.higher_is_better, second.higher_is_better) == (False, False)
    assert (first.values[0], first.errors[0]) == pytest.approx((0.2, 0.1))
    lines = cli("compare", golf, rising, "--json").stderr.splitlines()
    taus = [json.loads(cli(*shlex.split(x)[1:]).stdout)["tau"]["sign"] for x in lines[2::2]]
    assert taus == [1, -1]


def test_fuzzed_tables_are_read_or_refused_and_no_question_comes_twice(read):
    rng, results = random.Random(0), 0
    for _ in range(500):
        text = mutated(table(rng.choice([*BOARDS, *FORMS, *DOUBTS])), rng)
        options, asked = dict(rng.choice(OPTIONS)), []
        while len(asked) < 8:
            try:
                results += bool(read(text, **options).items)
            except AmbiguousError as doubt:
                assert str(doubt) not in asked, (text, options)
                asked.append(str(doubt))
                options |= rng.choice(doubt.readings).options
                continue
            except ra.InputError as error:
                assert "votes.csv: " in str(error)
            break
    assert results > 150
