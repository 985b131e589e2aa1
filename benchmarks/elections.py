"""Reading and counting real elections beside pref_voting and VoteKit. Imports are not timed.

The peers' slowest jobs take minutes, so they run only with `--all`.
"""

import sys
import tempfile
import time
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import numpy as np
from harness import DATA, best_time, duration, header, row, run_process, versions
from pref_voting import voting_methods
from pref_voting.io.readers import preflib_to_profile
from pref_voting.proportional_methods import stv_scottish
from votekit.cleaning import remove_and_condense_rank_profile, remove_repeat_cands_rank_profile
from votekit.cvr_loaders import load_ranking_csv
from votekit.elections import IRV, FastSTV

import rankagg as ra

MEATH = DATA / "preflib/00001-irish/00001-00000003.soi"
DUBLIN_WEST = DATA / "preflib/00001-irish/00001-00000002.soi"
MINNEAPOLIS = DATA / "ballots/csv/mn_2013_cast_vote_record.csv"


def pref_voting(path, method, **options):
    profile = preflib_to_profile(str(path), include_cmap=True)
    profile.use_extended_strict_preference()
    return [profile.cmap[winner] for winner in method(profile, **options)]


def votekit(path, method):
    profile = remove_repeat_cands_rank_profile(load_ranking_csv(path, [0, 1, 2], header_row=0))
    profile = remove_and_condense_rank_profile(["overvote", "undervote"], profile)
    return [
        winner for group in method(profile, tiebreak="random").get_elected() for winner in group
    ]


def compare(name, path, rule, peer, job, **options):
    def ours():
        return ra.aggregate(ra.read(path), rule, **options).winners

    winners, start = ours(), time.perf_counter()
    with redirect_stdout(StringIO()):  # VoteKit prints as it reads.
        same = set(job()) == set(winners)
    theirs, seconds = time.perf_counter() - start, best_time(ours)
    ratio, verdict = f"{theirs / seconds:,.0f}x", "yes" if same else "NO"
    row(name, rule, duration(seconds), peer, duration(theirs), ratio, verdict)


def beside_peers(everything):
    header("read and count", "rule", "rankagg", "peer", "its time", "ratio", "same winners")
    jobs = [
        ("Meath", MEATH, "schulze", voting_methods.beat_path),
        (
            "Dublin West",
            DUBLIN_WEST,
            "irv",
            voting_methods.instant_runoff_for_truncated_linear_orders,
        ),
        ("Meath", MEATH, "irv", voting_methods.instant_runoff_for_truncated_linear_orders),
    ]
    for name, path, rule, method in jobs if everything else jobs[:-1]:
        compare(name, path, rule, "pref_voting", lambda p=path, m=method: pref_voting(p, m))

    def stv():
        return pref_voting(DUBLIN_WEST, stv_scottish, num_seats=3)

    compare("Dublin West", DUBLIN_WEST, "stv", "pref_voting", stv, seats=3)
    for method in (FastSTV, IRV) if everything else (FastSTV,):
        peer = f"VoteKit {method.__name__}"
        compare("Minneapolis", MINNEAPOLIS, "irv", peer, lambda m=method: votekit(MINNEAPOLIS, m))


def whole_command():
    header("`rankagg elect`, the whole process", "time")
    with tempfile.TemporaryDirectory() as folder:
        rng, names = np.random.default_rng(0), np.array([f"Candidate {k}" for k in range(12)])
        choices = names[np.argsort(rng.gumbel(np.arange(12) / 6, size=(10**6, 12)))[:, :-6:-1]]
        lines = ["rank1,rank2,rank3,rank4,rank5", *map(",".join, choices.tolist())]
        (million := Path(folder, "million.csv")).write_text("\n".join(lines))
        for name, arguments in {
            "100 typed ballots": [Path(__file__).parents[1] / "examples/mayor.txt"],
            "Meath, 5 seats": [MEATH, "--seats", 5],
            "Minneapolis": [MINNEAPOLIS],
            "Minneapolis with `--robustness`": [MINNEAPOLIS, "--robustness"],
            "a CSV of a million ballots": [million],
        }.items():
            command = [Path(sys.executable).with_name("rankagg"), "elect", *arguments]
            row(name, duration(min(run_process(*command)[0] for _ in range(2))))


if __name__ == "__main__":
    versions("rankagg", "pref_voting", "votekit")
    whole_command()
    beside_peers("--all" in sys.argv)
