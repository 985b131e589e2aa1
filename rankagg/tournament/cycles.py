"""Finding and counting cycles of strict majorities."""

from typing import Any

import numpy as np

from rankagg.arrays import Bools
from rankagg.pairwise import as_pairwise
from rankagg.tabular import Item
from rankagg.tournament.sets import among, unbeaten_components


def top_cycle(data: Any) -> list[Item] | None:
    """A short cycle within the Schwartz set, or None. Each item beats the next, round to the first.

    >>> top_cycle([["a", "b", "c"], ["b", "c", "a"], ["c", "a", "b"]])
    ['a', 'b', 'c']
    """
    tally = as_pairwise(data)
    for members in unbeaten_components(tally.beats):
        if len(members) > 1:
            return tally.labels(members[short_cycle(among(tally.beats, members))])
    return None


def short_cycle(beats: Bools) -> list[int]:
    """A shortest cycle through the item with the most wins, in a strong component."""
    start = int(beats.sum(axis=1).argmax())
    seen = np.arange(len(beats)) == start
    rings = [np.array([start])]
    while not beats[rings[-1], start].any():
        rings.append(np.flatnonzero(beats[rings[-1]].any(axis=0) & ~seen))
        seen[rings[-1]] = True
    backwards = [start]
    for ring in reversed(rings):
        backwards.append(int(ring[beats[ring, backwards[-1]].argmax()]))
    return backwards[:0:-1]
