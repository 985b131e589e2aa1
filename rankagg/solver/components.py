"""Strong components of a dense graph, by the path-based search with rows held as bit sets."""

import numpy as np

from rankagg.arrays import Bools, Ints


def strong_components(beats: Bools) -> list[Ints]:
    """The strong components of `beats[i, j]`, ordered so that none beats an earlier one.

    >>> strong_components(np.array([[0, 1, 0], [1, 0, 0], [1, 0, 0]], dtype=bool))
    [array([2]), array([0, 1])]
    """
    rows = [int.from_bytes(row, "little") for row in np.packbits(beats, axis=1, bitorder="little")]
    unseen = (1 << len(rows)) - 1
    seen: list[int] = []  # The items on the path, in blocks that are known to be strong.
    path: list[tuple[int, int, int]] = []  # A block's start in `seen`, its arcs, the items before.
    on_path = 0
    found = []
    while path or unseen:
        start, arcs, before = path[-1] if path else (0, unseen, 0)
        if arcs & unseen:
            item = (arcs & unseen).bit_length() - 1
            path.append((len(seen), rows[item], on_path))
            seen.append(item)
            unseen ^= 1 << item
            on_path |= 1 << item
        elif arcs & before:
            start, earlier_arcs, before = path[-2]
            path[-2:] = [(start, earlier_arcs | arcs, before)]
        else:
            found.append(np.array(sorted(seen[start:])))
            del seen[start:], path[-1]
            on_path = before
    return found[::-1]
