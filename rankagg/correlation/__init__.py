"""How far rankings and ratings agree: generalized tau, its tests, and distances."""

from rankagg.correlation.coefficients import PairCounts, pair_counts, pair_vector, tau
from rankagg.correlation.distances import (
    ap_correlation,
    distance,
    rank_biased_overlap,
    weighted_tau,
)
from rankagg.correlation.inference import TauTest, TrendTest, mann_kendall, tau_test
from rankagg.correlation.matrix import kendall_w, tau_matrix
from rankagg.correlation.scores import Scores

__all__ = [
    "PairCounts",
    "Scores",
    "TauTest",
    "TrendTest",
    "ap_correlation",
    "distance",
    "kendall_w",
    "mann_kendall",
    "pair_counts",
    "pair_vector",
    "rank_biased_overlap",
    "tau",
    "tau_matrix",
    "tau_test",
    "weighted_tau",
]
