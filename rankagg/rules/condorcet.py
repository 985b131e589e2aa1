"""Rules that read only the head-to-head margins, and elect whoever beats all the others."""

from typing import Any

import numpy as np

from rankagg.gfunctions import GLike
from rankagg.pairwise import as_pairwise
from rankagg.result import Consensus


def copeland(profile: Any, g: GLike = "sign", missing: str | None = None) -> Consensus:
    """Rank items by head-to-head wins less losses. Draws and pairs that never met count nothing.

    >>> copeland([["a", "b", "c"], ["a", "c", "b"]]).scores
    {'a': 2.0, 'b': -1.0, 'c': -1.0}
    """
    tally = as_pairwise(profile, g, missing)
    beats = tally.margin > 0
    scores = np.subtract(beats.sum(axis=1), beats.sum(axis=0), dtype=float)
    return Consensus.from_scores("copeland", tally.items, scores, tally.options)
