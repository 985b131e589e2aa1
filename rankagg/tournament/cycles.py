"""Finding cycles of strict majorities."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from rankagg.data.door import DataLike, as_pairwise
from rankagg.data.entries import Item
from rankagg.data.pairwise import Pairwise
from rankagg.errors import InputError
from rankagg.numeric.arrays import Ints
from rankagg.results.blocks import Table
from rankagg.tournament.relation import Relation, relation_of
from rankagg.tournament.sets import unbeaten_components

ROWS = 12
"""The most components, groups or upsets that a terminal shows, and the most links of a chain."""


class Cycle(NamedTuple):
    """Items of which each beats the next, and the last the first, by at least `weight`."""

    items: list[Item]
    weight: float

    @classmethod
    def of(cls, tally: Pairwise, positions: list[int], weight: float) -> "Cycle":
        """The cycle through these positions, starting from the lowest."""
        start = positions.index(min(positions))
        return cls(tally.labels(positions[start:] + positions[:start]), weight)


def cycle_table(cycles: list[Cycle], weight_name: str, brief: int | None = None) -> Table:
    """Each cycle with its weight."""
    rows = [(weight, as_chain([*items, items[0]])) for items, weight in cycles]
    return Table([weight_name, "Cycle"], rows, "><", brief)


def as_chain(items: Sequence[Item]) -> str:
    """`a > b > c`, cut short after `ROWS`."""
    return " > ".join(map(str, [*items[:ROWS], "..."] if len(items) > ROWS else items))


def top_cycle(data: DataLike) -> list[Item] | None:
    """A short cycle within the Schwartz set, or None. Each item beats the next, round to the first.

    >>> top_cycle([["a", "b", "c"], ["b", "c", "a"], ["c", "a", "b"]])
    ['a', 'b', 'c']
    """
    tally = as_pairwise(data)
    for members in unbeaten_components(tally):
        if len(members) > 1:
            start = int(members[tally.net_wins[members].argmax()])
            return tally.labels(relation_of(tally).shortest_path(start, start))
    return None


def strongest_cycles(data: DataLike, limit: int | None = 100) -> Iterator[Cycle]:
    """Up to `limit` cycles, lazily, from the one whose weakest margin is greatest.

    Among equally strong cycles, those of three items come first.

    >>> next(strongest_cycles([["a", "b", "c"], ["b", "c", "a"], ["c", "a", "b"]]))
    Cycle(items=['a', 'b', 'c'], weight=1.0)
    """
    if limit is not None and limit < 0:
        raise InputError("the limit on cycles must be 0 or more, or None")
    return islice(_by_falling_strength(as_pairwise(data)), limit)


def _by_falling_strength(tally: Pairwise) -> Iterator[Cycle]:
    """Admit arcs by falling margin. Cycles appear just when more arcs come to lie on one."""
    relation = relation_of(tally).cyclic(0)
    levels, total = relation.levels(), len(relation)

    def count_at(level: float) -> int:
        return len(relation.cyclic(level))

    known = 0
    while known < total:
        reach = 1  # The next such level is usually near, so look near first.
        while reach < len(levels) and count_at(levels[reach - 1]) == known:
            levels = levels[reach:]
            reach *= 4
        at = bisect_right(levels, known, hi=min(reach, len(levels)) - 1, key=count_at)
        level, levels = levels[at], levels[at + 1 :]
        cyclic = relation.cyclic(level)
        known = len(cyclic)
        for ring in chain(_triangles(cyclic, level), _longer_cycles(cyclic, level)):
            yield Cycle.of(tally, ring, float(level))


def _triangles(relation: Relation, level: float) -> Iterator[list[int]]:
    """The 3-cycles through the weakest arcs, each at the first of those that it has."""
    done = set()
    for winners, losers in relation.arcs(level):
        closed = relation.thirds(winners, losers) > 0
        for winner, loser in _ends([(winners[closed], losers[closed])]):
            onward = relation.beaten_by(np.array([loser]))
            for third in np.intersect1d(onward, relation.beating(winner), True).tolist():
                if (loser, third) not in done and (third, winner) not in done:
                    yield [winner, loser, third]
            done.add((winner, loser))


def _longer_cycles(relation: Relation, level: float) -> Iterator[list[int]]:
    """The other cycles through those arcs: first a shortest for each, then by Yen's paths."""
    sizes = np.bincount(relation.components)
    if sizes.max() <= 3:
        return
    covered: set[tuple[int, int]] = set()
    listed = set()
    for winner, loser in _ends(relation.arcs(level)):
        if (winner, loser) not in covered:
            ring = [winner, *relation.shortest_path(loser, winner)]
            covered |= _links(ring)
            if len(ring) > 3:
                listed.add(_links(ring))
                yield ring
    if len(relation) == sizes[sizes > 1].sum():
        return  # Each component is a single ring.

    import networkx as nx

    graph: Any = nx.from_edgelist(_ends(relation.arcs()), nx.DiGraph)
    for winner, loser in _ends(relation.arcs(level)):
        graph.remove_edge(winner, loser)
        if nx.has_path(graph, loser, winner):
            for ring in nx.shortest_simple_paths(graph, loser, winner):
                if len(ring) > 3 and _links(ring) not in listed:
                    yield ring


def _ends(arcs: Iterable[tuple[Ints, Ints]]) -> Iterator[tuple[int, int]]:
    for winners, losers in arcs:
        yield from zip(winners.tolist(), losers.tolist(), strict=True)


def _links(ring: list[int]) -> frozenset[tuple[int, int]]:
    return frozenset(pairwise(ring + ring[:1]))
