"""Kemeny beside igraph's feedback arc set and corankco's exact solver and BioConsert.

Name sections to run only those:  python benchmarks/kemeny_peers.py lolib easy
"""

from statistics import geometric_mean

import igraph
import numpy as np
from harness import DATA, best_time, capped, duration, header, row, run_sections, versions

import rankagg as ra

CAP = 20
"""Seconds after which a peer is stopped. Its time then counts as this."""

EASY = 0.1
"""A file is easy for igraph if it takes less than this many seconds."""


def ratio(theirs, ours, finished=True):
    return f"{'' if finished else 'over '}{theirs / ours:,.{1 if theirs < 10 * ours else 0}f}x"


def cost_of(support, order):
    return np.tril(support[np.ix_(order, order)]).sum()


def igraph_order(support):
    margin = support - support.T
    winners, losers = np.nonzero(margin > 0)
    graph = igraph.Graph(len(margin), zip(winners.tolist(), losers.tolist(), strict=True), True)
    graph.delete_edges(graph.feedback_arc_set(margin[winners, losers].tolist(), method="ip"))
    return graph.topological_sorting()


def corankco_job(algorithm, profile):
    """A call of corankco, under penalties with which no tie in the consensus pays."""
    from corankco import Dataset, ScoringScheme

    position = {item: k for k, item in enumerate(profile.items)}
    ballots = [[{position[x] for x in group} for group in one.groups] for one in profile.rankings()]
    copies = [
        b for b, weight in zip(ballots, profile.weights, strict=True) for _ in range(int(weight))
    ]
    dataset = Dataset.from_raw_list(copies)
    scheme = ScoringScheme([[0.0, 1.0, 0.0, 0.0, 1.0, 0.0], [1.0, 1.0, 0.0, 1.0, 1.0, 0.0]])

    def job():
        found = algorithm.compute_consensus_rankings(dataset, scheme, True)
        return [item.value for group in found.consensus_rankings[0] for item in group]

    return job


def beside_igraph(path, cap):
    """Both go from the support matrix to a proved order."""
    support = (
        ra.Pairwise.from_profile(ra.read(path)).support if path.suffix else ra.read(path).support
    )
    theirs, order = capped(lambda: igraph_order(support), cap)
    if order is None and cap < CAP:
        return None
    best = ra.kemeny(ra.Pairwise(support))
    assert best.optimal and (order is None or cost_of(support, order) == best.certificate.cost)
    ours = best_time(lambda: ra.kemeny(ra.Pairwise(support)), seconds=0.1)
    return len(support), ours, theirs, order is not None


def lolib():
    header("LOLIB IO", "Items", "rankagg", "igraph", "Ratio")
    ratios = []
    for path in sorted((DATA / "lolib" / "IO").iterdir()):
        items, ours, theirs, finished = beside_igraph(path, CAP)
        ratios.append(theirs / ours)
        peer = duration(theirs) if finished else "stopped"
        row(path.name, items, duration(ours), peer, ratio(theirs, ours, finished))
    row("Geometric mean", "", "", "", f"over {geometric_mean(ratios):,.0f}x")


def easy():
    paths = sorted((DATA / "preflib").glob("00015*/*.soc"))
    found = [one for path in paths if (one := beside_igraph(path, 5 * EASY)) and one[2] < EASY]
    header("Web files that igraph finds easy", "Files", "rankagg", "igraph", "Ratio", "Worst")
    for low, high in ((0, 30), (30, 70), (70, 250), (0, 250)):
        ours, theirs = np.array([one[1:3] for one in found if low < one[0] <= high]).T
        means = geometric_mean(ours), geometric_mean(theirs)
        worst = ratio((theirs / ours).min(), 1)
        row(
            f"{low + 1} to {high} items",
            len(ours),
            *map(duration, means),
            ratio(*means[::-1]),
            worst,
        )


def read_web(name):
    return ra.read(next((DATA / "preflib").glob(f"{name[:5]}*/{name[:6]}*0{name[6:]}.so[ci]")))


def exact():
    from corankco.algorithms.exact.exactalgorithmpulp import ExactAlgorithmPulp

    header("Proved", "Items", "rankagg", "corankco `ExactAlgorithmPulp`", "Ratio")
    for name in ("00015-48", "00015-53", "00015-65", "00015-11"):
        profile = read_web(name)
        theirs, order = capped(corankco_job(ExactAlgorithmPulp(), profile), CAP)
        best = ra.kemeny(profile)
        support = ra.Pairwise.from_profile(profile).support
        assert best.optimal and (order is None or cost_of(support, order) == best.certificate.cost)
        ours = best_time(lambda profile=profile: ra.kemeny(profile), seconds=0.2)
        peer = duration(theirs) if order else "stopped"
        row(name, len(profile.items), duration(ours), peer, ratio(theirs, ours, order))


def anytime():
    from corankco import BioConsert

    corankco_job(BioConsert(), ra.generate.uniform(5, 3))()
    names = "00015-01", "00015-02", "00015-04", "00046-03", "00044-01", "00010-01", "00011-12"
    profiles = {name: read_web(name) for name in names}
    profiles["Uniform, 7 voters"] = ra.generate.uniform(200, 7)
    profiles["Mallows, 15 voters"] = ra.generate.mallows(400, 15, 0.98)
    header("Anytime", "Items", "BioConsert", "Its cost", "Our cost in a fifth of that time")
    for name, profile in profiles.items():
        theirs, order = capped(corankco_job(BioConsert(), profile), 3 * CAP)
        ra.kemeny(profile, time_limit=0.2)
        best = ra.kemeny(profile, time_limit=theirs / 5)
        cost = order and f"{cost_of(ra.Pairwise.from_profile(profile).support, order):,.0f}"
        ours = f"{best.certificate.cost:,.0f}{', proved' * best.optimal}"
        row(name, len(profile.items), duration(theirs), cost or "stopped", ours)


if __name__ == "__main__":
    versions("igraph", "corankco")
    ra.kemeny(ra.generate.uniform(300, 3), time_limit=1)
    run_sections(lolib, easy, exact, anytime)
