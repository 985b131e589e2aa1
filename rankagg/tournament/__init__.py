"""The structure of head-to-head results.

Each function takes a Pairwise, a Profile, a list of orders or a networkx DiGraph.
"""

from rankagg.tournament.cycles import top_cycle
from rankagg.tournament.graph import majority_graph
from rankagg.tournament.sets import (
    components,
    condorcet_loser,
    condorcet_winner,
    schwartz_set,
    smith_set,
    uncovered_set,
)

__all__ = [
    "components",
    "condorcet_loser",
    "condorcet_winner",
    "majority_graph",
    "schwartz_set",
    "smith_set",
    "top_cycle",
    "uncovered_set",
]
