"""The majority relation as a graph."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rankagg.arrays import Floats, Ints
from rankagg.pairs import Pairs
from rankagg.pairwise import as_pairwise

if TYPE_CHECKING:
    import networkx as nx


def majority_graph(data: Any) -> "nx.DiGraph[Any]":
    """The graph with an edge from each item to each that it beats, whose `weight` is the margin.

    >>> list(majority_graph([["a", "b"], ["a", "b"]]).edges(data="weight"))
    [('a', 'b', 2.0)]
    """
    import networkx as nx

    tally = as_pairwise(data)
    winners, losers, margins = victories(tally.pairs, tally.pairs.margin)
    graph: nx.DiGraph[Any] = nx.DiGraph()
    graph.add_nodes_from(tally.items)
    graph.add_weighted_edges_from(
        zip(tally.labels(winners), tally.labels(losers), margins.tolist(), strict=True)
    )
    return graph


def victories(pairs: Pairs, margin: Floats) -> tuple[Ints, Ints, Floats]:
    """The winner, the loser and the size of each `margin` that is not 0."""
    decided = margin != 0
    first, second, margin = pairs.first[decided], pairs.second[decided], margin[decided]
    return np.where(margin > 0, first, second), np.where(margin > 0, second, first), np.abs(margin)
