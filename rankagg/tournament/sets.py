"""Who is at the top of the majority relation, and how it splits into layers."""

from itertools import pairwise
from typing import Any

import numpy as np

from rankagg.arrays import Array, Bools, Ints
from rankagg.errors import check_choice
from rankagg.pairwise import Pairwise, as_pairwise
from rankagg.solver.components import strong_components
from rankagg.tabular import Item


def condorcet_winner(data: Any) -> Item | None:
    """The item that beats every other head to head, or None.

    >>> condorcet_winner([["a", "b", "c"], ["b", "a", "c"], ["c", "a", "b"]])
    'a'
    """
    tally = as_pairwise(data)
    return _with_full_marks(tally, tally.beats.sum(axis=1))


def condorcet_loser(data: Any) -> Item | None:
    """The item that every other beats head to head, or None."""
    tally = as_pairwise(data)
    return _with_full_marks(tally, tally.beats.sum(axis=0))


def smith_set(data: Any) -> list[Item]:
    """The smallest set whose members all beat every item outside it. O(n^2).

    >>> smith_set([["a", "b", "c"], ["b", "a", "c"]])
    ['a', 'b']
    """
    tally = as_pairwise(data)
    return tally.labels(np.sort(_dominant_layers(tally.beats)[0]))


def schwartz_set(data: Any) -> list[Item]:
    """The union of the smallest sets that no outsider beats. It lies within the Smith set."""
    tally = as_pairwise(data)
    return tally.labels(np.sort(np.concatenate(unbeaten_components(tally.beats))))


def uncovered_set(data: Any, covering: str = "gillies") -> list[Item]:
    """The items that no other covers.

    x covers y if x beats y and, for `"gillies"`, whatever beats x also beats y; for `"bordes"`,
    x beats whatever y beats; for `"mckelvey"`, both. They differ only where pairs are undecided.
    """
    check_choice("covering", covering, ("gillies", "bordes", "mckelvey"))
    tally = as_pairwise(data)
    top = _dominant_layers(tally.beats)[0]
    beats = among(tally.beats, top)
    sides = {"gillies": [~beats.T], "bordes": [beats], "mckelvey": [~beats.T, beats]}[covering]
    merits = np.hstack([bit_rows(side) for side in sides])
    uncovered = np.ones(len(top), dtype=bool)
    for x in range(len(top)):
        if uncovered[x]:  # Covering is transitive, so a covered item has nothing to add.
            beaten = np.flatnonzero(beats[x] & uncovered)
            uncovered[beaten] = (merits[beaten] & ~merits[x]).any(axis=1)
    return tally.labels(np.sort(top[uncovered]))


def components(data: Any, *, strict: bool = False) -> list[list[Item]]:
    """The strong components, best first: no item beats or ties with one in an earlier component.

    A tie links its pair both ways, unless `strict`. A pair that never met is not linked. If every
    pair met and ties count, each component beats all later ones, and the first is the Smith set.

    >>> components([["a", "b", "c"], ["b", "a", "c"]])
    [['a', 'b'], ['c']]
    """
    tally = as_pairwise(data)
    if tally.all_met and not strict:
        found = _dominant_layers(tally.beats)
    else:
        found = strong_components(tally.beats if strict else tally.beats | tally.ties)
    return [tally.labels(np.sort(members)) for members in found]


def unbeaten_components(beats: Bools) -> list[Ints]:
    """The strong components that no outsider beats."""
    top = _dominant_layers(beats)[0]
    if len(top) == 1:
        return [top]
    beats = among(beats, top)
    losses = beats.sum(axis=0)
    return [
        top[members]
        for members in strong_components(beats)
        if losses[members].sum() == among(beats, members).sum()
    ]


def component_numbers(beats: Bools) -> Ints:
    """For each item, the position of its strong component among them all, best first."""
    numbers = np.empty(len(beats), dtype=np.intp)
    for number, members in enumerate(strong_components(beats)):
        numbers[members] = number
    return numbers


def net_wins(beats: Bools) -> Ints:
    """How many items each item beats, less how many beat it."""
    return beats.sum(axis=1, dtype=np.int32) - beats.sum(axis=0, dtype=np.int32)


def among(matrix: Array, members: Ints) -> Array:
    """The rows and columns of `members`."""
    return matrix[members].take(members, axis=1)


def bit_rows(matrix: Bools) -> Ints:
    """Each row as 64-bit words."""
    rows, width = matrix.shape
    padded = np.zeros((rows, width + -width % 64), dtype=bool)
    padded[:, :width] = matrix
    return np.packbits(padded, axis=1).view(np.uint64)


def _dominant_layers(beats: Bools) -> list[Ints]:
    """The finest split in which each layer beats all later ones, each by falling net wins.

    Wins within a set cancel, so k items beat all the rest just if their net wins sum to k (n - k).
    """
    net = net_wins(beats)
    order = np.argsort(-net, kind="stable")
    k = np.arange(1, len(net) + 1)
    ends = k[net[order].cumsum() == k * (len(net) - k)].tolist()
    return [order[start:end] for start, end in pairwise([0, *ends])]


def _with_full_marks(tally: Pairwise, counts: Ints) -> Item | None:
    return tally.items[int(counts.argmax())] if counts.max() == len(counts) - 1 else None
