"""The evidence about every pair of items."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from rankagg.arrays import ROUNDING, Floats, is_whole
from rankagg.errors import InputError
from rankagg.gfunctions import GLike, Sign, as_g
from rankagg.profile import as_profile
from rankagg.tabular import Item, distinct, numbers
from rankagg.tally import Evidence, check_size


class Pairwise:
    """`support[i, j]` is the evidence that item i belongs above item j.

    >>> Pairwise.from_profile([["a", "b", "c"], ["c", "a"]]).support
    array([[0., 2., 1.],
           [0., 0., 1.],
           [1., 1., 0.]])

    Attributes:
        items: The labels; 0, 1, 2 and so on unless given.
        support: A square matrix of finite numbers, 0 or more. The diagonal does not count.
        options: How ballots were tallied, if they were.
        source: What a reader has to say about the file, as plain data.
    """

    items: Sequence[Item]
    support: Floats
    options: Mapping[str, Any] = {}
    source: Mapping[str, Any] = {}

    def __init__(self, support: Any, items: Iterable[Item] | None = None) -> None:
        matrix = numbers(support, "entry of the support matrix")
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
            raise InputError(f"the support matrix must be square, not of shape {matrix.shape}")
        check_size(len(matrix))
        self.items = distinct(range(len(matrix)) if items is None else items)
        if len(self.items) != len(matrix):
            raise InputError(f"{len(self.items)} items are named for {len(matrix)} rows")
        self.support = np.array(matrix, order="C")
        np.fill_diagonal(self.support, 0)
        if not (fine := (self.support >= 0) & (self.support < np.inf)).all():
            i, j = np.argwhere(~fine)[0]
            raise InputError(
                f"the support for {self.items[i]!r} over {self.items[j]!r} is "
                f"{self.support[i, j]:g}: it must be finite, and 0 or more"
            )

    @classmethod
    def from_profile(
        cls, profile: Any, g: GLike = "sign", missing: str | None = None, normalize: bool = True
    ) -> Self:
        """Sum what g draws from each ballot.

        Args:
            profile: A Profile, or a list of orders.
            g: The g function.
            missing: `"bottom"` or `"ignore"`. By default the first for ranks, else the second.
            normalize: Divide each ballot's evidence by its root mean square, unless g is
                calibrated.
        """
        evidence = Evidence.of(as_profile(profile), g, missing, normalize)
        tally = cls.__new__(cls)
        tally.items, tally.support = evidence.profile.items, evidence.support()
        tally.options, tally.source = evidence.options, evidence.profile.source
        return tally

    @cached_property
    def margin(self) -> Floats:
        """`support - support.T`. A difference that is only rounding error is exactly 0."""
        margin = self.support - self.support.T
        if not is_whole(self.support):
            margin[np.abs(margin) <= ROUNDING * np.maximum(self.support, self.support.T)] = 0
        return margin

    def __repr__(self) -> str:
        return f"<Pairwise: {len(self.items)} items>"


def as_pairwise(
    data: Any, g: GLike = "sign", missing: str | None = None, normalize: bool = True
) -> Pairwise:
    """`data` if it is a Pairwise already, or else the tally of its ballots."""
    if not isinstance(data, Pairwise):
        return Pairwise.from_profile(data, g, missing, normalize)
    if not isinstance(as_g(g), Sign) or missing is not None:
        raise InputError("g and missing apply to ballots, and this is already a table of pairs")
    return data
